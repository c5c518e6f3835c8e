//! Discrete models whose products leave the range of an `f64`.

use factorgraph::factors::{Potts, Table};
use factorgraph::ndarray::{Array2, array};
use factorgraph::numerics::{Lanes, Number};
use factorgraph::{FactorGraph, Posterior, Run, Settings};
use fastrand::Rng;

use crate::enumeration::Model;
use crate::{assert_close, schedules};

fn every_method(graph: &FactorGraph) -> Vec<Posterior> {
    let settings = schedules(graph).map(|schedule| Settings::new().schedule(schedule));
    let mut posteriors = settings.map(|settings| graph.propagate(settings).unwrap()).to_vec();
    posteriors.push(graph.infer().unwrap());
    posteriors
}

#[test]
fn two_thousand_observations_for_a_cause_and_one_more_against() {
    // The witnesses speak of the cause itself, or of two exact copies of it.
    for through_copies in [false, true] {
        let mut graph = FactorGraph::new();
        let cause = graph.boolean("cause");
        graph.add(Table::new(array![0.5, 0.5]), [cause]).unwrap();
        for (count, testimony) in [(2000, true), (2001, false)] {
            let subject = if through_copies { graph.boolean("copy") } else { cause };
            if through_copies {
                graph.add(Table::new(Array2::eye(2)), [cause, subject]).unwrap();
            }
            for _ in 0..count {
                let witness = graph.boolean("witness");
                graph.add(Table::new(array![[0.9, 0.1], [0.1, 0.9]]), [subject, witness]).unwrap();
                graph.observe(witness, testimony).unwrap();
            }
        }
        for posterior in every_method(&graph) {
            assert_close(posterior.marginal(cause).unwrap()[1], 0.1, 1e-10);
            assert_close(posterior.log_evidence(), 2000.0 * 0.09f64.ln() + 0.5f64.ln(), 1e-8);
        }
        for best in [graph.exact().unwrap().most_probable(), graph.max_product(Settings::new())] {
            assert_eq!(best.unwrap().state(cause).unwrap(), 0);
        }
        let plan = graph.compile(Settings::new()).unwrap();
        let (mut single, mut lanes) = (Run::<f64>::new(&plan), Run::<Lanes>::new(&plan));
        single.solve().and(lanes.solve()).unwrap();
        assert_eq!(
            lanes.read_marginal(cause).unwrap().get(1).lane(9),
            single.read_marginal(cause).unwrap().get(1)
        );
    }
}

#[test]
fn a_hidden_markov_model_of_100_000_steps() {
    let (transition, emission) = (array![[0.9, 0.1], [0.3, 0.7]], array![[0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]);
    let (moves, emits) = (Table::new(transition.clone()), Table::new(emission.clone()));
    let (mut graph, mut rng) = (FactorGraph::new(), Rng::with_seed(1));
    let (mut filtered, mut log_evidence) = (array![0.5, 0.5], 0.0);
    let mut state = graph.boolean("start");
    graph.add(Table::new(filtered.clone()), [state]).unwrap();
    for step in 0..100_000 {
        let (next, reading, seen) = (graph.boolean(step), graph.discrete("reading", 0..3), rng.usize(..3));
        graph.add(moves.clone(), [state, next]).unwrap();
        graph.add(emits.clone(), [next, reading]).unwrap();
        graph.observe(reading, seen).unwrap();
        state = next;
        filtered = filtered.dot(&transition) * emission.column(seen);
        log_evidence += filtered.sum().ln();
        filtered /= filtered.sum();
    }
    for posterior in [graph.infer(), graph.propagate(Settings::new())].map(Result::unwrap) {
        assert_close(posterior.log_evidence(), log_evidence, 1e-6);
        assert_close(posterior.marginal(state).unwrap()[0], filtered[0], 1e-13);
    }
}

#[test]
fn scaling_the_states_apart_and_back_changes_nothing() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let mut model = Model::random_tree(&mut rng);
        if model.total() == 0.0 {
            continue;
        }
        for (&variable, &size) in model.variables.iter().zip(&model.sizes) {
            let exponents: Vec<i32> = (0..size).map(|_| rng.i32(-1000..1000)).collect();
            for sign in [1, 1, -1, -1] {
                let weights = exponents.iter().map(|exponent| 2f64.powi(sign * exponent));
                model
                    .graph
                    .add(Table::new(weights.collect::<factorgraph::ndarray::Array1<_>>()), [variable])
                    .unwrap();
            }
        }
        every_method(&model.graph).iter().for_each(|posterior| model.assert_agrees(posterior));
    }
}

#[test]
fn a_very_unlikely_observation_is_not_impossible() {
    let mut graph = FactorGraph::new();
    let chain: Vec<_> = (0..4).map(|link| graph.discrete(link, 0..4)).collect();
    let step = Array2::from_shape_fn(
        (4, 4),
        |(from, to)| if to == from + 1 { 1e-300 } else { f64::from(to == from) },
    );
    chain.windows(2).for_each(|pair| _ = graph.add(Table::new(step.clone()), pair).unwrap());
    let twin = graph.discrete("twin", 0..4);
    graph.add(Potts::from_weights(1e-320, 0.0), (chain[2], twin)).unwrap();
    graph.observe(chain[0], 0).and(graph.observe(chain[3], 3)).unwrap();
    for posterior in every_method(&graph) {
        assert_eq!(posterior.marginal(twin).unwrap().probabilities(), [0.0, 0.0, 1.0, 0.0]);
        assert_close(posterior.log_evidence(), 3.0 * 1e-300f64.ln() + 1e-320f64.ln(), 1e-9);
    }
}
