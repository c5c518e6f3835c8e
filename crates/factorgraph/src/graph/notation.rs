//! A factor's maths in words, and its values on request, for traces and pictures.

use super::factor_store::Call;
use super::{FactorGraph, FactorId, PortSet, Probe, Value};

/// The pieces that a factor writes its [formula](super::Factor::formula) and [rules](super::Factor::rule)
/// with. A viewer asks for a rule twice, and fills in symbols the first time and numbers the second.
pub trait Notation {
    /// The number of ports.
    fn arity(&self) -> usize;

    /// The name of a port's variable.
    fn variable(&self, port: usize) -> String;

    /// The mean of a real port's cavity.
    fn mean(&self, port: usize) -> String;

    /// The variance of a real port's cavity.
    fn variance(&self, port: usize) -> String;

    /// One of the factor's own numbers.
    fn number(&self, value: Value) -> String;
}

impl FactorGraph {
    /// A factor's [formula](super::Factor::formula), if it gives one.
    pub fn formula(&self, factor: FactorId, notation: &dyn Notation) -> Option<String> {
        let index = self.lone_call(factor)?.index as usize;
        self.factors.stores[self.factors.store_of(factor)].formula(index, notation)
    }

    /// A factor's [rule](super::Factor::rule) for one port, if it gives one.
    pub fn rule(&self, factor: FactorId, port: usize, notation: &dyn Notation) -> Option<String> {
        let index = self.lone_call(factor).filter(|call| port < call.arity as usize)?.index as usize;
        self.factors.stores[self.factors.store_of(factor)].rule(index, port, notation)
    }

    /// A fixed number, or the value that a parameter was added with.
    pub fn value(&self, value: Value) -> Option<f64> {
        match value {
            Value::Fixed(value) => Some(value),
            Value::Parameter(parameter) => self.factors.parameters.values().nth(parameter.index as usize),
        }
    }

    /// The log of the integral of one factor times a cavity on each port, given as its family's
    /// [reals](crate::MessageCopy::reals). Under point masses, that is the log of the factor itself.
    ///
    /// `None` if the cavities do not fit the ports.
    pub fn log_integral(&self, factor: FactorId, cavities: &[impl AsRef<[f64]>]) -> Option<f64> {
        self.lone_call(factor)?;
        let widths = self.scope(factor).iter().map(|&variable| self.variables.width(variable));
        if !widths.eq(cavities.iter().map(|cavity| cavity.as_ref().len())) {
            return None;
        }
        let mut probe = Probe::new(self, &self.factors.parameters.values().collect::<Vec<_>>());
        probe.attach(factor);
        for (port, cavity) in cavities.iter().enumerate() {
            probe.cavity(port).copy_from_slice(cavity.as_ref());
        }
        Some(probe.log_evidence())
    }

    /// A call on a factor whose wires are the only ones.
    fn lone_call(&self, factor: FactorId) -> Option<Call> {
        (factor.index() < self.factors.len())
            .then(|| Call { first_edge: 0, ..self.factors.call(factor, PortSet::NONE) })
    }
}
