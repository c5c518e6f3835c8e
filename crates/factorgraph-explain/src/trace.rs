//! What a run leaves behind: plain values that the text, the pictures and the page all read.

use factorgraph::{Family, Gaussian, Real};

/// A message or a belief.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Value {
    pub text: String,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    /// One weight per state, summing to 1 unless all are 0.
    Weights(Vec<f64>),
    Gaussian(Gaussian),
    /// Of a family that we cannot plot.
    Opaque,
}

impl Shape {
    pub fn weights(&self) -> Option<&[f64]> {
        if let Self::Weights(weights) = self { Some(weights) } else { None }
    }

    pub fn gaussian(&self) -> Option<Gaussian> {
        if let Self::Gaussian(gaussian) = self { Some(*gaussian) } else { None }
    }

    pub fn is_flat(&self) -> bool {
        match self {
            Self::Weights(weights) => weights.iter().all(|weight| *weight == weights[0]),
            Self::Gaussian(gaussian) => gaussian.is_flat(),
            Self::Opaque => false,
        }
    }

    /// In the engine's terms: probability, or standard deviations.
    pub fn distance(&self, other: &Self) -> Option<f64> {
        match (self, other) {
            (Self::Weights(a), Self::Weights(b)) => {
                a.iter().zip(b).map(|(a, b)| (a - b).abs()).reduce(f64::max)
            }
            (Self::Gaussian(a), Self::Gaussian(b)) if a == b || a.is_flat() && b.is_flat() => Some(0.0),
            (Self::Gaussian(a), Self::Gaussian(b)) => {
                Some(Real::squared_distance(*a, *b).sqrt()).filter(|far| far.is_finite())
            }
            _ => None,
        }
    }

    /// Whether these multiply to this, so that a trace may say so. What cannot be checked is believed.
    pub fn is_product_of<'s>(&self, factors: impl Iterator<Item = &'s Self>) -> bool {
        let product = factors.cloned().reduce(|a, b| match (a, b) {
            (Self::Gaussian(a), Self::Gaussian(b)) => Self::Gaussian(a * b),
            (Self::Weights(a), Self::Weights(b)) => {
                let weights = a.iter().zip(&b).map(|(a, b)| a * b);
                let total = weights.clone().sum::<f64>().max(f64::MIN_POSITIVE);
                Self::Weights(weights.map(|weight| weight / total).collect())
            }
            _ => Self::Opaque,
        });
        product.and_then(|product| product.distance(self)).is_none_or(|distance| distance < 1e-9)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VariableNode {
    pub name: String,
    /// Empty unless the variable is discrete.
    pub states: Vec<String>,
    pub observed: bool,
    /// The belief before any message.
    pub initial: Value,
    pub exact: Option<Value>,
}

#[derive(Clone, Debug)]
pub(crate) struct FactorNode {
    pub label: String,
    pub formula: Option<String>,
    pub scope: Vec<usize>,
}

/// A message on an edge. Edges are numbered through all factors' ports in order.
#[derive(Clone, Debug)]
pub(crate) struct Message {
    pub edge: usize,
    pub variable: usize,
    pub to_variable: bool,
    /// `m[f → x]`
    pub symbol: String,
    pub value: Value,
}

/// An update by expectation propagation, on one real variable.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    pub cavity: Gaussian,
    /// The log of the true factor at evenly spaced points, any other variables summed out under their cavities.
    pub log_factor: Vec<(f64, f64)>,
    pub fit: Gaussian,
    pub message: Gaussian,
}

/// One message of a run or, late in a long run, whole sweeps. It prints as it does in the text trace.
#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) sweep: Option<usize>,
    pub(crate) title: String,
    /// In words, what kind of step this is.
    pub(crate) gist: &'static str,
    pub(crate) rule: String,
    /// The rule with the numbers put in.
    pub(crate) working: Vec<String>,
    pub(crate) inputs: Vec<Message>,
    pub(crate) message: Option<Message>,
    pub(crate) projection: Option<Projection>,
    /// The beliefs that the step changed, by variable.
    pub(crate) beliefs: Vec<(usize, Value)>,
}

impl Step {
    pub(crate) fn blank() -> Self {
        let (title, rule, working, inputs, beliefs) = Default::default();
        Self { sweep: None, title, gist: "", rule, working, inputs, message: None, projection: None, beliefs }
    }

    /// The sweep, from 1; `None` for a message that is sent only once.
    pub fn sweep(&self) -> Option<usize> {
        self.sweep
    }

    /// The first line of its text, such as `P(b|a) → b`.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Whether a factor sends it, rather than a variable.
    pub fn is_from_factor(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.to_variable)
    }

    /// Whether a variable only passes something on, with nothing to multiply.
    pub fn is_relay(&self) -> bool {
        self.message.as_ref().is_some_and(|message| !message.to_variable) && self.inputs.len() < 2
    }

    /// Whether it fits a Gaussian to a product that is not one: a step of expectation propagation.
    pub fn matches_moments(&self) -> bool {
        self.projection.is_some()
    }
}

/// How far a loopy run had come after one sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// The largest change in any belief, in the terms of the run's tolerance; infinite for the first sweep.
    pub step_size: f64,
    /// The largest distance of any swept belief from the exact answer, where that is known: in probability for
    /// a discrete variable, and in standard deviations for a real one.
    pub error: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    pub title: String,
    /// How the run ended, and what its answer is worth.
    pub verdict: String,
    pub variables: Vec<VariableNode>,
    pub factors: Vec<FactorNode>,
    /// The variables whose beliefs are listed.
    pub listed: Vec<usize>,
    pub steps: Vec<Step>,
    pub sweeps: Vec<Sweep>,
}

impl Trace {
    /// Each variable's belief after the first `steps` steps.
    pub fn beliefs_after(&self, steps: usize) -> Vec<&Value> {
        let mut beliefs: Vec<_> = self.variables.iter().map(|variable| &variable.initial).collect();
        for (variable, belief) in self.steps.iter().take(steps).flat_map(|step| &step.beliefs) {
            beliefs[*variable] = belief;
        }
        beliefs
    }
}
