//! Fixed points of expectation propagation, from Infer.NET and from published examples.

use factorgraph::factors::{
    Component, Difference, GreaterThan, InnerProduct, Mixture, Noise, Prior, Probit, Table, VectorPrior,
    WeightedSum,
};
use factorgraph::ndarray::array;
use factorgraph::{Error, FactorGraph, Gaussian, Posterior, Real, Variable};
use serde_json::Value;

fn case(name: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../cases/ep_models.json")).unwrap()[name].take()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}

#[track_caller]
fn assert_matches(posterior: &Posterior, variables: &[Variable<Real>], case: &Value) {
    assert_eq!(variables.len(), list(&case["posterior"]).count());
    for (&variable, expected) in variables.iter().zip(list(&case["posterior"])) {
        let actual = posterior.marginal(variable).unwrap();
        assert_near(actual.mean(), number(&expected["mean"]), 1e-6);
        assert_near(actual.variance(), number(&expected["variance"]), 1e-6);
    }
    assert_near(posterior.log_evidence(), number(&case["log_evidence"]), 1e-6);
}

fn check_games(priors: Vec<(f64, f64)>, noise: f64, games: &Value, case: &Value) -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let skills: Vec<_> = priors.iter().map(|_| graph.real("skill")).collect();
    for (&skill, (mean, variance)) in skills.iter().zip(priors) {
        graph.add(Prior::from_mean_variance(mean, variance), skill)?;
    }
    for (winner, loser) in list(&games["winner"]).zip(list(&games["loser"])) {
        let [better, worse, lead] = ["better", "worse", "lead"].map(|name| graph.real(name));
        graph.add(Noise::with_variance(noise), (skills[number(winner) as usize], better))?;
        graph.add(Noise::with_variance(noise), (skills[number(loser) as usize], worse))?;
        graph.add(Difference, (better, worse, lead))?;
        graph.add(GreaterThan::new(0.0), lead)?;
    }
    assert_matches(&graph.infer()?, &skills, case);
    Ok(())
}

#[test]
fn a_few_games() -> Result<(), Error> {
    for case in ["mlnet_matchup", "jill_wins", "fred_wins"].map(case) {
        let priors = list(&case["priors"]).map(|prior| (number(&prior["mean"]), number(&prior["variance"])));
        check_games(priors.collect(), number(&case["performance_variance"]), &case, &case)?;
    }
    Ok(())
}

#[test]
fn static_skills() -> Result<(), Error> {
    let case = case("static_skills_50x500");
    let input = &case["input"];
    let priors =
        vec![(number(&input["mu0"]), number(&input["sigma0"]).powi(2)); number(&input["players"]) as usize];
    check_games(priors, number(&input["beta"]).powi(2), input, &case)
}

#[test]
fn probit_regression() -> Result<(), Error> {
    let case = case("probit_regression");
    let mut graph = FactorGraph::new();
    let weights = ["w0", "w1", "w2"].map(|name| graph.real(name));
    for weight in weights {
        graph.add(Prior::from_mean_variance(0.0, 1.0), weight)?;
    }
    for (features, observed) in list(&case["X"]).zip(list(&case["label"])) {
        let (score, label) = (graph.real("score"), graph.boolean("label"));
        graph.add(WeightedSum::new(list(features).map(number)), (weights, score))?;
        graph.add(Probit::new(0.0).with_noise(1.0), (score, label))?;
        graph.observe(label, observed.as_bool().unwrap())?;
    }
    assert_matches(&graph.infer()?, &weights, &case);
    Ok(())
}

#[test]
fn clutter_matches_the_true_posterior() -> Result<(), Error> {
    let case = case("clutter");
    let mut graph = FactorGraph::new();
    let theta = graph.real("theta");
    graph.add(Prior::from_mean_variance(0.0, 100.0), theta)?;
    let source = Mixture::new([Component::around(0, 1.0), Component::from_mean_variance(0.0, 10.0)]);
    for value in list(&case["obs"]) {
        let (reading, is_clutter) = (graph.real("reading"), graph.boolean("is clutter"));
        graph.add(Table::new(array![0.5, 0.5]), [is_clutter])?;
        graph.add(source.clone(), (is_clutter, reading, [theta]))?;
        graph.observe(reading, number(value))?;
    }
    let (posterior, exact) = (graph.infer()?, &case["exact"]);
    assert_near(posterior.marginal(theta)?.mean(), number(&exact["mean"]), 1e-2);
    assert_near(posterior.marginal(theta)?.variance(), number(&exact["variance"]), 1e-2);
    assert_near(posterior.log_evidence(), number(&exact["log_evidence"]), 1e-2);
    assert_eq!(posterior.ending().restrained, 0);
    Ok(())
}

#[test]
fn two_coins_that_are_not_both_heads() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let [first, second, both] = ["first", "second", "both"].map(|name| graph.boolean(name));
    graph.add(Table::new(array![0.5, 0.5]), [first])?;
    graph.add(Table::new(array![0.5, 0.5]), [second])?;
    graph
        .add(Table::new(array![[[1.0, 0.0], [1.0, 0.0]], [[1.0, 0.0], [0.0, 1.0]]]), [first, second, both])?;
    graph.observe(both, false)?;
    assert_near(graph.infer()?.marginal(first)?[1], 1.0 / 3.0, 1e-15);
    Ok(())
}

/// The published figures have four significant digits.
#[track_caller]
fn assert_rounds_to(actual: f64, published: f64) {
    assert_eq!(format!("{actual:.3e}"), format!("{published:.3e}"));
}

#[test]
fn truncated_gaussians() -> Result<(), Error> {
    for (threshold, mean, variance) in [(0.0, 0.7979, 0.3634), (0.5, 1.141, 0.2685), (1.0, 1.525, 0.1991)] {
        let mut graph = FactorGraph::new();
        let (x, above) = (graph.real("x"), graph.boolean("above"));
        graph.add(Prior::from_mean_variance(0.0, 1.0), x)?;
        graph.add(Probit::new(threshold), (x, above))?;
        graph.observe(above, true)?;
        let belief: Gaussian = graph.infer()?.marginal(x)?;
        assert_rounds_to(belief.mean(), mean);
        assert_rounds_to(belief.variance(), variance);
    }
    Ok(())
}

#[test]
fn bayes_point_machine() -> Result<(), Error> {
    let mut graph = FactorGraph::new();
    let weights = graph.vector("weights", 3);
    graph.add(VectorPrior::from_mean_variance(vec![0.0; 3], 1.0), weights)?;
    let incomes = [63.0, 16.0, 28.0, 55.0, 22.0, 20.0, 58.0, 18.0, 22.0];
    let ages = [38.0, 23.0, 40.0, 27.0, 18.0, 40.0, 36.0, 24.0, 37.0];
    let mut labels = Vec::new();
    for (income, age) in incomes.into_iter().zip(ages) {
        let (score, label) = (graph.real("score"), graph.boolean("label"));
        graph.add(InnerProduct::new([income, age, 1.0]), (weights, score))?;
        graph.add(Probit::new(0.0).with_noise(0.1), (score, label))?;
        labels.push(label);
    }
    for (&label, value) in labels.iter().zip([true, false, true, true, false, false]) {
        graph.observe(label, value)?;
    }
    let posterior = graph.infer()?;
    for (&actual, published) in posterior.marginal(weights)?.mean().iter().zip([0.06323, -0.006453, -1.408]) {
        assert_rounds_to(actual, published);
    }
    for (&label, published) in labels[6..].iter().zip([0.9555, 0.1565, 0.287]) {
        assert_rounds_to(posterior.marginal(label)?[1], published);
    }
    Ok(())
}
