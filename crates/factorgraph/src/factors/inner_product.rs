//! s = w · x, from a vector to a real.
//!
//! The message to s is the projection of x's cavity, and the message to x is one reading: w · x is
//! distributed as the cavity of s.

use std::sync::Arc;

use super::vector_prior::check_dimension;
use crate::families::vector::rows::{self, Leftover};
use crate::families::vector::{store, with_space};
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

    fn fold_in(&self, sum: Gaussian, rows: &mut [f64], reading: &mut [f64]) -> Leftover {
        if sum.is_flat() {
            return Leftover::Divisor(1.0);
        }
        reading[..self.weights.len()].copy_from_slice(&self.weights);
        reading[self.weights.len()] = sum.mean();
        rows::fold_in(rows, reading, sum.variance(), &mut 1.0)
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
            with_space([x.width() - 1, self.weights.len() + 1], |[message, reading]| {
                for lane in 0..N::LANES {
                    rows::set_flat(message, self.weights.len());
                    let leftover = self.fold_in(sum.cavity().lane(lane), message, reading);
                    context.doubt(Mask::splat(leftover.is_contradiction()));
                    store(message, 1.0, lane, x.outbox());
                }
            });
        }
    }

    fn log_evidence<N: Number>(&self, (x, sum): Ports<'_, Self, N>, _: &Context<'_, N>) -> N {
        with_space([x.width() - 1, self.weights.len() + 1], |[product, reading]| {
            N::from_fn(|lane| {
                x.cavity().load(lane, product);
                self.fold_in(sum.cavity().lane(lane), product, reading).ln()
            })
        })
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        self.weights.iter().try_for_each(|&weight| check.finite("weight", weight).map(|_| ()))?;
        check_dimension(check, 0, self.weights.len(), "the weights number")
    }
}
