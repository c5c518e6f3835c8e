//! f(a, b, d) = δ(d − (a − b)). Each message solves d = a − b for its variable.

use crate::numerics::Number;
use crate::{Context, Factor, Ports, Real};

/// On `(a, b, difference)`: `difference` is `a - b`.
#[derive(Clone, Copy, Debug)]
pub struct Difference;

impl Factor for Difference {
    type Scope = (Real, Real, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (a, b, d): Ports<Self, N>, _: &Context<N>) {
        if d.is_wanted() {
            d.send(a.cavity().minus(b.cavity()));
        }
        if a.is_wanted() {
            a.send(b.cavity().plus(d.cavity()));
        }
        if b.is_wanted() {
            b.send(a.cavity().minus(d.cavity()));
        }
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, (a, b, d): Ports<Self, N>, _: &Context<N>) -> N {
        a.cavity().log_overlap(b.cavity().plus(d.cavity()))
    }
}
