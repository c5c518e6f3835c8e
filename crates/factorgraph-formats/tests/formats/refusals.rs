//! Bad files are refused with their line and cause.

use std::io::Write;

use factorgraph_formats::{Format, Network, parse_evidence};

use crate::{GARDEN, garden};

#[track_caller]
fn refused(text: &str, format: Format, expected: &str) {
    let error = Network::parse(text, format).unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn bif() {
    for (from, to, expected) in [
        ("(no, low) 0.5, 0.5;", "", r#"line 7: the row for "grass" given ("no", "low") is missing"#),
        ("(no, low)", "(no, off)", r#"line 12: the row for "grass" given ("no", "off") is given twice"#),
        ("(no, low)", "(no, lo)", r#"line 12: "lo" is not a state of "hose""#),
        ("(no, low)", "(no)", "line 12: a row names 1 states for 2 parents"),
        ("0.5, 0.5", "0.5", r#"line 12: a row of "grass" has 1 values where 2 are needed"#),
        ("0.5, 0.5", "0.5, 0.6", r#"line 12: the probabilities of "grass" given ("no", "low") sum to 1.1"#),
        ("0.5, 0.5", "1.5, -0.5", r#"line 12: expected a finite number, 0 or more, found "-0.5""#),
        ("0.5, 0.5", "nan, 1", "line 12: expected a finite number"),
        ("0.375, 0.125", "0.5", r#"line 6: the table of "hose" has 2 values where 3 are needed"#),
        ("| rain", "| snow", r#"line 7: "snow" is not a declared variable"#),
        ("| rain", "| grass", r#"line 7: "grass" appears twice"#),
        ("[3]", "[4]", r#"line 3: "hose" declares 4 states but lists 3"#),
        ("wet, dry", "wet, wet", r#"line 4: variable "grass" has the state "wet" twice"#),
        ("wet, dry", "w\u{fffd}t, dry", "save the file as UTF-8"),
        ("variable hose", "variable rain", r#"line 3: variable "rain" is declared twice"#),
        ("probability (rain)", "//", r#"line 2: "rain" has no table"#),
        ("(hose) { table 0.5, 0.375, 0.125", "(rain) { table 1, 0", r#"line 6: "rain" has a second table"#),
        ("(rain) { table", "(rain | grass) { default", "line 5: a directed cycle runs through"),
        ("discrete [3]", "continuous", "line 3: expected `discrete`"),
        ("0.625, 0.375;\n}", "0.625", "line 13: expected a finite number, 0 or more, found the end"),
    ] {
        refused(&GARDEN.replace(from, to), Format::Bif, expected);
    }
}

#[test]
fn net() {
    let node = "node a { states = (\"x\" \"y\"); }\n";
    for (rest, expected) in [
        ("decision d {}", "line 2: an influence diagram's decision nodes"),
        ("continuous node c {}", "line 2: continuous nodes"),
        ("potential (a) { model_data = (1); }", "expressions are not supported"),
        ("potential (a) {\ndata = (0 0); }", "line 3: the probabilities of \"a\" sum to 0"),
        ("potential (a) { data = (1 2 3); }", "does not have the 2 values needed"),
        ("potential (a | b) {}", "\"b\" is not a declared node"),
    ] {
        refused(&format!("{node}{rest}"), Format::Net, expected);
    }
}

#[test]
fn xmlbif() {
    let text = garden().to_text(Format::XmlBif).unwrap();
    for (from, to, expected) in [
        ("nature", "utility", "line 5: \"utility\" nodes are not supported"),
        ("\"0.3\"", "\"0.2\"", "line 2: this is XMLBIF 0.2"),
        ("</FOR>", "</FROM>", "not well-formed"),
        ("</BIF>", "", "ends before"),
        ("0.625 0.375", "", "has 10 values where 12 are needed"),
        ("wet", "&entity;", "entity"),
    ] {
        refused(&text.replace(from, to), Format::XmlBif, expected);
    }
}

#[test]
fn uai_and_its_evidence() {
    refused("MARKOV 1 2 1 1 0\n3 1 1 1", Format::Uai, "line 2: table 0 has 3 values where 2 are needed");
    refused("MARKOV 1 2 1 1 1 2 1 1", Format::Uai, "there is no variable 1 among 1");
    refused("MARKOV 1 2 1 1 0 2 1 1 1", Format::Uai, "expected the end of the file");
    refused("BAYES 1 2 1 1 0 2 1 1", Format::Uai, "change BAYES to MARKOV");
    for (text, expected) in
        [("", "empty"), ("1 3 0", "no variable 3"), ("1 0 2", "no state 2"), ("2 1 0 0 1 0 1", "one sample")]
    {
        assert!(parse_evidence(text, &garden()).unwrap_err().cause().contains(expected), "{text}");
    }
}

#[test]
fn uai_from_agrum_is_not_misread() {
    let text = garden().to_text(Format::Uai).unwrap();
    let named = |gap: &str| {
        text.replace("1 0\n1 1\n3 0 1 2\n", &format!("1 0{gap}# rain\n1 1{gap}# hose\n3 0 1 2{gap}# grass\n"))
    };
    refused(&named("   "), Format::Uai, "line 4: this looks written by aGrUM");
    assert_eq!(Network::parse(&named(" "), Format::Uai).unwrap().tables(), garden().tables());
}

#[test]
fn claimed_sizes_allocate_nothing() {
    refused("MARKOV 999999999999 2", Format::Uai, "the end of the file");
    refused("MARKOV 1 999999999999 0", Format::Uai, "the limit");
    refused("MARKOV 1 999999999999 1 1 0 999999999999 1", Format::Uai, "the end of the file");
    let wide = |parents: usize, body: &str| {
        let variables =
            (0..=parents).map(|index| format!("variable v{index} {{ type discrete [2] {{a, b}}; }}"));
        let scope: String = (0..=parents).map(|index| format!("v{index} ")).collect();
        format!("{} probability ({scope}) {{ {body} }}", variables.collect::<String>())
    };
    refused(&wide(50, "default 0.5 0.5;"), Format::Bif, "the limit");
    refused(&wide(50, ""), Format::Bif, "is missing");
    refused(&wide(63, ""), Format::Bif, "more entries than");
    refused(&wide(64, ""), Format::Bif, "the limit is 64");
}

#[test]
fn depth_does_not_overflow_the_stack() {
    let depth = 100_000;
    refused(&format!("<BIF>{}", "<a>".repeat(depth)), Format::XmlBif, "not well-formed");
    refused(&format!("net {{ a = {}", "(".repeat(depth)), Format::Net, "the end of the file");
    let scopes: String = (0..depth).map(|index| format!("2 {} {index} ", (index + 1) % depth)).collect();
    let ring = format!("BAYES {depth} {} {depth} {scopes} {}", "1 ".repeat(depth), "1 1 ".repeat(depth));
    refused(&ring, Format::Uai, "and 99992 more");
}

#[test]
fn gzip_that_expands_hugely_is_refused() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packed.write_all("1 ".repeat(1 << 19).as_bytes()).unwrap();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&packed.finish().unwrap().repeat(100)).unwrap();
    let error = Network::read(file.path()).unwrap_err();
    assert_eq!(error.cause(), "it unpacks to over 200 times its size, which is the limit; unpack it first");
}
