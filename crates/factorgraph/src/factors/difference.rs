//! f(a, b, d) = δ(d − (a − b)). Each message solves d = a − b for its variable.

use crate::numerics::Number;
use crate::{Context, Factor, Notation, Ports, Real};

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

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(format!("δ({} = {} − {})", of.variable(2), of.variable(0), of.variable(1)))
    }

    fn rule(&self, port: usize, of: &dyn Notation) -> Option<String> {
        let (left, sign, right) = [(1, '+', 2), (0, '−', 2), (0, '−', 1)][port];
        Some(format!(
            "N({} {sign} {}, {} + {})",
            of.mean(left),
            of.mean(right),
            of.variance(left),
            of.variance(right)
        ))
    }
}
