//! The result of inference.

use std::fmt;
use std::sync::Arc;

use crate::Error;
use crate::families::{Family, Reals};
use crate::graph::variables::{Encoded, Variables};
use crate::graph::{Variable, VariableId};

/// Every variable's marginal, the evidence, and how the run ended. Printing it lists the marginals.
#[derive(Clone)]
pub struct Posterior {
    pub(crate) variables: Arc<Variables>,
    /// Each variable's marginal, at its span.
    pub(crate) marginals: Vec<f64>,
    /// Which variables a query left out. Empty if it left out none.
    pub(crate) left_out: Vec<bool>,
    pub(crate) log_evidence: f64,
    pub(crate) ending: Ending,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Ending {
    /// Whether the method was exact, rather than loopy or moment-matching.
    pub exact: bool,
    /// Whether the messages settled. It is false only inside [`Error::NotConverged`].
    pub converged: bool,
    /// The number of sweeps; 0 if nothing had to be repeated. Some may be trials that measured the rate
    /// of convergence, which an observer does not see and the cap does not count.
    pub sweeps: usize,
    /// The farthest that a marginal moved in the last sweep.
    pub step: f64,
    /// The estimated distance from the fixed point, which the tolerance bounds.
    pub error: f64,
    /// The damping at the end.
    pub damping: f64,
    /// Whether the last sweeps were accelerated.
    pub accelerated: bool,
    /// Updates that were left out because a cavity had a negative variance. A run does not count as
    /// converged while that still happens.
    pub skipped: usize,
    /// Messages whose negative precision was raised to zero. That is done only if updates keep being
    /// skipped, in a second attempt, and it leaves the variances somewhat too small.
    pub restrained: usize,
}

impl Posterior {
    /// A variable's distribution given all the evidence.
    pub fn marginal<F: Family>(&self, variable: Variable<F>) -> Result<F::Belief, Error> {
        self.variables.domain(variable)?;
        if self.is_left_out(variable.id()) {
            return Err(not_queried(self.variables.name(variable.id())));
        }
        self.variables.belief(variable, Reals::new(&mut self.reals(variable.id())))
    }

    /// The marginals of several variables, in their order.
    pub fn marginals<F: Family>(&self, variables: &[Variable<F>]) -> Result<Vec<F::Belief>, Error> {
        variables.iter().map(|&variable| self.marginal(variable)).collect()
    }

    /// The natural log of the probability, or density, of the observations under the model; for
    /// factors that are not normalised, of the partition function. An approximate run estimates it by the
    /// Bethe formula. Beliefs that have not converged may give no estimate, and then it is minus infinity.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }

    /// How the run ended.
    pub fn ending(&self) -> Ending {
        self.ending
    }

    fn is_left_out(&self, id: VariableId) -> bool {
        self.left_out.get(id.index()) == Some(&true)
    }

    fn reals(&self, id: VariableId) -> Encoded {
        Encoded::from_slice(&self.marginals[self.variables.span(id)])
    }
}

#[cold]
pub(crate) fn not_queried(name: &str) -> Error {
    Error::InvalidSettings(format!("the marginal of {name:?} is not among those queried"))
}

impl fmt::Display for Posterior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for id in self.variables.ids().filter(|&id| !self.is_left_out(id)) {
            writeln!(
                f,
                "{}: {}",
                self.variables.name(id),
                self.variables.display(id, Reals::new(&mut self.reals(id)))
            )?;
        }
        write!(f, "log evidence: {:.4}", self.log_evidence)
    }
}

impl fmt::Debug for Posterior {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Posterior");
        fields.field("log_evidence", &self.log_evidence).field("ending", &self.ending).finish_non_exhaustive()
    }
}
