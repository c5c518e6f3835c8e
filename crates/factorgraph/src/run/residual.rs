//! The residual schedule: the factor whose incoming messages have changed most sends next
//! (Elidan, McGraw and Koller, 2006, without looking ahead, as in Sutton and McCallum, 2007).

use super::machine::Machine;
use super::observer::Witness;
use crate::families::Reals;
use crate::graph::family_store::Framed;
use crate::graph::{Role, VariableId};
use crate::plan::{Compiled, Freshness, Inbox, ResidualGraph, Slots};
use crate::schedule::Step;

/// A variable with more messages is a hub. Passing each change on to all of its factors at once would
/// take time quadratic in their number, so it passes them on between sweeps.
const HUB_MESSAGES: u32 = 256;

pub(crate) struct Residual {
    queue: Tournament,
    freshness: Vec<Freshness>,
    /// Each hub, in order, and the change that it has received in this sweep.
    hubs: Vec<(VariableId, f64)>,
    /// One factor's messages before it sends.
    old: Vec<f64>,
    coordinates: Vec<f64>,
}

impl Residual {
    pub fn new(plan: &Compiled, graph: &ResidualGraph) -> Self {
        let reals = |step: &Step| {
            plan.layout.wires[plan.graph.factors.edges(step.factor)]
                .iter()
                .map(|wire| wire.width as usize)
                .sum()
        };
        let most = graph.steps.iter().map(reals).max().unwrap_or(0);
        Self {
            queue: Tournament::new(graph.steps.len()),
            freshness: plan.layout.variables.iter().map(Freshness::stale).collect(),
            hubs: plan
                .graph
                .variables()
                .filter(|id| is_hub(&plan.layout.variables[id.index()]))
                .map(|id| (id, 0.0))
                .collect(),
            old: vec![0.0; most],
            coordinates: vec![0.0; 3 * most],
        }
    }

    /// Makes the next sweep visit every factor, in order.
    pub fn visit_all(&mut self) {
        (0..self.queue.len).for_each(|index| self.queue.set(index, f64::INFINITY));
    }

    pub fn sweep(&mut self, machine: &mut Machine<'_, f64>, witness: &mut Witness<'_, '_>, damping: f64) {
        let plan = machine.plan;
        let Some(graph) = &plan.residual else { return };
        self.freshness
            .iter_mut()
            .zip(&plan.layout.variables)
            .for_each(|(fresh, slots)| *fresh = Freshness::stale(slots));
        for &(hub, _) in &self.hubs {
            let inbox = plan.layout.inbox(hub);
            let mut multiply = |products: &[_]| machine.multiply(inbox.slots.kind as usize, products);
            for position in 0..inbox.slots.incoming {
                self.freshness[hub.index()].refresh_cavity(inbox, position, &mut multiply);
            }
        }
        for _ in 0..graph.steps.len() {
            let Some(index) = self.queue.largest() else { break };
            self.queue.set(index, 0.0);
            let Step { factor, ports } = graph.steps[index];
            let memory = machine.context.memory;
            let edges = plan.graph.factors.edges(factor).map(|edge| {
                let variable = plan.graph.factors.edge_variables[edge];
                (variable.index(), plan.layout.inbox(variable), plan.layout.positions[edge])
            });
            let edges = edges.filter(|(_, inbox, _)| inbox.slots.role != Role::Observed);
            let mut kept = 0;
            for (variable, inbox @ Inbox { slots, .. }, position) in edges.clone() {
                let mut multiply = |products: &[_]| machine.multiply(slots.kind as usize, products);
                if !is_hub(slots) {
                    self.freshness[variable].refresh_cavity(inbox, position, &mut multiply);
                }
                let message = memory.window(inbox.message(position) as usize, slots.width as usize);
                Reals::new(&mut self.old[kept..]).assign(message.iter());
                kept += message.len();
            }
            witness.send(
                machine,
                plan.graph.factors.store_of(factor),
                plan.graph.factors.call(factor, ports),
            );
            kept = 0;
            for (variable, inbox @ Inbox { slots, .. }, position) in edges {
                self.freshness[variable].invalidate(slots, position);
                let (kind, width, slot) =
                    (slots.kind as usize, slots.width as usize, [inbox.message(position)]);
                let old = Reals::new(&mut self.old[kept..kept + width]);
                kept += width;
                if damping > 0.0 {
                    let store = &plan.graph.variables.kinds[kind].store;
                    let space = Reals::new(&mut self.coordinates);
                    let [frames, before, after] = [0, 1, 2].map(|part| space.window(part * width, width));
                    store.frame(memory.window(slots.flat as usize, width), frames);
                    let new = Framed { memory, width, slots: &slot, frames, coordinates: after };
                    store.read_coordinates(Framed { memory: old, slots: &[0], coordinates: before, ..new });
                    store.read_coordinates(new);
                    after.assign(
                        after
                            .iter()
                            .zip(before.iter())
                            .map(|(after, before)| after + damping * (before - after)),
                    );
                    store.write_coordinates(new);
                }
                // Kept below infinity, which is for factors that a full visit has yet to reach.
                let change = machine.family(kind).advance(memory, width, &slot, old).sqrt().min(1e100);
                if is_hub(slots) {
                    let hub = self.hubs.partition_point(|(hub, _)| hub.index() < variable);
                    self.hubs[hub].1 += change;
                    continue;
                }
                for next in graph.steps_at[variable].iter().map(|&next| next as usize) {
                    self.queue.add(next, if next == index { change * damping } else { change });
                }
            }
        }
        for (hub, change) in &mut self.hubs {
            let change = std::mem::take(change);
            graph.steps_at[hub.index()].iter().for_each(|&next| self.queue.add(next as usize, change));
        }
    }
}

fn is_hub(slots: &Slots) -> bool {
    slots.incoming > HUB_MESSAGES && slots.role != Role::Observed
}

/// Priorities in a complete binary tree of maxima. Ties go to the lowest index.
struct Tournament {
    len: usize,
    leaves: usize,
    nodes: Vec<f64>,
}

impl Tournament {
    fn new(len: usize) -> Self {
        let leaves = len.next_power_of_two();
        Self { len, leaves, nodes: vec![0.0; 2 * leaves] }
    }

    fn set(&mut self, index: usize, priority: f64) {
        let mut node = self.leaves + index;
        self.nodes[node] = priority;
        while node > 1 {
            let larger = self.nodes[node].max(self.nodes[node ^ 1]);
            node /= 2;
            if std::mem::replace(&mut self.nodes[node], larger) == larger {
                break;
            }
        }
    }

    fn add(&mut self, index: usize, amount: f64) {
        self.set(index, self.nodes[self.leaves + index] + amount);
    }

    /// The index with the largest priority, unless all are zero.
    fn largest(&self) -> Option<usize> {
        let mut node = 1;
        while node < self.leaves {
            node = 2 * node + usize::from(self.nodes[2 * node] < self.nodes[2 * node + 1]);
        }
        (self.nodes[node] > 0.0).then(|| node - self.leaves)
    }
}
