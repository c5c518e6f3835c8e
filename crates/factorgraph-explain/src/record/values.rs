//! The engine's messages as plain values.

use std::collections::HashMap;

use factorgraph::{Discrete, Gaussian, MessageCopy, Real, RunState};

use crate::notation::{abridged, gaussian, number, plain};
use crate::trace::{Shape, Value, VariableNode};

pub(super) const LISTED_STATES: usize = 8;

pub(super) fn of(copy: &MessageCopy, states: &[String]) -> Value {
    let shape = match (copy.belief::<Discrete>(), copy.belief::<Real>(), copy.reals()) {
        (Some(Ok(belief)), ..) => Shape::Weights(belief.probabilities().to_vec()),
        (Some(Err(_)), ..) => Shape::Weights(vec![0.0; states.len()]),
        (_, Some(_), &[mean, variance]) => Shape::Gaussian(Gaussian::from_mean_variance(mean, variance)),
        _ => return Value { text: plain(&copy.to_string()), shape: Shape::Opaque },
    };
    describe(shape, states)
}

fn describe(shape: Shape, states: &[String]) -> Value {
    let text = match &shape {
        Shape::Weights(weights) => {
            // Of many states, the likeliest are named.
            let mut order: Vec<usize> = (0..weights.len()).collect();
            if order.len() > LISTED_STATES {
                order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
            }
            let listed =
                order.into_iter().map(|state| format!("{} {}", states[state], number(weights[state])));
            abridged(listed, LISTED_STATES, ", ")
        }
        Shape::Gaussian(message) => gaussian(*message, 4),
        Shape::Opaque => String::new(),
    };
    Value { text, shape }
}

/// The variables, with their beliefs as they stand.
pub(super) fn variables(state: &RunState, exact: &HashMap<usize, Shape>) -> Vec<VariableNode> {
    let graph = state.graph();
    let node = |belief: MessageCopy| {
        let id = belief.variable();
        let states = graph.typed::<Discrete>(id).map_or(&[][..], |(_, domain)| domain.states());
        let states: Vec<_> = states.iter().map(|state| plain(state)).collect();
        VariableNode {
            name: super::labels::variable(graph, id),
            observed: graph.is_observed(id),
            initial: of(&belief, &states),
            exact: exact.get(&id.index()).map(|shape| describe(shape.clone(), &states)),
            states,
        }
    };
    graph.variables().filter_map(|id| state.belief(id)).map(node).collect()
}
