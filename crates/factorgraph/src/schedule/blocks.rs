//! The sweep for a core with loops.
//!
//! Variables that merely join two factors bind them into a block, such as the noise, difference and
//! comparison of one game. The other variables are hubs. A block is updated as a whole, inward to its
//! first inexact factor and back out, so that the next block sees its news.

use std::ops::Range;

use super::Step;
use super::peel::Peeled;
use crate::graph::{FactorId, PortSet, Role, VariableId};

pub(super) fn sweep(core: &Peeled) -> Vec<Step> {
    let graph = core.topology.graph;
    let mut steps = Vec::new();
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut has_exact_block = false;
    let mut walk = Walk { core, marks: vec![0; graph.factors().len()], members: Vec::new() };
    for factor in core.core_factors() {
        if walk.marks[factor.index()] != 0 {
            continue;
        }
        walk.explore(factor, 1);
        match walk.members.iter().find(|member| !core.topology.is_exact(member.factor)) {
            Some(root) => walk.explore(root.factor, 2),
            None => has_exact_block = true,
        }
        let start = steps.len();
        walk.two_passes(&mut steps);
        blocks.push(start..steps.len());
    }
    // Exact blocks carry news along chains, which takes a pass in each direction. Without any, a second
    // pass gains no more than the next sweep would.
    if has_exact_block { forward_and_back(core, &steps, &blocks) } else { steps }
}

fn is_hub(core: &Peeled, variable: VariableId) -> bool {
    core.topology.incidences(variable).len() > 2 || core.topology.graph.inputs.role(variable) == Role::Input
}

struct Member {
    factor: FactorId,
    /// The port that leads toward the root.
    parent: Option<usize>,
}

struct Walk<'a> {
    core: &'a Peeled<'a>,
    marks: Vec<u8>,
    members: Vec<Member>,
}

impl Walk<'_> {
    /// Lists the block of `root` breadth first, and gives its factors a mark that they do not have yet.
    fn explore(&mut self, root: FactorId, mark: u8) {
        let core = self.core;
        self.members.clear();
        self.members.push(Member { factor: root, parent: None });
        self.marks[root.index()] = mark;
        let mut next = 0;
        while let Some(&Member { factor, .. }) = self.members.get(next) {
            next += 1;
            for (_, variable) in core.core_ports(factor).filter(|&(_, variable)| !is_hub(core, variable)) {
                for neighbour in core.core_incidences(variable) {
                    if std::mem::replace(&mut self.marks[neighbour.factor.index()], mark) != mark {
                        let parent = Some(core.topology.port(neighbour));
                        self.members.push(Member { factor: neighbour.factor, parent });
                    }
                }
            }
        }
    }

    fn two_passes(&self, steps: &mut Vec<Step>) {
        let inward = self.members.iter().rev();
        steps.extend(inward.filter_map(|member| Some(Step::only(member.factor, member.parent?))));
        steps.extend(self.members.iter().map(|&Member { factor, parent }| {
            let onward =
                self.core.core_ports(factor).map(|(port, _)| port).filter(|&port| Some(port) != parent);
            Step { factor, ports: onward.fold(PortSet::NONE, PortSet::with) }
        }));
    }
}

/// Runs the blocks in order and then in reverse, without the messages that no block would read before
/// they are sent again.
fn forward_and_back(core: &Peeled, steps: &[Step], blocks: &[Range<usize>]) -> Vec<Step> {
    let mut spans = vec![(usize::MAX, 0); core.topology.graph.variables().len()];
    for (block, range) in blocks.iter().enumerate() {
        for (_, variable) in steps[range.clone()].iter().flat_map(|step| core.core_ports(step.factor)) {
            let (first, last) = &mut spans[variable.index()];
            (*first, *last) = (block.min(*first), block);
        }
    }
    let forward = (0..blocks.len()).map(|block| (block, true));
    let backward = (0..blocks.len()).rev().map(|block| (block, false));
    let mut sweep = Vec::with_capacity(2 * steps.len());
    for (block, is_forward) in forward.chain(backward) {
        for step in &steps[blocks[block].clone()] {
            let is_read = |variable: VariableId| {
                let (first, last) = spans[variable.index()];
                first == last || block != if is_forward { last } else { first }
            };
            let useful = core
                .core_ports(step.factor)
                .filter(|&(port, next)| step.ports.contains(port) && is_read(next));
            let ports = useful.map(|(port, _)| port).fold(PortSet::NONE, PortSet::with);
            if ports != PortSet::NONE {
                sweep.push(Step { factor: step.factor, ports });
            }
        }
    }
    sweep
}
