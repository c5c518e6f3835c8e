//! Validation of a factor as it joins a graph.

use std::ops::RangeInclusive;

use super::handles::{Value, VariableId};
use super::parameters::{Parameters, describe_range};
use super::variables::Variables;
use crate::Error;
use crate::families::Family;

/// A factor's view of the graph that it is being added to.
pub struct Check<'a> {
    pub(crate) factor: &'a dyn Fn() -> String,
    pub(crate) scope: &'a [VariableId],
    pub(crate) variables: &'a Variables,
    pub(crate) parameters: &'a mut Parameters,
    pub(crate) scratch: &'a mut usize,
}

impl Check<'_> {
    /// The number of variables.
    pub fn arity(&self) -> usize {
        self.scope.len()
    }

    /// The reals per message on a port: for a discrete variable, its number of states. Ports count from
    /// 0 through the whole scope.
    pub fn width(&self, port: usize) -> usize {
        self.variables.width(self.scope[port])
    }

    /// The domain of the variable on a port, if its family is `F`.
    pub fn domain<F: Family>(&self, port: usize) -> Option<&F> {
        self.variables.domain_of(self.scope[port])
    }

    /// Asks for this many reals of [scratch space](super::Context::scratch).
    pub fn reserve(&mut self, reals: usize) {
        *self.scratch = reals.max(*self.scratch);
    }

    /// Requires a number to lie in `range`, now and whenever a run changes it. Returns its value.
    pub fn within(
        &mut self,
        what: &str,
        value: impl Into<Value>,
        range: RangeInclusive<f64>,
    ) -> Result<f64, Error> {
        let value = value.into();
        let number = match value {
            Value::Fixed(number) => number,
            Value::Parameter(parameter) => self.parameters.value(parameter)?,
        };
        if !range.contains(&number) {
            return Err(self.reject(format!("the {what} must be {}, not {number}", describe_range(&range))));
        }
        if let Value::Parameter(parameter) = value {
            self.parameters.narrow(parameter, &range);
        }
        Ok(number)
    }

    /// Requires a number to be finite.
    pub fn finite(&mut self, what: &str, value: impl Into<Value>) -> Result<f64, Error> {
        self.within(what, value, f64::MIN..=f64::MAX)
    }

    /// Requires a number to be finite and not negative.
    pub fn non_negative(&mut self, what: &str, value: impl Into<Value>) -> Result<f64, Error> {
        self.within(what, value, 0.0..=f64::MAX)
    }

    /// Requires the discrete variables on these ports to have two states.
    pub(crate) fn two_states(&self, mut ports: std::ops::Range<usize>) -> Result<(), Error> {
        match ports.find(|&port| self.width(port) != 2) {
            Some(port) => Err(self.reject_port(port, format!("it has {} states, not 2", self.width(port)))),
            None => Ok(()),
        }
    }

    /// An error that names the factor and its variables.
    pub fn reject(&self, reason: impl Into<String>) -> Error {
        self.error(self.scope, reason.into())
    }

    /// An error that names the factor and the variable on one port.
    pub fn reject_port(&self, port: usize, reason: impl Into<String>) -> Error {
        self.error(&self.scope[port..=port], reason.into())
    }

    fn error(&self, culprits: &[VariableId], reason: String) -> Error {
        Error::InvalidFactor {
            factor: (self.factor)(),
            variables: self.variables.first_names(culprits),
            reason,
        }
    }
}
