use factorgraph::FactorGraph;
use factorgraph::factors::{GreaterThan, Noise, Prior, Table, WeightedSum};
use factorgraph::ndarray::array;
use factorgraph_explain::{Error, Explainer, explain};

use crate::{assert_says, field, step};

#[test]
fn a_table_shows_its_sums() {
    let mut graph = FactorGraph::new();
    let (rain, grass) = (graph.discrete("rain", ["yes", "no"]), graph.discrete("grass", ["wet", "dry"]));
    graph.add(Table::new(array![0.2, 0.8]), [rain]).unwrap();
    graph.add(Table::new(array![[0.9, 0.1], [0.15, 0.85]]), [rain, grass]).unwrap();
    let forward = explain(&graph).unwrap();
    assert_says(
        step(&forward, "P(grass|rain) → grass"),
        &[
            "Σ over rain of P(grass|rain) × m[rain → P(grass|rain)]",
            "wet: 0.9×0.2 + 0.15×0.8 = 0.3",
            "message  wet 0.3, dry 0.7",
        ],
    );

    graph.observe(grass, "wet").unwrap();
    let backward = explain(&graph).unwrap();
    assert_says(step(&backward, "P(grass|rain) → rain"), &["no: 0.15×1 = 0.15", "divide by 1.05"]);
    assert_says(&backward, &["rain: yes 0.6, no 0.4", "Exact", "Log evidence -1.20397"]);
    assert!(backward.sweeps().is_empty() && backward.convergence_svg().is_none());
}

#[test]
fn gaussian_rules_show_symbols_then_numbers() {
    let mut graph = FactorGraph::new();
    let [a, b, total, reading] = ["a", "b", "total", "reading"].map(|name| graph.real(name));
    let noise = graph.parameter("noise", 5.0);
    graph.add(Prior::from_mean_variance(1.0, 2.0), a).unwrap();
    graph.add(Prior::from_mean_variance(-3.0, 4.0), b).unwrap();
    graph.add(WeightedSum::new([2.0, 1.0]), (vec![a, b], total)).unwrap();
    graph.add(Noise::with_variance(noise), (total, reading)).unwrap();
    graph.observe(reading, 7.0).unwrap();
    let explanation = explain(&graph).unwrap();
    assert_says(
        step(&explanation, "WeightedSum → total"),
        &["δ(total = 2×a + b)", "N(2×μ[a] + μ[b], 2²×σ²[a] + σ²[b])", "N(2×1 + (-3), 2²×2 + 4) = N(-1, 12)"],
    );
    assert_says(step(&explanation, "WeightedSum → a"), &["N((7 − (-3)) / 2, (5 + 4) / 2²) = N(5, 2.25)"]);
    assert_says(step(&explanation, "Noise → total"), &["N(7, 0 + 5) = N(7, 5)"]);
}

#[test]
fn truncation_shows_its_fit() {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(0.0, 1.0), x).unwrap();
    graph.add(GreaterThan::new(0.5), x).unwrap();
    let explanation = explain(&graph).unwrap();
    assert_says(
        step(&explanation, "GreaterThan → x"),
        &["fit(cavity × [x > 0.5])", "mean 1.141 and variance 0.2685"],
    );
    let index = explanation.steps().iter().position(|step| step.matches_moments()).unwrap();
    let picture = explanation.moment_matching_svg(index).unwrap();
    assert_says(picture, &["cavity", "true factor", "product", "N(1.141, 0.2685)", "message"]);
    assert!(explanation.moment_matching_svg(0).is_none());
}

#[test]
fn impossible_evidence_is_an_error() {
    let mut graph = FactorGraph::new();
    let coin = graph.discrete("coin", ["heads", "tails"]);
    graph.add(Table::new(array![1.0, 0.0]), [coin]).unwrap();
    graph.observe(coin, "tails").unwrap();
    assert!(matches!(explain(&graph), Err(Error::Inference(factorgraph::Error::ImpossibleEvidence { .. }))));
}

#[test]
fn a_graph_too_large_to_draw_is_refused_with_the_limit() {
    let error = explain(&field(800, (1..800).map(|site| (site - 1, site)), 2.0)).unwrap_err();
    assert_says(error, &["1600 variables and factors", "the limit is 1500"]);
}

#[test]
fn max_product_keeps_the_best_case() {
    let graph = field(2, [(0, 1)], 2.0);
    let explanation = Explainer::new(&graph).max_product().focus(graph.variables().skip(1)).record().unwrap();
    assert_says(step(&explanation, "f2 → x1"), &["max over x0", "down: max(1×0.75, 2×0.25) = 0.75"]);
    assert_says(&explanation, &["Beliefs\n    x1: up 0.6667, down 0.3333\n"]);
}
