//! The Gaussian distribution and its algebra.

use std::fmt;
use std::ops::{Div, Mul};

use crate::numerics::Number;

/// A Gaussian over one real variable, as a distribution or as a message.
///
/// A message may also be a [point](Self::point) (variance 0), [flat](Self::flat) (infinite variance), or
/// have a negative variance, which expectation propagation uses to widen a belief. `a * b` is the
/// product of two densities and `a / b` their ratio; [`plus`](Self::plus) adds random variables.
///
/// ```
/// use factorgraph::Gaussian;
///
/// let prior = Gaussian::from_mean_variance(0.0, 4.0);
/// let reading = Gaussian::from_mean_variance(3.0, 4.0);
/// assert_eq!(prior * reading, Gaussian::from_mean_variance(1.5, 2.0));
/// ```
// Mean and variance rather than natural parameters: sums and noise then need no division, and a mean
// far from zero keeps its digits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gaussian<N = f64> {
    mean: N,
    variance: N,
}

impl<N: Number> Gaussian<N> {
    /// The Gaussian with this mean and variance.
    #[inline(always)]
    pub fn from_mean_variance(mean: N, variance: N) -> Self {
        Self { mean, variance }
    }

    /// The Gaussian with this mean and standard deviation.
    #[inline(always)]
    pub fn from_mean_deviation(mean: N, deviation: N) -> Self {
        Self { mean, variance: deviation * deviation }
    }

    /// Certainty of one value.
    #[inline(always)]
    pub fn point(value: N) -> Self {
        Self { mean: value, variance: N::zero() }
    }

    /// The message that says nothing: the constant 1.
    #[inline(always)]
    pub fn flat() -> Self {
        Self { mean: N::zero(), variance: f64::INFINITY.into() }
    }

    /// The mean.
    #[inline(always)]
    pub fn mean(self) -> N {
        self.mean
    }

    /// The variance.
    #[inline(always)]
    pub fn variance(self) -> N {
        self.variance
    }

    /// The standard deviation.
    #[inline(always)]
    pub fn deviation(self) -> N {
        self.variance.sqrt()
    }

    /// Whether this says nothing.
    #[inline(always)]
    pub fn is_flat(self) -> N::Mask {
        self.variance.abs().equals(f64::INFINITY)
    }

    /// Whether this is certain of one value.
    #[inline(always)]
    pub fn is_point(self) -> N::Mask {
        self.variance.equals(0.0)
    }

    /// Whether the variance is positive and both moments are finite.
    #[inline(always)]
    pub fn is_proper(self) -> N::Mask {
        // Infinity times zero is NaN. Three plain comparisons would be merged into a test of the bits,
        // which does not vectorise.
        (self.variance + (self.mean + self.variance) * 0.0).above(0.0)
    }

    /// `yes` in the lanes where `mask` is true, and `no` in the others.
    #[inline(always)]
    pub fn select(mask: N::Mask, yes: Self, no: Self) -> Self {
        Self {
            mean: N::select(mask, yes.mean, no.mean),
            variance: N::select(mask, yes.variance, no.variance),
        }
    }

    /// The distribution of the sum of two independent variables.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self { mean: self.mean + other.mean, variance: self.variance + other.variance }
    }

    /// The distribution of the difference of two independent variables.
    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self { mean: self.mean - other.mean, variance: self.variance + other.variance }
    }

    /// The distribution after adding noise of this variance.
    #[inline(always)]
    pub fn widened(self, variance: N) -> Self {
        // Adding zero keeps the mean in registers, where a plain copy of lanes goes through the stack.
        self.plus(Self { mean: N::zero(), variance })
    }

    /// The distribution of the variable times `weight`.
    #[inline(always)]
    pub fn scaled(self, weight: N) -> Self {
        let scaled = Self { mean: self.mean * weight, variance: self.variance * weight * weight };
        Self::select(weight.equals(0.0), Self::point(N::zero()), scaled)
    }

    /// The log density at `x`. A flat message is 1 everywhere, and a point is 1 at its value.
    #[inline(always)]
    pub fn log_density(self, x: N) -> N {
        let gap = x - self.mean;
        let regular = (gap * (gap / self.variance) + self.variance.abs().ln() + LN_TWO_PI) * -0.5;
        // A sum of observed values should match its observed total despite rounding.
        let hit = gap.abs().at_most(x.abs().max(self.mean.abs()) * 1e-12);
        let at_point = N::select(hit, N::zero(), f64::NEG_INFINITY.into());
        N::select(self.is_flat(), N::zero(), N::select(self.is_point(), at_point, regular))
    }

    /// The log of the integral of the product of two messages.
    #[inline(always)]
    pub fn log_overlap(self, other: Self) -> N {
        self.widened(other.variance).log_density(other.mean)
    }

    /// One lane of this Gaussian.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Gaussian {
        Gaussian { mean: self.mean.lane(lane), variance: self.variance.lane(lane) }
    }

    /// Overwrites one lane.
    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: Gaussian) {
        self.mean.set_lane(lane, value.mean);
        self.variance.set_lane(lane, value.variance);
    }
}

const LN_TWO_PI: f64 = 1.837_877_066_409_345_6;

impl<N: Number> Mul for Gaussian<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        // Starting from the narrower operand keeps its digits when the other is far wider or far away.
        // Each choice has a comparison of its own, since a shared one compiles to a branch that mispredicts.
        let (own, others) = (self.variance.abs(), other.variance.abs());
        let narrow = Self {
            mean: N::select(others.below(own), other.mean, self.mean),
            variance: N::select(own.at_most(others), self.variance, other.variance),
        };
        let wide_mean = N::select((own - others).above(0.0), self.mean, other.mean);
        let gain = narrow.variance / (self.variance + other.variance);
        // The division fails for two points, for two flat messages, and for variances that cancel. The
        // last leave only a slope, which a very wide and distant Gaussian stands for.
        let tied = N::select(self.variance.equals(other.variance), 0.5.into(), (1.0 / f64::EPSILON).into());
        let gain = N::select(own.equals(others), tied, gain);
        Self {
            mean: narrow.mean + (wide_mean - narrow.mean) * gain,
            variance: narrow.variance * (N::one() - gain),
        }
    }
}

impl<N: Number> Div for Gaussian<N> {
    type Output = Self;

    /// The message that turns `cavity` into `self`.
    #[inline(always)]
    fn div(self, cavity: Self) -> Self {
        let shift = self.mean - cavity.mean;
        // A shift with no change of variance has no Gaussian ratio. This floor gives it one that is as
        // close as it can be while the evidence keeps its digits.
        let floor = shift * shift * 1e-9;
        let narrowing = cavity.variance - self.variance;
        let narrowing = N::select(narrowing.abs().below(floor), floor, narrowing);
        let gain = self.variance / narrowing;
        let ratio = Self { mean: self.mean + shift * gain, variance: self.variance * (gain + 1.0) };
        // After a very slight narrowing the variance can overflow, and the mean with it.
        let says_nothing =
            narrowing.equals(0.0) | ratio.variance.abs().above(1e300) | self.is_flat() | cavity.is_point();
        Self::select(says_nothing, Self::flat(), ratio)
    }
}

impl fmt::Display for Gaussian {
    /// Writes `N(mean, variance)`, to the formatter's precision or four decimals.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        if self.is_flat() {
            f.write_str("flat")
        } else if self.is_point() {
            write!(f, "exactly {:.digits$}", self.mean)
        } else if (1e-3..1e7).contains(&self.variance.abs()) {
            write!(f, "N({:.digits$}, {:.digits$})", self.mean, self.variance)
        } else {
            write!(f, "N({:.digits$}, {:.digits$e})", self.mean, self.variance)
        }
    }
}
