//! What a recording says, checked against arithmetic done here.

mod custom;
mod loopy;
mod pictures;
mod trees;

use factorgraph::FactorGraph;
use factorgraph::factors::Table;
use factorgraph::ndarray::array;
use factorgraph_explain::{Explanation, Step};

#[track_caller]
fn assert_says(text: impl ToString, expected: &[&str]) {
    let text = text.to_string();
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

#[track_caller]
fn step<'e>(explanation: &'e Explanation, title: &str) -> &'e Step {
    let found = explanation.steps().iter().find(|step| step.title() == title);
    found.unwrap_or_else(|| panic!("no step {title:?} in:\n{explanation}"))
}

/// Two-state variables that agree with each linked one by the odds `coupling`; the first leans 3 to 1.
fn field(sites: usize, links: impl IntoIterator<Item = (usize, usize)>, coupling: f64) -> FactorGraph {
    let mut graph = FactorGraph::new();
    let sites: Vec<_> =
        (0..sites).map(|site| graph.discrete(format_args!("x{site}"), ["up", "down"])).collect();
    graph.add(Table::new(array![3.0, 1.0]), [sites[0]]).unwrap();
    for (a, b) in links {
        graph.add(Table::new(array![[coupling, 1.0], [1.0, coupling]]), [sites[a], sites[b]]).unwrap();
    }
    graph
}
