//! The sweep for a core without loops: walk round it, depth first, sending along every edge on the way
//! out and on the way back. Each factor that is not exact then sees everything learned before its turn.

use super::Step;
use super::peel::Peeled;
use crate::graph::{FactorId, VariableId};

/// A factor with more neighbours than this sends to them all at once, since a visit between each two
/// would take time quadratic in its size.
const MOST_VISITS: usize = 8;

enum Task {
    Send(Step),
    EnterFactor { factor: FactorId, from_port: Option<usize> },
    EnterVariable { variable: VariableId, from: FactorId },
}

pub(super) fn sweep(core: &Peeled) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut visited = vec![false; core.topology.graph.factors().len()];
    let mut stack = Vec::new();
    for root in core.core_factors() {
        if !visited[root.index()] {
            stack.push(Task::EnterFactor { factor: root, from_port: None });
        }
        while let Some(task) = stack.pop() {
            match task {
                Task::Send(step) => steps.push(step),
                Task::EnterFactor { factor, from_port } => {
                    visited[factor.index()] = true;
                    plan_factor(core, factor, from_port, &mut stack);
                }
                Task::EnterVariable { variable, from } => plan_variable(core, variable, from, &mut stack),
            }
        }
    }
    steps
}

// Both functions push in reverse. Dead ends are visited first, so that what they learn travels on with
// the walk instead of waiting for the next sweep.

fn plan_factor(core: &Peeled, factor: FactorId, from_port: Option<usize>, stack: &mut Vec<Task>) {
    stack.extend(from_port.map(|port| Task::Send(Step::only(factor, port))));
    let one_by_one = core.degree(factor) <= MOST_VISITS;
    let is_dead_end = |variable| {
        core.core_incidences(variable).all(|next| next.factor == factor || core.degree(next.factor) == 1)
    };
    for dead_ends in [false, true] {
        for (port, variable) in core.core_ports(factor) {
            if Some(port) != from_port && is_dead_end(variable) == dead_ends {
                stack.push(Task::EnterVariable { variable, from: factor });
                stack.extend(one_by_one.then_some(Task::Send(Step::only(factor, port))));
            }
        }
    }
    stack.extend((!one_by_one).then_some(Task::Send(Step::all(factor))));
}

fn plan_variable(core: &Peeled, variable: VariableId, from: FactorId, stack: &mut Vec<Task>) {
    for dead_ends in [false, true] {
        for next in core.core_incidences(variable).rev() {
            if next.factor != from && (core.degree(next.factor) == 1) == dead_ends {
                stack.push(Task::EnterFactor {
                    factor: next.factor,
                    from_port: Some(core.topology.port(next)),
                });
            }
        }
    }
}
