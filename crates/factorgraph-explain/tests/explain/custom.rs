//! Factors and families that the viewer has never heard of.

use factorgraph::factors::{Prior, Table};
use factorgraph::ndarray::array;
use factorgraph::numerics::Number;
use factorgraph::{Context, Discrete, Factor, FactorGraph, Gaussian, Ports, Real};
use factorgraph_explain::explain;

use crate::{assert_says, step};

/// Weighs agreement 4 to 1.
#[derive(Clone)]
struct Agree;

impl Factor for Agree {
    type Scope = (Discrete, Discrete);
    const EXACT: bool = true;

    fn send<N: Number>(&self, (a, b): Ports<Self, N>, _: &Context<N>) {
        a.send_with(|state| b.cavity().get(state) * 4.0 + b.cavity().get(1 - state));
        b.send_with(|state| a.cavity().get(state) * 4.0 + a.cavity().get(1 - state));
    }

    fn log_evidence<N: Number>(&self, (a, b): Ports<Self, N>, _: &Context<N>) -> N {
        let term =
            |state: usize| a.cavity().get(state) * (b.cavity().get(state) * 4.0 + b.cavity().get(1 - state));
        (term(0) + term(1)).ln()
    }
}

#[test]
fn a_discrete_factor_gets_its_entries_from_its_evidence() {
    let mut graph = FactorGraph::new();
    let (a, b) = (graph.boolean("a"), graph.boolean("b"));
    graph.add(Table::new(array![0.25, 0.75]), [a]).unwrap();
    graph.add(Agree, (a, b)).unwrap();
    let explanation = explain(&graph).unwrap();
    assert_says(
        step(&explanation, "Agree → b"),
        &["Agree(a, b)", "false: 4×0.25 + 1×0.75 = 1.75", "false 0.35, true 0.65"],
    );
}

/// f(x) = x², whose product with N(0, v) has mean 0 and variance 3v.
#[derive(Clone)]
struct Square;

impl Factor for Square {
    type Scope = Real;

    fn send<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) {
        x.send(Gaussian::from_mean_variance(N::zero(), x.cavity().variance() * 3.0) / x.cavity());
    }

    fn log_evidence<N: Number>(&self, x: Ports<Self, N>, _: &Context<N>) -> N {
        (x.cavity().mean() * x.cavity().mean() + x.cavity().variance()).ln()
    }
}

#[test]
fn a_moment_matching_factor_is_plotted_even_with_a_negative_message() {
    let mut graph = FactorGraph::new();
    let x = graph.real("x");
    graph.add(Prior::from_mean_variance(0.0, 1.0), x).unwrap();
    graph.add(Square, x).unwrap();
    let explanation = explain(&graph).unwrap();
    assert_says(step(&explanation, "Square → x"), &["mean 0 and variance 3", "message  N(0, -1.5)"]);
    let picture = explanation.moment_matching_svg(explanation.steps().len() - 1).unwrap();
    // The parabola reaches the top at both ends, and has a quarter of that height half way out.
    let parabola = picture.split("curve truth").nth(1).unwrap().split("/>").next().unwrap();
    assert_says(parabola, &[" 0.0 6.0 ", " 25.0 76.5 ", " 100.0 6.0 "]);
}
