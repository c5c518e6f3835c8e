//! A boolean that says whether a noisy real is above a threshold: an ordinal factor with one cut point.

use super::ordinal::Cuts;
use crate::numerics::Number;
use crate::{Check, Context, Discrete, Error, Factor, Ports, Real, Value};

/// `above` is whether x + noise > threshold, on `(x, above)`. Its second state stands for true, as in a
/// [boolean](crate::FactorGraph::boolean).
///
/// ```
/// use factorgraph::FactorGraph;
/// use factorgraph::factors::{Prior, Probit};
///
/// let mut graph = FactorGraph::new();
/// let (ability, passes) = (graph.real("ability"), graph.boolean("passes"));
/// graph.add(Prior::from_mean_variance(2.0, 3.0), ability)?;
/// graph.add(Probit::new(0.0).with_noise(1.0), (ability, passes))?;
/// assert!((graph.infer()?.marginal(passes)?[1] - 0.8413).abs() < 1e-4);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Probit {
    threshold: Value,
    noise: Value,
}

impl Probit {
    /// The factor with this threshold and no noise.
    pub fn new(threshold: impl Into<Value>) -> Self {
        Self { threshold: threshold.into(), noise: 0.0.into() }
    }

    /// Sets the variance of the noise. A variance of 1 gives the usual probit link, P(true) = Φ(x - threshold).
    #[must_use]
    pub fn with_noise(self, variance: impl Into<Value>) -> Self {
        Self { noise: variance.into(), ..self }
    }

    #[inline(always)]
    fn cuts(&self) -> Cuts<'_> {
        Cuts { cuts: std::slice::from_ref(&self.threshold), noise: self.noise }
    }
}

impl Factor for Probit {
    type Scope = (Real, Discrete);

    #[inline(always)]
    fn send<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) {
        self.cuts().send(ports, context);
    }

    fn log_evidence<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) -> N {
        self.cuts().log_evidence(ports, context)
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        if check.domain::<Discrete>(1).is_some_and(|above| above.states()[0].eq_ignore_ascii_case("true")) {
            return Err(check.reject_port(1, "its states must be false and true, in that order"));
        }
        self.cuts().check(check)
    }
}
