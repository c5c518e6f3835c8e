//! A graph used as a factor gives what the same factors give when written out.

use factorgraph::factors::{Difference, Noise, Prior, Sum, Table, Within};
use factorgraph::ndarray::array;
use factorgraph::{Discrete, Error, FactorGraph, Real, Settings, Subgraph, Value, Variable};
use fastrand::Rng;

use crate::assert_close;

/// Three players finish in order, the first two perhaps level.
fn add_race(graph: &mut FactorGraph, skills: &[Variable<Real>], [lower, upper]: [Value; 2]) {
    let [a, b, c, first, second] = ["a", "b", "c", "first", "second"].map(|name| graph.real(name));
    for (&skill, performance) in skills.iter().zip([a, b, c]) {
        graph.add(Noise::with_variance(1.0), (skill, performance)).unwrap();
    }
    graph.add(Difference, (a, b, first)).and(graph.add(Within::new(lower, upper), first)).unwrap();
    graph.add(Difference, (b, c, second)).and(graph.add(Within::new(0.3, f64::INFINITY), second)).unwrap();
}

#[test]
fn races_as_subgraphs_equal_races_written_out() {
    let mut race = FactorGraph::new();
    let (boundary, bounds) = (
        ["x", "y", "z"].map(|name| race.real(name)),
        [race.parameter("lower", 0.0), race.parameter("upper", 1.0)],
    );
    add_race(&mut race, &boundary, bounds.map(Value::from));
    let race =
        Subgraph::<Vec<Real>>::new(&race, boundary, &bounds, Settings::new().tolerance(1e-12)).unwrap();

    let (mut flat, mut rng) = (FactorGraph::new(), Rng::with_seed(6));
    let mut skills: Vec<_> = (0..60).map(|player| flat.real(player)).collect();
    skills.iter().for_each(|&skill| _ = flat.add(Prior::from_mean_variance(0.0, 2.0), skill).unwrap());
    let mut nested = flat.clone();
    for _ in 0..200 {
        rng.shuffle(&mut skills);
        let bounds = if rng.bool() { [0.3, f64::INFINITY] } else { [-0.3, 0.3] };
        add_race(&mut flat, &skills[..3], bounds.map(Value::from));
        nested.embed(&race, &skills[..3], &bounds).unwrap();
    }
    let (flat, nested) = (flat.infer().unwrap(), nested.infer().unwrap());
    assert_close(nested.log_evidence(), flat.log_evidence(), 1e-8);
    for &skill in &skills {
        assert_close(nested.marginal(skill).unwrap().mean(), flat.marginal(skill).unwrap().mean(), 1e-8);
        assert_close(
            nested.marginal(skill).unwrap().variance(),
            flat.marginal(skill).unwrap().variance(),
            1e-8,
        );
    }
}

#[test]
fn an_exact_subgraph_keeps_a_tree_exact() {
    let mut inner = FactorGraph::new();
    let [x, noise, y] = ["x", "noise", "y"].map(|name| inner.real(name));
    inner.add(Prior::from_mean_variance(1.0, 2.0), noise).and(inner.add(Sum, ([x, noise], y))).unwrap();
    let step = Subgraph::<(Real, Real)>::new(&inner, (x, y), &[], Settings::new()).unwrap();

    let mut graph = FactorGraph::new();
    let [a, b, c] = ["a", "b", "c"].map(|name| graph.real(name));
    graph.add(Prior::from_mean_variance(0.0, 4.0), a).unwrap();
    graph.embed(&step, (a, b), &[]).and(graph.embed(&step, (b, c), &[])).unwrap();
    assert!(matches!(graph.embed(&step, (a, c), &[1.0]), Err(Error::InvalidFactor { .. })));
    graph.observe(c, 6.0).unwrap();
    let posterior = graph.infer().unwrap();
    assert!(posterior.ending().exact);
    assert_close(posterior.marginal(a).unwrap().mean(), 2.0, 1e-15);
    assert_close(posterior.log_evidence(), -1.0 - 0.5 * (std::f64::consts::TAU * 8.0).ln(), 1e-14);
}

#[test]
fn a_discrete_subgraph_sums_out_its_inside() {
    let mut inner = FactorGraph::new();
    let [x, hidden, y] = ["x", "hidden", "y"].map(|name| inner.boolean(name));
    let flip = Table::new(array![[0.9, 0.1], [0.1, 0.9]]);
    inner.add(flip.clone(), [x, hidden]).and(inner.add(flip, [hidden, y])).unwrap();
    let channel = Subgraph::<(Discrete, Discrete)>::new(&inner, (x, y), &[], Settings::new()).unwrap();

    let mut graph = FactorGraph::new();
    let (sent, heard) = (graph.boolean("sent"), graph.boolean("heard"));
    graph.add(Table::new(array![0.5, 0.5]), [sent]).and(graph.embed(&channel, (sent, heard), &[])).unwrap();
    graph.observe(heard, true).unwrap();
    let posterior = graph.infer().unwrap();
    assert_close(posterior.marginal(sent).unwrap()[1], 0.82, 1e-15);
    assert_close(posterior.log_evidence(), 0.5_f64.ln(), 1e-15);
}
