//! The closer look at a suspect run: is there an answer, and if not, which variable is to blame?

use super::Run;
use crate::Error;
use crate::families::{Defect, Reals};
use crate::graph::{Alarms, Topology, VariableId};
use crate::posterior::Posterior;

impl Run {
    #[cold]
    pub(super) fn verdict(&mut self) -> Result<(), Error> {
        let plan = self.plan.clone();
        let graph = plan.graph();
        if let Some(failure) = self.memory.workspaces.failure.take() {
            let (edge, source) = *failure;
            let variables = graph.variables.first_names(graph.scope(graph.factors.owner(edge)));
            return Err(Error::InSubgraph { variables, source: Box::new(source) });
        }
        let queried = graph.variables().filter(|id| plan.0.layout.variables[id.index()].queried);
        let defects = queried.filter_map(|id| {
            Some((id, graph.variables.defect(id, Reals::new(&mut self.marginal_reals(0, id)))?))
        });
        // A contradiction explains any other defect.
        let defect = defects.min_by_key(|&(_, defect)| defect != Defect::Zero);
        match defect {
            Some((id, Defect::Zero)) => Err(self.impossible_at(id)),
            _ if !self.solver.ending.converged => Err(self.not_converged()),
            Some((id, defect)) => Err(graph.variables.defect_error(id, defect)),
            None => self.checked_evidence().map(|_| ()),
        }
    }

    /// The log evidence, or the error that explains why it is not finite.
    pub(super) fn checked_evidence(&mut self) -> Result<f64, Error> {
        let (plan, alarms) = (self.plan.clone(), Alarms::new(false));
        let (graph, mut machine) = (plan.graph(), self.memory.machine(&plan.0, &alarms));
        let total = machine.log_evidence();
        if total.is_finite() {
            return Ok(total);
        }
        let at_factor = graph
            .factors()
            .map(|factor| (graph.scope(factor).first().copied(), machine.factor_evidence(factor)));
        let mut culprit = at_factor.into_iter().find(|(_, term)| !term.is_finite());
        if culprit.is_none() {
            let id = graph.variables().find(|&id| !machine.variable_evidence(id).is_finite());
            // Only two certainties that disagree make a variable's term infinite.
            culprit = id.map(|id| (Some(id), f64::NEG_INFINITY));
        }
        Err(match culprit {
            Some((Some(id), f64::NEG_INFINITY)) => self.impossible_at(id),
            Some((Some(id), f64::INFINITY)) => graph.variables.defect_error(id, Defect::Flat),
            Some((Some(id), _)) => graph.variables.defect_error(id, Defect::NotANumber),
            _ => Error::ImpossibleEvidence { variable: String::new(), observation: None },
        })
    }

    fn impossible_at(&self, id: VariableId) -> Error {
        let (graph, layout) = (self.plan.graph(), &self.plan.0.layout);
        let is_informative = |id: VariableId| {
            let slots = layout.variables[id.index()];
            let at = |slot: u32| &self.memory.reals[slot as usize..][..slots.width as usize];
            slots.has_input() && at(slots.input) != at(slots.flat)
        };
        let observation = Topology::new(graph).nearest(id, is_informative).map(|id| graph.name(id).into());
        Error::ImpossibleEvidence { variable: graph.name(id).into(), observation }
    }

    fn not_converged(&mut self) -> Error {
        let log_evidence = self.checked_evidence().unwrap_or(f64::NEG_INFINITY);
        let variable = self.plan.graph().name(self.solver.restless.unwrap_or(VariableId(0))).into();
        Error::NotConverged { variable, last: Box::new(self.snapshot(log_evidence)) }
    }

    pub(super) fn snapshot(&self, log_evidence: f64) -> Posterior {
        let variables = self.plan.graph().variables.clone();
        let mut marginals = Vec::with_capacity(variables.total_width());
        variables.ids().for_each(|id| marginals.extend_from_slice(&self.marginal_reals(0, id)));
        Posterior { variables, marginals, left_out: Vec::new(), log_evidence, ending: self.solver.ending }
    }
}
