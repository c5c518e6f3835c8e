//! The same network as different tools and people write it.

use std::io::Write;

use factorgraph_formats::{Format, Network, Observation, parse_evidence, write_evidence};

use crate::{GARDEN, garden};

fn parse(text: &str) -> Network {
    Network::parse(text, Format::from_text(text).unwrap()).unwrap()
}

#[test]
fn the_child_comes_last_and_varies_fastest() {
    let network = garden();
    assert_eq!(network.tables()[2].scope, [0, 1, 2]);
    assert_eq!(
        network.tables()[2].values,
        [0.75, 0.25, 0.875, 0.125, 1.0, 0.0, 0.0, 1.0, 0.5, 0.5, 0.625, 0.375]
    );
}

#[test]
fn bif_with_quotes_properties_and_tables_before_variables() {
    let text = r#"/* made up */ network "garden" { property url = http://example.org/{x}; }
        probability ("grass" "rain" "hose") { table .75 .875 1 0 .5 .625  .25 .125 0 1 5e-1 .375 ; }
        VARIABLE "rain" { property "a; b }"; type discrete[2] { "yes" "no" }; } // note
        variable hose { type discrete[3] {off,low,high} }
        variable grass { type discrete[2] {wet dry}; };
        probability (rain) { default 0.25 0.75; }
        probability (hose |) { table 0.5 0.375 0.125 }"#;
    assert_eq!(parse(text), garden());
}

#[test]
fn bif_rows_in_any_order_with_a_default() {
    let text =
        GARDEN.replace("  (yes, off) 0.75, 0.25;", "").replace("(yes, low)", "default 0.75 0.25; (yes low)");
    assert_eq!(parse(&text), garden());
}

#[test]
fn bif_states_with_symbols_and_spaces() {
    let text = GARDEN.replace("off", "<5").replace("low", "very low").replace("high", "12+/x");
    assert_eq!(*parse(&text).variables()[1].states, ["<5", "very low", "12+/x"]);
}

#[test]
fn net_with_counts_comments_and_a_class() {
    let text = r#"% made up
        class garden { inputs = (); node_size=(80 40);
        discrete node rain { label = "two
            lines; 5% }"; states=("yes" "no"); }
        node hose { states = ("off" "low" "high"); position = (1 -2); }
        node grass { states = ("wet" "dry"); }
        potential (grass | rain hose) { data = (((3 1) (7 1) (9 0)) % rain = yes
            ((0 2) (1 1) (5 3))); experience = ((4 8 9) (2 2 8)); }
        potential (rain |) { data = (25 75); }
        potential (hose) { data = (4 3 1); } }"#;
    assert_eq!(parse(text), garden());
}

#[test]
fn net_numbered_and_interval_nodes_are_named_by_their_values() {
    for (values, states) in [("1 5", ["1", "5"]), ("0 5 inf", ["0 - 5", "5 - inf"]), ("", ["0", "1"])] {
        let text = format!(
            r#"node a {{ states = ("" ""); state_values = ({values}); }} potential (a) {{ data = (1 1); }}"#
        );
        assert_eq!(*parse(&text).variables()[0].states, states);
    }
}

#[test]
fn xmlbif_with_a_dtd_references_and_comments() {
    let text = r#"<?xml version="1.0"?><!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
        <BIF VERSION="0.3"><NETWORK><NAME> garden </NAME><PROPERTY/>
        <DEFINITION><FOR>grass</FOR><GIVEN>rain</GIVEN><GIVEN>hose</GIVEN>
          <TABLE>.75 .25 .875 .125 1 0 <!-- dry day --> 0 1 .5 .5 .625 .375</TABLE></DEFINITION>
        <VARIABLE><NAME>r&#97;in</NAME><OUTCOME><![CDATA[yes]]></OUTCOME><OUTCOME>no</OUTCOME></VARIABLE>
        <VARIABLE TYPE="nature"><NAME>hose</NAME><OUTCOME>off</OUTCOME><OUTCOME>low</OUTCOME><OUTCOME>high</OUTCOME></VARIABLE>
        <variable><name>grass</name><outcome>wet</outcome><outcome>dry</outcome></variable>
        <DEFINITION><FOR>rain</FOR><TABLE>.25 .75</TABLE></DEFINITION>
        <DEFINITION><FOR>hose</FOR><TABLE>.5 .375 .125</TABLE></DEFINITION></NETWORK></BIF>"#;
    assert_eq!(parse(text), garden());
}

#[test]
fn uai_with_unsorted_scopes_one_state_and_a_constant() {
    let network = parse("# made up\nMARKOV 3\n2 1 3 # sizes\n2\n3 2 1 0\n0\n6 1 2 3 4 5 6\n1 2.5");
    assert_eq!(network.shape(&network.tables()[0]), [3, 1, 2]);
    assert_eq!(network.tables()[1].values, [2.5]);
    assert!(!network.is_directed());
}

#[test]
fn rounded_rows_are_scaled() {
    let network = parse(&GARDEN.replace("0.5, 0.375, 0.125", "0.33, 0.33, 0.33"));
    assert!(network.tables()[1].values.iter().all(|value| (value - 1.0 / 3.0).abs() < 1e-15));
}

#[test]
fn evidence_with_and_without_a_sample_count() {
    let seen = [Observation { variable: 1, state: 2 }, Observation { variable: 0, state: 0 }];
    let mut written = Vec::new();
    write_evidence(&seen, &mut written).unwrap();
    for text in ["2 1 2 0 0", "1\n2\n1 2\n0 0\n", std::str::from_utf8(&written).unwrap()] {
        assert_eq!(parse_evidence(text, &garden()).unwrap(), seen);
    }
    for text in ["0", "1 0"] {
        assert_eq!(parse_evidence(text, &garden()).unwrap(), []);
    }
}

#[test]
fn files_may_be_gzipped_marked_or_misnamed() {
    let folder = tempfile::tempdir().unwrap();
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(GARDEN.as_bytes()).unwrap();
    let marked = format!("\u{feff}{}", GARDEN.replace('\n', "\r\n"));
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [zipped.finish().unwrap(), marked.into(), wide, garden().to_text(Format::XmlBif).unwrap().into()]
    {
        let path = folder.path().join("garden.bif");
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Network::read(&path).unwrap(), garden());
    }
}
