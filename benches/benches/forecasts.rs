//! History, fitting and rating under a fitted model, on public logs, on one thread, in processor time.
//!
//! ```text
//! FACTORGRAPH_DATA=... cargo bench --bench forecasts
//! ```
//!
//! It runs trueskillthroughtime too, with the Python that `PYTHON` names.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use cpu_time::ProcessTime;
use trueskill::{Fit, History, League, Match, MatchLog, Parameters, TrueSkill};
use trueskill_logs::{Input, Options, Role, read_logs};

const REPEATS: usize = 3;

/// The peer's time is linear in the matches, so it gets only the latest.
const PEER_MATCHES: usize = 20_000;

fn main() {
    let (tennis, football) = (read("atp.csv.gz", Some("surface")), read("football.csv", None));
    let peer = peer_nanoseconds(&tennis);
    match peer {
        Some(peer) => println!("trueskillthroughtime on ATP: {peer:.0} ns per match and sweep"),
        None => println!("trueskillthroughtime did not run: set PYTHON to a Python that has it"),
    }
    for (name, log, gamma, draw_probability) in
        [("ATP", &tennis, 0.036, 0.0), ("football", &football, 0.01, 0.25)]
    {
        let parameters = Parameters {
            mu: 0.0,
            sigma: 1.6,
            beta: 1.0,
            tau: 0.0,
            gamma,
            draw_probability,
            ..Parameters::default()
        };
        time_history(name, log, TrueSkill::new(parameters).unwrap(), peer);

        let (seconds, fitted) = least(|| Fit::new(log).run().unwrap());
        let rating = least(|| League::new(fitted.model).rate_log(log).unwrap()).0 * 1e9 / log.len() as f64;
        println!("{name}: fit in {seconds:.2} s; rating under the fitted model takes {rating:.0} ns a match");
    }
}

fn time_history(name: &str, log: &MatchLog<String>, model: TrueSkill, peer: Option<f64>) {
    let mut sweep_seconds = Vec::new();
    let (seconds, sweeps) = least(|| {
        let mut clock = ProcessTime::now();
        let lap = |_, _| {
            sweep_seconds.push(std::mem::replace(&mut clock, ProcessTime::now()).elapsed().as_secs_f64())
        };
        History::new(model, log.clone()).smooth_with_progress(lap).unwrap().sweeps()
    });
    sweep_seconds.sort_by(f64::total_cmp);
    let [sweep, overall] = [sweep_seconds[sweep_seconds.len() / 2], seconds / sweeps as f64]
        .map(|seconds| seconds * 1e9 / log.len() as f64);
    let ratio = peer.map_or(String::new(), |peer| format!(" ({:.0}x the peer)", peer / sweep));
    println!(
        "{name}: history in {seconds:.2} s and {sweeps} sweeps; the median sweep takes {sweep:.0} ns a match{ratio}, \
         or {overall:.0} ns with building and evidence"
    );

    let mut history = History::new(model, log.clone());
    history.smooth().unwrap();
    let late = log.get(log.len() * 9 / 10).unwrap();
    history
        .add(
            Match::win(log.key(late.players()[0]).clone(), log.key(late.players()[1]).clone())
                .at(late.time()),
        )
        .unwrap();
    println!("{name}: after a late result, {} more sweeps", history.smooth().unwrap().sweeps());
}

/// The least time of a few repeats, and the last result.
fn least<R>(mut job: impl FnMut() -> R) -> (f64, R) {
    let mut once = || {
        let start = ProcessTime::now();
        let result = job();
        (start.elapsed().as_secs_f64(), result)
    };
    (1..REPEATS).fold(once(), |(least, _), _| {
        let (seconds, result) = once();
        (least.min(seconds), result)
    })
}

fn read(name: &str, context: Option<&str>) -> MatchLog<String> {
    let data =
        std::env::var_os("FACTORGRAPH_DATA").expect("set FACTORGRAPH_DATA to the folder of public data");
    let mut options = Options::default();
    options.columns.extend(context.map(|header| (Role::Context, header.to_owned())));
    read_logs(&[Input::from_path(Path::new(&data).join("matches").join(name))], &options).unwrap().log
}

fn peer_nanoseconds(log: &MatchLog<String>) -> Option<f64> {
    let mut peer = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()))
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/trueskillthroughtime_sweeps.py"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .ok()?;
    let lines = log.range(log.len() - PEER_MATCHES..log.len()).map(|game| {
        let winner = usize::from(game.ranks()[1] < game.ranks()[0]);
        format!("{} {} {}\n", game.time(), game.players()[winner], game.players()[1 - winner])
    });
    // A peer that fails to start closes the pipe, and then prints no figure.
    let _ = peer.stdin.take()?.write_all(lines.collect::<String>().as_bytes());
    String::from_utf8(peer.wait_with_output().ok()?.stdout).ok()?.trim().parse().ok()
}
