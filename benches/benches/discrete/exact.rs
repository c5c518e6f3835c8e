//! All marginals of the bnlearn networks, beside the better of pyAgrum's two exact engines.
//!
//! Inference starts from a loaded model, so it includes finding the elimination order. Each side runs in
//! a process of its own, and its memory is the peak that reading and inference add to that process.

use std::process::Command;

use factorgraph::Discrete;
use factorgraph_formats::{Network, read_text};

use crate::{evidence, least_seconds, network_path, observed};

const NETWORKS: &str = "asia cancer earthquake survey sachs child alarm insurance win95pts hailfinder andes \
                        pathfinder pigs water munin2 diabetes barley munin link munin1";
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/pyagrum_exact.py");

#[derive(Clone, Copy)]
struct Figures {
    reading: f64,
    inference: f64,
    bytes: f64,
}

/// What a process printed, or `None` if it failed, as pyAgrum does on a few networks.
fn figures(command: &mut Command) -> Option<Figures> {
    let output = String::from_utf8(command.output().expect("the program starts").stdout).ok()?;
    let numbers: Vec<f64> = output.split_whitespace().map_while(|number| number.parse().ok()).collect();
    let [reading, inference, bytes] = numbers[..] else { return None };
    Some(Figures { reading, inference, bytes })
}

pub fn compare(names: &[String]) {
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let folder = tempfile::tempdir().unwrap();
    let mut ratios = Vec::new();
    println!(
        "| Network | Reading, ms | Inference, ms | MB | pyAgrum: reading | inference | MB | Faster: inference | with reading |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for name in
        NETWORKS.split_whitespace().filter(|name| names.is_empty() || names.iter().any(|it| it == name))
    {
        let file = folder.path().join(format!("{name}.bif"));
        std::fs::write(&file, read_text(network_path(name)).unwrap()).unwrap();
        let ours =
            figures(Command::new(std::env::current_exe().unwrap()).args(["alone", name]).arg(&file)).unwrap();
        let engines: Vec<Figures> = ["LazyPropagation", "ShaferShenoyInference"]
            .iter()
            .filter_map(|engine| {
                figures(
                    Command::new(&python).arg(PEER).arg(&file).arg(evidence(name).to_string()).arg(engine),
                )
            })
            .collect();
        let row = |it: Figures| {
            format!("{:.3} | {:.3} | {:.1}", it.reading * 1e3, it.inference * 1e3, it.bytes / 1e6)
        };
        let best = |a: Figures, b: Figures| Figures {
            reading: a.reading.min(b.reading),
            inference: a.inference.min(b.inference),
            bytes: a.bytes.min(b.bytes),
        };
        if let Some(peer) = engines.into_iter().reduce(best) {
            let ratio = [
                peer.inference / ours.inference,
                (peer.reading + peer.inference) / (ours.reading + ours.inference),
            ];
            println!("| {name} | {} | {} | {:.1}x | {:.1}x |", row(ours), row(peer), ratio[0], ratio[1]);
            ratios.push(ratio);
        } else {
            println!("| {name} | {} | no answer | | | | |", row(ours));
        }
    }
    if ratios.is_empty() {
        return eprintln!("pyAgrum gave no answer; `PYTHON` must name a Python that has it");
    }
    let mean = |column: usize| {
        (ratios.iter().map(|ratio| ratio[column].ln()).sum::<f64>() / ratios.len() as f64).exp()
    };
    println!("| geometric mean | | | | | | | {:.1}x | {:.1}x |", mean(0), mean(1));
}

/// Prints our figures for one network, as the peer's script does.
pub fn measure_alone(name: &str, file: &str) {
    let evidence = evidence(name);
    let at_rest = status_bytes("VmRSS");
    let read = || observed(&Network::read(file).unwrap(), &evidence);
    let graph = read();
    let inference = least_seconds(|| {
        let posterior = graph.infer().unwrap();
        let variables = graph.variables().filter_map(|id| graph.typed::<Discrete>(id));
        variables.map(|(variable, _)| posterior.marginal(variable).unwrap()[0]).sum::<f64>()
    });
    let peak = status_bytes("VmHWM") - at_rest;
    println!("{} {inference} {peak}", least_seconds(read));
}

/// One of the sizes that Linux reports for this process.
fn status_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    1024 * line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap()
}
