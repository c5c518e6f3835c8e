//! A graph and a schedule, compiled to batches of steps over flat memory.

mod compile;
mod layout;
mod program;
mod settings;
mod slots;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub(crate) use layout::{Group, Layout};
pub(crate) use program::{Batch, Operation, Program};
pub use settings::Settings;
pub(crate) use slots::{Freshness, Inbox, Slots};

use crate::Error;
use crate::graph::factor_store::Call;
use crate::graph::variables::foreign;
use crate::graph::{FactorGraph, FactorId, Handle, PortSet, Topology, VariableId};
use crate::schedule::Step;

/// Message passing on one graph, ready to [run](crate::Run) any number of times.
///
/// A plan never changes, is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Plan(pub(crate) Arc<Compiled>);

pub(crate) struct Compiled {
    pub graph: FactorGraph,
    pub settings: Settings,
    pub layout: Layout,
    pub program: Program,
    /// The batches that run once first, in every sweep, and once last.
    pub phases: [Range<usize>; 3],
    /// Messages that must be flat when a run starts afresh.
    pub reset: Vec<Group>,
    /// Messages that one sweep leaves to the next. They are the whole state of the iteration.
    pub carried: Vec<Group>,
    /// For each of those, the marginal of its variable.
    pub carried_marginals: Vec<Group>,
    /// Marginals that move in a sweep.
    pub watched: Vec<Group>,
    /// The variables on a Gaussian loop that have a prior, with the slot of the product of their messages
    /// that no sweep changes.
    pub priors: Vec<(VariableId, u32)>,
    /// Marginals that a run must find proper.
    pub checked: Vec<Group>,
    /// Factors whose variables are all observed. They send nothing, but can rule the evidence out.
    pub closed: Vec<FactorId>,
    pub is_exact: bool,
    /// Whether the sweep may go round a loop.
    pub has_loops: bool,
    /// Whether some carried messages are of a family that can be accelerated.
    pub is_nearly_linear: bool,
    pub residual: Option<ResidualGraph>,
    calls_by_store: OnceLock<Vec<Vec<Call>>>,
}

impl FactorGraph {
    /// Compiles the graph for message passing, which is exact on a tree of exact factors and approximate
    /// otherwise. The plan starts from the graph's present observations and parameters.
    ///
    /// Time and memory are linear in the number of edges, under every built-in schedule.
    pub fn compile(&self, settings: Settings) -> Result<Plan, Error> {
        Plan::with_boundary(self, settings, &[])
    }
}

impl Plan {
    pub(crate) fn with_boundary(
        graph: &FactorGraph,
        settings: Settings,
        boundary: &[VariableId],
    ) -> Result<Self, Error> {
        Ok(Self(Arc::new(compile::compile(graph, settings, boundary)?)))
    }

    /// The graph as it was when compiled.
    pub fn graph(&self) -> &FactorGraph {
        &self.0.graph
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Plan({:?}, {} batches, {} reals)",
            self.graph(),
            self.0.program.batches.len(),
            self.0.layout.size
        )
    }
}

impl Compiled {
    #[inline(always)]
    pub fn slots(&self, handle: Handle) -> Result<&Slots, Error> {
        let slots = self.layout.variables.get(handle.id.index());
        slots.filter(|slots| slots.stamp == handle.stamp).ok_or_else(|| foreign(handle))
    }

    /// Every factor, in one batch per store. Only the evidence needs these.
    pub fn calls_by_store(&self) -> &[Vec<Call>] {
        self.calls_by_store.get_or_init(|| {
            let factors = &self.graph.factors;
            let mut calls = vec![Vec::new(); factors.stores.len()];
            factors.ids().for_each(|id| calls[factors.store_of(id)].push(factors.call(id, PortSet::NONE)));
            calls
        })
    }

    #[inline(always)]
    pub fn iterates(&self) -> bool {
        !self.watched.is_empty()
    }
}

/// What the residual schedule needs as it runs: the steps to choose from, and those at each variable.
pub(crate) struct ResidualGraph {
    pub steps: Vec<Step>,
    pub steps_at: Vec<Vec<u32>>,
}

impl ResidualGraph {
    fn new(topology: &Topology, steps: Vec<Step>) -> Self {
        let mut steps_at = vec![Vec::new(); topology.graph.variables().len()];
        for (index, step) in steps.iter().enumerate() {
            topology
                .open_ports(step.factor)
                .for_each(|(_, variable)| steps_at[variable.index()].push(index as u32));
        }
        Self { steps, steps_at }
    }
}
