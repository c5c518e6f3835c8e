//! Linear Gaussian graphs, against a dense solve.

use std::f64::consts::TAU;

use factorgraph::factors::{Difference, GreaterThan, Noise, NoisySum, Prior, Sum, WeightedSum, Within};
use factorgraph::ndarray::{Array1, Array2};
use factorgraph::{FactorGraph, Real, Settings, Variable};
use fastrand::Rng;

use crate::{assert_close, schedules};

/// A graph, and the same model as rows "Σ wᵢxᵢ ~ N(mean, variance)" over its unknowns.
#[derive(Default)]
struct Model {
    graph: FactorGraph,
    unknowns: Vec<Variable<Real>>,
    rows: Vec<(Terms, f64, f64)>,
}

type Terms = Vec<(usize, f64)>;

impl Model {
    fn unknown(&mut self, rng: &mut Rng) -> usize {
        let (x, mean, variance) = (self.graph.real("x"), 10.0 * rng.f64(), 0.5 + rng.f64());
        self.graph.add(Prior::from_mean_variance(mean, variance), x).unwrap();
        self.rows.push((vec![(self.unknowns.len(), 1.0)], mean, variance));
        self.unknowns.push(x);
        self.unknowns.len() - 1
    }

    /// Observes a linear function of some unknowns through noise.
    fn measure(&mut self, scope: &[usize], variance: f64, rng: &mut Rng) {
        let (total, reading, value) = (self.graph.real("total"), self.graph.real("reading"), 5.0 * rng.f64());
        let terms: Vec<_> = scope.iter().map(|&index| self.unknowns[index]).collect();
        let (mut weights, mut inner_noise) = (vec![1.0; scope.len()], 0.0);
        match (rng.u8(..4), &terms[..]) {
            (0, &[a, b]) => {
                weights[1] = -1.0;
                self.graph.add(Difference, (a, b, total))
            }
            (2, _) => {
                inner_noise = 0.25 * scope.len() as f64;
                self.graph.add(NoisySum::with_variance(0.25), (terms, total))
            }
            (1, _) => self.graph.add(Sum, (terms, total)),
            _ => {
                weights.fill_with(|| if rng.f64() < 0.1 { 0.0 } else { 3.0 * rng.f64() - 1.5 });
                self.graph.add(WeightedSum::new(weights.clone()), (terms, total))
            }
        }
        .unwrap();
        self.graph.add(Noise::with_variance(variance), (total, reading)).unwrap();
        self.graph.observe(reading, value).unwrap();
        self.rows.push((scope.iter().copied().zip(weights).collect(), value, variance + inner_noise));
    }

    /// Means, covariance and log evidence, by conditioning on one row at a time. Priors come first.
    fn solve(&self) -> (Array1<f64>, Array2<f64>, f64) {
        let count = self.unknowns.len();
        let (mut means, mut covariance, mut evidence) =
            (Array1::zeros(count), Array2::zeros((count, count)), 0.0);
        for (terms, value, variance) in &self.rows {
            if let [(index, _)] = terms[..]
                && covariance[[index, index]] == 0.0
            {
                (means[index], covariance[[index, index]]) = (*value, *variance);
                continue;
            }
            let mut row = Array1::zeros(count);
            terms.iter().for_each(|&(index, weight)| row[index] = weight);
            let link: Array1<f64> = covariance.dot(&row);
            let (surprise, spread) = (value - row.dot(&means), row.dot(&link) + variance);
            evidence -= 0.5 * (surprise * surprise / spread + (TAU * spread).ln());
            means += &(&link * (surprise / spread));
            covariance -= &Array2::from_shape_fn((count, count), |(i, j)| link[i] * link[j] / spread);
        }
        (means, covariance, evidence)
    }
}

#[test]
fn random_trees_equal_the_dense_solution() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..150 {
        let mut model = Model::default();
        model.unknown(&mut rng);
        for _ in 0..rng.usize(1..8) {
            let mut scope = vec![rng.usize(..model.unknowns.len())];
            // Some sums have more terms than a port set has bits.
            let more = if rng.f64() < 0.05 { 40 } else { rng.usize(0..4) };
            scope.extend((0..more).map(|_| model.unknown(&mut rng)));
            rng.shuffle(&mut scope);
            model.measure(&scope, 0.1 + rng.f64(), &mut rng);
        }
        let (means, covariance, evidence) = model.solve();
        for schedule in schedules(&model.graph) {
            let posterior = model.graph.propagate(Settings::new().schedule(schedule)).unwrap();
            assert_close(posterior.log_evidence(), evidence, 1e-8);
            for (index, &x) in model.unknowns.iter().enumerate() {
                assert_close(posterior.marginal(x).unwrap().mean(), means[index], 1e-9);
                assert_close(posterior.marginal(x).unwrap().variance(), covariance[[index, index]], 1e-9);
            }
        }
    }
}

#[test]
fn loopy_means_equal_the_dense_solution() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..100 {
        let mut model = Model::default();
        let mut order: Vec<_> = (0..rng.usize(3..12)).map(|_| model.unknown(&mut rng)).collect();
        for _ in 0..2 * order.len() {
            rng.shuffle(&mut order);
            model.measure(&order[..rng.usize(2..4)], 3.0 + rng.f64(), &mut rng);
        }
        let (means, ..) = model.solve();
        for schedule in schedules(&model.graph) {
            let posterior = model.graph.propagate(Settings::new().schedule(schedule)).unwrap();
            for (index, &x) in model.unknowns.iter().enumerate() {
                assert_close(posterior.marginal(x).unwrap().mean(), means[index], 1e-8);
            }
        }
    }
}

#[test]
fn a_truncated_gaussian_has_its_published_moments() {
    for (threshold, mean, variance) in [(0.0, 0.7979, 0.3634), (0.5, 1.1411, 0.2685), (1.0, 1.5251, 0.1991)] {
        let mut graph = FactorGraph::new();
        let x = graph.real("x");
        graph.add(Prior::from_mean_variance(0.0, 1.0), x).unwrap();
        graph.add(GreaterThan::new(threshold), x).unwrap();
        let posterior = graph.infer().unwrap();
        assert_close(posterior.marginal(x).unwrap().mean(), mean, 5e-5);
        assert_close(posterior.marginal(x).unwrap().variance(), variance, 5e-5);
        assert_eq!(posterior.ending().sweeps, 0);
    }
}

#[test]
fn an_interval_alone_is_uniform() {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Within::new(1.0, 7.0), x).unwrap();
    let posterior = graph.infer().unwrap();
    assert_eq!(
        (posterior.marginal(x).unwrap().mean(), posterior.marginal(x).unwrap().variance()),
        (4.0, 3.0)
    );
    assert_close(posterior.log_evidence(), 6.0_f64.ln(), 1e-15);
}

#[test]
fn a_term_without_a_prior_is_solved_for() {
    let mut graph = FactorGraph::new();
    let [x, z, y] = ["x", "z", "y"].map(|name| graph.real(name));
    graph.add(Prior::from_mean_variance(1.0, 8.0), z).unwrap();
    graph.add(WeightedSum::new([4.0, 1.0]), ([x, z], y)).unwrap();
    graph.observe(y, 9.0).unwrap();
    let posterior = graph.infer().unwrap();
    assert_eq!(
        (posterior.marginal(x).unwrap().mean(), posterior.marginal(x).unwrap().variance()),
        (2.0, 0.5)
    );
    assert_close(posterior.log_evidence(), 0.25_f64.ln(), 1e-15);
}
