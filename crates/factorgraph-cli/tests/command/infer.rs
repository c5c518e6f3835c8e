use serde_json::json;

use crate::{Desk, assert_close, clique};

const NAMES: [&str; 8] = ["asia", "tub", "smoke", "lung", "bronc", "either", "xray", "dysp"];

/// Every state of Asia with a positive X-ray and dyspnoea, and its probability by the published numbers.
fn patients() -> Vec<([bool; 8], f64)> {
    let patient = |bits: u32| {
        let state @ [asia, tub, smoke, lung, bronc, either, xray, dysp] =
            std::array::from_fn(|bit| bits >> bit & 1 == 1);
        let chance = |happens: bool, p: f64| if happens { p } else { 1.0 - p };
        let probability = chance(asia, 0.01)
            * chance(tub, [0.01, 0.05][usize::from(asia)])
            * chance(smoke, 0.5)
            * chance(lung, [0.01, 0.1][usize::from(smoke)])
            * chance(bronc, [0.3, 0.6][usize::from(smoke)])
            * f64::from(either == (tub || lung))
            * chance(xray, [0.05, 0.98][usize::from(either)])
            * chance(dysp, [[0.1, 0.8], [0.7, 0.9]][usize::from(either)][usize::from(bronc)]);
        (xray && dysp).then_some((state, probability))
    };
    (0..256).filter_map(patient).collect()
}

const ILL: &str = "infer asia.bif --observe xray=yes --observe dysp=yes";

#[test]
fn marginals_and_evidence_match_enumeration() {
    let answer = Desk::new().json(ILL);
    let total: f64 = patients().iter().map(|(_, probability)| probability).sum();
    assert_eq!(answer["exact"], true);
    assert_close(&answer["log_evidence"], total.ln(), 1e-13);
    for (index, name) in NAMES.iter().enumerate() {
        let yes: f64 =
            patients().iter().filter(|(state, _)| state[index]).map(|(_, probability)| probability).sum();
        assert_close(&answer["marginals"][name]["yes"], yes / total, 1e-13);
    }
}

#[test]
fn the_most_probable_state_matches_enumeration() {
    let (state, probability) = patients().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    for method in ["exact", "loopy"] {
        let answer = Desk::new().json(&format!("{ILL} --map --method {method}"));
        assert_eq!(answer["exact"], method == "exact");
        assert_close(&answer["log_probability"], probability.ln(), 1e-13);
        assert_eq!(NAMES.map(|name| answer["assignment"][name] == "yes"), state);
    }
}

#[test]
fn evidence_means_the_same_however_it_is_given() {
    let desk = Desk::new();
    desk.write("patient.json", "\u{feff}{\"xray\": \"yes\",\r\n \"dysp\": \"yes\"}");
    desk.write("patient.evid", "2 6 0 7 0");
    let expected = desk.json(ILL);
    for evidence in [
        "--evidence patient.json",
        "--evidence patient.evid --observe dysp=yes",
        "--observe XRAY=Yes --observe dysp=yes --threads 2",
    ] {
        assert_eq!(desk.json(&format!("infer asia.bif {evidence}")), expected);
    }
}

#[test]
fn the_table_has_bars_and_csv_has_every_digit() {
    let desk = Desk::new();
    let table = desk.stdout("infer asia.bif --observe smoke=yes --query lung --query smoke");
    let expected = "\
variable  state  probability
lung      yes       0.100000  ██▍
          no        0.900000  █████████████████████▋
smoke     yes       observed  ████████████████████████

P(evidence) = 0.500000 (ln -0.693147)
Method: exact
";
    assert_eq!(table, expected);
    let csv = desk.stdout(&format!("{ILL} --query tub --format csv"));
    let tub = &desk.json(&format!("{ILL} --query tub"))["marginals"]["tub"];
    assert_eq!(csv, format!("variable,state,probability\ntub,yes,{}\ntub,no,{}\n", tub["yes"], tub["no"]));
}

#[test]
fn loopy_runs_are_marked_and_agree_with_each_other() {
    let desk = Desk::new();
    let first = desk.json(&format!("{ILL} --method loopy"));
    assert!(first["exact"] == false && first["sweeps"].as_u64() > Some(1));
    for schedule in ["sequential", "flooding", "residual"] {
        let other = desk.json(&format!("{ILL} --method loopy --schedule {schedule} --damping 0.2"));
        assert_close(
            &other["marginals"]["lung"]["yes"],
            first["marginals"]["lung"]["yes"].as_f64().unwrap(),
            1e-8,
        );
    }
    assert!(desk.stdout(&format!("{ILL} --method loopy")).contains("approximate"));
    desk.refuses(&format!("{ILL} --method loopy --max-sweeps 2"), 1, "no convergence by sweep 2");
}

#[test]
fn a_job_over_the_budget_is_refused_with_both_ways_on() {
    let desk = Desk::new();
    desk.write("dense.uai", &clique(16));
    desk.refuses("infer dense.uai --memory 1K", 1, "--memory SIZE, or --method loopy");
    let need = &desk.json("info dense.uai")["memory_bytes"];
    assert_eq!(desk.json(&format!("infer dense.uai --memory {need}"))["exact"], true);
    desk.write("denser.uai", &clique(90));
    desk.refuses("infer denser.uai", 1, "over its budget of 4 GiB");
    assert!(desk.stdout("info denser.uai").contains("beyond counting"));
}

#[test]
fn mistakes_are_named() {
    let desk = Desk::new();
    desk.write("typo.json", "{\n\"xray\": \"yes\",\n\"dysp\": \"ys\"\n}");
    desk.write("twice.json", r#"{"xray": "yes", "xray": "no"}"#);
    for (flags, status, cause) in [
        ("--observe smok=yes", 1, "did you mean \"smoke\"?"),
        ("--query lungs", 1, "did you mean \"lung\"?"),
        ("--evidence typo.json", 1, "typo.json line 3: \"dysp\" has no state \"ys\""),
        ("--evidence twice.json", 1, "observed as both \"yes\" and \"no\""),
        ("--evidence absent.json", 1, "absent.json: "),
        ("--observe tub=yes --observe either=no", 1, "is impossible"),
        ("--observe smoke", 2, "VAR=STATE"),
        ("--damping 0.5", 2, "need --method loopy"),
        ("--method loopy --damping 1", 2, "below 1"),
        ("--memory lots", 2, "512M"),
    ] {
        desk.refuses(&format!("infer asia.bif {flags}"), status, cause);
    }
}

#[test]
fn odd_names_can_be_observed_and_stay_text() {
    let desk = Desk::new();
    desk.write("odd.bif", "variable \"=a\x1b\" { type discrete [2] { <7, >=7 }; } probability (\"=a\x1b\") { table 0.25 0.75; }");
    assert_eq!(
        desk.json("infer odd.bif --observe =a\x1b=>=7")["marginals"],
        json!({"=a\x1b": {"<7": 0.0, ">=7": 1.0}})
    );
    assert!(!desk.stdout("infer odd.bif").contains('\x1b'));
    assert!(desk.stdout("infer odd.bif --format csv").contains("\n'=a"));
}

#[test]
fn a_uai_variable_in_no_table_is_uniform_and_counts_in_z() {
    let desk = Desk::new();
    desk.write("loose.uai", "MARKOV 3  2 4 1  2  1 0  0  2 1 2  1 5");
    desk.write("seen.json", r#"{"0": 1}"#);
    for method in ["exact", "loopy"] {
        let answer = desk.json(&format!("infer loose.uai --evidence seen.json --method {method}"));
        assert_close(&answer["marginals"]["1"]["3"], 0.25, 1e-15);
        assert_close(&answer["log_evidence"], (2.0 * 4.0 * 5.0_f64).ln(), 1e-14);
    }
}
