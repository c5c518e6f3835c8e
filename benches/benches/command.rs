//! The whole `trueskill rate` command beside `peers/plain-rate`, from file to leaderboard.
//!
//! Builds both, writes made-up logs under the target folder, and prints the best wall time of several runs.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PLAYERS: usize = 20_000;
const RUNS: usize = 7;
/// The peer approximates the normal distribution, and stops iterating early.
const AGREEMENT: f64 = 0.01;

struct Job {
    name: &'static str,
    matches: usize,
    teams: usize,
    has_row_per_player: bool,
}

const JOBS: [Job; 4] = [
    Job { name: "2,000,000 1v1, winner and loser", matches: 2_000_000, teams: 2, has_row_per_player: false },
    Job { name: "2,000,000 1v1, row per player", matches: 2_000_000, teams: 2, has_row_per_player: true },
    Job { name: "100,000 8-way", matches: 100_000, teams: 8, has_row_per_player: true },
    Job { name: "500 1v1", matches: 500, teams: 2, has_row_per_player: false },
];

/// Ten years of matches between random players, who perform at their skill plus noise.
fn write_log(job: &Job, path: &Path) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let bell = |random: &mut fastrand::Rng| random.f64() + random.f64() + random.f64();
    let skills: Vec<f64> = (0..PLAYERS).map(|_| bell(&mut random)).collect();
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "{}", if job.has_row_per_player { "match,date,player,rank" } else { "date,winner,loser" })?;
    for number in 0..job.matches {
        let day = number * 10 * 12 * 28 / job.matches;
        let date = format!("{}-{:02}-{:02}", 2015 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
        let mut field: Vec<(usize, f64)> = Vec::new();
        while field.len() < job.teams {
            let player = random.usize(..PLAYERS);
            if field.iter().all(|&(other, _)| other != player) {
                field.push((player, skills[player] + bell(&mut random)));
            }
        }
        if job.has_row_per_player {
            for &(player, performance) in &field {
                let rank = field.iter().filter(|other| other.1 >= performance).count();
                writeln!(out, "{number},{date},player{player},{rank}")?;
            }
        } else {
            field.sort_by(|a, b| b.1.total_cmp(&a.1));
            writeln!(out, "{date},player{},player{}", field[0].0, field[1].0)?;
        }
    }
    Ok(out.flush()?)
}

/// The seconds that a command takes, and each player's mean from its output.
fn run(command: &mut Command) -> Result<(f64, HashMap<String, f64>)> {
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let mean = |line: &str| {
        let mut cells = line.split(',');
        Some((cells.next()?.to_owned(), cells.next()?.parse().ok()?))
    };
    Ok((seconds, String::from_utf8(output.stdout)?.lines().filter_map(mean).collect()))
}

fn build(manifest: &Path, target: &Path) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--manifest-path"]).arg(manifest).arg("--target-dir").arg(target);
    if cargo.status()?.success() {
        Ok(())
    } else {
        Err(format!("cannot build {}", manifest.display()).into())
    }
}

fn main() -> Result<()> {
    let (here, scratch) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")));
    let target = scratch.parent().ok_or("the target folder has no parent")?;
    build(&here.join("../crates/trueskill-cli/Cargo.toml"), target)?;
    build(&here.join("peers/plain-rate/Cargo.toml"), scratch)?;

    println!("| Log | Peer | Ours | Ours, one thread |\n|---|---|---|---|");
    let log = scratch.join("command.csv");
    for job in &JOBS {
        write_log(job, &log)?;
        let ours = || Command::new(target.join("release/trueskill"));
        let mut commands = [Command::new(scratch.join("release/plain-rate")), ours(), ours()];
        commands[0].arg(&log);
        commands[1].args(["rate", "--format", "csv"]).arg(&log);
        commands[2].args(["rate", "--format", "csv", "--threads", "1"]).arg(&log);
        let (mut best, mut means) = ([f64::INFINITY; 3], <[HashMap<String, f64>; 3]>::default());
        for _ in 0..RUNS {
            for (index, command) in commands.iter_mut().enumerate() {
                let seconds;
                (seconds, means[index]) = run(command)?;
                best[index] = best[index].min(seconds);
            }
        }
        assert!(means[1] == means[2], "the threads changed the result");
        assert!(means[0].len() == means[1].len(), "the peer found other players");
        let worst = means[0].iter().map(|(player, mean)| (mean - means[1][player]).abs()).fold(0.0, f64::max);
        assert!(worst < AGREEMENT, "a mean differs from the peer's by {worst}");
        let cell = |seconds: f64| format!("{:.1} ms ({:.1}x)", seconds * 1e3, best[0] / seconds);
        println!("| {} | {:.1} ms | {} | {} |", job.name, best[0] * 1e3, cell(best[1]), cell(best[2]));
    }
    Ok(std::fs::remove_file(log)?)
}
