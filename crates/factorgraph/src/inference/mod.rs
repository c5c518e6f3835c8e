//! One-call inference.

mod assignment;
mod exact;
mod max_product;

pub use assignment::Assignment;
pub use exact::{Cost, Exact};

use crate::{Discrete, Error, FactorGraph, Posterior, Run, Settings};

impl FactorGraph {
    /// Computes every marginal and the evidence, by a method that suits the graph.
    ///
    /// If all variables are discrete the answer is [exact](Self::exact), or refused where that would take
    /// more than 4 GiB. It is never approximate unless you call [`propagate`](Self::propagate).
    pub fn infer(&self) -> Result<Posterior, Error> {
        if self.variables.are_all::<Discrete>() {
            self.exact()?.infer()
        } else {
            self.propagate(Settings::new())
        }
    }

    /// Computes every marginal and the evidence by passing messages on the graph as it is: belief
    /// propagation, loopy if the graph has loops, and expectation propagation for real variables.
    pub fn propagate(&self, settings: Settings) -> Result<Posterior, Error> {
        let mut run: Run = Run::new(&self.compile(settings)?);
        run.solve()?;
        run.into_posterior()
    }

    fn require_discrete(&self, method: &str) -> Result<(), Error> {
        self.variables.check_domains()?;
        if self.variables.are_all::<Discrete>() {
            return Ok(());
        }
        let other = self.variables().find(|&id| self.typed::<Discrete>(id).is_none());
        let variable = other.map_or("", |id| self.name(id)).into();
        Err(Error::InvalidVariable { variable, reason: format!("{method} takes only discrete variables") })
    }
}
