//! The map of a run's memory: parameters, a flat and a spare slot per kind, inputs and marginals, the
//! messages, and their products. The last two are in the order in which a sweep visits them.

use super::slots::{Inbox, Slots};
use crate::Error;
use crate::graph::{Role, Topology, VariableId, Wire};

pub(crate) struct Layout {
    pub variables: Vec<Slots>,
    /// A wire for each edge, and then one for each input.
    pub wires: Vec<Wire>,
    /// For each wire, its number among its variable's messages.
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
    /// `edges` lists those that no sweep changes, then the rest as a sweep first visits them. With
    /// `buffered`, no cavity changes when a message does.
    pub fn new(topology: &Topology, edges: &[u32], buffered: bool) -> Result<Self, Error> {
        let graph = topology.graph;
        // An even start keeps each mean and variance within one cache line.
        let mut arena = Arena { size: graph.factors.parameters.values().len().next_multiple_of(2) as u64 };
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
        let (wires, positions, order) = (Vec::new(), vec![0; edges.len()], vec![0; first as usize]);
        let mut layout = Self { variables, wires, positions, order, flats, size: 0 };
        layout.wire(edges, &graph.factors.edge_variables, &mut arena);
        layout.size = u32::try_from(arena.size).map_err(|_| Error::TooLarge)? as usize;
        Ok(layout)
    }

    fn wire(&mut self, edges: &[u32], edge_variables: &[VariableId], arena: &mut Arena) {
        let inputs: Vec<_> =
            (0..self.variables.len()).filter(|&id| self.variables[id].role == Role::Input).collect();
        let inputs = || (edges.len()..).zip(inputs.iter().copied());
        let ends = || {
            inputs().chain(edges.iter().map(|&edge| (edge as usize, edge_variables[edge as usize].index())))
        };
        self.wires = vec![Wire::default(); edges.len() + inputs().count()];
        self.positions.resize(self.wires.len(), 0);
        let mut taken = vec![0; self.variables.len()];
        for (wire, variable) in ends() {
            let slots = &mut self.variables[variable];
            let Slots { input, flat, width, .. } = *slots;
            if slots.role == Role::Observed {
                // Any message that is sent to it regardless goes to the spare slot.
                self.wires[wire] = Wire { cavity: input, message: flat.wrapping_add(width), width };
                continue;
            }
            let message = if wire >= edges.len() { input } else { arena.claim(1, width) };
            if slots.incoming == 1 {
                slots.marginal = message;
            }
            self.order[(slots.first + taken[variable]) as usize] = wire as u32;
            (self.wires[wire], self.positions[wire]) =
                (Wire { cavity: flat, message, width }, taken[variable]);
            taken[variable] += 1;
        }
        for (wire, variable) in ends() {
            let (slots, position) = (&self.variables[variable], self.positions[wire]);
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
