//! Vector Gaussians, mixtures and likelihoods through the public API, on one thread.
//! `benches/peers/statsmodels_tracking.py` times the same tracking model.

use std::hint::black_box;
use std::time::Duration;

use criterion::Criterion;
use factorgraph::factors::{
    Component, InnerProduct, Likelihood, LinearMap, Mixture, Prior, Probit, VectorPrior,
};
use factorgraph::ndarray::{Array2, array};
use factorgraph::{Error, FactorGraph, Run, Settings, Variable, Vector};
use fastrand::Rng;

const STEPS: usize = 10_000;

fn tracking_graph() -> Result<(FactorGraph, Vec<Variable<Vector>>), Error> {
    let (third, half) = (1.0 / 3.0, 0.5);
    let process =
        array![[third, 0., half, 0.], [0., third, 0., half], [half, 0., 1., 0.], [0., half, 0., 1.]];
    let motion =
        LinearMap::new(array![[1., 0., 1., 0.], [0., 1., 0., 1.], [0., 0., 1., 0.], [0., 0., 0., 1.]])
            .with_noise(process * 0.01);
    let sensor = LinearMap::new(array![[1., 0., 0., 0.], [0., 1., 0., 0.]]).with_noise(Array2::eye(2));
    let mut graph = FactorGraph::new();
    let states: Vec<_> = (0..STEPS).map(|_| graph.vector("state", 4)).collect();
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 4], 100.0), states[0])?;
    for (step, &state) in states.iter().enumerate() {
        if step > 0 {
            graph.add(motion.clone(), (states[step - 1], state))?;
        }
        let reading = graph.vector("reading", 2);
        graph.add(sensor.clone(), (state, reading))?;
        graph.observe(reading, [(step % 17) as f64, (step % 29) as f64])?;
    }
    Ok((graph, states))
}

fn tracking(criterion: &mut Criterion) -> Result<(), Error> {
    let (graph, states) = tracking_graph()?;
    let mut run: Run = Run::new(&graph.compile(Settings::new())?);
    run.solve()?;
    println!("tracking: log evidence {:.4}", run.log_evidence()?);
    let mut group = criterion.benchmark_group("tracking");
    group.bench_function("solve and covariances", |bencher| {
        bencher.iter(|| {
            run.solve().unwrap();
            states.iter().for_each(|&state| drop(black_box(run.marginal(state).unwrap())));
        });
    });
    group.bench_function("solve, evidence and covariances", |bencher| {
        bencher.iter(|| {
            run.solve().unwrap();
            states.iter().for_each(|&state| drop(black_box(run.marginal(state).unwrap())));
            run.log_evidence().unwrap()
        });
    });
    group.bench_function("all from nothing", |bencher| {
        bencher.iter(|| {
            let (graph, states) = tracking_graph().unwrap();
            let posterior = graph.infer().unwrap();
            states.iter().for_each(|&state| drop(black_box(posterior.marginal(state).unwrap())));
        });
    });
    group.finish();
    Ok(())
}

fn classifier(points: usize, features: usize, is_logistic: bool) -> Result<FactorGraph, Error> {
    let (mut graph, mut random) = (FactorGraph::new(), Rng::with_seed(1));
    let weights = graph.vector("weights", features);
    graph.add(VectorPrior::from_mean_variance(vec![0.0; features], 1.0), weights)?;
    for _ in 0..points {
        let row: Vec<f64> = (0..features).map(|_| 2.0 * random.f64() - 1.0).collect();
        let (score, label) = (graph.real("score"), row[0] - row[1] + 2.0 * random.f64() > 1.0);
        graph.add(InnerProduct::new(row), (weights, score))?;
        if is_logistic {
            graph.add(Likelihood::logistic(label), score)?;
        } else {
            let observed = graph.boolean("label");
            graph.add(Probit::new(0.0).with_noise(1.0), (score, observed))?;
            graph.observe(observed, label)?;
        }
    }
    Ok(graph)
}

fn outliers(points: usize, is_mixture: bool) -> Result<FactorGraph, Error> {
    let (mut graph, mut random) = (FactorGraph::new(), Rng::with_seed(2));
    let signal = graph.real("signal");
    graph.add(Prior::from_mean_variance(0.0, 100.0), signal)?;
    let mixture = Mixture::new([Component::around(0, 1.0), Component::from_mean_variance(0.0, 10.0)]);
    for _ in 0..points {
        let value = if random.bool() { 1.0 + 2.0 * random.f64() } else { 10.0 * random.f64() - 5.0 };
        if is_mixture {
            let (source, reading) = (graph.boolean("source"), graph.real("reading"));
            graph.add(mixture.clone(), (source, reading, [signal]))?;
            graph.observe(reading, value)?;
        } else {
            graph.add(Likelihood::student_t(value, 1.0, 4.0), signal)?;
        }
    }
    Ok(graph)
}

fn main() -> Result<(), Error> {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    tracking(&mut criterion)?;
    let models = [
        ("probit, 2,000 points by 5 features", classifier(2000, 5, false)?),
        ("probit, 2,000 points by 50 features", classifier(2000, 50, false)?),
        ("logistic, 2,000 points by 5 features", classifier(2000, 5, true)?),
        ("clutter, 10,000 points", outliers(10_000, true)?),
        ("Student's t, 10,000 points", outliers(10_000, false)?),
    ];
    for (name, graph) in models {
        criterion.bench_function(name, |bencher| bencher.iter(|| graph.infer().unwrap()));
    }
    criterion.final_summary();
    Ok(())
}
