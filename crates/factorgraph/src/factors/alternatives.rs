//! What the factors share in which a discrete variable chooses among explanations of a real one.

use crate::numerics::Number;
use crate::{Gaussian, Reals};

/// Turns the log likelihoods in `weights` into each state's share of the posterior under `prior`, and
/// returns the log of the total. The shares are all zero if the total is.
#[inline(always)]
pub(super) fn weigh<N: Number>(prior: Reals<'_, N>, weights: Reals<'_, N>) -> N {
    let mut top = N::from(f64::MIN);
    for state in 0..weights.len() {
        weights.set(state, weights.get(state) + prior.get(state).ln());
        top = weights.get(state).max(top);
    }
    let mut total = N::zero();
    for state in 0..weights.len() {
        weights.set(state, (weights.get(state) - top).exp());
        total += weights.get(state);
    }
    let scale = N::one() / total.max(1.0);
    for state in 0..weights.len() {
        weights.set(state, weights.get(state) * scale);
    }
    top + total.ln()
}

/// The mean and variance of a mixture of Gaussians, merged in one at a time.
#[derive(Clone, Copy)]
pub(super) struct Blend<N> {
    weight: N,
    moments: Gaussian<N>,
}

impl<N: Number> Blend<N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { weight: N::zero(), moments: Gaussian::point(N::zero()) }
    }

    #[inline(always)]
    pub fn add(&mut self, weight: N, part: Gaussian<N>) {
        let total = self.weight + weight;
        let (old, new) = (self.weight / total, weight / total);
        let gap = part.mean() - self.moments.mean();
        let merged = Gaussian::from_mean_variance(
            old * self.moments.mean() + new * part.mean(),
            old * self.moments.variance() + new * part.variance() + old * new * gap * gap,
        );
        let stays = !weight.above(0.0) | self.moments.is_flat();
        *self = Self { weight: total, moments: Gaussian::select(stays, self.moments, merged) };
    }

    /// The message that turns `cavity` into the mixture; flat if that is empty.
    #[inline(always)]
    pub fn over(self, cavity: Gaussian<N>) -> Gaussian<N> {
        Gaussian::select(self.weight.above(0.0), self.moments / cavity, Gaussian::flat())
    }
}
