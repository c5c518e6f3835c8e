//! Exact inference and max-product, against enumeration.

use factorgraph::factors::{Potts, Table};
use factorgraph::ndarray::{Array2, array};
use factorgraph::{Discrete, Error, FactorGraph, Settings, Subgraph, Variable};
use fastrand::Rng;

use crate::enumeration::Model;
use crate::{assert_close, schedules};

fn random_observations(model: &Model, rng: &mut Rng) -> Vec<(usize, usize)> {
    let observe =
        |(variable, &size): (usize, &usize)| (rng.u8(..4) == 0).then(|| (variable, rng.usize(..size)));
    model.sizes.iter().enumerate().filter_map(observe).collect()
}

#[test]
fn random_loopy_graphs_equal_enumeration_as_the_evidence_changes() {
    let (mut rng, mut impossible) = (Rng::with_seed(1), 0);
    for _ in 0..250 {
        let mut model = Model::random_loops(&mut rng);
        let graph = model.graph.clone();
        let mut exact = graph.exact().unwrap();
        let target = rng.usize(..model.sizes.len());
        let mut query = graph.exact().unwrap().query([model.variables[target]]).unwrap();
        for _ in 0..3 {
            model.observed = random_observations(&model, &mut rng);
            for exact in [&mut exact, &mut query] {
                model.variables.iter().for_each(|&variable| exact.forget(variable).unwrap());
                for &(variable, state) in &model.observed {
                    exact.observe(model.variables[variable], state).unwrap();
                }
            }
            let total = model.total();
            if total == 0.0 {
                for error in [exact.infer().err(), query.infer().err(), exact.most_probable().err()] {
                    let Some(Error::ImpossibleEvidence { observation, .. }) = error else {
                        panic!("{error:?}")
                    };
                    let blamed = observation.map(|name| name.parse().unwrap());
                    // Only the observations up to the one blamed are needed for the contradiction.
                    let all = model.observed.clone();
                    model.observed.retain(|&(variable, _)| Some(variable) <= blamed);
                    assert_eq!((model.total(), model.observed.last().map(|last| last.0)), (0.0, blamed));
                    model.observed = all;
                }
                impossible += 1;
                continue;
            }
            let posterior = exact.infer().unwrap();
            assert!(posterior.ending().exact);
            model.assert_agrees(&posterior);

            let few = query.infer().unwrap();
            assert_close(few.log_evidence(), total.ln(), 1e-10);
            assert_close(
                few.marginal(model.variables[target]).unwrap()[0],
                model.masses(&[target])[0] / total,
                1e-12,
            );

            let best = exact.most_probable().unwrap();
            assert_close(model.weight(best.states()).ln(), model.best_weight().ln(), 1e-12);
            assert_close(best.log_probability(), model.best_weight().ln(), 1e-12);

            let mut joints = exact.factor_joints(graph.factors()).unwrap();
            let mut any = rng.choose_multiple(0..model.sizes.len(), 3);
            rng.shuffle(&mut any);
            joints.push(exact.joint(any.iter().map(|&variable| model.variables[variable])).unwrap());
            for (joint, scope) in joints.iter().zip(model.tables.iter().map(|table| &table.0).chain([&any])) {
                assert!((joint - model.masses(scope) / total).iter().all(|gap| gap.abs() < 1e-12));
            }
        }
    }
    assert!(impossible > 20, "the generator should produce contradictions");
}

#[test]
fn soft_evidence_equals_one_more_table() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..100 {
        let mut model = Model::random_loops(&mut rng);
        let graph = model.graph.clone();
        let mut exact = graph.exact().unwrap();
        if exact.infer().is_ok() {
            let variable = rng.usize(..model.sizes.len());
            model.table(vec![variable], || 0.1 + 5.0 * rng.f64());
            exact
                .observe_likelihood(model.variables[variable], model.tables.last().unwrap().1.clone())
                .unwrap();
            model.assert_agrees(&exact.infer().unwrap());
            assert_close(exact.most_probable().unwrap().log_probability(), model.best_weight().ln(), 1e-12);
        }
    }
}

#[test]
fn clusters_of_many_tiles_equal_enumeration() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..4 {
        let mut model = Model::default();
        for variable in 0..11 {
            model.variable(rng.usize(2..4));
            for other in rng.choose_multiple(0..variable, 7) {
                model.table(vec![variable, other], || if rng.u8(..40) == 0 { 0.0 } else { rng.f64() });
            }
        }
        let mut exact = model.graph.exact().unwrap();
        assert!(exact.cost().unwrap().largest_cluster > 1000.0);
        let last = exact.infer().unwrap().marginal(model.variables[10]).unwrap();
        let masses = model.masses(&[10]);
        assert_close(last[0], masses[0] / masses.sum(), 1e-12);
        assert_close(
            model.weight(exact.most_probable().unwrap().states()).ln(),
            model.best_weight().ln(),
            1e-12,
        );
    }
}

#[test]
fn max_product_finds_a_best_state_of_a_tree_under_every_schedule() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let shape = Model::random_tree(&mut rng);
        let mut model = Model::default();
        shape.sizes.iter().for_each(|&size| _ = model.variable(size));
        // Few distinct entries make many ties.
        shape.tables.into_iter().for_each(|(scope, _)| model.table(scope, || f64::from(rng.u8(..3))));
        for schedule in schedules(&model.graph) {
            match model.graph.max_product(Settings::new().schedule(schedule)) {
                Ok(best) => {
                    assert_eq!(model.weight(best.states()), model.best_weight());
                    assert_close(best.log_probability(), model.best_weight().ln(), 1e-12);
                }
                Err(error) => assert_eq!(model.total(), 0.0, "{error}"),
            }
        }
    }
}

fn grid(side: usize) -> (FactorGraph, Vec<Variable<Discrete>>) {
    let mut graph = FactorGraph::new();
    let cells: Vec<_> = (0..side * side).map(|cell| graph.boolean(cell)).collect();
    for cell in 0..cells.len() {
        let neighbours = [(cell % side > 0).then(|| cell - 1), cell.checked_sub(side)];
        for other in neighbours.into_iter().flatten() {
            graph.add(Potts::from_coupling(0.3), (cells[other], cells[cell])).unwrap();
        }
    }
    (graph, cells)
}

#[test]
fn a_graph_over_the_budget_is_refused_with_its_need() {
    let (graph, cells) = grid(12);
    let mut exact = graph.exact().unwrap().memory_budget(100_000);
    let bytes = exact.cost().unwrap().bytes;
    let error = exact.infer().unwrap_err();
    assert!(matches!(error, Error::OverBudget { need, budget: 100_000 } if need == bytes));
    assert!(error.to_string().contains("more memory, or use loopy"), "{error}");
    assert!(graph.exact().unwrap().memory_budget(bytes).infer().is_ok());

    // Observations that cut the grid into strips bring it within the budget.
    cells.iter().step_by(3).for_each(|&cell| exact.observe(cell, true).unwrap());
    assert!(exact.infer().is_ok());
    assert!(matches!(grid(70).0.infer(), Err(Error::OverBudget { need: u64::MAX, .. })));
}

#[test]
fn a_query_leaves_out_what_it_does_not_need() {
    let mut graph = FactorGraph::new();
    let roots: Vec<_> = (0..70).map(|root| graph.boolean(root)).collect();
    for (index, &root) in roots.iter().enumerate() {
        graph.add(Table::new(array![0.3, 0.7]), [root]).unwrap();
        for &other in &roots[..index] {
            let child = graph.boolean("child");
            let table = array![[[0.1, 0.9], [0.2, 0.8]], [[0.3, 0.7], [0.4, 0.6]]];
            graph.add(Table::new(table), [root, other, child]).unwrap();
        }
    }
    assert!(matches!(graph.infer(), Err(Error::OverBudget { .. })));
    let posterior = graph.exact().unwrap().query([roots[5]]).unwrap().infer().unwrap();
    assert_close(posterior.marginal(roots[5]).unwrap()[1], 0.7, 1e-15);
    assert!(posterior.marginal(roots[6]).is_err());
}

#[test]
fn impossible_evidence_blames_an_observation_that_is_involved() {
    let mut graph = FactorGraph::new();
    let [early, left, cause, right, late] =
        ["early", "left", "cause", "right", "late"].map(|name| graph.boolean(name));
    for (bystander, copy) in [(early, left), (late, right)] {
        graph.add(Table::new(array![[0.9, 0.1], [0.2, 0.8]]), [cause, bystander]).unwrap();
        graph.add(Table::new(Array2::eye(2)), [cause, copy]).unwrap();
        graph.observe(bystander, true).unwrap();
        graph.observe(copy, copy == left).unwrap();
    }
    assert!(graph.infer().unwrap_err().to_string().starts_with("the observation of \"right\" is impossible"));
}

#[test]
fn a_discrete_subgraph_with_loops_is_exact_too() {
    let (inner, cells) = grid(3);
    let part =
        Subgraph::<(Discrete, Discrete)>::new(&inner, (cells[0], cells[8]), &[], Settings::new()).unwrap();
    let mut outer = FactorGraph::new();
    let [first, last] = ["first", "last"].map(|name| outer.boolean(name));
    outer.embed(&part, (first, last), &[]).unwrap();
    let found = outer.exact().unwrap().joint([first, last]).unwrap();
    let expected = inner.exact().unwrap().joint([cells[0], cells[8]]).unwrap();
    assert!((found - expected).iter().all(|gap| gap.abs() < 1e-14));
}

#[test]
fn exact_inference_names_a_variable_that_it_cannot_take() {
    let mut graph = FactorGraph::new();
    graph.boolean("alone");
    assert!(matches!(graph.infer(), Err(Error::Unconstrained { variable }) if variable == "alone"));
    graph.real("height");
    assert!(matches!(graph.exact(), Err(Error::InvalidVariable { variable, .. }) if variable == "height"));
}

#[test]
fn the_steps_of_a_chain_share_their_table() {
    const STATES: usize = 30;
    let mut rng = Rng::with_seed(5);
    let table = Table::new(Array2::from_shape_simple_fn((STATES, STATES), || 100.0 * rng.f64()));
    let mut graph = FactorGraph::new();
    let chain: Vec<_> = (0..300).map(|step| graph.discrete(step, 0..STATES)).collect();
    for pair in chain.windows(2) {
        match rng.u8(..3) {
            0 => graph.add(table.clone(), pair),
            1 => graph.add(table.clone(), [pair[1], pair[0]]),
            _ => graph.add(Potts::from_coupling(2.0), (pair[0], pair[1])),
        }
        .unwrap();
    }
    graph.observe(chain[100], 7).unwrap();
    // A copy of the table for each step would take over 2 MB.
    let exact = graph.exact().unwrap().memory_budget(300_000).infer().unwrap();
    let passed = graph.propagate(Settings::new()).unwrap();
    assert_close(exact.log_evidence(), passed.log_evidence(), 1e-9);
    for step in chain {
        assert_close(exact.marginal(step).unwrap()[3], passed.marginal(step).unwrap()[3], 1e-14);
    }
}
