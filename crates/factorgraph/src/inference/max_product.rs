//! The most probable state by max-product message passing.

use std::collections::VecDeque;
use std::sync::Arc;

use ndarray::{ArrayD, IxDyn};

use super::Assignment;
use crate::factors::Table;
use crate::families::weights;
use crate::graph::{Probe, Role, Topology, not_finite};
use crate::{Error, FactorGraph, Plan, Run, Settings, VariableId};

/// A factor without a rule for maxima is written out as a table of at most this many entries.
const LARGEST_TABLE: f64 = (1 << 24) as f64;

impl FactorGraph {
    /// Seeks the most probable state of a discrete graph by max-product message passing. On a tree that
    /// finds it, ties included; on loops it is an estimate, where [`Exact`](crate::Exact) may be too costly.
    pub fn max_product(&self, settings: Settings) -> Result<Assignment, Error> {
        let parameters: Vec<f64> = self.factors.parameters.values().collect();
        // Messages can differ by about the tolerance where their fixed points tie.
        let tie_margin = 1e-9 + 100.0 * settings.tolerance;
        let plan = self.compile_max_product(settings)?;
        let (graph, mut run): (_, Run) = (plan.graph(), Run::new(&plan));
        run.solve()?;
        // This also brings every cavity up to date.
        run.log_evidence()?;

        let mut decoder = Decoder {
            topology: Topology::new(graph),
            probe: Probe::new(graph, &parameters),
            states: vec![None; graph.variables.len()],
            run: &run,
            tie_margin,
        };
        decoder.decide_all();
        let states: Vec<usize> = decoder.states.into_iter().flatten().collect();
        let log_probability = self.log_weight(&states, &parameters)?;
        Ok(Assignment { variables: self.variables.clone(), states, log_probability, ending: run.ending() })
    }

    /// The plan that [`max_product`](Self::max_product) runs, for an [observer](crate::Observer) to watch. Its
    /// marginals weigh each state by the best joint state that has it, and its log evidence has no meaning.
    pub fn compile_max_product(&self, settings: Settings) -> Result<Plan, Error> {
        self.require_discrete("max-product")?;
        let graph = self.with_rules_for_maxima(&self.factors.parameters.values().collect::<Vec<_>>())?;
        graph.compile(Settings { maximising: true, query: None, ..settings })
    }

    /// The same graph, with a table in place of each factor that only knows sums.
    fn with_rules_for_maxima(&self, parameters: &[f64]) -> Result<Self, Error> {
        let (mut graph, mut probe) = (self.clone(), Probe::new(self, parameters));
        for factor in
            self.factors().filter(|&factor| !self.factors.stores[self.factors.store_of(factor)].maximises())
        {
            let shape: Vec<usize> = self.scope(factor).iter().map(|&id| self.variables.width(id)).collect();
            if shape.iter().map(|&size| size as f64).product::<f64>() > LARGEST_TABLE {
                return Err(Error::InvalidFactor {
                    factor: self.factor_name(factor).into(),
                    variables: self.variables.first_names(self.scope(factor)),
                    reason: "it has no max-product rule, and too many joint states for a table".into(),
                });
            }
            let (entries, _) = probe.tabulate(factor).ok_or_else(|| not_finite(self, factor))?;
            let entries =
                ArrayD::from_shape_vec(IxDyn(&shape), entries).expect("the table has the scope's shape");
            let factors = Arc::make_mut(&mut graph.factors);
            factors.scratch = factors.scratch.max(crate::tables::scratch_len(shape.into_iter()));
            factors.replace(factor, Table::new(entries));
        }
        Ok(graph)
    }

    /// The log of the product of all factors and inputs in one joint state.
    fn log_weight(&self, states: &[usize], parameters: &[f64]) -> Result<f64, Error> {
        let (mut probe, mut total) = (Probe::new(self, parameters), 0.0);
        for factor in self.factors() {
            let scope = self.scope(factor);
            probe.attach(factor);
            scope.iter().enumerate().for_each(|(port, id)| probe.clamp(port, states[id.index()]));
            total += probe.log_evidence();
            if total == f64::NEG_INFINITY {
                return Err(Error::NoConsistentState { variables: self.variables.first_names(scope) });
            }
        }
        let inputs = self.variables().filter(|&id| self.inputs.role(id) != Role::Hidden);
        Ok(inputs.fold(total, |total, id| {
            total + weights::ln(self.inputs.reals(id, self.variables.width(id))[states[id.index()]])
        }))
    }
}

/// Reads a joint state off settled messages. Each variable's best state alone could mix two tied
/// solutions into a bad one, so a tied variable chooses given the neighbours that chose before it.
struct Decoder<'a> {
    topology: Topology<'a>,
    probe: Probe<'a>,
    run: &'a Run,
    states: Vec<Option<usize>>,
    tie_margin: f64,
}

impl Decoder<'_> {
    fn decide_all(&mut self) {
        let graph = self.topology.graph;
        let mut reached = vec![false; graph.factors.len()];
        let mut queue = VecDeque::new();
        for start in graph.variables() {
            queue.push_back(start);
            while let Some(id) = queue.pop_front() {
                if self.states[id.index()].is_none() {
                    self.states[id.index()] = Some(self.choose(id));
                    for incidence in self.topology.incidences(id) {
                        if !std::mem::replace(&mut reached[incidence.factor.index()], true) {
                            queue.extend(graph.scope(incidence.factor));
                        }
                    }
                }
            }
        }
    }

    fn choose(&mut self, id: VariableId) -> usize {
        let graph = self.topology.graph;
        let marginal = self.run.marginal_reals(0, id);
        let best = best_of(&marginal);
        if marginal.iter().filter(|&&weight| weight >= marginal[best] - self.tie_margin).count() == 1 {
            return best;
        }
        let mut scores = vec![0.0; marginal.len()];
        let mut weigh = |message: &[f64]| {
            scores.iter_mut().zip(message).for_each(|(score, &weight)| *score += weights::ln(weight));
        };
        if graph.inputs.role(id) != Role::Hidden {
            weigh(graph.inputs.reals(id, marginal.len()));
        }
        for &incidence in self.topology.incidences(id) {
            self.probe.attach(incidence.factor);
            for (port, edge) in self.topology.edges(incidence.factor).enumerate() {
                match self.states[graph.factors.edge_variables[edge].index()] {
                    Some(state) => self.probe.clamp(port, state),
                    None => self.probe.cavity(port).copy_from_slice(self.run.cavity_reals(edge)),
                }
            }
            weigh(self.probe.best_message(self.topology.port(incidence)));
        }
        let given_neighbours = best_of(&scores);
        if scores[given_neighbours].is_finite() { given_neighbours } else { best }
    }
}

fn best_of(scores: &[f64]) -> usize {
    (0..scores.len()).fold(0, |best, state| if scores[state] > scores[best] { state } else { best })
}
