//! f(x) = 1 between two bounds, and 0 outside.
//!
//! The cavity times f is a truncated Gaussian. The message is the Gaussian with the same mean and
//! variance, divided by the cavity.

use crate::numerics::{Mask, Number, truncation};
use crate::{Check, Context, Error, Factor, Gaussian, Notation, Port, Ports, Real, Value};

/// A real variable lies in a closed interval.
#[derive(Clone, Copy, Debug)]
pub struct Within {
    lower: Value,
    upper: Value,
}

/// A real variable is above a threshold.
#[derive(Clone, Copy, Debug)]
pub struct GreaterThan {
    threshold: Value,
}

impl Within {
    /// From `lower` to `upper`. Either may be infinite.
    pub fn new(lower: impl Into<Value>, upper: impl Into<Value>) -> Self {
        Self { lower: lower.into(), upper: upper.into() }
    }
}

impl GreaterThan {
    /// Above `threshold`.
    pub fn new(threshold: impl Into<Value>) -> Self {
        Self { threshold: threshold.into() }
    }
}

#[inline(always)]
fn send<N: Number>(x: Port<'_, Real, N>, lower: N, upper: N, context: &Context<N>) {
    // Adding zero makes one store of mean and variance. Loading as one what was just stored as two stalls.
    x.send(message(x.cavity(), lower, upper, context).widened(N::zero()));
}

#[inline(always)]
fn message<N: Number>(cavity: Gaussian<N>, lower: N, upper: N, context: &Context<N>) -> Gaussian<N> {
    let is_regular = cavity.is_proper() & lower.below(upper);
    let (mean, variance) = truncation::message(cavity.mean(), cavity.variance(), lower, upper);
    let site = Gaussian::from_mean_variance(mean, variance);
    if is_regular.all() {
        return site;
    }
    // Under a flat cavity the variable is uniform on the interval. A point is inside it or it is not.
    let is_uniform = cavity.is_flat() & lower.below(upper);
    context.doubt(!is_regular & !is_uniform);
    let width = upper - lower;
    let uniform = Gaussian::from_mean_variance(lower + width * 0.5, width * width / 12.0);
    Gaussian::select(
        is_regular,
        site,
        Gaussian::select(is_uniform & uniform.is_proper(), uniform, Gaussian::flat()),
    )
}

#[inline(always)]
fn log_mass<N: Number>(cavity: Gaussian<N>, lower: N, upper: N, holds_mean: N::Mask) -> N {
    let is_regular = cavity.is_proper() & lower.below(upper);
    let log_mass = truncation::log_mass(cavity.mean(), cavity.variance(), lower, upper);
    if is_regular.all() {
        return log_mass;
    }
    let at_point = N::select(cavity.is_point() & holds_mean, N::one(), N::zero());
    N::select(is_regular, log_mass, N::select(cavity.is_flat(), (upper - lower).max(0.0), at_point).ln())
}

impl Factor for Within {
    type Scope = Real;

    #[inline(always)]
    fn send<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) {
        send(x, context.value(self.lower), context.value(self.upper), context);
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) -> N {
        let (cavity, lower, upper) = (x.cavity(), context.value(self.lower), context.value(self.upper));
        log_mass(cavity, lower, upper, cavity.mean().at_least(lower) & cavity.mean().at_most(upper))
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        let lower = check.within("lower bound", self.lower, f64::NEG_INFINITY..=f64::MAX)?;
        let upper = check.within("upper bound", self.upper, f64::MIN..=f64::INFINITY)?;
        if lower < upper {
            Ok(())
        } else {
            Err(check.reject(format!("the interval from {lower} to {upper} is empty")))
        }
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(format!("[{} ≤ {} ≤ {}]", of.number(self.lower), of.variable(0), of.number(self.upper)))
    }
}

impl Factor for GreaterThan {
    type Scope = Real;

    #[inline(always)]
    fn send<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) {
        send(x, context.value(self.threshold), f64::INFINITY.into(), context);
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) -> N {
        let (cavity, threshold) = (x.cavity(), context.value(self.threshold));
        log_mass(cavity, threshold, f64::INFINITY.into(), cavity.mean().above(threshold))
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        check.finite("threshold", self.threshold).map(|_| ())
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(format!("[{} > {}]", of.variable(0), of.number(self.threshold)))
    }
}
