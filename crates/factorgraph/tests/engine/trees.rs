//! Sum-product on discrete graphs, against enumeration.

use factorgraph::factors::{Noise, Prior, Table};
use factorgraph::ndarray::Dimension;
use factorgraph::ndarray::{ArrayD, IxDyn, array, indices};
use factorgraph::{Discrete, Error, FactorGraph, Settings, Variable};
use fastrand::Rng;

use crate::{assert_close, schedules};

#[derive(Default)]
struct Model {
    graph: FactorGraph,
    variables: Vec<Variable<Discrete>>,
    sizes: Vec<usize>,
    tables: Vec<(Vec<usize>, ArrayD<f64>)>,
    observed: Vec<(usize, usize)>,
}

impl Model {
    fn variable(&mut self, size: usize) -> usize {
        self.variables.push(self.graph.discrete(self.sizes.len(), 0..size));
        self.sizes.push(size);
        self.sizes.len() - 1
    }

    fn table(&mut self, scope: Vec<usize>, entry: impl FnMut() -> f64) {
        let shape: Vec<_> = scope.iter().map(|&variable| self.sizes[variable]).collect();
        let entries = ArrayD::from_shape_simple_fn(IxDyn(&shape), entry);
        let variables: Vec<_> = scope.iter().map(|&variable| self.variables[variable]).collect();
        self.graph.add(Table::new(entries.clone()), variables).unwrap();
        self.tables.push((scope, entries));
    }

    fn random_tree(rng: &mut Rng) -> Self {
        let mut model = Self::default();
        model.variable(rng.usize(1..4));
        for _ in 0..rng.usize(1..7) {
            let mut scope = vec![rng.usize(..model.sizes.len())];
            for _ in 0..rng.usize(0..3).min(8 - model.sizes.len()) {
                scope.push(model.variable(rng.usize(1..4)));
            }
            rng.shuffle(&mut scope);
            model.table(scope, || if rng.f64() < 0.15 { 0.0 } else { 3.0 * rng.f64() });
        }
        for variable in 0..model.sizes.len() {
            if rng.f64() < 0.2 {
                model.observed.push((variable, rng.usize(..model.sizes[variable])));
                model.graph.observe(model.variables[variable], model.observed.last().unwrap().1).unwrap();
            }
        }
        model
    }

    /// The partition function, and each state's share of it.
    fn enumerate(&self) -> (f64, Vec<Vec<f64>>) {
        let mut masses: Vec<_> = self.sizes.iter().map(|&size| vec![0.0; size]).collect();
        for joint in indices(IxDyn(&self.sizes)) {
            if self.observed.iter().all(|&(variable, state)| joint[variable] == state) {
                let entry = |(scope, table): &(Vec<usize>, ArrayD<f64>)| {
                    table[&scope.iter().map(|&v| joint[v]).collect::<Vec<_>>()[..]]
                };
                let weight: f64 = self.tables.iter().map(entry).product();
                masses.iter_mut().zip(joint.slice()).for_each(|(masses, &state)| masses[state] += weight);
            }
        }
        (masses[0].iter().sum(), masses)
    }
}

#[test]
fn random_trees_equal_enumeration_under_every_schedule() {
    let (mut rng, mut impossible) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let model = Model::random_tree(&mut rng);
        let (total, masses) = model.enumerate();
        for schedule in schedules(&model.graph) {
            let outcome = model.graph.propagate(Settings::new().schedule(schedule));
            if total == 0.0 {
                assert!(matches!(outcome, Err(Error::ImpossibleEvidence { .. })), "{outcome:?}");
                impossible += 1;
                continue;
            }
            let posterior = outcome.unwrap();
            assert_close(posterior.log_evidence(), total.ln(), 1e-10);
            for (&variable, masses) in model.variables.iter().zip(&masses) {
                let marginal = posterior.marginal(variable).unwrap();
                masses
                    .iter()
                    .enumerate()
                    .for_each(|(state, mass)| assert_close(marginal[state], mass / total, 1e-12));
            }
        }
    }
    assert!(impossible > 20, "the generator should produce contradictions");
}

#[test]
fn all_schedules_reach_one_fixed_point_on_weakly_coupled_loops() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let mut model = Model::default();
        let count = rng.usize(3..8);
        for _ in 0..count {
            let variable = model.variable(rng.usize(2..4));
            model.table(vec![variable], || 0.1 + rng.f64());
        }
        for first in (0..count).chain(0..count / 2) {
            model.table(vec![first, (first + rng.usize(1..count)) % count], || 1.0 + rng.f64());
        }
        let reference = model.graph.propagate(Settings::new()).unwrap();
        for (schedule, damping) in
            schedules(&model.graph).into_iter().flat_map(|s| [(s.clone(), 0.0), (s, 0.4)])
        {
            let posterior =
                model.graph.propagate(Settings::new().schedule(schedule).damping(damping)).unwrap();
            assert!(!posterior.ending().exact);
            assert_close(posterior.log_evidence(), reference.log_evidence(), 1e-8);
            for &variable in &model.variables {
                assert_close(
                    posterior.marginal(variable).unwrap()[0],
                    reference.marginal(variable).unwrap()[0],
                    1e-8,
                );
            }
        }
    }
}

#[test]
fn two_coins_that_are_not_both_heads() {
    let mut graph = FactorGraph::new();
    let coins = ["first", "second"].map(|name| graph.boolean(name));
    graph.add(Table::new(array![[0.25, 0.25], [0.25, 0.0]]), coins).unwrap();
    let posterior = graph.propagate(Settings::new()).unwrap();
    assert!(posterior.ending().exact);
    assert_close(posterior.marginal(coins[0]).unwrap()[1], 1.0 / 3.0, 1e-15);
}

#[test]
fn a_chain_of_a_million_variables() {
    let mut graph = FactorGraph::new();
    let mut last = graph.real("start");
    graph.add(Prior::from_mean_variance(3.0, 1.0), last).unwrap();
    for step in 1..1_000_000 {
        let next = graph.real(step);
        graph.add(Noise::with_variance(1.0), (last, next)).unwrap();
        last = next;
    }
    let marginal = graph.infer().unwrap().marginal(last).unwrap();
    assert_eq!((marginal.mean(), marginal.variance()), (3.0, 1e6));
}
