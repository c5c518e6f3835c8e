//! Sum-product on discrete graphs, against enumeration.

use factorgraph::factors::{Noise, Prior, Table};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph, Settings};
use fastrand::Rng;

use crate::enumeration::Model;
use crate::{assert_close, schedules};

#[test]
fn random_trees_equal_enumeration_under_every_schedule() {
    let (mut rng, mut impossible) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let model = Model::random_tree(&mut rng);
        let total = model.total();
        for schedule in schedules(&model.graph) {
            let outcome = model.graph.propagate(Settings::new().schedule(schedule));
            if total == 0.0 {
                assert!(matches!(outcome, Err(Error::ImpossibleEvidence { .. })), "{outcome:?}");
                impossible += 1;
                continue;
            }
            model.assert_agrees(&outcome.unwrap());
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
fn a_variable_with_many_factors_is_right_under_every_schedule() {
    let (mut model, mut rng) = (Model::default(), Rng::with_seed(3));
    let hub = model.variable(9);
    for _ in 0..400 {
        let leaf = model.variable(6);
        model.table(vec![hub, leaf], || 1.0 + 0.2 * rng.f64());
        model.table(vec![leaf, hub], || 1.0);
    }
    let exact = model.graph.infer().unwrap();
    for schedule in schedules(&model.graph) {
        let passed = model.graph.propagate(Settings::new().schedule(schedule)).unwrap();
        assert_close(passed.log_evidence(), exact.log_evidence(), 1e-9);
        for &variable in &model.variables {
            assert_close(passed.marginal(variable).unwrap()[1], exact.marginal(variable).unwrap()[1], 1e-12);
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
