//! Vector Gaussians against dense linear algebra.

use factorgraph::factors::{InnerProduct, Likelihood, LinearMap, Noise, Prior, VectorPrior};
use factorgraph::ndarray::{Array1, Array2, ArrayView2, Axis, array};
use factorgraph::numerics::Lanes;
use factorgraph::{Error, FactorGraph, Run, Schedule, Settings, Variable, Vector, VectorGaussian};
use fastrand::Rng;

fn random_matrix(random: &mut Rng, rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_simple_fn((rows, columns), || 2.0 * random.f64() - 1.0)
}

fn random_vector(random: &mut Rng, len: usize) -> Array1<f64> {
    random_matrix(random, 1, len).row(0).to_owned()
}

fn random_covariance(random: &mut Rng, dimension: usize, rank: usize) -> Array2<f64> {
    let root = random_matrix(random, dimension, rank);
    root.dot(&root.t())
}

/// One Gaussian over all variables end to end, in covariance form.
#[derive(Default)]
struct Dense {
    mean: Array1<f64>,
    covariance: Array2<f64>,
    log_evidence: f64,
}

impl Dense {
    /// Appends `matrix` times the components from `source` on, plus noise, and returns where that starts.
    fn append(
        &mut self,
        source: usize,
        matrix: ArrayView2<f64>,
        offset: &Array1<f64>,
        noise: &Array2<f64>,
    ) -> usize {
        let (old, new) = (self.mean.len(), matrix.nrows());
        let mut map = Array2::zeros((old + new, old));
        map.diag_mut().fill(1.0);
        matrix.indexed_iter().for_each(|((i, j), &entry)| map[[old + i, source + j]] = entry);
        (self.mean, self.covariance) = (map.dot(&self.mean), map.dot(&self.covariance).dot(&map.t()));
        offset.indexed_iter().for_each(|(i, entry)| self.mean[old + i] += entry);
        noise.indexed_iter().for_each(|((i, j), entry)| self.covariance[[old + i, old + j]] += entry);
        old
    }

    fn observe(&mut self, first: usize, values: &Array1<f64>) {
        for (index, value) in (first..).zip(values) {
            let (column, error) = (self.covariance.column(index).to_owned(), value - self.mean[index]);
            let variance = column[index];
            self.log_evidence -= 0.5 * (error * error / variance + (std::f64::consts::TAU * variance).ln());
            self.mean.scaled_add(error / variance, &column);
            self.covariance -= &(&column * &column.view().insert_axis(Axis(1)) / variance);
        }
    }

    fn block(&self, first: usize, len: usize) -> VectorGaussian {
        let span = Vec::from_iter(first..first + len);
        let covariance = self.covariance.select(Axis(0), &span).select(Axis(1), &span);
        VectorGaussian::from_mean_covariance(self.mean.select(Axis(0), &span), covariance)
    }
}

#[track_caller]
fn assert_same(actual: &VectorGaussian, expected: &VectorGaussian) {
    let means = actual.mean().into_iter().zip(expected.mean());
    let mut pairs = means.chain(actual.covariance().into_iter().zip(expected.covariance()));
    assert!(
        pairs.all(|(a, b)| (a - b).abs() <= 1e-9 * b.abs().max(1.0)),
        "{actual:.12} is not\n{expected:.12}"
    );
}

/// The ranks of the prior, of the process noise and of the sensor's noise.
type Ranks = [usize; 3];

/// A state-space model with an exact answer, in which every third reading is missing.
fn chain(seed: u64, [states, outputs, steps]: [usize; 3], ranks: Ranks) -> Result<(), Error> {
    let random = &mut Rng::with_seed(seed);
    let (motion, sensor) = (
        random_matrix(random, states, states) / (states as f64).sqrt(),
        random_matrix(random, outputs, states),
    );
    let [spread, process, noise] = [(states, ranks[0]), (states, ranks[1]), (outputs, ranks[2])]
        .map(|(dimension, rank)| random_covariance(random, dimension, rank));
    let (start, drift) = (random_vector(random, states), random_vector(random, states));

    let (mut graph, mut dense) = (FactorGraph::new(), Dense::default());
    let mut state =
        (graph.vector("state", states), dense.append(0, Array2::zeros((states, 0)).view(), &start, &spread));
    graph.add(VectorPrior::from_mean_covariance(start, spread), state.0)?;
    let mut all: Vec<(Variable<Vector>, usize)> = vec![state];
    let mut readings = Vec::new();
    for step in 0..steps {
        let reading = (
            graph.vector("reading", outputs),
            dense.append(state.1, sensor.view(), &Array1::zeros(outputs), &noise),
        );
        graph.add(LinearMap::new(sensor.clone()).with_noise(noise.clone()), (state.0, reading.0))?;
        if step % 3 != 2 {
            readings.push(reading);
        }
        let next = (graph.vector("state", states), dense.append(state.1, motion.view(), &drift, &process));
        graph.add(
            LinearMap::new(motion.clone()).with_noise(process.clone()).with_offset(drift.clone()),
            (state.0, next.0),
        )?;
        all.extend([reading, next]);
        state = next;
    }
    for (variable, first) in readings {
        let value = &dense.block(first, outputs).mean() + random_vector(random, outputs) * 0.3;
        dense.observe(first, &value);
        graph.observe(variable, value)?;
    }

    let posterior = graph.infer()?;
    assert!(posterior.ending().exact);
    for (variable, first) in all {
        let actual = posterior.marginal(variable)?;
        assert_same(&actual, &dense.block(first, actual.mean().len()));
    }
    let (actual, expected) = (posterior.log_evidence(), dense.log_evidence);
    assert!(
        (actual - expected).abs() < 1e-9 * expected.abs().max(1.0),
        "seed {seed}: {actual} is not {expected}"
    );
    Ok(())
}

#[test]
fn the_kalman_smoother_equals_a_dense_solve() -> Result<(), Error> {
    chain(0, [4, 2, 25], [4, 4, 2])?;
    for (seed, (states, outputs)) in
        (1..).zip([(1, 1), (1, 3), (2, 1), (3, 3), (3, 5), (5, 1), (6, 3), (9, 2)])
    {
        chain(seed, [states, outputs, 7], [states, states, outputs])?;
    }
    Ok(())
}

#[test]
fn any_covariance_may_be_singular() -> Result<(), Error> {
    for seed in 0..5 {
        for ranks in [[0, 3, 1], [1, 1, 1], [3, 0, 1], [0, 0, 1], [3, 3, 0], [2, 2, 0], [1, 2, 0]] {
            chain(seed, [3, 1, 5], ranks)?;
        }
        chain(seed, [4, 2, 5], [3, 3, 1])?;
    }
    Ok(())
}

/// Noisy readings of the inner products of a vector that has no prior.
fn regression(rows: &[[f64; 3]], values: &[f64]) -> Result<(FactorGraph, Variable<Vector>), Error> {
    let mut graph = FactorGraph::new();
    let weights = graph.vector("weights", 3);
    for (row, &value) in rows.iter().zip(values) {
        let (fit, reading) = (graph.real("fit"), graph.real("reading"));
        graph.add(InnerProduct::new(*row), (weights, fit))?;
        graph.add(Noise::with_variance(1.0), (fit, reading))?;
        graph.observe(reading, value)?;
    }
    Ok((graph, weights))
}

#[test]
fn partial_readings_add_up_without_a_prior() -> Result<(), Error> {
    let (graph, weights) =
        regression(&[[0.0, 0.0, 2.0], [1.0, 1.0, 0.0], [1.0, -1.0, 0.0]], &[4.0, 3.0, 1.0])?;
    let posterior = graph.infer()?;
    let expected = VectorGaussian::from_mean_covariance(
        array![2.0, 1.0, 2.0],
        Array2::from_diag(&array![0.5, 0.5, 0.25]),
    );
    assert_same(&posterior.marginal(weights)?, &expected);
    assert!((posterior.log_evidence() + 4f64.ln()).abs() < 1e-12);
    Ok(())
}

#[test]
fn rounding_does_not_pass_for_information() -> Result<(), Error> {
    let collinear = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.9], [0.7, 0.8, 1.5], [1.3, -0.6, 0.7]];
    let error = regression(&collinear, &[1.0, 2.0, 3.0, 4.0])?.0.infer().unwrap_err();
    assert!(matches!(error, Error::Unconstrained { ref variable } if variable == "weights"), "{error}");
    Ok(())
}

#[test]
fn a_vague_prior_and_a_sharp_sensor_far_from_zero() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let states = [(); 2].map(|()| graph.vector("state", 2));
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 2], 1e30), states[0])?;
    graph.add(LinearMap::new(array![[1.0, 1.0], [0.0, 1.0]]), (states[0], states[1]))?;
    for (state, position) in states.into_iter().zip([1e6, 1e6 + 2.0]) {
        let reading = graph.vector("reading", 1);
        graph.add(LinearMap::new(array![[1.0, 0.0]]).with_noise(array![[1e-12]]), (state, reading))?;
        graph.observe(reading, [position])?;
    }
    let speed = graph.infer()?.marginal(states[1])?.component(1);
    assert!((speed.mean() - 2.0).abs() < 1e-9 && (speed.variance() / 2e-12 - 1.0).abs() < 1e-12, "{speed:?}");
    Ok(())
}

#[test]
fn exact_readings_must_agree() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let pair = graph.vector("pair", 2);
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 2], 1.0), pair)?;
    let [_, _, total] = [([1.0, 0.0], 0.1), ([0.0, 1.0], 0.2), ([1.0, 1.0], 0.3)].map(|(weights, value)| {
        let reading = graph.real("reading");
        graph.add(InnerProduct::new(weights), (pair, reading)).unwrap();
        graph.observe(reading, value).unwrap();
        reading
    });
    assert_same(
        &graph.infer()?.marginal(pair)?,
        &VectorGaussian::from_mean_covariance(array![0.1, 0.2], Array2::zeros((2, 2))),
    );
    graph.observe(total, 0.4)?;
    assert!(matches!(graph.infer(), Err(Error::ImpossibleEvidence { .. })));
    Ok(())
}

#[test]
fn loops_reach_the_exact_means_with_damping_and_acceleration() -> Result<(), Error> {
    // A ring of vectors, each tied closely to the next and loosely to its own target.
    let (random, mut graph) = (&mut Rng::with_seed(7), FactorGraph::new());
    let ring = [(); 5].map(|()| graph.vector("x", 2));
    let targets = [(); 5].map(|()| random_vector(random, 2));
    let tie = LinearMap::new(Array2::eye(2)).with_noise(array![[0.01, 0.005], [0.005, 0.02]]);
    for (index, target) in targets.iter().enumerate() {
        graph.add(VectorPrior::from_mean_variance(target.clone(), 1.0), ring[index])?;
        graph.add(tie.clone(), (ring[index], ring[(index + 1) % 5]))?;
    }
    let tie_precision = array![[0.02, -0.005], [-0.005, 0.01]] / 1.75e-4;
    let plain = Settings::new().accelerate(false);
    let mut sweeps = Vec::new();
    for settings in [
        Settings::new().schedule(Schedule::Flooding),
        plain.clone().schedule(Schedule::Flooding),
        plain.damping(0.5),
        Settings::new(),
    ] {
        let posterior = graph.propagate(settings)?;
        let mean = |index: usize| posterior.marginal(ring[index % 5]).unwrap().mean().to_owned();
        for (index, target) in targets.iter().enumerate() {
            let gradient = mean(index) - target
                + tie_precision.dot(&(mean(index) * 2.0 - mean(index + 1) - mean(index + 4)));
            assert!(gradient.iter().all(|slope| slope.abs() < 1e-7), "{gradient}");
        }
        sweeps.push(posterior.ending().sweeps);
    }
    assert!(sweeps[0] < sweeps[1], "{sweeps:?}");
    Ok(())
}

#[test]
fn copies_on_lanes_equal_single_runs() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let (state, reading, first) = (graph.vector("state", 3), graph.vector("reading", 2), graph.real("first"));
    graph.add(VectorPrior::from_mean_variance(vec![1.0; 3], 2.0), state)?;
    graph.add(
        LinearMap::new(array![[1.0, 2.0, 0.0], [0.5, 0.0, -1.0]]).with_noise(Array2::eye(2)),
        (state, reading),
    )?;
    graph.add(InnerProduct::new([1.0, 0.0, 0.0]), (state, first))?;
    graph.add(Prior::from_mean_variance(0.0, 1.0), first)?;
    graph.observe(reading, [0.0, 0.0])?;
    let values: Vec<_> = (0..16).map(|copy| [f64::from(copy), 1.0]).collect();
    let mut copies = Run::<Lanes>::new(&graph.compile(Settings::new())?);
    copies.observe_each(reading, &values)?;
    copies.solve()?;
    for (copy, value) in values.into_iter().enumerate() {
        graph.observe(reading, value)?;
        let alone = graph.infer()?;
        assert_eq!(copies.marginal_in(copy, state)?, alone.marginal(state)?);
        assert_eq!(copies.log_evidence()?.0[copy], alone.log_evidence());
    }
    Ok(())
}

#[test]
fn solving_allocates_nothing() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let [weights, drifted] = ["weights", "drifted"].map(|name| graph.vector(name, 12));
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 12], 1.0), weights)?;
    graph.add(LinearMap::new(Array2::eye(12)).with_noise(Array2::eye(12)), (weights, drifted))?;
    let random = &mut Rng::with_seed(3);
    for _ in 0..30 {
        let score = graph.real("score");
        graph.add(InnerProduct::new(random_vector(random, 12)), (drifted, score))?;
        graph.add(Likelihood::new(|x| -(x - 1.0).abs()), score)?;
    }
    let mut run: Run = Run::new(&graph.compile(Settings::new())?);
    run.solve()?;
    assert_eq!(allocation_counter::measure(|| run.solve().unwrap()).count_total, 0);
    Ok(())
}

#[test]
fn errors_name_the_variable_and_the_cause() {
    let mut graph = FactorGraph::new();
    let (x, y, sum) = (graph.vector("x", 2), graph.vector("y", 3), graph.real("sum"));
    let prior = |covariance| VectorPrior::from_mean_covariance(vec![0.0; 2], covariance);
    let map = LinearMap::new(Array2::ones((3, 2)));
    let errors = [
        (
            graph.add(prior(Array2::eye(2)), y).err(),
            "\"y\": the variable has 3 components, but the mean has 2",
        ),
        (graph.add(prior(Array2::eye(3)), x).err(), "must be 2 by 2, not 3 by 3"),
        (graph.add(prior(array![[1.0, 2.0], [2.0, 1.0]]), x).err(), "negative variance"),
        (graph.add(prior(array![[1.0, 0.5], [0.5, 0.0]]), x).err(), "negative variance"),
        (graph.add(prior(array![[1.0, 0.5], [0.0, 1.0]]), x).err(), "not symmetric"),
        (graph.add(prior(Array2::eye(2) * f64::NAN), x).err(), "finite"),
        (
            graph.add(map.clone(), (y, x)).err(),
            "\"y\": the variable has 3 components, but the matrix takes 2",
        ),
        (graph.add(map.with_noise(Array2::eye(2)), (x, y)).err(), "must be 3 by 3"),
        (graph.add(map.with_offset(vec![1.0]), (x, y)).err(), "offset"),
        (graph.add(InnerProduct::new([1.0]), (x, sum)).err(), "\"x\": the variable has 2 components"),
        (graph.observe(x, [1.0]).err(), "\"x\": it has 2 components, not 1"),
        (graph.observe(x, [1.0, f64::NAN]).err(), "finite"),
    ];
    for (error, cause) in errors {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
    for dimension in [0, usize::MAX] {
        let mut graph = FactorGraph::new();
        graph.vector("odd", dimension);
        assert!(matches!(graph.infer(), Err(Error::InvalidVariable { .. })));
    }
}
