//! Any text is refused, or is a network or evidence that reads back the same once written.

#![no_main]

use factorgraph_formats::{Format, Network, parse_evidence, write_evidence};

const FORMATS: [Format; 4] = [Format::Bif, Format::XmlBif, Format::Net, Format::Uai];

libfuzzer_sys::fuzz_target!(|text: &str| {
    match Format::from_text(text).map(|format| Network::parse(text, format)) {
        Some(Ok(network)) => check_network(&network),
        Some(Err(error)) => assert!(error.line().is_some(), "{error}"),
        None => check_evidence(text),
    }
});

fn check_network(network: &Network) {
    // A short file may stand for large tables, which would only slow the search.
    let states = network.variables().iter().map(|variable| variable.states.len());
    if states.chain(network.tables().iter().map(|table| table.values.len())).sum::<usize>() > 1000 {
        return;
    }
    assert_eq!(network.to_graph().1.len(), network.variables().len());
    network.to_text(Format::Dot).unwrap();
    for format in FORMATS {
        let Ok(text) = network.to_text(format) else { continue };
        let again = Network::parse(&text, format).unwrap();
        assert_eq!(Format::from_text(&text), Some(format));
        assert_eq!(again.tables(), network.tables(), "{text}");
        assert!(format == Format::Uai || again == *network, "{text}");
    }
}

fn check_evidence(text: &str) {
    let network = Network::parse("MARKOV 3  1 2 3  0", Format::Uai).unwrap();
    let Ok(observations) = parse_evidence(text, &network) else { return };
    let mut written = Vec::new();
    write_evidence(&observations, &mut written).unwrap();
    assert_eq!(parse_evidence(str::from_utf8(&written).unwrap(), &network).unwrap(), observations);
}
