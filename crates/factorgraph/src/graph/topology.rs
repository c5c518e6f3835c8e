//! The shape of a graph, without its numbers.

use std::collections::VecDeque;
use std::ops::Range;

use petgraph::graph::{NodeIndex, UnGraph};

use super::FactorGraph;
use super::handles::{FactorId, VariableId};
use super::inputs::Role;

/// A node of a factor graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A variable, drawn as a circle.
    Variable(VariableId),
    /// A factor, drawn as a square.
    Factor(FactorId),
}

impl FactorGraph {
    /// The graph as petgraph sees it: the variables in order, then the factors. An edge's weight is its
    /// port on the factor.
    pub fn to_petgraph(&self) -> UnGraph<Node, usize> {
        let mut graph = UnGraph::default();
        self.variables().for_each(|variable| _ = graph.add_node(Node::Variable(variable)));
        for factor in self.factors() {
            let node = graph.add_node(Node::Factor(factor));
            for (port, variable) in self.scope(factor).iter().enumerate() {
                graph.add_edge(node, NodeIndex::new(variable.index()), port);
            }
        }
        graph
    }

    /// The number of independent loops: 0 for a tree or a forest.
    pub fn loop_count(&self) -> usize {
        let graph = self.to_petgraph();
        graph.edge_count() + petgraph::algo::connected_components(&graph) - graph.node_count()
    }
}

/// Adjacency in both directions, for schedules. An observed variable has no edges here.
pub(crate) struct Topology<'a> {
    pub graph: &'a FactorGraph,
    exact_stores: Vec<bool>,
    starts: Vec<u32>,
    incidences: Vec<Incidence>,
}

/// One edge, seen from its variable.
#[derive(Clone, Copy)]
pub(crate) struct Incidence {
    pub factor: FactorId,
    pub edge: u32,
}

impl<'a> Topology<'a> {
    pub fn new(graph: &'a FactorGraph) -> Self {
        let is_open = |variable: VariableId| graph.inputs.role(variable) != Role::Observed;
        let mut starts = vec![0; graph.variables.len() + 1];
        for &variable in &graph.factors.edge_variables {
            starts[variable.index()] += u32::from(is_open(variable));
        }
        let mut total = 0;
        for end in &mut starts {
            total += *end;
            *end = total;
        }
        // Filling each list from its end leaves `starts` at the beginnings.
        let mut incidences = vec![Incidence { factor: FactorId(0), edge: 0 }; total as usize];
        for factor in graph.factors().rev() {
            for edge in graph.factors.edges(factor) {
                let variable = graph.factors.edge_variables[edge];
                if is_open(variable) {
                    starts[variable.index()] -= 1;
                    incidences[starts[variable.index()] as usize] = Incidence { factor, edge: edge as u32 };
                }
            }
        }
        let exact_stores = graph.factors.stores.iter().map(|store| store.is_exact()).collect();
        Self { graph, exact_stores, starts, incidences }
    }

    #[inline]
    pub fn is_exact(&self, factor: FactorId) -> bool {
        self.exact_stores[self.graph.factors.store_of(factor)]
    }

    #[inline]
    pub fn is_open(&self, variable: VariableId) -> bool {
        self.graph.inputs.role(variable) != Role::Observed
    }

    #[inline]
    pub fn edges(&self, factor: FactorId) -> Range<usize> {
        self.graph.factors.edges(factor)
    }

    /// The ports of a factor whose variables are not observed.
    #[inline]
    pub fn open_ports(&self, factor: FactorId) -> impl Iterator<Item = (usize, VariableId)> + Clone {
        self.graph
            .factors
            .scope(factor)
            .iter()
            .copied()
            .enumerate()
            .filter(|&(_, variable)| self.is_open(variable))
    }

    /// A variable's edges, in the order of their factors.
    #[inline]
    pub fn incidences(&self, variable: VariableId) -> &[Incidence] {
        &self.incidences[self.starts[variable.index()] as usize..self.starts[variable.index() + 1] as usize]
    }

    #[inline]
    pub fn port(&self, incidence: Incidence) -> usize {
        incidence.edge as usize - self.edges(incidence.factor).start
    }

    /// The variable nearest to `start`, itself included, that is `wanted`.
    pub fn nearest(&self, start: VariableId, wanted: impl Fn(VariableId) -> bool) -> Option<VariableId> {
        let mut seen = vec![false; self.graph.factors.len()];
        let mut queue = VecDeque::from([start]);
        let mut queued = vec![false; self.graph.variables.len()];
        while let Some(variable) = queue.pop_front() {
            if wanted(variable) {
                return Some(variable);
            }
            for incidence in self.incidences(variable) {
                if !std::mem::replace(&mut seen[incidence.factor.index()], true) {
                    let scope = self.graph.scope(incidence.factor).iter();
                    queue.extend(scope.filter(|next| !std::mem::replace(&mut queued[next.index()], true)));
                }
            }
        }
        None
    }
}
