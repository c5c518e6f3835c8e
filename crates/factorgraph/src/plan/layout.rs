//! The map of a run's memory: parameters, a flat and a spare slot per kind, inputs and marginals, the
//! messages, and their products. The last two are in the order of the edges, which is the order in which
//! most sweeps visit them.

use super::slots::{Inbox, Slots};
use crate::Error;
use crate::graph::{Role, Topology, VariableId, Wire};
use crate::schedule::Step;

pub(crate) struct Layout {
    pub variables: Vec<Slots>,
    /// A wire for each edge, and then one for each input.
    pub wires: Vec<Wire>,
    /// For each edge, its number among its variable's messages.
    pub positions: Vec<u32>,
    /// Each variable's wires, by position.
    order: Vec<u32>,
    /// For each kind, the slot of its flat message. The spare slot follows it.
    pub flats: Vec<u32>,
    pub size: usize,
}

/// Slots that hold messages of one kind.
pub(crate) struct Group {
    pub kind: usize,
    pub width: usize,
    pub slots: Vec<u32>,
}

/// Hands out memory. A slot is wrong once `size` is too large for one, which is checked at the end.
struct Arena {
    size: u64,
}

impl Arena {
    #[inline]
    fn claim(&mut self, slots: u32, width: u32) -> u32 {
        let start = self.size as u32;
        self.size += u64::from(slots) * u64::from(width);
        start
    }
}

impl Layout {
    /// `swept` says which edges' messages change in `sweep`. With `buffered`, no cavity changes when a
    /// message does.
    pub fn new(topology: &Topology, sweep: &[Step], swept: &[bool], buffered: bool) -> Result<Self, Error> {
        let graph = topology.graph;
        let mut arena = Arena { size: graph.factors.parameters.values().len() as u64 };
        let flats: Vec<u32> =
            graph.variables.kinds.iter().map(|kind| arena.claim(2, kind.width as u32)).collect();
        let (mut variables, mut first) = (Vec::with_capacity(graph.variables.len()), 0);
        for id in graph.variables() {
            let (role, kind) = (graph.inputs.role(id), graph.variables.kind(id));
            let incoming = topology.incidences(id).len() as u32 + u32::from(role != Role::Hidden);
            if incoming == 0 {
                return Err(Error::Unconstrained { variable: graph.name(id).into() });
            }
            let width = graph.variables.width(id) as u32;
            let input = arena.claim(u32::from(role != Role::Hidden), width);
            variables.push(Slots {
                input,
                marginal: if incoming == 1 { input } else { arena.claim(1, width) },
                flat: flats[kind],
                width,
                incoming,
                first,
                kind: kind as u32,
                stamp: graph.variables.stamp(id),
                role,
                has_products: incoming > 2 || incoming == 2 && buffered,
                is_direct: (4..=5).contains(&incoming) && graph.variables.kinds[kind].store.holds_weights(),
                queried: true,
            });
            first += if role == Role::Observed { 0 } else { incoming };
        }
        let positions = positions(topology, sweep, swept);
        let mut layout =
            Self { variables, wires: Vec::new(), positions, order: vec![0; first as usize], flats, size: 0 };
        layout.wire(&graph.factors.edge_variables, &mut arena);
        layout.size = u32::try_from(arena.size).map_err(|_| Error::TooLarge)? as usize;
        Ok(layout)
    }

    fn wire(&mut self, edge_variables: &[VariableId], arena: &mut Arena) {
        let inputs = (0..).zip(&self.variables).filter(|(_, slots)| slots.role == Role::Input);
        let inputs: Vec<_> = inputs.map(|(id, _)| (VariableId(id), 0)).collect();
        let ends = || {
            edge_variables.iter().copied().zip(self.positions.iter().copied()).chain(inputs.iter().copied())
        };
        self.wires.reserve_exact(edge_variables.len() + inputs.len());
        for (variable, position) in ends() {
            let slots = &mut self.variables[variable.index()];
            let Slots { input, flat, width, .. } = *slots;
            if slots.role == Role::Observed {
                // Any message that is sent to it regardless goes to the spare slot.
                self.wires.push(Wire { cavity: input, message: flat.wrapping_add(width), width });
                continue;
            }
            let message = if slots.has_input() && position == 0 { input } else { arena.claim(1, width) };
            if slots.incoming == 1 {
                slots.marginal = message;
            }
            self.order[(slots.first + position) as usize] = self.wires.len() as u32;
            self.wires.push(Wire { cavity: flat, message, width });
        }
        for (wire, (variable, position)) in ends().enumerate() {
            let slots = &self.variables[variable.index()];
            if slots.has_products {
                self.wires[wire].cavity = arena.claim(slots.product_slots(position), slots.width);
            } else if slots.incoming == 2 {
                let other = self.order[(slots.first + 1 - position) as usize];
                self.wires[wire].cavity = self.wires[other as usize].message;
            }
        }
    }

    /// The messages of a variable that is not observed.
    #[inline]
    pub fn inbox(&self, variable: VariableId) -> Inbox<'_> {
        let slots = &self.variables[variable.index()];
        Inbox { slots, order: &self.order[slots.first as usize..], wires: &self.wires }
    }

    /// Sorts slots, each given with its variable, by kind.
    pub fn group(&self, slots: impl Iterator<Item = (VariableId, u32)>) -> Vec<Group> {
        let mut groups: Vec<_> =
            (0..self.flats.len()).map(|kind| Group { kind, width: 0, slots: Vec::new() }).collect();
        slots.for_each(|(variable, slot)| {
            let Slots { kind, width, .. } = self.variables[variable.index()];
            groups[kind as usize].width = width as usize;
            groups[kind as usize].slots.push(slot);
        });
        groups.retain(|group| !group.slots.is_empty());
        groups
    }
}

impl Group {
    pub fn reals(&self) -> usize {
        self.width * self.slots.len()
    }
}

/// Numbers each variable's messages: the input, those that no sweep changes, then the rest as visited.
fn positions(topology: &Topology, sweep: &[Step], swept: &[bool]) -> Vec<u32> {
    const UNSET: u32 = u32::MAX;
    let graph = topology.graph;
    let mut taken: Vec<u32> =
        graph.variables().map(|id| u32::from(graph.inputs.role(id) != Role::Hidden)).collect();
    let mut positions = vec![UNSET; swept.len()];
    let constant = (0..swept.len()).filter(|&edge| !swept[edge]);
    for edge in constant.chain(sweep.iter().flat_map(|step| topology.edges(step.factor))) {
        if positions[edge] == UNSET {
            let variable = graph.factors.edge_variables[edge];
            positions[edge] = taken[variable.index()];
            taken[variable.index()] += u32::from(topology.is_open(variable));
        }
    }
    positions
}
