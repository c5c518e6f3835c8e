//! Puts nodes in layers, from causes down to effects.
//!
//! A factor graph has no arrows, but most are built generatively: each factor defines one new variable from
//! known ones. Replaying that order recovers the direction for any factor, whatever the order of its ports.

use std::collections::BTreeSet;

use super::{Sketch, distances};

/// Each node's layer, or `None` for a loopy graph with no direction to it.
pub(super) fn layers(sketch: &Sketch) -> Option<Vec<usize>> {
    let (layers, couplings) = generative(sketch);
    if couplings == 0 {
        return Some(layers);
    }
    let joining = sketch.factors().filter(|&factor| sketch.neighbours[factor].len() > 1).count();
    from_centres(sketch).or((3 * couplings <= joining).then_some(layers))
}

/// The layers, and how many factors only couple variables that other factors define.
fn generative(sketch: &Sketch) -> (Vec<usize>, usize) {
    let mut layers = vec![1; sketch.len()];
    let mut defined = vec![false; sketch.variables];
    let mut waiting: BTreeSet<usize> = sketch.factors().collect();
    let mut couplings = 0;
    while let Some(&earliest) = waiting.first() {
        let undefined =
            |factor: usize| sketch.neighbours[factor].iter().copied().filter(|&variable| !defined[variable]);
        let is_ready = |&factor: &usize| undefined(factor).count() <= 1;
        let factor = waiting.iter().copied().find(is_ready).unwrap_or(earliest);
        let (scope, output) = (&sketch.neighbours[factor], undefined(factor).next_back());
        waiting.remove(&factor);
        let inputs = scope.iter().filter(|&&variable| Some(variable) != output);
        layers[factor] = inputs.map(|&variable| layers[variable] + 1).max().unwrap_or(0);
        match output {
            Some(output) => layers[output] = layers[factor] + 1,
            None => couplings += usize::from(scope.len() > 1),
        }
        scope.iter().for_each(|&variable| defined[variable] = true);
    }
    // Lowering each node to just above its effects keeps edges short.
    let mut upward: Vec<usize> = (0..sketch.len()).collect();
    upward.sort_by_key(|&node| std::cmp::Reverse(layers[node]));
    for node in upward {
        let below =
            sketch.neighbours[node].iter().map(|&next| layers[next]).filter(|&layer| layer > layers[node]);
        layers[node] = below.min().map_or(layers[node], |layer| layer - 1);
    }
    (layers, couplings)
}

/// For a forest: the distance from the most central variable of each tree.
fn from_centres(sketch: &Sketch) -> Option<Vec<usize>> {
    let mut layers = vec![None; sketch.len()];
    let mut trees = sketch.factors().filter(|&factor| sketch.neighbours[factor].is_empty()).count();
    let mut candidates: Vec<usize> = (0..sketch.variables).collect();
    candidates.sort_by_cached_key(|&variable| distances(&sketch.neighbours, variable).into_iter().max());
    for root in candidates {
        if layers[root].is_none() {
            trees += 1;
            let reached = distances(&sketch.neighbours, root);
            layers.iter_mut().zip(reached).for_each(|(layer, distance)| *layer = layer.or(distance));
        }
    }
    let is_forest = sketch.edges().count() + trees == sketch.len();
    is_forest.then(|| layers.into_iter().map(|layer| layer.map_or(0, |layer| layer + 1)).collect())
}
