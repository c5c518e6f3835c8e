//! A discrete variable that selects among Gaussians.
//!
//! State k explains x with likelihood ∫ cavity(x) N(x; mean_k, variance_k) cavity(mean_k). Each real's
//! belief is the blend, by the states' posterior shares, of its belief under each state.
//!
//! Under a vague prior on a mean, no single x makes the component around it likely, so the messages can
//! settle with that component unused. A second start therefore first pulls each mean toward every x.

use std::sync::Arc;

use super::alternatives::{Blend, weigh};
use crate::numerics::Number;
use crate::{Check, Context, Discrete, Error, Factor, Gaussian, PortList, Ports, Real, Reals, Value};

/// A mean is vague while its variance is this many times that of a component around it.
const VAGUE: f64 = 10.0;

/// One Gaussian of a [`Mixture`].
#[derive(Clone, Copy, Debug)]
pub struct Component {
    mean: Mean,
    variance: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mean {
    Known(Value),
    Variable(usize),
}

impl Component {
    /// A Gaussian with a known mean.
    pub fn from_mean_variance(mean: impl Into<Value>, variance: impl Into<Value>) -> Self {
        Self { mean: Mean::Known(mean.into()), variance: variance.into() }
    }

    /// A Gaussian of this variance around a variable: the one at `index` in the mixture's list of means.
    /// Several components may share a mean.
    pub fn around(index: usize, variance: impl Into<Value>) -> Self {
        Self { mean: Mean::Variable(index), variance: variance.into() }
    }

    /// What this component predicts for x.
    #[inline(always)]
    fn prediction<N: Number>(self, means: PortList<'_, Real, N>, context: &Context<'_, N>) -> Gaussian<N> {
        let mean = match self.mean {
            Mean::Known(mean) => Gaussian::point(context.value(mean)),
            Mean::Variable(index) => means.get(index).cavity(),
        };
        mean.widened(context.value(self.variance))
    }
}

/// x is drawn from the [`Component`] that a discrete variable chooses, on `(choice, x, means)`.
///
/// `means` lists the real variables that components lie [around](Component::around), and may be `[]`.
/// Give such variables different priors, or nothing will tell their components apart.
///
/// ```
/// use factorgraph::FactorGraph;
/// use factorgraph::factors::{Component, Mixture, Prior};
///
/// let mut graph = FactorGraph::new();
/// let (level, reading, faulty) = (graph.real("level"), graph.real("reading"), graph.boolean("faulty"));
/// graph.add(Prior::from_mean_variance(0.0, 1.0), level)?;
/// let sensor = Mixture::new([Component::around(0, 0.1), Component::around(0, 100.0)]);
/// graph.add(sensor, (faulty, reading, [level]))?;
/// graph.observe(reading, 8.0)?;
/// assert!(graph.infer()?.marginal(faulty)?[1] > 0.99);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mixture {
    components: Arc<[Component]>,
}

impl Mixture {
    /// A mixture with one component for each state of the choice, in order.
    pub fn new(components: impl IntoIterator<Item = Component>) -> Self {
        Self { components: components.into_iter().collect() }
    }

    #[inline(always)]
    fn log_likelihoods<'a, N: Number>(
        &self,
        (_, x, means): Ports<'_, Self, N>,
        context: &Context<'a, N>,
    ) -> Reals<'a, N> {
        let weights = context.scratch().window(0, self.components.len());
        for (state, component) in self.components.iter().enumerate() {
            weights.set(state, component.prediction(means, context).log_overlap(x.cavity()));
        }
        weights
    }

    /// Takes x as a reading of every mean, as loose as the widest component, and says nothing of the choice.
    #[cold]
    fn gather<N: Number>(&self, (_, x, means): Ports<'_, Self, N>, context: &Context<'_, N>) {
        let variances = self.components.iter().map(|component| context.value(component.variance));
        let reading = x.cavity().widened(variances.fold(N::zero(), N::max));
        means.iter().for_each(|mean| mean.send(reading));
    }
}

impl Factor for Mixture {
    type Scope = (Discrete, Real, Vec<Real>);

    #[inline(always)]
    fn send<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) {
        if context.is_second_start() {
            return self.gather(ports, context);
        }
        let (choice, x, means) = ports;
        let shares = self.log_likelihoods(ports, context);
        choice.send_logs(shares);
        context.doubt(!weigh(choice.cavity(), shares).above(f64::NEG_INFINITY));

        let data = x.cavity();
        if x.is_wanted() {
            let mut belief = Blend::new();
            for (component, share) in self.components.iter().zip(shares.iter()) {
                belief.add(share, data * component.prediction(means, context));
            }
            x.send(belief.over(data));
        }
        for (index, mean) in means.iter().enumerate().filter(|(_, mean)| mean.is_wanted()) {
            let (mut belief, mut elsewhere) = (Blend::new(), N::zero());
            for (component, share) in self.components.iter().zip(shares.iter()) {
                if component.mean == Mean::Variable(index) {
                    let reading = data.widened(context.value(component.variance));
                    belief.add(share, mean.cavity() * reading);
                    context.ask_second_start(mean.cavity().variance().above(reading.variance() * VAGUE));
                } else {
                    elsewhere += share;
                }
            }
            belief.add(elsewhere, mean.cavity());
            mean.send(Gaussian::select(data.is_flat(), Gaussian::flat(), belief.over(mean.cavity())));
        }
    }

    fn log_evidence<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) -> N {
        weigh(ports.0.cavity(), self.log_likelihoods(ports, context))
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        let (states, components, means) = (check.width(0), self.components.len(), check.arity() - 2);
        if states != components {
            return Err(check
                .reject_port(0, format!("it has {states} states, but there are {components} components")));
        }
        for component in self.components.iter() {
            check.non_negative("variance", component.variance)?;
            match component.mean {
                Mean::Known(mean) => _ = check.finite("mean", mean)?,
                Mean::Variable(index) if index < means => {}
                Mean::Variable(index) => {
                    return Err(check.reject(format!(
                        "a component is around mean {index}, but the {means} means count from 0"
                    )));
                }
            }
        }
        check.reserve(components);
        Ok(())
    }
}
