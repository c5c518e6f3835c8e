use factorgraph::FactorGraph;
use factorgraph::factors::{Noise, Prior, Table, Within};
use factorgraph::ndarray::array;
use factorgraph_explain::{Explainer, explain};

use crate::field;

#[test]
fn names_stay_text() {
    let mut graph = FactorGraph::new();
    let variable = graph.discrete("</script><img>\x1b", ["<b>", "\0"]);
    let factor = graph.add(Table::new(array![0.6, 0.4]), [variable]).unwrap();
    let explanation = Explainer::new(&graph).title("<u>").label(factor, "\"><i>").record().unwrap();
    for output in [explanation.html(), explanation.svg()] {
        assert!(["<img>", "<b>", "<u>", "<i>", "\0", "\x1b"].iter().all(|markup| !output.contains(markup)));
    }
    assert!(!explanation.to_string().contains('\x1b'));
}

#[test]
fn a_step_lights_its_edge_and_its_inputs() {
    let explanation = explain(&field(2, [(0, 1)], 2.0)).unwrap();
    let index = explanation.steps().iter().position(|step| step.title() == "f2 → x1").unwrap();
    let picture = explanation.step_svg(index).unwrap();
    let edges: Vec<_> =
        picture.split("class=\"edge").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!(edges, [" used", " input backward", " lit forward"]);
    assert!(explanation.step_svg(explanation.steps().len()).is_none());
}

#[test]
fn no_scale_puts_nan_in_a_picture() {
    for (mean, deviation) in [(0.0, 1e-100), (1e9, 1e-3), (-1e100, 1e100), (0.0, 1.0)] {
        let mut graph = FactorGraph::new();
        let (x, y) = (graph.real("x"), graph.real("y"));
        graph.add(Prior::from_mean_variance(mean, deviation * deviation), x).unwrap();
        graph.add(Noise::with_variance(0.0), (x, y)).unwrap();
        graph.add(Within::new(mean + 30.0 * deviation, mean + 31.0 * deviation), y).unwrap();
        let html = explain(&graph).unwrap().html();
        let drawn = html.split("<script type").next().unwrap().split("</style>").nth(1).unwrap();
        assert!(
            !drawn.contains("NaN") && !drawn.contains(" inf") && !drawn.contains("-inf"),
            "{mean} {deviation}"
        );
    }
}

#[test]
fn an_empty_graph_has_a_page() {
    let explanation = explain(&FactorGraph::new()).unwrap();
    assert!(explanation.steps().is_empty() && explanation.html().contains("</svg>"));
}
