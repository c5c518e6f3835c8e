//! The map of a run's memory: parameters, a flat and a spare slot per kind, then each variable's block.

use super::slots::Slots;
use crate::Error;
use crate::graph::{Role, Topology, VariableId, Wire};
use crate::schedule::Step;

pub(crate) struct Layout {
    pub variables: Vec<Slots>,
    /// For each edge, its slots, and its number among its variable's messages.
    pub wires: Vec<Wire>,
    pub positions: Vec<u32>,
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

impl Layout {
    /// `swept` says which edges' messages change in `sweep`.
    pub fn new(topology: &Topology, sweep: &[Step], swept: &[bool], buffered: bool) -> Result<Self, Error> {
        let graph = topology.graph;
        let mut size = graph.factors.parameters.values().len() as u64;
        let mut claim = |reals: u64| {
            size += reals;
            u32::try_from(size).map(|end| end - reals as u32).map_err(|_| Error::TooLarge)
        };
        let flats: Vec<u32> = graph
            .variables
            .kinds
            .iter()
            .map(|kind| claim(2 * kind.width as u64))
            .collect::<Result<_, _>>()?;
        let mut variables = Vec::with_capacity(graph.variables.len());
        for id in graph.variables() {
            let (role, kind) = (graph.inputs.role(id), graph.variables.kind(id));
            let incoming = topology.incidences(id).len() as u32 + u32::from(role != Role::Hidden);
            if incoming == 0 {
                return Err(Error::Unconstrained { variable: graph.name(id).into() });
            }
            let (width, stamp) = (graph.variables.width(id) as u32, graph.variables.stamp(id));
            let (flat, kind) = (flats[kind], kind as u32);
            let slots = Slots { base: 0, width, incoming, flat, kind, stamp, role, buffered, queried: true };
            variables.push(Slots { base: claim(slots.len() * u64::from(width))?, ..slots });
        }
        let positions = positions(topology, sweep, swept);
        let wire = |(variable, &position): (&VariableId, &u32)| {
            let slots = &variables[variable.index()];
            Wire { cavity: slots.cavity(position), message: slots.message(position), width: slots.width }
        };
        let wires = graph.factors.edge_variables.iter().zip(&positions).map(wire).collect();
        Ok(Self { variables, wires, positions, flats, size: size as usize })
    }

    /// Sorts slots, each given with its variable, by kind.
    pub fn group(&self, slots: impl Iterator<Item = (VariableId, u32)>) -> Vec<Group> {
        let mut groups: Vec<_> =
            (0..self.flats.len()).map(|kind| Group { kind, width: 0, slots: Vec::new() }).collect();
        for (variable, slot) in slots {
            let Slots { kind, width, .. } = self.variables[variable.index()];
            groups[kind as usize].width = width as usize;
            groups[kind as usize].slots.push(slot);
        }
        groups.retain(|group| !group.slots.is_empty());
        groups
    }

    /// The variable whose block holds a slot.
    pub fn owner(&self, slot: u32) -> VariableId {
        VariableId(self.variables.partition_point(|slots| slots.base <= slot) as u32 - 1)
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
