//! Logs of many blocks, against the matches they were written from.

use std::fmt::Write;

use trueskill_logs::Options;

use crate::{matches, read, refusal};

/// A log with awkward quoting, and its matches.
fn generated(count: usize, line_end: &str) -> (String, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut text, mut expected) = (format!("match,time,player,rank,note{line_end}"), Vec::new());
    for game in 0..count {
        let (first, mut teams) = (random.usize(..game + 1), Vec::new());
        for place in 1..=random.usize(2..5) {
            let name = match first + place {
                id if id % 3 == 0 => format!("Player, the \"{id}\"th of that name"),
                id => format!("p{id}"),
            };
            let cell =
                if name.contains(',') { format!("\"{}\"", name.replace('"', "\"\"")) } else { name.clone() };
            let note = ["", "5'11\"", "\"two\nlines, \"\"quoted\"\"\"", "\"Ace\" again"][random.usize(..4)];
            write!(text, "game number {game},{},{cell},{place},{note}{line_end}", game / 10).unwrap();
            teams.push(format!("{name} #{place}"));
        }
        expected.push(format!("{} {}", game / 10, teams.join(" | ")));
    }
    (text, expected)
}

#[test]
fn neither_blocks_nor_threads_change_the_log() {
    for (threads, line_end) in [(1, "\n"), (3, "\r\n")] {
        let (text, expected) = generated(25_000, line_end);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| matches(&text)) == expected);
    }
}

#[test]
fn lines_are_counted_across_blocks() {
    let (text, _) = generated(10_000, "\r\n");
    let line = text.lines().count() + 2;
    assert_eq!(
        refusal(text + "x,1000,A,1\nx,1000,a,2\n"),
        format!("log line {line}: \"A\" is on both teams")
    );
}

#[test]
fn one_late_date_settles_the_order_for_all_blocks() {
    let log = format!("date,winner,loser\n{}3/25/2024,A,B", "3/1/2024,A,B\n".repeat(50_000));
    assert_eq!(matches(log)[0], "2024-03-01 A #1 | B #2");
}

#[test]
fn a_match_may_have_very_many_teams() {
    let rows: String = (0..80_000).map(|row| format!("1,t{0},p{row},{0}\n", row % 40_000 + 1)).collect();
    let log = matches(format!("match,team,player,rank\n{rows}"));
    assert!(log[0].starts_with("1 p0+p40000 #1 | p1+p40001 #2") && log[0].ends_with("p39999+p79999 #40000"));
}

#[test]
fn scores_keep_every_bit() {
    let log = format!("a,b,score_a,score_b\n{}A,B,0.1,4194305\nA,B,3,1", "A,B,2,1\n".repeat(600_000));
    let loaded = read(log, &Options::default()).unwrap();
    let scores: Vec<f64> =
        loaded.log.matches().flat_map(|game| game.teams()).filter_map(|team| team.score()).collect();
    assert!(scores == [[2.0, 1.0].repeat(600_000), vec![0.1, 4_194_305.0, 3.0, 1.0]].concat());
}
