//! Minka's clutter problem: find a signal when half of the readings are unrelated noise, and nobody says
//! which half. The readings are made up.

use factorgraph::factors::{Component, Mixture, Prior, Table};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph};

const READINGS: [f64; 20] = [
    -0.118, 3.656, 1.829, 2.046, 2.476, 1.157, 2.526, -1.722, 1.616, -4.466, 1.869, 0.285, 3.225, 2.27,
    2.754, 2.61, 3.762, 0.366, -0.641, 1.39,
];

fn main() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let signal = graph.real("signal");
    graph.add(Prior::from_mean_variance(0.0, 100.0), signal)?;

    let mixture = Mixture::new([Component::around(0, 1.0), Component::from_mean_variance(0.0, 10.0)]);
    let mut sources = Vec::new();
    for value in READINGS {
        let (source, reading) = (graph.discrete("source", ["signal", "clutter"]), graph.real("reading"));
        graph.add(Table::new(array![0.5, 0.5]), [source])?;
        graph.add(mixture.clone(), (source, reading, [signal]))?;
        graph.observe(reading, value)?;
        sources.push(source);
    }

    let posterior = graph.infer()?;
    println!("signal: {:.3}, after {} sweeps", posterior.marginal(signal)?, posterior.ending().sweeps);
    for (value, source) in READINGS.into_iter().zip(sources) {
        println!("{value:6.2}: {:.2}", posterior.marginal(source)?);
    }
    Ok(())
}
