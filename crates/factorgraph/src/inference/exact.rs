//! Exact inference on a discrete graph, with a junction tree that is kept between queries.

use std::fmt;

use ndarray::{ArrayD, IxDyn};

use super::Assignment;
use crate::exact::{Failure, Finding, Goal, Lists, Solver, Tree};
use crate::graph::{Role, Tables};
use crate::{
    Categorical, Discrete, Ending, Error, FactorGraph, FactorId, Family, Observation, Posterior, Variable,
    VariableId,
};

const DEFAULT_BUDGET: u64 = 4 << 30;

/// Exact inference on a graph of discrete variables, by junction tree.
///
/// The first query absorbs the observations, leaves out what cannot affect the answer, and compiles a
/// tree. Later queries reuse it, with new evidence too. It is compiled again only when a variable that
/// was absorbed is no longer observed, or one that was left out gets evidence.
///
/// Time and memory are linear in the size of the graph and exponential in its treewidth.
///
/// ```
/// use factorgraph::{FactorGraph, factors::Table, ndarray::array};
///
/// let mut graph = FactorGraph::new();
/// let [rain, wet] = ["rain", "wet"].map(|name| graph.boolean(name));
/// graph.add(Table::new(array![0.75, 0.25]), [rain])?;
/// graph.add(Table::new(array![[0.875, 0.125], [0.0, 1.0]]), [rain, wet])?;
///
/// let mut exact = graph.exact()?;
/// assert!(exact.cost()?.bytes < 1000);
/// exact.observe(wet, true)?;
/// assert!((exact.infer()?.marginal(rain)?[1] - 8.0 / 11.0).abs() < 1e-15);
/// assert_eq!(exact.most_probable()?.state_name(rain)?, "true");
/// # Ok::<(), factorgraph::Error>(())
/// ```
pub struct Exact<'g> {
    graph: &'g FactorGraph,
    /// For the graph's variables, and as many hidden ones as any set of tables has.
    findings: Vec<Finding>,
    budget: u64,
    query: Option<Vec<VariableId>>,
    progress: Box<dyn FnMut(f64) + Send + 'g>,
    /// The tables for sums and for maxima, which differ for some factors.
    tables: [Option<Tables<'g>>; 2],
    /// The last tree built for each [`Task`].
    trees: [Option<Tree>; 3],
}

#[derive(Clone, Copy, PartialEq)]
enum Task {
    Marginals,
    Joints,
    BestState,
}

/// What exact inference will take, known before it starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cost {
    /// The memory for tables and messages, or `u64::MAX` if it is beyond counting. Where weights span
    /// more than about 270 powers of ten a run needs twice this, and checks the budget again.
    pub bytes: u64,
    /// The entries of all clusters together. Each takes a few nanoseconds, and none is stored.
    pub entries: f64,
    /// The entries of the largest cluster.
    pub largest_cluster: f64,
}

impl FactorGraph {
    /// Prepares exact inference, starting from the graph's observations. All variables must be discrete.
    pub fn exact(&self) -> Result<Exact<'_>, Error> {
        self.require_discrete("exact inference")?;
        let finding = |id| match self.inputs.role(id) {
            Role::Hidden => Finding::Nothing,
            role => {
                Finding::from_weights(self.inputs.reals(id, self.variables.width(id)), role == Role::Observed)
            }
        };
        Ok(Exact {
            graph: self,
            findings: self.variables().map(finding).collect(),
            budget: DEFAULT_BUDGET,
            query: None,
            progress: Box::new(|_| {}),
            tables: [None, None],
            trees: [None, None, None],
        })
    }
}

impl<'g> Exact<'g> {
    /// Sets the most memory that tables and messages may take; 4 GiB by default. A query that needs
    /// more fails with [`Error::OverBudget`] before it allocates them.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { budget: bytes, ..self }
    }

    /// Limits [`infer`](Self::infer) to the marginals of these variables, which can be far cheaper.
    pub fn query(mut self, variables: impl IntoIterator<Item = Variable<Discrete>>) -> Result<Self, Error> {
        self.query = Some(self.own(variables)?);
        self.trees[Task::Marginals as usize] = None;
        Ok(self)
    }

    /// Has long queries report the fraction that is done. It starts again if they turn to wider numbers.
    pub fn on_progress(self, report: impl FnMut(f64) + Send + 'g) -> Self {
        Self { progress: Box::new(report), ..self }
    }

    /// Fixes a variable at a state, in place of any earlier evidence on it.
    pub fn observe(
        &mut self,
        variable: Variable<Discrete>,
        state: impl Observation<Discrete>,
    ) -> Result<(), Error> {
        let point = self.graph.variables.encode(variable, |family, out| state.write_point(family, out))?;
        self.findings[variable.id().index()] = Finding::from_weights(&point, true);
        Ok(())
    }

    /// Gives a variable soft evidence, in place of any earlier evidence on it: for each state, the
    /// probability of what was seen.
    pub fn observe_likelihood(
        &mut self,
        variable: Variable<Discrete>,
        weights: impl IntoIterator<Item = f64>,
    ) -> Result<(), Error> {
        let weights = Categorical::from_weights(weights);
        let weights =
            self.graph.variables.encode(variable, |family, out| family.write_belief(&weights, out))?;
        self.findings[variable.id().index()] = Finding::from_weights(&weights, false);
        Ok(())
    }

    /// Removes the evidence on a variable.
    pub fn forget(&mut self, variable: Variable<Discrete>) -> Result<(), Error> {
        self.graph.variables.domain(variable)?;
        self.findings[variable.id().index()] = Finding::Nothing;
        Ok(())
    }

    /// What [`infer`](Self::infer) will take, whether or not that is within the budget.
    pub fn cost(&mut self) -> Result<Cost, Error> {
        match self.prepare(Task::Marginals, Self::marginals_goal) {
            Ok(()) => {
                let Solver { tree, .. } = self.solver(Task::Marginals).0;
                let (bytes, largest_cluster) = (tree.memory::<f64>(), tree.largest_cluster as f64);
                Ok(Cost { bytes, entries: tree.work, largest_cluster })
            }
            Err(Error::OverBudget { need, .. }) => {
                let entries = if need == u64::MAX { f64::INFINITY } else { need as f64 / 8.0 };
                Ok(Cost { bytes: need, entries, largest_cluster: entries })
            }
            Err(error) => Err(error),
        }
    }

    /// The marginals and the log evidence.
    pub fn infer(&mut self) -> Result<Posterior, Error> {
        self.prepare(Task::Marginals, Self::marginals_goal)?;
        let (solver, tables, progress) = self.solver(Task::Marginals);
        let (log_scale, ending) = (tables.log_scale, ending(tables));
        let outcome = solver.distributions(progress);
        let (results, log_evidence) = outcome.map_err(|failure| self.explain(failure))?;

        let variables = self.graph.variables.clone();
        let (mut marginals, mut left_out) = (Vec::new(), Vec::new());
        if let Some(query) = &self.query {
            (marginals, left_out) = (vec![0.0; variables.total_width()], vec![true; variables.len()]);
            for (&id, marginal) in query.iter().zip(results.iter()) {
                marginals[variables.span(id)].copy_from_slice(marginal);
                left_out[id.index()] = false;
            }
            for (id, finding) in variables.ids().zip(&self.findings) {
                if let Finding::State(state) = *finding {
                    (marginals[variables.span(id)][state as usize], left_out[id.index()]) = (1.0, false);
                }
            }
        } else {
            marginals.extend_from_slice(results.items());
        }
        Ok(Posterior { variables, marginals, left_out, log_evidence: log_evidence + log_scale, ending })
    }

    /// The joint distribution of any variables, with one axis each.
    pub fn joint(
        &mut self,
        variables: impl IntoIterator<Item = Variable<Discrete>>,
    ) -> Result<ArrayD<f64>, Error> {
        let variables = self.own(variables)?;
        Ok(self.joints(&[&variables])?.remove(0))
    }

    /// The joint distribution of each of these factors' variables, all in one pass.
    pub fn factor_joints(
        &mut self,
        factors: impl IntoIterator<Item = FactorId>,
    ) -> Result<Vec<ArrayD<f64>>, Error> {
        let graph = self.graph;
        let scope = |factor: FactorId| match factor.index() {
            index if index < graph.factors.len() => Ok(graph.scope(factor)),
            index => Err(Error::ForeignHandle { handle: format!("factor #{index}") }),
        };
        self.joints(&factors.into_iter().map(scope).collect::<Result<Vec<_>, _>>()?)
    }

    /// The most probable state of all variables together. Where several tie, it is one of them.
    pub fn most_probable(&mut self) -> Result<Assignment, Error> {
        self.prepare(Task::BestState, |_| Goal::BestState)?;
        let (solver, tables, progress) = self.solver(Task::BestState);
        let (log_scale, ending) = (tables.log_scale, ending(tables));
        let outcome = solver.best_state(progress);
        let (mut states, log_weight) = outcome.map_err(|failure| self.explain(failure))?;
        states.truncate(self.graph.variables.len());
        let variables = self.graph.variables.clone();
        Ok(Assignment { variables, states, log_probability: log_weight + log_scale, ending })
    }

    fn joints(&mut self, scopes: &[&[VariableId]]) -> Result<Vec<ArrayD<f64>>, Error> {
        let graph = self.graph;
        let shape =
            |scope: &[VariableId]| scope.iter().map(|&id| graph.variables.width(id)).collect::<Vec<_>>();
        let bytes =
            |scope| shape(scope).iter().fold(8, |bytes: u64, &size| bytes.saturating_mul(size as u64));
        let need = scopes.iter().map(|scope| bytes(scope)).fold(0, u64::saturating_add);
        if need > self.budget.min(isize::MAX as u64) {
            return Err(Error::OverBudget { need, budget: self.budget });
        }
        let mut readouts = Lists::default();
        scopes.iter().for_each(|scope| readouts.push(scope.iter().map(|id| id.0)));
        self.trees[Task::Joints as usize].take_if(|tree| tree.readouts != readouts);
        self.prepare(Task::Joints, |_| Goal::Distributions(readouts))?;
        let (solver, _, progress) = self.solver(Task::Joints);
        let (results, _) = solver.distributions(progress).map_err(|failure| self.explain(failure))?;
        let joint = |(scope, values): (&&[VariableId], &[f64])| {
            ArrayD::from_shape_vec(IxDyn(&shape(scope)), values.to_vec())
                .expect("a readout has its scope's shape")
        };
        Ok(scopes.iter().zip(results.iter()).map(joint).collect())
    }

    fn own(&self, variables: impl IntoIterator<Item = Variable<Discrete>>) -> Result<Vec<VariableId>, Error> {
        variables
            .into_iter()
            .map(|variable| self.graph.variables.domain(variable).map(|_| variable.id()))
            .collect()
    }

    fn marginals_goal(&self) -> Goal {
        let count = self.query.as_ref().map_or(self.graph.variables.len(), Vec::len);
        let mut readouts = Lists::with_capacity(count, count);
        match &self.query {
            Some(query) => query.iter().for_each(|id| readouts.push([id.0])),
            None => self.graph.variables().for_each(|id| readouts.push([id.0])),
        }
        Goal::Distributions(readouts)
    }

    /// Makes sure that there is a tree for the task which takes the present evidence.
    fn prepare(&mut self, task: Task, goal: impl FnOnce(&Self) -> Goal) -> Result<(), Error> {
        self.check_findings()?;
        let (maximising, budget) = (task == Task::BestState, self.budget);
        let tables = match self.tables[usize::from(maximising)].take() {
            Some(tables) => tables,
            None => Tables::of(self.graph, maximising, budget)?,
        };
        let count = tables.model.sizes.len();
        self.findings.resize(count.max(self.findings.len()), Finding::Nothing);
        let findings = &self.findings[..count];
        // Absorbing newer evidence may bring a tree within the budget.
        let is_usable = |tree: &Tree| {
            tree.admits(&tables.model, findings)
                && (tree.memory::<f64>() <= budget || tree.absorbs_all(findings))
        };
        let tree = self.trees[task as usize].take().filter(is_usable);
        self.trees[task as usize] = tree.or_else(|| Tree::build(&tables.model, findings, goal(self)));
        self.tables[usize::from(maximising)] = Some(tables);
        self.trees[task as usize].as_ref().map(|_| ()).ok_or(Error::OverBudget { need: u64::MAX, budget })
    }

    fn check_findings(&self) -> Result<(), Error> {
        let graph = self.graph;
        let mut has_factor = vec![false; graph.variables.len()];
        graph.factors.edge_variables.iter().for_each(|id| has_factor[id.index()] = true);
        for ((id, finding), has_factor) in graph.variables().zip(&self.findings).zip(has_factor) {
            match finding {
                Finding::Nothing if !has_factor => {
                    return Err(Error::Unconstrained { variable: graph.name(id).into() });
                }
                Finding::Likelihood(weights) if weights.iter().all(|&weight| weight == 0.0) => {
                    return Err(self.explain(Failure::Evidence(id.index())));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn solver(&mut self, task: Task) -> (Solver<'_>, &Tables<'g>, &mut dyn FnMut(f64)) {
        let tables =
            self.tables[usize::from(task == Task::BestState)].as_ref().expect("the task was prepared");
        let tree = self.trees[task as usize].as_ref().expect("the task was prepared");
        let findings = &self.findings[..tables.model.sizes.len()];
        (Solver { model: &tables.model, tree, findings, budget: self.budget }, tables, &mut self.progress)
    }

    fn explain(&self, failure: Failure) -> Error {
        let name = |variable: usize| self.graph.name(VariableId(variable as u32)).to_owned();
        match failure {
            Failure::Memory(need) => Error::OverBudget { need, budget: self.budget },
            Failure::Evidence(variable) => {
                Error::ImpossibleEvidence { variable: name(variable), observation: Some(name(variable)) }
            }
            Failure::Model(variable) => Error::ImpossibleEvidence {
                variable: variable.map(name).unwrap_or_default(),
                observation: None,
            },
        }
    }
}

fn ending(tables: &Tables<'_>) -> Ending {
    Ending { exact: tables.is_exact, converged: true, ..Ending::default() }
}

impl fmt::Debug for Exact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Exact({:?})", self.graph)
    }
}
