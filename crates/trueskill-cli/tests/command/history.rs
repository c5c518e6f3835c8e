//! `trueskill history`.

use serde_json::json;

use crate::{assert_close, trueskill};

#[test]
fn later_matches_inform_earlier_dates_and_each_date_shows_once() {
    let log =
        "date,winner,loser\n2024-01-01 10:00,Ana,Ben\n2024-01-01 11:00,Ana,Ben\n2024-02-01 09:00,Ben,Cy\n";
    let found = trueskill(&["history", "-", "--format", "json"], log).json();
    let rows: Vec<_> =
        found["ratings"].as_array().unwrap().iter().map(|row| json!([row["player"], row["time"]])).collect();
    let expected =
        json!([["Ana", "2024-01-01"], ["Ben", "2024-01-01"], ["Ben", "2024-02-01"], ["Cy", "2024-02-01"]]);
    assert_eq!(json!(rows), expected);
    let filtered = trueskill(&["rate", "-", "--format", "json"], log).json();
    assert!(found["ratings"][0]["mu"].as_f64() > filtered["players"][0]["mu"].as_f64());
    assert!(found["sweeps"].as_u64() > Some(0));
}

#[test]
fn one_match_gives_the_ratings_and_evidence_of_rate() {
    let [history, rate] = ["history", "rate"]
        .map(|name| trueskill(&[name, "-", "--format", "json"], "winner,loser\nAna,Ben\n").json());
    assert_close(&history["ratings"][0]["mu"], rate["players"][0]["mu"].as_f64().unwrap(), 1e-12);
    assert_close(&history["log_evidence"], rate["log_evidence"].as_f64().unwrap(), 1e-12);
    assert_eq!(history["ratings"][0]["time"], 1);
}

#[test]
fn players_can_be_chosen_and_the_tolerance_is_checked() {
    let log = "winner,loser\n=Ana,Ben\n";
    let csv = trueskill(&["history", "-", "--format", "csv", "--player", "=ana"], log).text();
    assert!(csv.starts_with("player,time,mu,sigma\n'=Ana,1,29.39") && csv.lines().count() == 2, "{csv}");
    trueskill(&["history", "-", "--tolerance", "0"], log).assert_fails(2, "tolerance must be positive");
}
