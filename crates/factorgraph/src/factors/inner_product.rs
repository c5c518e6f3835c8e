//! s = w · x, from a vector to a real.
//!
//! The message to s is the projection of x's cavity, and the message to x is one reading: w · x is
//! distributed as the cavity of s.

use std::sync::Arc;

use super::vector_prior::check_dimension;
use crate::families::vector::fold::{self, Leftover, LogMass, Reading};
use crate::families::vector::{rows, store, with_space};
use crate::numerics::{Mask, Number};
use crate::{Check, Context, Error, Factor, Gaussian, Ports, Real, Vector};

/// s = w · x for known weights w, on a [`Vector`] and a [`Real`] `(x, s)`.
///
/// With a row of features as w it is the linear predictor of a regression; with a single 1 it picks out
/// a component.
#[derive(Clone, Debug)]
pub struct InnerProduct {
    weights: Arc<[f64]>,
}

impl InnerProduct {
    /// The inner product with these weights, one for each component.
    pub fn new(weights: impl IntoIterator<Item = f64>) -> Self {
        Self { weights: weights.into_iter().collect() }
    }

    fn fold_in(&self, sum: Gaussian, rows: &mut [f64], spare: &mut [f64]) -> Leftover {
        if sum.is_flat() {
            return Leftover::Nothing;
        }
        let weights = (self.weights[0], &self.weights[1..]);
        fold::fold_in(
            rows,
            Reading { weights, target: sum.mean(), variance: sum.variance() },
            &mut 1.0,
            spare,
        )
    }
}

impl Factor for InnerProduct {
    type Scope = (Vector, Real);
    const EXACT: bool = true;

    fn send<N: Number>(&self, (x, sum): Ports<'_, Self, N>, context: &Context<'_, N>) {
        if sum.is_wanted() {
            sum.send(x.cavity().project(&self.weights));
        }
        if x.is_wanted() {
            with_space([x.width() - 1, self.weights.len()], |[message, spare]| {
                for lane in 0..N::LANES {
                    rows::set_flat(message, self.weights.len());
                    let leftover = self.fold_in(sum.cavity().lane(lane), message, spare);
                    context.doubt(Mask::splat(matches!(leftover, Leftover::Contradiction)));
                    store(message, 1.0, lane, x.outbox());
                }
            });
        }
    }

    fn log_evidence<N: Number>(&self, (x, sum): Ports<'_, Self, N>, _: &Context<'_, N>) -> N {
        with_space([x.width() - 1, self.weights.len()], |[product, spare]| {
            N::from_fn(|lane| {
                x.cavity().load(lane, product);
                let mut mass = LogMass::new();
                mass.add(self.fold_in(sum.cavity().lane(lane), product, spare));
                mass.total()
            })
        })
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        self.weights.iter().try_for_each(|&weight| check.finite("weight", weight).map(|_| ()))?;
        check_dimension(check, 0, self.weights.len(), "the weights number")
    }
}
