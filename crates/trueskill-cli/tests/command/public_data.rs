//! Published logs, as published, against independent references.

use std::collections::HashMap;

use crate::{assert_close, data, trueskill};

fn assert_rates_as_reference(log: &str, reference: &str, matches: u64, tolerance: f64) {
    let rated = trueskill(&["rate", &data(log), "--format", "json"], "").json();
    assert_eq!(rated["matches"], matches);
    let rows = csv::Reader::from_path(data(reference)).unwrap().into_deserialize::<(String, f64, f64, u64)>();
    let expected: HashMap<_, _> =
        rows.map(Result::unwrap).map(|row| (row.0, (row.1, row.2, row.3))).collect();
    let players = rated["players"].as_array().unwrap();
    assert_eq!(players.len(), expected.len());
    for player in players {
        let (mu, sigma, matches) = expected[player["player"].as_str().unwrap()];
        assert_close(&player["mu"], mu, tolerance);
        assert_close(&player["sigma"], sigma, tolerance);
        assert_eq!(player["matches"], matches);
    }
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn football_equals_its_reference() {
    assert_rates_as_reference("matches/football.csv", "expected/matches/football_rate.csv", 49_520, 1e-8);
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn formula_one_equals_its_reference() {
    assert_rates_as_reference("matches/f1.csv", "expected/matches/f1_rate.csv", 1160, 1e-6);
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn a_season_of_tennis_needs_no_flags() {
    let path = data("matches/atp_matches_2023.csv");
    let rows = csv::Reader::from_path(&path).unwrap().into_deserialize::<HashMap<String, String>>();
    let mut rows: Vec<_> = rows.map(Result::unwrap).collect();
    rows.sort_by(|a, b| a["tourney_date"].cmp(&b["tourney_date"]));
    let clean: String =
        rows.iter().map(|row| format!("{},{}\n", row["winner_name"], row["loser_name"])).collect();

    let rated = trueskill(&["rate", &path, "--format", "json"], "").json();
    assert_eq!(
        rated,
        trueskill(&["rate", "-", "--format", "json"], &format!("winner,loser\n{clean}")).json()
    );
    assert_eq!((&rated["matches"], &rated["players"][0]["player"]), (&2986.into(), &"Novak Djokovic".into()));
}
