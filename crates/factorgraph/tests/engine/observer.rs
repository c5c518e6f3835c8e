//! The observer sees every message, and changes nothing.

use factorgraph::factors::{Noise, Prior};
use factorgraph::{FactorGraph, Run, Sent, Settings};

use crate::iteration::league;
use crate::schedules;

#[test]
fn a_tree_sends_one_message_along_each_edge() {
    let mut graph = FactorGraph::new();
    let [x, y, z] = ["x", "y", "z"].map(|name| graph.real(name));
    graph.add(Prior::from_mean_variance(1.0, 2.0), x).unwrap();
    graph.add(Noise::with_variance(3.0), (x, y)).unwrap();
    graph.add(Noise::with_variance(4.0), (y, z)).unwrap();
    graph.observe(z, 7.0).unwrap();
    let mut lines = Vec::new();
    let mut record = |sent: &Sent| {
        let cavities: Vec<_> = sent.cavities().map(|(_, cavity)| cavity.reals().to_vec()).collect();
        lines.push(format!("{cavities:?} -> {} {:?}", graph.name(sent.variable), sent.message().reals()));
    };
    Run::new(&graph.compile(Settings::new()).unwrap()).solve_observed(&mut record).unwrap();
    lines.sort();
    assert_eq!(
        lines,
        [
            "[[1.0, 2.0]] -> y [1.0, 5.0]",
            "[[7.0, 0.0]] -> y [7.0, 4.0]",
            "[[7.0, 4.0]] -> x [7.0, 7.0]",
            "[] -> x [1.0, 2.0]"
        ]
    );
}

#[test]
fn observing_changes_no_result() {
    let (graph, skills) = league(5, 12);
    for schedule in schedules(&graph) {
        let mut run: Run = Run::new(&graph.compile(Settings::new().schedule(schedule)).unwrap());
        run.solve().unwrap();
        let (unobserved, mut last_sweep) = (run.marginal(skills[0]).unwrap(), 0);
        run.solve_observed(&mut |sent: &Sent| last_sweep = sent.sweep.unwrap_or(last_sweep)).unwrap();
        assert_eq!(run.marginal(skills[0]).unwrap(), unobserved);
        assert!(run.ending().sweeps - last_sweep <= 1, "only a trial sweep goes unseen");
    }
}
