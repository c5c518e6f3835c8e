//! Inference with no cleverness: multiply all the tables in every joint state, and add up.

use anyhow::{Context, Result, ensure};
use factorgraph::factors::Table;
use factorgraph::ndarray::{Dimension, indices};
use factorgraph::{Discrete, FactorGraph, Posterior, Variable};

use crate::check;

/// More joint states than this would keep the reader waiting.
const MOST_STATES: f64 = 2e7;

/// The answers for a graph of tables, found without messages.
pub struct BruteForce {
    variables: Vec<Variable<Discrete>>,
    marginals: Vec<Vec<f64>>,
    /// The sum over all joint states.
    pub evidence: f64,
    /// Each variable's state in the most probable joint state.
    pub best: Vec<usize>,
    /// The product of the tables in that state.
    pub best_weight: f64,
}

impl BruteForce {
    /// Visits every joint state that agrees with the observations.
    pub fn new(graph: &FactorGraph) -> Result<Self> {
        let typed = graph.variables().map(|id| graph.typed::<Discrete>(id));
        let typed: Vec<_> = typed.collect::<Option<_>>().context("brute force needs discrete variables")?;
        let tables = graph.factors().map(|id| Some((graph.factor::<Table>(id)?.entries(), graph.scope(id))));
        let tables: Vec<_> = tables.collect::<Option<_>>().context("brute force needs tables")?;

        // An observed variable's marginal is all on its value, which is the only thing taken from the engine.
        let posterior = graph.infer()?;
        let (mut lowest, mut choices, mut marginals) = (Vec::new(), Vec::new(), Vec::new());
        for &(variable, domain) in &typed {
            let is_observed = graph.is_observed(variable);
            lowest.push(if is_observed { posterior.marginal(variable)?.mode() } else { 0 });
            choices.push(if is_observed { 1 } else { domain.states().len() });
            marginals.push(vec![0.0; domain.states().len()]);
        }
        let count: f64 = choices.iter().map(|&choice| choice as f64).product();
        ensure!(count <= MOST_STATES, "{count:.1e} joint states are too many for brute force");

        let (mut evidence, mut best, mut best_weight) = (0.0, Vec::new(), 0.0);
        for choice in indices(choices) {
            let states: Vec<usize> = choice.slice().iter().zip(&lowest).map(|(a, b)| a + b).collect();
            let mut weight = 1.0;
            for (entries, scope) in &tables {
                let cell: Vec<usize> = scope.iter().map(|variable| states[variable.index()]).collect();
                weight *= entries[&cell[..]];
            }
            evidence += weight;
            marginals.iter_mut().zip(&states).for_each(|(marginal, &state)| marginal[state] += weight);
            if weight > best_weight {
                (best, best_weight) = (states, weight);
            }
        }
        marginals.iter_mut().flatten().for_each(|weight| *weight /= evidence);
        let variables = typed.into_iter().map(|(variable, _)| variable).collect();
        Ok(Self { variables, marginals, evidence, best, best_weight })
    }

    /// Checks every marginal of a posterior, and its evidence.
    pub fn check(&self, posterior: &Posterior) -> Result<()> {
        let (mut found, mut expected) = (vec![posterior.log_evidence()], vec![self.evidence.ln()]);
        for (&variable, marginal) in self.variables.iter().zip(&self.marginals) {
            found.extend(posterior.marginal(variable)?.probabilities());
            expected.extend(marginal);
        }
        check("brute force finds the same marginals and evidence", &found, &expected, 1e-12)
    }
}
