//! Real variables, with Gaussian messages.

use super::{Defect, Family, Gaussian, Observation, Reals};
use crate::numerics::{Mask, Number};

/// The family of real variables. Messages and beliefs are [`Gaussian`], and an observation is an `f64`.
///
/// The distance between two marginals is the larger change, of mean or of standard deviation, in
/// standard deviations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Real;

/// A mean flickers by this share of itself for ever. If it is many deviations from zero that shows, and so
/// does the flicker of the variances that are matched under it.
const FLICKER: f64 = 4.0 * f64::EPSILON;

impl Family for Real {
    type Message<'a, N: Number> = Gaussian<N>;
    type Belief = Gaussian;

    const WIDTH: Option<usize> = Some(2);
    const ACCELERATE: bool = true;

    #[inline(always)]
    fn read<N: Number>(reals: Reals<'_, N>) -> Gaussian<N> {
        Gaussian::from_mean_variance(reals.get(0), reals.get(1))
    }

    #[inline(always)]
    fn write<N: Number>(message: Gaussian<N>, out: Reals<'_, N>) {
        out.set(0, message.mean());
        out.set(1, message.variance());
    }

    fn write_flat(out: Reals<'_>) {
        Self::write(Gaussian::flat(), out);
    }

    #[inline(always)]
    fn multiply<N: Number>(a: Gaussian<N>, b: Gaussian<N>, out: Reals<'_, N>) {
        Self::write(a * b, out);
    }

    #[inline(always)]
    fn squared_distance<N: Number>(old: Gaussian<N>, new: Gaussian<N>) -> N {
        let precision = N::one() / old.variance().abs().min(new.variance().abs());
        let rounding = new.mean().abs() * FLICKER;
        let moved = ((new.mean() - old.mean()).abs() - rounding).max(0.0);
        let spread = (new.variance() - old.variance()) * precision * 0.5;
        (spread * spread - rounding * rounding * precision).max(moved * moved * precision)
    }

    #[inline(always)]
    fn log_height<N: Number>(message: Gaussian<N>, marginal: Gaussian<N>) -> N {
        message.log_density(marginal.mean())
    }

    #[inline(always)]
    fn is_proper<N: Number>(marginal: Gaussian<N>) -> N::Mask {
        marginal.is_proper()
    }

    fn belief(&self, marginal: Gaussian) -> Result<Gaussian, Defect> {
        if !marginal.mean().is_finite() || marginal.variance().is_nan() {
            Err(Defect::NotANumber)
        } else if marginal.is_flat() {
            Err(Defect::Flat)
        } else if marginal.variance() < 0.0 {
            Err(Defect::Divergent)
        } else {
            Ok(marginal)
        }
    }

    fn write_belief(&self, belief: &Gaussian, out: Reals<'_>) -> Result<(), String> {
        if !(belief.mean().is_finite() && belief.variance() >= 0.0) {
            let (mean, variance) = (belief.mean(), belief.variance());
            return Err(format!("a Gaussian with mean {mean} and variance {variance} is not a distribution"));
        }
        Self::write(*belief, out);
        Ok(())
    }

    fn display(&self, message: Gaussian) -> String {
        message.to_string()
    }

    #[inline(always)]
    fn is_divergent<N: Number>(cavity: Gaussian<N>) -> N::Mask {
        // Minus infinity is flat, and becomes NaN here.
        (cavity.variance() + cavity.variance() * 0.0).below(0.0)
    }

    fn restrain<N: Number>(cavity: Gaussian<N>, message: Reals<'_, N>) -> bool {
        let site = Self::read(message);
        let widens = Self::is_divergent(site);
        let shifted = Gaussian::from_mean_variance((cavity * site).mean(), cavity.variance());
        Self::write(Gaussian::select(widens, shifted / cavity, site), message);
        widens.any()
    }

    fn frame(marginal: Gaussian, out: Reals<'_>) {
        out.assign(if marginal.is_proper() { [marginal.mean(), marginal.deviation()] } else { [0.0, 1.0] });
    }

    fn rounding(frame: Reals<'_>) -> f64 {
        frame.get(0).abs() * FLICKER / frame.get(1)
    }

    fn translate(moved: Reals<'_>, unit: Reals<'_>, distance: f64) {
        moved.set(0, moved.get(0) + distance * unit.get(1));
    }

    /// The natural parameters, with the variable measured from the frame's mean in its deviations.
    #[inline(always)]
    fn to_coordinates(message: Reals<'_>, frame: Reals<'_>, out: Reals<'_>) {
        let (message, origin, scale) = (Self::read(message), frame.get(0), frame.get(1));
        let pull = if message.is_point() { 0.0 } else { scale / message.variance() };
        out.set(0, (message.mean() - origin) * pull);
        out.set(1, scale * pull);
    }

    #[inline(always)]
    fn from_coordinates(coordinates: Reals<'_>, frame: Reals<'_>, message: Reals<'_>) {
        let (plain, origin, scale) = (Self::read(message), frame.get(0), frame.get(1));
        let reach = scale / coordinates.get(1);
        let (mean, variance) = (origin + coordinates.get(0) * reach, scale * reach);
        let mixed = Gaussian::from_mean_variance(mean, variance);
        let turns_negative = variance < 0.0 && plain.variance() > 0.0;
        if mixed.mean().is_finite() && !plain.is_point() && !turns_negative {
            Self::write(mixed, message);
        }
    }
}

impl Observation<Real> for f64 {
    fn write_point(&self, _: &Real, out: Reals<'_>) -> Result<(), String> {
        if !self.is_finite() {
            return Err(format!("an observation must be finite, not {self}"));
        }
        Real::write(Gaussian::point(*self), out);
        Ok(())
    }
}
