//! `trueskill fit` and `evaluate`, and the flags that choose a model.

use crate::{SAMPLE, assert_close, file_in, trueskill};

#[test]
fn a_saved_model_gives_the_bits_of_a_fresh_fit() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["model.toml", "model.toml.gz"] {
        let path = folder.path().join(name).display().to_string();
        assert!(trueskill(&["fit", SAMPLE, "-o", &path], "").text().contains("home_advantage"));
        let saved = trueskill(&["rate", SAMPLE, "--format", "json", "--model", &path], "").json();
        let fresh = trueskill(&["rate", SAMPLE, "--format", "json", "--fit"], "").json();
        assert_eq!(saved["players"], fresh["players"]);
        assert_eq!([&saved["model"]["name"], &fresh["model"]["name"]], ["saved", "fitted"]);
    }
}

/// Every later release must open this file and give these numbers.
const FIRST_VERSION: &str = "format_version = 1\nclock = \"matches\"\ncontext = \"map\"\n\n[parameters]\n\
    mu = 0\nsigma = 3\nbeta = 1\ntau = 0\ndraw_probability = 0\ncontext_sigma = 4.0\n";

#[test]
fn a_model_file_brings_its_context_column() {
    let folder = tempfile::tempdir().unwrap();
    let path = file_in(folder.path(), "model.toml", FIRST_VERSION);
    let found =
        trueskill(&["rate", "-", "--format", "json", "--model", &path], "winner,loser,map\nAna,Ben,Dust\n")
            .json();
    assert_close(
        &found["players"][0]["mu"],
        9.0 / 52.0_f64.sqrt() * std::f64::consts::FRAC_2_PI.sqrt(),
        1e-12,
    );
}

#[test]
fn faults_in_a_model_file_are_named() {
    let folder = tempfile::tempdir().unwrap();
    for (content, message) in [
        ("format_version = 2\nshape = 1", "format version 2"),
        ("[parameters]\nmu = 1", "format_version"),
        ("format_version = 1\n[parameters]\nsigmas = 1", "line 3: unknown field `sigmas`"),
        ("format_version = 1\n[parameters]\nsigma = nan", "sigma must be positive"),
        ("format_version = 1\n[parameters]\nmargin_power = -1", "margin_power must be"),
        ("format_version = 1\n[parameters]\ngamma = 1", "counts time in days, but this log in matches"),
        ("winner,loser\n", "model.toml: line 1"),
    ] {
        let path = file_in(folder.path(), "model.toml", content);
        trueskill(&["rate", "-", "--model", &path], "winner,loser\nAna,Ben\n").assert_fails(1, message);
    }
}

#[test]
fn flags_hold_their_parameters_in_a_fit() {
    let found =
        trueskill(&["fit", SAMPLE, "--format", "json", "--mu", "0", "--beta", "1", "--tau", "0"], "").json();
    assert_eq!([&found["model"]["mu"], &found["model"]["beta"], &found["model"]["tau"]], [0.0, 1.0, 0.0]);
    trueskill(&["fit", SAMPLE, "--published"], "").assert_fails(2, "fit takes neither");
    assert_ne!(trueskill(&["fit", SAMPLE, "-o", SAMPLE], "").status, Some(0));
}

#[test]
fn evaluate_scores_three_models() {
    let found = trueskill(&["evaluate", SAMPLE, "--format", "json"], "").json();
    let models = found["models"].as_array().unwrap();
    assert_eq!(Vec::from_iter(models.iter().map(|model| &model["name"])), ["fitted", "published", "elo"]);
    let loss = |index: usize| models[index]["log_loss"].as_f64().unwrap();
    assert!(loss(0) < loss(1));
    assert_close(&models[0]["versus_elo"], loss(0) - loss(2), 1e-12);
    assert!(
        trueskill(&["evaluate", SAMPLE, "--format", "csv"], "").text().starts_with("name,log_loss,accuracy,")
    );
    trueskill(&["evaluate", SAMPLE, "--holdout", "1"], "").assert_fails(2, "between 0 and 1");
    trueskill(&["evaluate", "-"], "winner,loser\nAna,Ben\n").assert_fails(1, "none to forecast");
}
