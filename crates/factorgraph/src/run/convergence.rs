//! When to stop sweeping. A small step is not enough: at a contraction of 0.999 a sweep, the distance
//! still to go is a thousand steps.

use crate::families::Reals;
use crate::graph::VariableId;
use crate::numerics::{Mask, Number};
use crate::plan::Compiled;

/// The most that a step is taken to understate the remaining error, on the word of passing steps alone.
pub(crate) const MOST_AMPLIFICATION: f64 = 1e5;

/// Round a loop of Gaussians, a slow error can lie hidden under steps that shrink fast.
pub(crate) const LOOP_AMPLIFICATION: f64 = 1e4;

/// How far a step is taken to understate the error until a trial has measured that. Under a vague prior
/// there is no bound, so whatever the tolerance, only steps close to rounding can end a run without one.
#[inline]
pub(crate) fn assumed_amplification(plan: &Compiled) -> f64 {
    if plan.has_loops && plan.is_nearly_linear {
        (plan.settings.tolerance / (10.0 * ROUNDING)).max(LOOP_AMPLIFICATION)
    } else {
        0.0
    }
}

/// How many times narrower than its prior a variable on a loop has become, at the most. If only the priors
/// resist some error, in whatever direction, a step understates it about this much.
pub(crate) fn narrowing(plan: &Compiled, memory: Reals<'_>) -> f64 {
    let of = |&(variable, prior): &(VariableId, u32)| {
        let slots = &plan.layout.variables[variable.index()];
        let [prior, marginal] =
            [prior, slots.marginal].map(|slot| memory.window(slot as usize, slots.width as usize));
        // The distance counts half of a relative change in variance.
        2.0 * plan.graph.variables.kinds[slots.kind as usize].store.distance(prior, marginal)
    };
    plan.priors.iter().map(of).filter(|ratio| ratio.is_finite()).fold(0.0, f64::max)
}

/// Steps this small are rounding, whatever their trend.
pub(crate) const ROUNDING: f64 = 1e-14;

/// The sweeps that are always plain, while the messages are still far from linear behaviour.
const PLAIN_SWEEPS: usize = 3;
/// The same without loops, where a slow start rarely lasts.
const PLAIN_TOURS: usize = 6;

/// Above this ratio of successive steps, acceleration pays for itself.
const SLOW_RATIO: f64 = 0.3;

/// The sizes of the last steps.
#[derive(Clone, Copy)]
pub(crate) struct Steps<N> {
    pub sweeps: usize,
    pub latest: N,
    before: N,
}

impl<N: Number> Steps<N> {
    pub fn new() -> Self {
        Self { sweeps: 0, latest: f64::INFINITY.into(), before: f64::INFINITY.into() }
    }

    #[inline(always)]
    pub fn record(&mut self, step: N) {
        self.sweeps += 1;
        // The first sweep has nothing to be compared with.
        if self.sweeps > 1 {
            self.before = std::mem::replace(&mut self.latest, step);
        }
    }

    /// The sum of all later steps if they shrink geometrically. The ratio is taken as the square root of
    /// the latest, since the fast parts of the error die first and the ratio then rises.
    #[inline(always)]
    pub fn remaining_error(&self, least_amplification: f64) -> N {
        let ratio = (self.latest / self.before).sqrt();
        let is_shrinking = ratio.below(1.0) & self.before.below(f64::INFINITY);
        let amplification = (ratio / (N::one() - ratio)).min(MOST_AMPLIFICATION);
        self.latest
            * N::select(is_shrinking, amplification, MOST_AMPLIFICATION.into()).max(least_amplification)
    }

    #[inline(always)]
    pub fn has_converged(&self, remaining_error: N, tolerance: f64) -> N::Mask {
        remaining_error.at_most(tolerance) | self.latest.at_most(ROUNDING)
    }

    /// Whether plain sweeps are gaining too little, or only a trial could show soon that they are done.
    #[inline(always)]
    pub fn are_slow(&self, plan: &Compiled) -> N::Mask {
        let plain_sweeps = if plan.has_loops { PLAIN_SWEEPS } else { PLAIN_TOURS };
        let awaits_trial = N::Mask::splat(assumed_amplification(plan) > 100.0 * LOOP_AMPLIFICATION)
            & self.latest.at_most(plan.settings.tolerance);
        N::Mask::splat(self.sweeps >= plain_sweeps)
            & (self.latest.above(self.before * SLOW_RATIO) | awaits_trial)
    }
}
