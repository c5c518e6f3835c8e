//! The engine through its public API.

mod copies;
mod custom_factor;
mod custom_family;
mod enumeration;
mod ep_models;
mod errors;
mod exact;
mod gaussian_graphs;
mod iteration;
mod mixed_factors;
mod observer;
mod structured;
mod subgraphs;
mod trees;
mod underflow;
mod vectors;

use factorgraph::{FactorGraph, Schedule, Step};

/// Every schedule, the last of them a user's own: all factors in reverse.
fn schedules(graph: &FactorGraph) -> [Schedule; 5] {
    let reversed = Schedule::Custom(graph.factors().rev().map(Step::all).collect());
    [Schedule::Automatic, Schedule::Sequential, Schedule::Flooding, Schedule::Residual, reversed]
}

#[track_caller]
fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance:e} of {expected}");
}
