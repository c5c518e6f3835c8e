//! f(x) = N(x; m, v), which is also its message.

use crate::numerics::Number;
use crate::{Check, Context, Error, Factor, Gaussian, Notation, Ports, Real, Value};

/// A Gaussian prior on a real variable.
#[derive(Clone, Copy, Debug)]
pub struct Prior {
    mean: Value,
    variance: Value,
}

impl Prior {
    /// The prior with this mean and variance.
    pub fn from_mean_variance(mean: impl Into<Value>, variance: impl Into<Value>) -> Self {
        Self { mean: mean.into(), variance: variance.into() }
    }

    #[inline(always)]
    fn density<N: Number>(&self, context: &Context<N>) -> Gaussian<N> {
        Gaussian::from_mean_variance(context.value(self.mean), context.value(self.variance))
    }
}

impl From<Gaussian> for Prior {
    fn from(belief: Gaussian) -> Self {
        Self::from_mean_variance(belief.mean(), belief.variance())
    }
}

impl Factor for Prior {
    type Scope = Real;
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) {
        x.send(self.density(context));
    }

    #[inline(always)]
    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, context: &Context<N>) -> N {
        self.density(context).log_overlap(x.cavity())
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        check.finite("mean", self.mean)?;
        check.non_negative("variance", self.variance).map(|_| ())
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        Some(format!("N({}; {}, {})", of.variable(0), of.number(self.mean), of.number(self.variance)))
    }
}
