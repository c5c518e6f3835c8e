//! What a factor's formula and rules are written with: symbols, or the numbers of one step.

use factorgraph::{FactorGraph, FactorId, Gaussian, Notation, Value};

use super::labels;
use crate::notation::number;

pub(super) struct Symbols<'s> {
    pub graph: &'s FactorGraph,
    pub factor: FactorId,
    /// By port. With none, means and variances are written as symbols.
    pub cavities: Option<&'s [Option<Gaussian>]>,
}

/// A negative number is bracketed, since it may follow an operator.
fn operand(digits: String) -> String {
    if digits.starts_with('-') { format!("({digits})") } else { digits }
}

/// Takes the brackets off a negative number that opens a rule, where no operator comes before it.
pub(super) fn tidy(rule: String) -> String {
    match rule.strip_prefix("N((-").and_then(|rest| rest.split_once(')')) {
        Some((digits, rest)) if digits.parse::<f64>().is_ok() && rest.starts_with([',', ' ']) => {
            format!("N(-{digits}{rest}")
        }
        _ => rule,
    }
}

impl Symbols<'_> {
    fn cavity(&self, port: usize) -> Option<Gaussian> {
        *self.cavities?.get(port)?
    }
}

impl Notation for Symbols<'_> {
    fn arity(&self) -> usize {
        self.graph.scope(self.factor).len()
    }

    fn variable(&self, port: usize) -> String {
        self.graph.scope(self.factor).get(port).map_or("?".into(), |&id| labels::variable(self.graph, id))
    }

    fn mean(&self, port: usize) -> String {
        self.cavity(port)
            .map_or_else(|| format!("μ[{}]", self.variable(port)), |cavity| operand(number(cavity.mean())))
    }

    fn variance(&self, port: usize) -> String {
        self.cavity(port).map_or_else(
            || format!("σ²[{}]", self.variable(port)),
            |cavity| operand(number(cavity.variance())),
        )
    }

    fn number(&self, value: Value) -> String {
        self.graph.value(value).map_or("?".into(), number)
    }
}
