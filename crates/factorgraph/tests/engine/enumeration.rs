//! Small discrete models, and their answers by brute force.

use factorgraph::factors::Table;
use factorgraph::ndarray::{ArrayD, Dimension, IxDyn, indices};
use factorgraph::{Discrete, FactorGraph, Posterior, Variable};
use fastrand::Rng;

use crate::assert_close;

#[derive(Default)]
pub struct Model {
    pub graph: FactorGraph,
    pub variables: Vec<Variable<Discrete>>,
    pub sizes: Vec<usize>,
    pub tables: Vec<(Vec<usize>, ArrayD<f64>)>,
    pub observed: Vec<(usize, usize)>,
}

impl Model {
    pub fn variable(&mut self, size: usize) -> usize {
        self.variables.push(self.graph.discrete(self.sizes.len(), 0..size));
        self.sizes.push(size);
        self.sizes.len() - 1
    }

    pub fn table(&mut self, scope: Vec<usize>, entry: impl FnMut() -> f64) {
        let shape: Vec<_> = scope.iter().map(|&variable| self.sizes[variable]).collect();
        let entries = ArrayD::from_shape_simple_fn(IxDyn(&shape), entry);
        let variables: Vec<_> = scope.iter().map(|&variable| self.variables[variable]).collect();
        self.graph.add(Table::new(entries.clone()), variables).unwrap();
        self.tables.push((scope, entries));
    }

    pub fn random_tree(rng: &mut Rng) -> Self {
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

    /// Tables with zeros on random scopes, some of them conditional distributions, and no evidence.
    pub fn random_loops(rng: &mut Rng) -> Self {
        let mut model = Self::default();
        let (count, ties) = (rng.usize(1..8), rng.bool());
        let entry = |rng: &mut Rng| match rng.u8(..8) {
            0 => 0.0,
            _ if ties => f64::from(rng.u8(1..3)),
            _ => 3.0 * rng.f64(),
        };
        for child in 0..count {
            let size = rng.usize(1..5);
            model.variable(size);
            let mut scope = rng.choose_multiple(0..child, 2);
            scope.push(child);
            let mut row = Vec::new();
            model.table(scope, || {
                if row.is_empty() {
                    row = (0..size).map(|_| entry(rng)).collect();
                    row[rng.usize(..size)] = 1.0;
                    let total: f64 = row.iter().sum();
                    row.iter_mut().for_each(|weight| *weight /= total);
                }
                row.pop().unwrap()
            });
        }
        for _ in 0..rng.usize(..4) {
            let arity = rng.usize(..4);
            let mut scope = rng.choose_multiple(0..count, arity);
            rng.shuffle(&mut scope);
            model.table(scope, || entry(rng));
        }
        model
    }

    /// The product of the tables in one joint state, or 0 if it is against the observations.
    pub fn weight(&self, states: &[usize]) -> f64 {
        let entry = |(scope, table): &(Vec<usize>, ArrayD<f64>)| {
            table[&scope.iter().map(|&variable| states[variable]).collect::<Vec<_>>()[..]]
        };
        let agrees = self.observed.iter().all(|&(variable, state)| states[variable] == state);
        if agrees { self.tables.iter().map(entry).product() } else { 0.0 }
    }

    /// The total weight of each joint state of some variables.
    pub fn masses(&self, scope: &[usize]) -> ArrayD<f64> {
        let mut masses =
            ArrayD::zeros(scope.iter().map(|&variable| self.sizes[variable]).collect::<Vec<_>>());
        for joint in indices(IxDyn(&self.sizes)) {
            let index: Vec<usize> = scope.iter().map(|&variable| joint[variable]).collect();
            masses[&index[..]] += self.weight(joint.slice());
        }
        masses
    }

    pub fn total(&self) -> f64 {
        self.masses(&[]).sum()
    }

    pub fn best_weight(&self) -> f64 {
        indices(IxDyn(&self.sizes)).into_iter().map(|joint| self.weight(joint.slice())).fold(0.0, f64::max)
    }

    /// Checks the evidence and every marginal. Zeros must be exact.
    #[track_caller]
    pub fn assert_agrees(&self, posterior: &Posterior) {
        let total = self.total();
        assert_close(posterior.log_evidence(), total.ln(), 1e-10);
        for (index, &variable) in self.variables.iter().enumerate() {
            let marginal = posterior.marginal(variable).unwrap();
            for (&found, &mass) in marginal.probabilities().iter().zip(&self.masses(&[index])) {
                assert_close(found, mass / total, if mass == 0.0 { 0.0 } else { 1e-12 });
            }
        }
    }
}
