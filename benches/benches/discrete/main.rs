//! Discrete inference on one thread, in processor time.
//!
//! ```text
//! FACTORGRAPH_DATA=... cargo bench --bench discrete -- exact [NETWORK]...
//! FACTORGRAPH_DATA=... cargo bench --bench discrete -- loopy [MODEL]...
//! ```
//!
//! With no arguments it runs both. `exact` runs pyAgrum too, with the Python that `PYTHON` names.

mod exact;
mod loopy;

use std::path::PathBuf;

use cpu_time::ProcessTime;
use factorgraph::FactorGraph;
use factorgraph_formats::Network;
use serde_json::Value;

const REPEAT_SECONDS: f64 = 0.3;

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.split_first().map(|(mode, names)| (mode.as_str(), names)) {
        Some(("exact", names)) => exact::compare(names),
        Some(("loopy", names)) => loopy::time(names),
        Some(("alone", [name, file])) => exact::measure_alone(name, file),
        _ => {
            exact::compare(&[]);
            loopy::time(&[]);
        }
    }
}

/// Repeats a job for a while, and returns its best time.
fn least_seconds<R>(mut job: impl FnMut() -> R) -> f64 {
    let (mut least, mut total) = (f64::INFINITY, 0.0);
    while total < REPEAT_SECONDS {
        let start = ProcessTime::now();
        std::hint::black_box(job());
        let seconds = start.elapsed().as_secs_f64();
        (least, total) = (least.min(seconds), total + seconds);
    }
    least
}

fn data() -> PathBuf {
    std::env::var_os("FACTORGRAPH_DATA").expect("set FACTORGRAPH_DATA to the folder of public data").into()
}

fn network_path(name: &str) -> PathBuf {
    data().join(format!("networks/bnlearn/{name}.bif.gz"))
}

/// States for five leaves of a network, as an object from variable to state.
fn evidence(name: &str) -> Value {
    let text = std::fs::read_to_string(data().join(format!("expected/bnlearn/{name}.json"))).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["cases"][1]["evidence"].take()
}

fn observed(network: &Network, evidence: &Value) -> FactorGraph {
    let (mut graph, handles) = network.to_graph();
    for (variable, &handle) in network.variables().iter().zip(&handles) {
        if let Some(state) = evidence[&variable.name].as_str() {
            graph.observe(handle, state).unwrap();
        }
    }
    graph
}
