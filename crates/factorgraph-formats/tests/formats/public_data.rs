//! Files written by other tools.

use std::path::PathBuf;

use factorgraph_formats::{Format, Network, read_evidence};

pub fn data() -> PathBuf {
    std::env::var_os("FACTORGRAPH_DATA").expect("set FACTORGRAPH_DATA to the folder of public data").into()
}

pub fn files(folder: &str, suffix: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(data().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.to_string_lossy().ends_with(suffix)).collect()
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn bnlearn_networks_read_back_from_every_format() {
    let paths = files("networks/bnlearn", ".bif.gz");
    assert_eq!(paths.len(), 20);
    for path in paths {
        let network = Network::read(&path).unwrap();
        for format in [Format::Bif, Format::XmlBif, Format::Net] {
            let copy = Network::parse(&network.to_text(format).unwrap(), format).unwrap();
            assert!(copy == network, "{} as {format}", path.display());
        }
    }
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn uai_models_read_back_and_their_evidence_fits() {
    let paths = files("networks/uai", ".uai");
    assert_eq!(paths.len(), 22);
    for path in paths {
        let network = Network::read(&path).unwrap();
        read_evidence(path.with_extension("uai.evid"), &network).unwrap();
        assert!(Network::parse(&network.to_text(Format::Uai).unwrap(), Format::Uai).unwrap() == network);
    }
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn dialects_give_the_expected_marginals_or_are_refused() {
    let expected = std::fs::read_to_string(data().join("expected/dialects.json")).unwrap();
    let expected: serde_json::Map<_, _> = serde_json::from_str(&expected).unwrap();
    assert_eq!(expected.len(), 30);
    for (file, case) in expected {
        let read = Network::read(data().join("networks/dialects").join(&file));
        if let Some(reason) = case["refuse"].as_str() {
            let error = read.expect_err(&file);
            let keywords = ["10 values where 12", "noisy-MAX", "influence diagram", "XMLBIF 0.2"];
            let keyword = keywords.iter().find(|keyword| reason.contains(*keyword)).unwrap();
            assert!(error.cause().contains(keyword) && error.line().is_some(), "{error}");
            continue;
        }
        let network = read.unwrap();
        assert_eq!(network.variables().len(), case["marginals"].as_object().unwrap().len());
        let (graph, handles) = network.to_graph();
        let posterior = graph.infer().unwrap();
        for (variable, handle) in network.variables().iter().zip(handles) {
            for (state, found) in posterior.marginal(handle).unwrap().iter() {
                let expected = case["marginals"][&variable.name][state].as_f64().unwrap();
                assert!(
                    (found - expected).abs() <= 1e-9,
                    "{file}: {} = {state}: {found} for {expected}",
                    variable.name
                );
            }
        }
    }
}
