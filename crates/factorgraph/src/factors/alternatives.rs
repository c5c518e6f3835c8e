//! What the factors share in which a discrete variable chooses among explanations of a real one.

use crate::numerics::Number;
use crate::{Discrete, Gaussian, Port, Reals};

/// A state that is possible at all keeps this weight beside the likeliest, so that it cannot underflow
/// into being ruled out.
const FAINTEST: f64 = 1e-150;

/// Sends the likelihood of each state, given as its log in `weights`.
#[inline(always)]
pub(super) fn send_likelihoods<N: Number>(choice: Port<'_, Discrete, N>, weights: Reals<'_, N>) {
    let top = largest(weights);
    choice.send_with(
        #[inline(always)]
        |state| {
            let weight = weights.get(state);
            N::select(weight.above(f64::NEG_INFINITY), (weight - top).exp().max(FAINTEST), N::zero())
        },
    );
}

/// Turns the log likelihoods in `weights` into each state's share of the posterior under `prior`, and
/// returns the log of the total. The shares are all zero if the total is.
#[inline(always)]
pub(super) fn weigh<N: Number>(prior: Reals<'_, N>, weights: Reals<'_, N>) -> N {
    for state in 0..weights.len() {
        weights.set(state, weights.get(state) + prior.get(state).ln());
    }
    let top = largest(weights).max(f64::MIN);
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

#[inline(always)]
fn largest<N: Number>(values: Reals<'_, N>) -> N {
    let mut largest = N::from(f64::NEG_INFINITY);
    for value in values.iter() {
        largest = value.max(largest);
    }
    largest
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
