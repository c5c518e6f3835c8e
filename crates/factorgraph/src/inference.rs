//! One-call inference.

use crate::{Error, FactorGraph, Posterior, Run, Settings};

impl FactorGraph {
    /// Computes every marginal and the evidence, by a method that suits the graph.
    pub fn infer(&self) -> Result<Posterior, Error> {
        self.propagate(Settings::new())
    }

    /// Computes every marginal and the evidence by passing messages on the graph as it is: belief
    /// propagation, loopy if the graph has loops, and expectation propagation for real variables.
    pub fn propagate(&self, settings: Settings) -> Result<Posterior, Error> {
        let mut run: Run = Run::new(&self.compile(settings)?);
        run.solve()?;
        run.posterior()
    }
}
