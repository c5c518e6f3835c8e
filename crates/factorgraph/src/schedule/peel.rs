//! Strips a graph's branches, leaf by leaf. Their messages are needed once on the way in and once on
//! the way out. What remains is the core: the loops, and the paths between factors that are not exact.
//! A tree with at most one such factor has no core, and this is the two-pass schedule.

use petgraph::unionfind::UnionFind;

use super::{Order, Step};
use crate::graph::{FactorId, Incidence, Node, PortSet, Topology, VariableId};

/// Each node's number of neighbours in the core; 0 for a node outside it.
pub(super) struct Peeled<'a> {
    pub topology: &'a Topology<'a>,
    factor_degrees: Vec<u32>,
    variable_degrees: Vec<u32>,
}

impl<'a> Peeled<'a> {
    /// The core, and an order with everything but the sweep over it.
    pub fn new(topology: &'a Topology<'a>) -> (Self, Order) {
        let graph = topology.graph;
        let mut peeled = Self {
            topology,
            factor_degrees: graph
                .factors()
                .map(|factor| topology.open_ports(factor).count() as u32)
                .collect(),
            variable_degrees: graph
                .variables()
                .map(|variable| topology.incidences(variable).len() as u32)
                .collect(),
        };
        let mut leaves = Vec::with_capacity(graph.factors().len() + graph.variables().len());
        leaves.extend(graph.factors().filter(|&factor| peeled.is_exact_leaf(factor)).map(Node::Factor));
        leaves.extend(
            graph.variables().filter(|v| peeled.variable_degrees[v.index()] == 1).map(Node::Variable),
        );

        let mut order = Order::default();
        let mut next = 0;
        while let Some(&leaf) = leaves.get(next) {
            next += 1;
            leaves.extend(match leaf {
                Node::Variable(variable) => peeled.strip_variable(variable),
                Node::Factor(factor) => peeled.strip_factor(factor, &mut order),
            });
        }
        for factor in peeled.core_factors().filter(|&factor| topology.is_exact(factor)) {
            let branches = topology.open_ports(factor).filter(|&(_, variable)| !peeled.holds(variable));
            let ports = branches.map(|(port, _)| port).fold(PortSet::NONE, PortSet::with);
            order.last.push(Step { factor, ports });
        }
        order.last.reverse();
        (peeled, order)
    }

    fn is_exact_leaf(&self, factor: FactorId) -> bool {
        self.factor_degrees[factor.index()] == 1 && self.topology.is_exact(factor)
    }

    /// Returns the factor beyond, if it is now ready to send.
    fn strip_variable(&mut self, variable: VariableId) -> Option<Node> {
        if std::mem::take(&mut self.variable_degrees[variable.index()]) == 0 {
            return None;
        }
        let factor = self.core_incidences(variable).next()?.factor;
        self.factor_degrees[factor.index()] -= 1;
        let is_inexact_root = self.factor_degrees[factor.index()] == 0 && !self.topology.is_exact(factor);
        (is_inexact_root || self.is_exact_leaf(factor)).then_some(Node::Factor(factor))
    }

    /// Returns the variable beyond, if it is now a leaf.
    fn strip_factor(&mut self, factor: FactorId, order: &mut Order) -> Option<Node> {
        self.factor_degrees[factor.index()] = 0;
        let Some((port, parent)) = self.core_ports(factor).next() else {
            order.last.push(Step::all(factor));
            return None;
        };
        order.first.push(Step::only(factor, port));
        if self.topology.open_ports(factor).nth(1).is_some() {
            order.last.push(Step::all_but(factor, port));
        }
        self.variable_degrees[parent.index()] -= 1;
        (self.variable_degrees[parent.index()] == 1).then_some(Node::Variable(parent))
    }

    pub fn holds(&self, variable: VariableId) -> bool {
        self.variable_degrees[variable.index()] > 0
    }

    pub fn degree(&self, factor: FactorId) -> usize {
        self.factor_degrees[factor.index()] as usize
    }

    pub fn core_factors(&self) -> impl Iterator<Item = FactorId> {
        self.topology.graph.factors().filter(|&factor| self.degree(factor) > 0)
    }

    pub fn core_ports(&self, factor: FactorId) -> impl Iterator<Item = (usize, VariableId)> {
        self.topology.open_ports(factor).filter(|&(_, variable)| self.holds(variable))
    }

    pub fn core_incidences(&self, variable: VariableId) -> impl DoubleEndedIterator<Item = Incidence> {
        self.topology
            .incidences(variable)
            .iter()
            .copied()
            .filter(|incidence| self.degree(incidence.factor) > 0)
    }

    pub fn core_is_forest(&self) -> bool {
        let variables = self.variable_degrees.len();
        let mut joined = UnionFind::<u32>::new(variables + self.factor_degrees.len());
        self.core_factors().all(|factor| {
            self.core_ports(factor).all(|(_, variable)| joined.union(variable.0, variables as u32 + factor.0))
        })
    }
}
