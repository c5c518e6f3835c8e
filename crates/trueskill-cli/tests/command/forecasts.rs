//! `trueskill predict` and `balance`.

use serde_json::json;

use crate::{SAMPLE, assert_close, trueskill};

const RACE: &str = "match,player,rank\n1,\"Roe, Ana\",1\n1,Ben,2\n1,Cy,3\n1,Di,4\n";

#[test]
fn chances_sum_to_one_and_the_home_side_gains() {
    let predict = |more: &[&str]| {
        trueskill(
            &[&["predict", SAMPLE, "--format", "json", "--team", "Ironbark", "--team", "brackwater"], more]
                .concat(),
            "",
        )
        .json()
    };
    let (neutral, home) = (predict(&[]), predict(&["--home", "Brackwater", "--at", "2025-01-01"]));
    let win = |found: &serde_json::Value, team: usize| found["win"][team].as_f64().unwrap();
    assert_close(&neutral["draw"], 1.0 - win(&neutral, 0) - win(&neutral, 1), 1e-12);
    assert!(win(&home, 1) > win(&neutral, 1) + 0.03);
    assert_eq!(
        [&neutral["model"]["name"], &predict(&["--published"])["model"]["name"]],
        ["fitted", "published"]
    );
}

#[test]
fn a_team_may_be_written_as_in_the_log() {
    let flags = [
        "predict",
        "-",
        "--format",
        "json",
        "--team-separator",
        "&",
        "--team",
        "Ana & Cy",
        "--team",
        "Ben,Di",
    ];
    let found = trueskill(&flags, "winner,loser\nAna & Ben,Cy & Di\n").json();
    assert_eq!(found["teams"], json!([["Ana", "Cy"], ["Ben", "Di"]]));
}

#[test]
fn a_team_is_a_whole_name_or_a_record() {
    let predict = |teams: &[&str]| {
        let flags = teams.iter().flat_map(|team| ["--team", team]);
        trueskill(&Vec::from_iter(["predict", "-", "--format", "json"].into_iter().chain(flags)), RACE)
    };
    assert_eq!(predict(&["Roe, Ana", "Ben, Cy"]).json()["teams"], json!([["Roe, Ana"], ["Ben", "Cy"]]));
    assert_eq!(predict(&["Di, \"Roe, Ana\"", "Ben"]).json()["teams"], json!([["Di", "Roe, Ana"], ["Ben"]]));
    let three = predict(&["Ben", "Cy", "Di"]).json();
    assert_close(
        &three["win"][0],
        1.0 - three["win"][1].as_f64().unwrap() - three["win"][2].as_f64().unwrap(),
        1e-12,
    );
    predict(&["Benn", "Cy"]).assert_fails(1, "unknown player \"Benn\"; did you mean \"Ben\"?");
    predict(&["Roe, Anna", "Cy"]).assert_fails(1, "did you mean \"Roe, Ana\"?");
    predict(&["Ben", "ben"]).assert_fails(1, "\"Ben\" is listed twice");
    predict(&["Ben"]).assert_fails(2, "at least twice");
}

#[test]
fn a_context_changes_the_chances() {
    let log = "winner,loser,map\n".to_owned() + &"Ana,Ben,Dust\nBen,Ana,Dock\n".repeat(20);
    let predict = |map| {
        trueskill(
            &[
                "predict",
                "-",
                "--format",
                "json",
                "--team",
                "Ana",
                "--team",
                "Ben",
                "--context",
                "map",
                "--in",
                map,
            ],
            &log,
        )
    };
    assert!(predict("dust").json()["win"][0].as_f64() > Some(0.8));
    predict("Dusk").assert_fails(1, "did you mean \"Dust\"?");
}

#[test]
fn balance_pairs_the_best_with_the_worst() {
    let balance = |more: &[&str]| {
        trueskill(&[&["balance", "-", "--players", "\"Roe, Ana\",Ben,Cy,Di"], more].concat(), RACE)
    };
    let found = balance(&["--format", "json"]).json();
    assert_eq!(found["teams"], json!([["Roe, Ana", "Di"], ["Ben", "Cy"]]));
    assert_eq!(found["proven_best"], true);
    assert_eq!(
        balance(&["--format", "csv", "--newcomers", "Ed,Flo", "--teams", "3"]).text().lines().count(),
        7
    );
    balance(&["--teams", "5"]).assert_fails(1, "4 players cannot fill 5 teams");
}
