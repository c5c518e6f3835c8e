//! `trueskill rate`.

use std::io::Write;

use crate::{SAMPLE, assert_close, command, file_in, trueskill};

const DUEL: &str = "winner,loser\nAna,Ben\n";
const CLUB: &str = "date,a,b,result\n2024-03-01,Ana,山田太郎,1\n2024-03-02,Ana,Cy,1\n2024-03-09,Ana,Cy,0.5\n";

fn shown(arguments: &[&str]) -> Vec<String> {
    let csv = trueskill(&[&["rate", "-", "--format", "csv"], arguments].concat(), CLUB).text();
    csv.lines().skip(1).map(|line| line.split(',').next().unwrap().to_owned()).collect()
}

#[test]
fn one_win_gives_the_published_ratings() {
    let rated = trueskill(&["rate", "-", "--format", "json"], DUEL).json();
    assert_eq!((&rated["matches"], &rated["model"]["name"]), (&1.into(), &"published".into()));
    for (player, name, mu) in [(&rated["players"][0], "Ana", 29.396), (&rated["players"][1], "Ben", 20.604)] {
        assert_eq!((&player["player"], &player["matches"]), (&name.into(), &1.into()));
        assert_close(&player["mu"], mu, 5e-4);
        assert_close(&player["sigma"], 7.171, 5e-4);
    }
}

#[test]
fn parameters_give_the_closed_form() {
    // The difference of performances is N(0, 2 (0.6² + 0.8² + 1)) = N(0, 4), truncated at zero.
    let flags = "rate - --format json --mu -1 --sigma 0.6 --tau 0.8 --beta 1 --draw-probability 0";
    let rated = trueskill(&flags.split(' ').collect::<Vec<_>>(), DUEL).json();
    let v = (2.0 / std::f64::consts::PI).sqrt();
    assert_close(&rated["players"][0]["mu"], -1.0 + v / 2.0, 1e-12);
    assert_close(&rated["players"][0]["sigma"], (1.0 - v * v / 4.0).sqrt(), 1e-12);
    assert_close(&rated["log_evidence"], 0.5_f64.ln(), 1e-12);
    assert_eq!(rated["model"]["name"], "custom");
}

#[test]
fn the_table_lines_up_and_has_no_colour_in_a_pipe() {
    let run = trueskill(&["rate", "-"], CLUB);
    assert!(
        run.stderr.starts_with("Read 3 matches, 3 players, 2024-03-01 to 2024-03-09; 2 teams of 1; 1 draw.")
    );
    assert_eq!(
        run.text().lines().take(4).collect::<Vec<_>>(),
        [
            "rank  player    rating  skill  uncertainty  won  drawn  lost  last played",
            "   1  Ana        12.64  28.57         5.31    2      1     0   2024-03-09",
            "   2  Cy          9.06  25.74         5.56    0      1     1   2024-03-09",
            "   3  山田太郎   -0.91  20.60         7.17    0      0     1   2024-03-01"
        ]
    );
}

#[test]
fn filters_choose_who_is_shown() {
    assert_eq!(shown(&[]), ["Ana", "Cy", "山田太郎"]);
    assert_eq!(shown(&["--top", "1"]), ["Ana"]);
    assert_eq!(shown(&["--min-matches", "2"]), ["Ana", "Cy"]);
    assert_eq!(shown(&["--active-since", "9 Mar 2024"]), ["Ana", "Cy"]);
    assert!(shown(&["--active-since", "2024-03-10"]).is_empty());
}

#[test]
fn a_log_in_two_parts_rates_as_one_through_priors() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = ("=1+1,\"Lee, \"\"Ana\"\"\"\n'@x,<script>\n-,Ben\n", "<SCRIPT>,=1+1\n");
    let rate = |rows: &str, more: &[&str]| {
        trueskill(&[&["rate", "-", "--format", "csv"], more].concat(), &format!("winner,loser\n{rows}"))
            .text()
    };
    let ratings = |csv: String| {
        csv.lines().map(|line| line.rsplit_once(',').unwrap().0.to_lowercase()).collect::<Vec<_>>()
    };
    let saved = rate(first, &[]);
    assert!(saved.contains("\n'=1+1,") && saved.contains("\n''@x,"), "{saved}");
    let priors = file_in(folder.path(), "priors.csv", &saved);
    assert_eq!(ratings(rate("", &["--priors", &priors])), ratings(saved));
    assert_eq!(
        ratings(rate(second, &["--priors", &priors])),
        ratings(rate(&format!("{first}{second}"), &[]))
    );
}

#[test]
fn a_name_cannot_act_on_the_terminal() {
    let run = trueskill(&["rate", "-"], "winner,loser\n\x1b[2JAna,Ben\n\x1b[2jana,Ben\n");
    assert!(!run.stderr.contains('\x1b'));
    assert!(run.text().contains("\\u{1b}[2JAna"));
}

#[test]
fn bad_input_is_status_1_and_a_wrong_call_status_2() {
    trueskill(&["rate", "-"], "winner,loser\nAna,Ana\n")
        .assert_fails(1, "standard input line 2: \"Ana\" is on both teams");
    trueskill(&["rate", "-"], "winner,loser\n").assert_fails(1, "there is no match with a result");
    trueskill(&["rate", "no-such-file.csv"], "").assert_fails(1, "no-such-file.csv: ");
    trueskill(&["rate", SAMPLE, SAMPLE], "").assert_fails(1, "given twice");
    trueskill(&["rate", "-", "--draw-probability", "0"], CLUB).assert_fails(1, "2024-03-09");
    trueskill(&["rate"], "").assert_fails(2, "<LOG>");
    trueskill(&["rate", "-", "--sigma", "0"], DUEL).assert_fails(2, "sigma");
    trueskill(&["rate", "-", "--beta", "nan"], DUEL).assert_fails(2, "beta");
    trueskill(&["rate", "-", "--column", "champion=x"], DUEL).assert_fails(2, "is not one of time, match");
    trueskill(&["rate", "-", "--active-since", "1/2/2024"], CLUB).assert_fails(2, "day or month first");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut child = command(&["rate", "-"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(DUEL.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("error"));
}

#[test]
fn threads_do_not_change_the_result() {
    let mut log = String::from("winner,loser\n");
    log.extend((0..60_000).map(|n| format!("p{},q{}\n", n * 7 % 1009, n * 13 % 997)));
    let rate = |threads| trueskill(&["rate", "-", "--format", "json", "--threads", threads], &log).text();
    assert!(rate("1") == rate("3"));
}

#[test]
fn help_has_examples_and_completions_have_the_flags() {
    assert!(trueskill(&["rate", "--help"], "").text().contains("Examples:"));
    assert!(trueskill(&["completions", "bash"], "").text().contains("--draw-probability"));
}
