//! A discrete variable that says between which cut points a noisy real lies.
//!
//! Each state truncates the cavity, widened by the noise, to its interval. The belief is the blend of
//! these truncations, and the message is widened by the noise again on its way back.

use std::sync::Arc;

use super::alternatives::{Blend, weigh};
use crate::numerics::{Mask, Number, truncation};
use crate::{Check, Context, Discrete, Error, Factor, Gaussian, Ports, Real, Reals, Value};

/// The state of `level` is the number of cut points that x + noise is above, on `(x, level)`.
///
/// ```
/// use factorgraph::FactorGraph;
/// use factorgraph::factors::{Ordinal, Prior};
///
/// let mut graph = FactorGraph::new();
/// let (quality, review) = (graph.real("quality"), graph.discrete("review", ["poor", "fair", "good"]));
/// graph.add(Prior::from_mean_variance(0.0, 1.0), quality)?;
/// graph.add(Ordinal::new([-1.0, 1.0]).with_noise(0.5), (quality, review))?;
/// graph.observe(review, "good")?;
/// assert!(graph.infer()?.marginal(quality)?.mean() > 1.0);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ordinal {
    cuts: Arc<[Value]>,
    noise: Value,
}

impl Ordinal {
    /// The factor with these increasing cut points, one fewer than the states, and no noise.
    pub fn new(cut_points: impl IntoIterator<Item = f64>) -> Self {
        Self { cuts: cut_points.into_iter().map(Value::from).collect(), noise: 0.0.into() }
    }

    /// Sets the variance of the noise.
    #[must_use]
    pub fn with_noise(self, variance: impl Into<Value>) -> Self {
        Self { noise: variance.into(), ..self }
    }
}

impl Factor for Ordinal {
    type Scope = (Real, Discrete);

    #[inline(always)]
    fn send<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) {
        Cuts { cuts: &self.cuts, noise: self.noise }.send(ports, context);
    }

    fn log_evidence<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) -> N {
        Cuts { cuts: &self.cuts, noise: self.noise }.log_evidence(ports, context)
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        Cuts { cuts: &self.cuts, noise: self.noise }.check(check)
    }
}

/// The rules of [`Ordinal`], which [`Probit`](super::Probit) shares.
pub(super) struct Cuts<'a> {
    pub cuts: &'a [Value],
    pub noise: Value,
}

impl Cuts<'_> {
    #[inline(always)]
    fn interval<N: Number>(&self, state: usize, context: &Context<'_, N>) -> (N, N) {
        let lower = if state == 0 { f64::NEG_INFINITY.into() } else { context.value(self.cuts[state - 1]) };
        let upper =
            if state == self.cuts.len() { f64::INFINITY.into() } else { context.value(self.cuts[state]) };
        (lower, upper)
    }

    #[inline(always)]
    fn log_likelihoods<'a, N: Number>(&self, noisy: Gaussian<N>, context: &Context<'a, N>) -> Reals<'a, N> {
        let weights = context.scratch().window(0, self.cuts.len() + 1);
        for state in 0..weights.len() {
            let (lower, upper) = self.interval(state, context);
            let at = |lane| log_mass(noisy.lane(lane), lower.lane(lane), upper.lane(lane));
            weights.set(state, N::from_fn(at));
        }
        weights
    }

    #[inline(always)]
    pub fn send<N: Number>(&self, (x, level): Ports<'_, Ordinal, N>, context: &Context<'_, N>) {
        let noise = context.value(self.noise);
        let noisy = x.cavity().widened(noise);
        context.doubt(noisy.is_point());

        // A known state needs one truncation, and a state that nothing is known about needs none.
        let (mut possible, mut uniform) = (N::zero(), N::Mask::splat(true));
        let (mut lower, mut upper) = (N::zero(), N::zero());
        for (state, weight) in level.cavity().iter().enumerate() {
            let (is_possible, interval) = (weight.above(0.0), self.interval(state, context));
            possible += N::select(is_possible, N::one(), N::zero());
            uniform = uniform & weight.equals(level.cavity().get(0));
            (lower, upper) =
                (N::select(is_possible, interval.0, lower), N::select(is_possible, interval.1, upper));
        }
        let informs = noisy.is_proper() & !uniform & N::Mask::splat(x.is_wanted());
        let (known, uncertain) = (informs & possible.equals(1.0), informs & possible.above(1.0));

        let mut message = Gaussian::flat();
        if known.any() {
            let sent = if N::LANES == 1 {
                lane_by_lane(single_message, noisy, lower, upper)
            } else {
                truncation::message(noisy.mean(), noisy.variance(), lower, upper)
            };
            message = Gaussian::select(known, Gaussian::from_mean_variance(sent.0, sent.1), message);
        }
        if level.is_wanted() || uncertain.any() {
            let weights = self.log_likelihoods(noisy, context);
            level.send_logs(weights);
            if uncertain.any() {
                weigh(level.cavity(), weights);
                message = Gaussian::select(uncertain, self.blend(noisy, weights, context), message);
            }
        }
        x.send(message.widened(noise));
    }

    fn blend<N: Number>(
        &self,
        noisy: Gaussian<N>,
        shares: Reals<'_, N>,
        context: &Context<'_, N>,
    ) -> Gaussian<N> {
        let mut belief = Blend::new();
        for (state, share) in shares.iter().enumerate() {
            let (lower, upper) = self.interval(state, context);
            let (mean, variance) = lane_by_lane(single_moments, noisy, lower, upper);
            belief.add(share, Gaussian::from_mean_variance(mean, variance));
        }
        belief.over(noisy)
    }

    pub fn log_evidence<N: Number>(&self, (x, level): Ports<'_, Ordinal, N>, context: &Context<'_, N>) -> N {
        weigh(level.cavity(), self.log_likelihoods(x.cavity().widened(context.value(self.noise)), context))
    }

    pub fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        let (states, needed) = (check.width(1), self.cuts.len() + 1);
        if states != needed {
            return Err(
                check.reject_port(1, format!("it has {states} states, but the factor has {needed} outcomes"))
            );
        }
        let mut last = f64::NEG_INFINITY;
        for &cut in self.cuts {
            let cut = check.finite("threshold", cut)?;
            if cut <= last {
                return Err(check.reject(format!("the cut points must increase, but {cut} follows {last}")));
            }
            last = cut;
        }
        check.non_negative("variance of the noise", self.noise)?;
        check.reserve(states);
        Ok(())
    }
}

// Only the message for a known state gains much from lanes. The rest is compiled once, for `f64`, which
// keeps a model that uses these factors quick to build.

#[inline(never)]
fn log_mass(noisy: Gaussian, lower: f64, upper: f64) -> f64 {
    if noisy.is_proper() {
        truncation::log_mass(noisy.mean(), noisy.variance(), lower, upper)
    } else if noisy.is_point() && !(lower < noisy.mean() && noisy.mean() <= upper) {
        f64::NEG_INFINITY
    } else {
        0.0
    }
}

#[inline(never)]
fn single_message(noisy: Gaussian, lower: f64, upper: f64) -> (f64, f64) {
    truncation::message(noisy.mean(), noisy.variance(), lower, upper)
}

#[inline(never)]
fn single_moments(noisy: Gaussian, lower: f64, upper: f64) -> (f64, f64) {
    truncation::moments(noisy.mean(), noisy.variance(), lower, upper)
}

#[inline]
fn lane_by_lane<N: Number>(
    rule: fn(Gaussian, f64, f64) -> (f64, f64),
    noisy: Gaussian<N>,
    lower: N,
    upper: N,
) -> (N, N) {
    let (mut mean, mut variance) = (N::zero(), N::zero());
    for lane in 0..N::LANES {
        let result = rule(noisy.lane(lane), lower.lane(lane), upper.lane(lane));
        mean.set_lane(lane, result.0);
        variance.set_lane(lane, result.1);
    }
    (mean, variance)
}
