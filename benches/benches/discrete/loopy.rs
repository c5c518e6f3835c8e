//! Loopy belief propagation: the time of a whole solve, and per message from a factor to a variable.
//!
//! The time includes the products at the variables and the test for convergence. Messages that are sent
//! only once, such as those of priors, are not counted.

use factorgraph::factors::{Potts, Table};
use factorgraph::ndarray::{Array1, Array2};
use factorgraph::{FactorGraph, Run, Schedule, Settings};
use factorgraph_formats::Network;
use fastrand::Rng;

use crate::{evidence, least_seconds, network_path, observed};

const MODELS: [&str; 6] = ["ising", "labels", "potts", "pigs", "munin", "diabetes"];

fn model(name: &str) -> FactorGraph {
    match name {
        "ising" => grid(256, 2, false),
        "labels" => grid(64, 16, false),
        "potts" => grid(64, 16, true),
        _ => observed(&Network::read(network_path(name)).unwrap(), &evidence(name)),
    }
}

/// Fields and couplings are uniform on ±0.5. With two states it is an Ising model; with more, each edge
/// has a dense table of its own, or a Potts factor.
fn grid(side: usize, states: usize, potts: bool) -> FactorGraph {
    let (mut graph, mut rng) = (FactorGraph::new(), Rng::with_seed(1));
    let mut weights = |len: usize| -> Vec<f64> {
        let shared = rng.f64() - 0.5;
        let spins = [1.0, -1.0, -1.0, 1.0];
        (0..len)
            .map(|entry| if states == 2 { shared * spins[entry] } else { rng.f64() - 0.5 }.exp())
            .collect()
    };
    let cells: Vec<_> = (0..side * side).map(|cell| graph.discrete(cell, 0..states)).collect();
    for (index, &cell) in cells.iter().enumerate() {
        graph.add(Table::new(Array1::from(weights(states))), [cell]).unwrap();
        for other in [(index % side > 0).then(|| index - 1), index.checked_sub(side)].into_iter().flatten() {
            if potts {
                graph.add(Potts::from_weights(weights(1)[0], 1.0), (cells[other], cell)).unwrap();
            } else {
                let table = Array2::from_shape_vec((states, states), weights(states * states)).unwrap();
                graph.add(Table::new(table), [cells[other], cell]).unwrap();
            }
        }
    }
    graph
}

pub fn time(names: &[String]) {
    println!("| Model | Schedule | Sweeps | Converged | Compiling, ms | Solving, ms | ns per message |");
    println!("|---|---|---|---|---|---|---|");
    for name in MODELS.into_iter().filter(|name| names.is_empty() || names.iter().any(|it| it == name)) {
        let graph = model(name);
        let open = |factor| graph.scope(factor).iter().filter(|&&id| !graph.is_observed(id)).count();
        let messages: usize = graph.factors().map(open).filter(|&ports| ports > 1).sum();
        for schedule in [Schedule::Sequential, Schedule::Flooding, Schedule::Automatic, Schedule::Residual] {
            let compile =
                || graph.compile(Settings::new().schedule(schedule.clone()).max_sweeps(200)).unwrap();
            let mut run: Run = Run::new(&compile());
            let (compiling, solving) = (least_seconds(compile), least_seconds(|| run.solve()));
            let (sweeps, converged) = (run.ending().sweeps, run.ending().converged);
            // Only these two send each message exactly once in a sweep.
            let each = match schedule {
                Schedule::Sequential | Schedule::Flooding => {
                    format!("{:.1}", solving * 1e9 / (sweeps * messages) as f64)
                }
                _ => String::new(),
            };
            let (compiling, solving) = (compiling * 1e3, solving * 1e3);
            println!(
                "| {name} | {schedule:?} | {sweeps} | {converged} | {compiling:.2} | {solving:.2} | {each} |"
            );
        }
    }
}
