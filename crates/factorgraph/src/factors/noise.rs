//! f(x, y) = N(y; x, v). The message either way is the other cavity, widened by v.

use crate::numerics::Number;
use crate::{Check, Context, Error, Factor, Notation, Ports, Real, Value};

/// On `(x, y)`: `y` is `x` plus Gaussian noise. With variance 0 the two are equal.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    variance: Value,
}

impl Noise {
    /// Noise of this variance.
    pub fn with_variance(variance: impl Into<Value>) -> Self {
        Self { variance: variance.into() }
    }
}

impl Factor for Noise {
    type Scope = (Real, Real);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (x, y): Ports<Self, N>, context: &Context<N>) {
        let variance = context.value(self.variance);
        if y.is_wanted() {
            y.send(x.cavity().widened(variance));
        }
        if x.is_wanted() {
            x.send(y.cavity().widened(variance));
        }
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, (x, y): Ports<Self, N>, context: &Context<N>) -> N {
        x.cavity().widened(context.value(self.variance)).log_overlap(y.cavity())
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        check.non_negative("variance", self.variance).map(|_| ())
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(format!("N({}; {}, {})", of.variable(1), of.variable(0), of.number(self.variance)))
    }

    fn rule(&self, port: usize, of: &dyn Notation) -> Option<String> {
        Some(format!("N({}, {} + {})", of.mean(1 - port), of.variance(1 - port), of.number(self.variance)))
    }
}
