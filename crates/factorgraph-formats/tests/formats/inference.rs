//! Exact inference on public networks, against published and independently computed answers.

use std::path::Path;

use factorgraph_formats::{Network, read_evidence};
use serde_json::Value;

use crate::public_data::{data, files};

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn bnlearn_networks_give_the_expected_marginals_and_evidence() {
    let mut checked = 0;
    for path in files("expected/bnlearn", ".json") {
        let expected: Value = serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let name = expected["network"].as_str().unwrap();
        let network = Network::read(data().join("networks/bnlearn").join(name)).unwrap();
        let (graph, handles) = network.to_graph();
        let handle = |name: &str| handles[network.variables().iter().position(|it| it.name == name).unwrap()];
        // One compiled tree serves all the cases, and a fresh one absorbs each.
        let mut reused = graph.exact().unwrap();
        for case in expected["cases"].as_array().unwrap() {
            let mut fresh = graph.exact().unwrap();
            handles.iter().for_each(|&variable| reused.forget(variable).unwrap());
            for exact in [&mut fresh, &mut reused] {
                for (variable, state) in case["evidence"].as_object().unwrap() {
                    exact.observe(handle(variable), state.as_str().unwrap()).unwrap();
                }
                let posterior = exact.infer().unwrap();
                let gap = posterior.log_evidence() - case["log_evidence"].as_f64().unwrap();
                assert!(gap.abs() <= 1e-10, "{name}: the log evidence is off by {gap:e}");
                for (variable, states) in case["marginals"].as_object().unwrap() {
                    for (state, found) in posterior.marginal(handle(variable)).unwrap().iter() {
                        let gap = found - states[state].as_f64().unwrap();
                        assert!(gap.abs() <= 1e-10, "{name}: {variable} = {state} is off by {gap:e}");
                    }
                }
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 60);
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn uai_models_give_the_published_marginals_and_partition_function() {
    let paths = files("networks/uai", ".uai");
    assert_eq!(paths.len(), 22);
    paths.iter().for_each(|path| assert_published(path));
}

fn assert_published(path: &Path) {
    let (network, name) = (Network::read(path).unwrap(), path.display());
    let (mut graph, handles) = network.to_graph();
    for observed in read_evidence(path.with_extension("uai.evid"), &network).unwrap() {
        graph.observe(handles[observed.variable], observed.state).unwrap();
    }
    let posterior = graph.infer().unwrap();

    let text = std::fs::read_to_string(path.with_extension("uai.PR")).unwrap();
    let printed = text.split_whitespace().last().unwrap();
    let last_digit = 0.1f64.powi(printed.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32));
    let gap = posterior.log_evidence() / std::f64::consts::LN_10 - printed.parse::<f64>().unwrap();
    assert!(gap.abs() <= last_digit, "{name}: log10 Z is off by {gap:e}");

    let text = std::fs::read_to_string(path.with_extension("uai.MAR")).unwrap();
    let mut numbers = text.split_whitespace().skip(2).map(|number| number.parse::<f64>().unwrap());
    for &variable in &handles {
        let marginal = posterior.marginal(variable).unwrap();
        assert_eq!(numbers.next(), Some(marginal.probabilities().len() as f64));
        for found in marginal.probabilities() {
            let gap = found - numbers.next().unwrap();
            assert!(gap.abs() <= 2e-6, "{name}: variable {} is off by {gap:e}", graph.name(variable));
        }
    }
}
