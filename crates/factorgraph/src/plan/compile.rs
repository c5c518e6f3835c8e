//! Turns a schedule into products and calls, by playing it through once without numbers.

use std::sync::OnceLock;

use super::layout::Layout;
use super::program::Batcher;
use super::slots::{Freshness, Inbox};
use super::{Compiled, ResidualGraph, Settings};
use crate::Error;
use crate::families::Discrete;
use crate::graph::family_store::Product;
use crate::graph::variables::foreign;
use crate::graph::{FactorGraph, Role, Topology, VariableId};
use crate::schedule::{Schedule, Step};

/// Compiles a graph. The messages that leave through the inputs in `boundary` are kept up to date.
pub(super) fn compile(
    graph: &FactorGraph,
    settings: Settings,
    boundary: &[VariableId],
) -> Result<Compiled, Error> {
    settings.check()?;
    graph.variables.check_domains()?;
    let topology = Topology::new(graph);
    let order = settings.schedule.order(&topology)?;
    let edge_variables = &graph.factors.edge_variables;
    let mut swept = vec![false; edge_variables.len()];
    for step in &order.sweep {
        let first = topology.edges(step.factor).start;
        topology
            .open_ports(step.factor)
            .for_each(|(port, _)| swept[first + port] |= step.ports.contains(port));
    }
    let (edges, constants) = edges_in_order(&topology, &order.sweep, &swept);
    let changing = || edges[constants..].iter().map(|&edge| edge as usize);
    let mut layout = Layout::new(&topology, &edges, settings.schedule == Schedule::Flooding)?;
    mark_queried(graph, &settings, &mut layout)?;
    let is_moving =
        |id: &VariableId| topology.incidences(*id).iter().any(|incidence| swept[incidence.edge as usize]);
    let moving: Vec<_> =
        if order.sweep.is_empty() { Vec::new() } else { graph.variables().filter(is_moving).collect() };
    let queried =
        || graph.variables().filter(|id| layout.variables[id.index()].queried && topology.is_open(*id));

    let mut compiler = Compiler::new(&topology, &layout);
    order.first.iter().for_each(|&step| compiler.step(step));
    let mut priors = compiler.hoist_constants(&order.sweep, &swept, &moving);
    priors.retain(|&(id, _)| {
        !order.is_tour && graph.variables.kinds[graph.variables.kind(id)].store.accelerates()
    });
    let first = compiler.batcher.end_phase();

    compiler.traffic.in_sweep = true;
    compiler.sweep(&settings.schedule, &order.sweep, &edges[constants..], &moving);
    compiler.traffic.in_sweep = false;
    let sweep = compiler.batcher.end_phase();

    order.last.iter().for_each(|&step| compiler.step(step));
    compiler.batcher.fence();
    queried().for_each(|variable| compiler.marginal(variable));
    boundary.iter().for_each(|&variable| compiler.cavity(variable, 0));
    let last = compiler.batcher.end_phase();

    let Compiler { batcher, traffic, .. } = compiler;
    let is_residual = settings.schedule == Schedule::Residual;
    let message = |edge: usize| (edge_variables[edge], layout.wires[edge].message);
    let marginal = |id: VariableId| (id, layout.variables[id.index()].marginal);
    let is_carried = |&edge: &usize| swept[edge] && (is_residual || traffic.is_carried(message(edge).1));
    // A factor that is not exact keeps its last message when it skips an update.
    let needs_reset = graph.factors().flat_map(|factor| {
        let (may_skip, traffic) = (!topology.is_exact(factor), &traffic);
        topology
            .edges(factor)
            .filter(move |edge| may_skip || is_carried(edge) || traffic.is_read_early(message(*edge).1))
    });
    let carried_edges = || changing().filter(is_carried);
    let carried = layout.group(carried_edges().map(message));
    Ok(Compiled {
        reset: layout.group(needs_reset.map(message)),
        is_nearly_linear: carried.iter().any(|group| graph.variables.kinds[group.kind].store.accelerates()),
        has_loops: !order.is_tour,
        carried,
        carried_marginals: layout.group(carried_edges().map(|edge| marginal(edge_variables[edge]))),
        watched: layout.group(moving.iter().copied().map(marginal)),
        priors,
        checked: layout.group(queried().map(marginal)),
        closed: graph.factors().filter(|&factor| topology.open_ports(factor).next().is_none()).collect(),
        is_exact: order.sweep.is_empty() && graph.factors.stores.iter().all(|store| store.is_exact()),
        calls_by_store: OnceLock::new(),
        residual: is_residual.then(|| ResidualGraph::new(&topology, order.sweep)),
        program: batcher.finish(),
        phases: [first, sweep, last],
        graph: graph.clone(),
        settings,
        layout,
    })
}

/// The edges that no sweep changes, then the rest as a sweep first visits them; and the count of the first.
fn edges_in_order(topology: &Topology, sweep: &[Step], swept: &[bool]) -> (Vec<u32>, usize) {
    let mut edges = Vec::with_capacity(swept.len());
    edges.extend((0..swept.len() as u32).filter(|&edge| !swept[edge as usize]));
    let (constants, mut unvisited) = (edges.len(), swept.to_vec());
    let visits = sweep.iter().flat_map(|step| topology.edges(step.factor));
    edges.extend(visits.filter(|&edge| std::mem::take(&mut unvisited[edge])).map(|edge| edge as u32));
    (edges, constants)
}

fn mark_queried(graph: &FactorGraph, settings: &Settings, layout: &mut Layout) -> Result<(), Error> {
    let Some(query) = &settings.query else { return Ok(()) };
    layout.variables.iter_mut().for_each(|slots| slots.queried = slots.role == Role::Observed);
    for &handle in query {
        if !graph.variables.owns(handle) {
            return Err(foreign(handle));
        }
        layout.variables[handle.id.index()].queried = true;
    }
    Ok(())
}

struct Compiler<'a> {
    topology: &'a Topology<'a>,
    layout: &'a Layout,
    freshness: Vec<Freshness>,
    batcher: Batcher,
    traffic: Traffic,
}

impl<'a> Compiler<'a> {
    fn new(topology: &'a Topology<'a>, layout: &'a Layout) -> Self {
        Self {
            topology,
            layout,
            freshness: layout.variables.iter().map(Freshness::stale).collect(),
            batcher: Batcher::new(
                layout.variables.len(),
                layout.flats.len(),
                topology.graph.factors.stores.len(),
                layout.wires.len(),
            ),
            traffic: Traffic { marks: vec![0; layout.size], in_sweep: false },
        }
    }

    #[inline]
    fn parts(&mut self, variable: VariableId) -> (&mut Freshness, Inbox<'a>, impl FnMut(&[Product])) {
        let inbox = self.layout.inbox(variable);
        let (traffic, batcher) = (&mut self.traffic, &mut self.batcher);
        let emit = move |products: &[Product]| {
            for &product in products {
                traffic.read(product.left);
                traffic.read(product.right);
                batcher.multiply(variable, inbox.slots.kind, product);
            }
        };
        (&mut self.freshness[variable.index()], inbox, emit)
    }

    fn cavity(&mut self, variable: VariableId, position: u32) {
        let (freshness, inbox, mut emit) = self.parts(variable);
        freshness.refresh_cavity(inbox, position, &mut emit);
    }

    fn marginal(&mut self, variable: VariableId) {
        let (freshness, inbox, mut emit) = self.parts(variable);
        freshness.refresh_marginal(inbox, &mut emit);
    }

    fn step(&mut self, step: Step) {
        self.gather(step);
        self.send(step);
    }

    fn gather(&mut self, Step { factor, ports }: Step) {
        let (topology, layout) = (self.topology, self.layout);
        let (first, exact) = (topology.edges(factor).start, topology.is_exact(factor));
        for (port, variable) in
            topology.open_ports(factor).filter(|&(port, _)| !(exact && ports.is_only(port)))
        {
            self.cavity(variable, layout.positions[first + port]);
            self.traffic.read(layout.wires[first + port].cavity);
        }
    }

    fn send(&mut self, Step { factor, ports }: Step) {
        let (first, factors) = (self.topology.edges(factor).start, &self.topology.graph.factors);
        let open = self.topology.open_ports(factor);
        for (port, variable) in open.clone() {
            if ports.contains(port) {
                let slots = &self.layout.variables[variable.index()];
                self.freshness[variable.index()].invalidate(slots, self.layout.positions[first + port]);
                self.traffic.write(self.layout.wires[first + port].message);
            }
        }
        let store = factors.store_of(factor);
        self.batcher.send(
            open.map(|(_, variable)| variable),
            store as u32,
            factors.stores[store].is_simultaneous(),
            factors.call(factor, ports),
        );
    }

    /// Computes beforehand the products that no sweep changes, and forgets all the others: a sweep must
    /// not rely on what the one before it left, since damping rewrites messages in between.
    /// Returns where each variable's constant product is, if it has one.
    fn hoist_constants(
        &mut self,
        sweep: &[Step],
        swept: &[bool],
        moving: &[VariableId],
    ) -> Vec<(VariableId, u32)> {
        let (topology, layout, mut products) = (self.topology, self.layout, Vec::new());
        for edge in sweep.iter().flat_map(|step| topology.edges(step.factor)).filter(|&edge| !swept[edge]) {
            self.cavity(topology.graph.factors.edge_variables[edge], layout.positions[edge]);
        }
        for &variable in moving {
            let changing =
                topology.incidences(variable).iter().filter(|incidence| swept[incidence.edge as usize]);
            let (freshness, inbox, mut emit) = self.parts(variable);
            *freshness = Freshness::stale(inbox.slots);
            let constants = inbox.slots.incoming - changing.count() as u32;
            freshness.refresh_prefix(inbox, constants, &mut emit);
            products.extend((constants > 0).then(|| (variable, inbox.prefix(constants))));
        }
        products
    }

    /// A long run of suffixes is a chain in which each product waits for the last. Computing all such
    /// runs together, backward through the sweep, overlaps them and reads memory in order.
    fn long_suffixes(&mut self, changing: &[u32]) {
        const LONG: u32 = 8;
        let (variables, positions) = (&self.topology.graph.factors.edge_variables, &self.layout.positions);
        for edge in changing.iter().rev().map(|&edge| edge as usize) {
            let (freshness, inbox, mut emit) = self.parts(variables[edge]);
            if inbox.slots.incoming > LONG {
                freshness.refresh_suffix(inbox, positions[edge], &mut emit);
            }
        }
    }

    /// How many steps of a sweep may be batched together. Batches cut across the order of memory, and
    /// discrete steps are so cheap that they would spend their time waiting for it.
    fn stretch_len(&self) -> usize {
        const CACHED_REALS: usize = 1 << 14;
        let graph = self.topology.graph;
        if !graph.variables.are_all::<Discrete>() {
            return usize::MAX;
        }
        (CACHED_REALS * graph.factors.len() / self.layout.size.max(1)).max(1)
    }

    fn sweep(&mut self, schedule: &Schedule, steps: &[Step], changing: &[u32], moving: &[VariableId]) {
        match schedule {
            // Marginals are nearly free while the cavities are fresh, and one sweep's lag does no harm.
            Schedule::Flooding => {
                steps.iter().for_each(|&step| self.gather(step));
                moving.iter().for_each(|&variable| self.marginal(variable));
                return steps.iter().for_each(|&step| self.send(step));
            }
            // Its order is decided as it runs.
            Schedule::Residual => {}
            _ => {
                self.long_suffixes(changing);
                for stretch in steps.chunks(self.stretch_len()) {
                    self.batcher.fence();
                    stretch.iter().for_each(|&step| self.step(step));
                }
            }
        }
        moving.iter().for_each(|&variable| self.marginal(variable));
    }
}

/// Which slots are read before they are written, in the whole program and within one sweep.
struct Traffic {
    marks: Vec<u8>,
    in_sweep: bool,
}

impl Traffic {
    const WRITTEN: u8 = 1;
    const WRITTEN_IN_SWEEP: u8 = 2;
    /// A mark shifted by this much says that a read came before the write.
    const EARLY: u8 = 2;

    #[inline]
    fn writes(&self) -> u8 {
        Self::WRITTEN | if self.in_sweep { Self::WRITTEN_IN_SWEEP } else { 0 }
    }

    #[inline]
    fn read(&mut self, slot: u32) {
        self.marks[slot as usize] |= (self.writes() & !self.marks[slot as usize]) << Self::EARLY;
    }

    #[inline]
    fn write(&mut self, slot: u32) {
        self.marks[slot as usize] |= self.writes();
    }

    fn is_read_early(&self, slot: u32) -> bool {
        self.marks[slot as usize] & (Self::WRITTEN << Self::EARLY) != 0
    }

    /// Whether a sweep reads what the one before it wrote here.
    fn is_carried(&self, slot: u32) -> bool {
        self.marks[slot as usize] & (Self::WRITTEN_IN_SWEEP << Self::EARLY) != 0
    }
}
