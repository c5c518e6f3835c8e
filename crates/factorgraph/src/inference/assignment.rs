//! One state for every variable.

use std::fmt;
use std::sync::Arc;

use crate::graph::variables::Variables;
use crate::{Discrete, Ending, Error, Variable};

/// A state for every variable of a discrete graph: the most probable, or loopy max-product's estimate
/// of it. Printing it lists the states.
#[derive(Clone)]
pub struct Assignment {
    pub(crate) variables: Arc<Variables>,
    pub(crate) states: Vec<usize>,
    pub(crate) log_probability: f64,
    pub(crate) ending: Ending,
}

impl Assignment {
    /// The index of a variable's state.
    pub fn state(&self, variable: Variable<Discrete>) -> Result<usize, Error> {
        self.variables.domain(variable).map(|_| self.states[variable.id().index()])
    }

    /// The name of a variable's state.
    pub fn state_name(&self, variable: Variable<Discrete>) -> Result<&str, Error> {
        Ok(&self.variables.domain(variable)?.states()[self.states[variable.id().index()]])
    }

    /// The index of every variable's state, in the order that the variables were added.
    pub fn states(&self) -> &[usize] {
        &self.states
    }

    /// The natural log of the product of all factors, and of any soft evidence, in this state. In a
    /// Bayesian network that is the probability of the state together with the observations. Subtract
    /// the [log evidence](crate::Posterior::log_evidence) for its probability given them.
    pub fn log_probability(&self) -> f64 {
        self.log_probability
    }

    /// How the run ended. Unless it was exact, a more probable state may exist.
    pub fn ending(&self) -> Ending {
        self.ending
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (id, &state) in self.variables.ids().zip(&self.states) {
            let name = self.variables.domain_of::<Discrete>(id).map_or("", |domain| &domain.states()[state]);
            writeln!(f, "{}: {name}", self.variables.name(id))?;
        }
        write!(f, "log probability: {:.4}", self.log_probability)
    }
}

impl fmt::Debug for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Assignment");
        fields
            .field("states", &self.states)
            .field("log_probability", &self.log_probability)
            .finish_non_exhaustive()
    }
}
