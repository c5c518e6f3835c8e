//! Each kind of mistake is a typed error that names the variable.

use factorgraph::factors::{Difference, GreaterThan, Noise, Prior, Table, WeightedSum, Within};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph, Run, Schedule, Settings, Step};

macro_rules! assert_fails {
    ($outcome:expr, $variant:ident, $text:expr) => {
        let error = $outcome.map(|_| ()).unwrap_err();
        assert!(
            matches!(error, Error::$variant { .. }) && error.to_string().contains($text),
            "{error:?}: {error}"
        );
    };
}

#[test]
fn bad_tables_and_states() {
    let mut graph = FactorGraph::new();
    let (coin, die) = (graph.discrete("coin", ["heads", "tails"]), graph.discrete("die", 1..=3));
    assert_fails!(
        graph.add(Table::new(array![[1.0, 1.0], [1.0, 1.0]]), [coin, die]),
        InvalidFactor,
        "\"die\": it has 3 states"
    );
    assert_fails!(
        graph.add(Table::new(array![1.0, 1.0]), [coin, die]),
        InvalidFactor,
        "1 axes for 2 variables"
    );
    assert_fails!(graph.add(Table::new(array![1.0, -1.0]), [coin]), InvalidFactor, "\"coin\": entry [1]");
    assert_fails!(graph.add(Table::new(array![f64::NAN, 1.0]), [coin]), InvalidFactor, "NaN");
    assert_fails!(
        graph.add(Table::new(array![[1.0, 1.0], [1.0, 1.0]]), [coin, coin]),
        InvalidFactor,
        "two of its ports"
    );
    assert_fails!(graph.observe(coin, "edge"), InvalidValue, "\"coin\": it has no state \"edge\"");
    assert_fails!(graph.observe(die, 3), InvalidValue, "\"die\"");
    assert_eq!(graph.factors().len(), 0);

    graph.discrete("echo", ["a", "a"]);
    assert_fails!(graph.infer(), InvalidVariable, "\"echo\"");
}

#[test]
fn bad_numbers() {
    let mut graph = FactorGraph::new();
    let (x, y, spread) = (graph.real("x"), graph.real("y"), graph.parameter("spread", 1.0));
    assert_fails!(graph.add(Prior::from_mean_variance(f64::NAN, 1.0), x), InvalidFactor, "\"x\": the mean");
    assert_fails!(graph.add(Noise::with_variance(-1.0), (x, y)), InvalidFactor, "the variance");
    assert_fails!(graph.add(Within::new(2.0, 1.0), x), InvalidFactor, "empty");
    assert_fails!(graph.add(WeightedSum::new([1.0, 2.0]), ([x], y)), InvalidFactor, "2 weights for 1 terms");
    assert_fails!(graph.observe(x, f64::INFINITY), InvalidValue, "\"x\"");
    assert_fails!(graph.propagate(Settings::new().damping(1.0)), InvalidSettings, "damping");

    graph.add(Prior::from_mean_variance(0.0, spread), x).unwrap();
    let noise = graph.add(Noise::with_variance(1.0), (x, y)).unwrap();
    let one_way = Settings::new().schedule(Schedule::Custom(vec![Step::only(noise, 1)]));
    assert_fails!(graph.propagate(one_way), InvalidSettings, "to \"x\"");
    let mut run: Run = Run::new(&graph.compile(Settings::new()).unwrap());
    assert_fails!(run.set(spread, -2.0), InvalidParameter, "\"spread\"");
    assert_fails!(run.marginal(x), NotSolved, "solve");
}

#[test]
fn handles_from_another_graph() {
    let (mut graph, mut other) = (FactorGraph::new(), FactorGraph::new());
    let (x, stranger, knob) = (graph.real("x"), other.real("x"), other.parameter("knob", 1.0));
    assert_fails!(graph.add(Noise::with_variance(1.0), (x, stranger)), ForeignHandle, "port 1 of Noise");
    assert_fails!(graph.add(Prior::from_mean_variance(knob, 1.0), x), ForeignHandle, "parameter");
    assert_fails!(graph.observe(stranger, 1.0), ForeignHandle, "another graph");
    graph.add(Prior::from_mean_variance(0.0, 1.0), x).unwrap();
    assert_fails!(graph.infer().unwrap().marginal(stranger), ForeignHandle, "another graph");

    let mut clone = graph.clone();
    let (mine, _theirs) = (graph.real("mine"), clone.real("theirs"));
    clone.observe(x, 1.0).unwrap();
    assert_fails!(clone.observe(mine, 1.0), ForeignHandle, "another graph");
}

#[test]
fn variables_that_nothing_constrains() {
    let mut graph = FactorGraph::new();
    let (x, y) = (graph.real("x"), graph.real("y"));
    assert_fails!(graph.infer(), Unconstrained, "\"x\"");
    graph.add(Noise::with_variance(1.0), (x, y)).unwrap();
    graph.add(GreaterThan::new(0.0), y).unwrap();
    assert_fails!(graph.infer(), Unconstrained, "\"x\"");
}

#[test]
fn impossible_real_evidence() {
    let mut graph = FactorGraph::new();
    let [a, b, gap] = ["a", "b", "gap"].map(|name| graph.real(name));
    graph.add(Difference, (a, b, gap)).unwrap();
    graph.add(GreaterThan::new(0.0), gap).unwrap();
    graph.observe(a, 1.0).unwrap();
    graph.observe(b, 2.0).unwrap();
    assert_fails!(graph.infer(), ImpossibleEvidence, "\"gap\"");
    graph.observe(a, 3.0).unwrap();
    assert_eq!(graph.infer().unwrap().log_evidence(), 0.0);
    graph.observe(gap, 5.0).unwrap();
    assert_fails!(graph.infer(), ImpossibleEvidence, "the observation of \"a\"");

    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(1.0, 0.0), x).unwrap();
    graph.add(Prior::from_mean_variance(2.0, 0.0), x).unwrap();
    assert_fails!(graph.infer(), ImpossibleEvidence, "\"x\"");
}

#[test]
fn bounds_that_exclude_each_other_never_converge() -> Result<(), Error> {
    for threshold in [0.1, 0.5, 1.0, 2.0, 3.0, 10.0] {
        let mut graph = FactorGraph::new();
        let x = graph.real("x");
        graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
        graph.add(GreaterThan::new(threshold), x)?;
        graph.add(Within::new(-1.0, 0.0), x)?;
        assert_fails!(graph.infer(), ImpossibleEvidence, "x");
    }

    let mut graph = FactorGraph::new();
    let ring = ["a", "b", "c"].map(|name| graph.real(name));
    for (index, &ahead) in ring.iter().enumerate() {
        let lead = graph.real("lead");
        graph.add(Prior::from_mean_variance(0.0, 1.0), ahead)?;
        graph.add(Difference, (ahead, ring[(index + 1) % 3], lead))?;
        graph.add(GreaterThan::new(0.0), lead)?;
    }
    assert_fails!(graph.infer(), NotConverged, "sweeps");
    Ok(())
}
