//! Tracks a moving object from noisy positions, some of them missing. On a chain of vector Gaussians,
//! message passing is the Kalman smoother. The readings are made up.

use factorgraph::factors::{LinearMap, VectorPrior};
use factorgraph::ndarray::{Array2, array};
use factorgraph::{Error, FactorGraph};

const READINGS: [Option<[f64; 2]>; 8] = [
    Some([0.3, -0.2]),
    Some([0.8, 0.9]),
    Some([2.4, 0.8]),
    None,
    None,
    Some([4.7, 3.6]),
    Some([6.3, 4.9]),
    Some([6.8, 6.4]),
];

fn main() -> Result<(), Error> {
    // The state is [x, y, x speed, y speed]. Only the speeds are disturbed, and only the position is seen.
    let motion =
        LinearMap::new(array![[1., 0., 1., 0.], [0., 1., 0., 1.], [0., 0., 1., 0.], [0., 0., 0., 1.]])
            .with_noise(Array2::from_diag(&array![0.0, 0.0, 0.05, 0.05]));
    let sensor = LinearMap::new(array![[1., 0., 0., 0.], [0., 1., 0., 0.]]).with_noise(Array2::eye(2) * 0.25);

    let mut graph = FactorGraph::new();
    let states: Vec<_> =
        (0..READINGS.len()).map(|time| graph.vector(format_args!("state {time}"), 4)).collect();
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 4], 100.0), states[0])?;
    for pair in states.windows(2) {
        graph.add(motion.clone(), (pair[0], pair[1]))?;
    }
    for (time, position) in READINGS.into_iter().enumerate() {
        let Some(position) = position else { continue };
        let reading = graph.vector(format_args!("reading {time}"), 2);
        graph.add(sensor.clone(), (states[time], reading))?;
        graph.observe(reading, position)?;
    }

    let posterior = graph.infer()?;
    for (time, &state) in states.iter().enumerate() {
        let belief = posterior.marginal(state)?;
        let (x, y) = (belief.component(0), belief.component(1));
        let note = if READINGS[time].is_none() { "  (no reading)" } else { "" };
        println!("time {time}: ({:5.2}, {:5.2}) ± {:.2}{note}", x.mean(), y.mean(), x.deviation());
    }
    println!("log evidence: {:.2}", posterior.log_evidence());
    Ok(())
}
