//! What variables and factors are called.

use std::collections::HashMap;

use factorgraph::factors::Table;
use factorgraph::{FactorGraph, FactorId, VariableId};

use super::symbols::Symbols;
use crate::notation::plain;
use crate::trace::FactorNode;

/// A longer `P(child|parents)` leaves its parents to the picture.
const LONGEST_CONDITIONAL: usize = 24;

pub(super) fn variable(graph: &FactorGraph, id: VariableId) -> String {
    if graph.name(id).is_empty() { format!("x{}", id.index()) } else { plain(graph.name(id)) }
}

pub(crate) fn factors(graph: &FactorGraph, chosen: &HashMap<FactorId, String>) -> Vec<FactorNode> {
    let conditionals = conditionals(graph);
    let mut seen: HashMap<&str, usize> = HashMap::new();
    let node = |factor: FactorId| {
        let (name, scope) = (graph.factor_name(factor), graph.scope(factor));
        let serial = *seen.entry(name).and_modify(|count| *count += 1).or_insert(1);
        let label = if let Some(label) = chosen.get(&factor) {
            label.clone()
        } else if let Some((&child, parents)) = scope.split_last().filter(|_| conditionals.contains(&factor))
        {
            conditional(
                &variable(graph, child),
                &parents.iter().map(|&parent| variable(graph, parent)).collect::<Vec<_>>(),
            )
        } else if graph.factor::<Table>(factor).is_some() {
            format!("f{serial}")
        } else if graph.factors().filter(|&other| graph.factor_name(other) == name).nth(1).is_some() {
            let subscript =
                |digit: char| digit.to_digit(10).and_then(|digit| char::from_u32('₀' as u32 + digit));
            plain(name) + &serial.to_string().chars().filter_map(subscript).collect::<String>()
        } else {
            plain(name)
        };
        let formula =
            graph.formula(factor, &Symbols { graph, factor, cavities: None }).map(|formula| plain(&formula));
        FactorNode { label, formula, scope: scope.iter().map(|variable| variable.index()).collect() }
    };
    graph.factors().map(node).collect()
}

fn conditional(child: &str, parents: &[String]) -> String {
    let whole = format!("P({child}|{})", parents.join(","));
    match parents {
        [] => format!("P({child})"),
        _ if whole.chars().count() <= LONGEST_CONDITIONAL => whole,
        _ => format!("P({child}|…)"),
    }
}

/// The tables that are conditional distributions. In a random field some may look so by chance, so there
/// are none unless every table that joins variables is the only distribution of its last one.
fn conditionals(graph: &FactorGraph) -> Vec<FactorId> {
    let (mut found, mut has_distribution) = (Vec::new(), vec![false; graph.variables().len()]);
    let mut tables: Vec<_> = graph
        .factors()
        .filter_map(|factor| Some((factor, graph.factor::<Table>(factor)?.entries())))
        .collect();
    tables.sort_by_key(|(_, entries)| entries.ndim() < 2);
    for (factor, entries) in tables {
        let Some(child) = graph.scope(factor).last() else { continue };
        let is_normalised = entries.rows().into_iter().all(|row| (row.sum() - 1.0).abs() < 1e-9);
        if is_normalised && !std::mem::replace(&mut has_distribution[child.index()], true) {
            found.push(factor);
        } else if entries.ndim() > 1 {
            return Vec::new();
        }
    }
    found
}
