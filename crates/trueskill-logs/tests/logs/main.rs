//! Each form of a log against its clean result, and each fault against its message.

mod containers;
mod faults;
mod forms;
mod large;
mod layouts;
mod mutation;
mod priors;
mod workbooks;

use trueskill_logs::{Error, Input, LoadedLog, Options, read_logs};

fn read(bytes: impl AsRef<[u8]>, options: &Options) -> Result<LoadedLog, Error> {
    read_logs(&[Input::from_bytes("log", bytes)], options)
}

/// A log as one line per match, such as `2024-03-01 Ana+Ben*0.5 #1 (3) home | Cy #2 (1) [clay]`.
fn describe(loaded: &LoadedLog) -> Vec<String> {
    let log = &loaded.log;
    let describe_team = |team: trueskill::TeamView<'_>| {
        let member = |(id, weight): (u32, f64)| match weight {
            1.0 => log.key(id).clone(),
            _ => format!("{}*{weight}", log.key(id)),
        };
        let score = team.score().map(|score| format!(" ({score})")).unwrap_or_default();
        let home = if team.is_home() { " home" } else { "" };
        format!("{} #{}{score}{home}", team.members().map(member).collect::<Vec<_>>().join("+"), team.rank())
    };
    let describe_match = |game: trueskill::MatchView<'_>| {
        let context = game.context().and_then(|id| log.contexts().nth(id as usize));
        let context = context.map(|label| format!(" [{label}]")).unwrap_or_default();
        let teams: Vec<String> = game.teams().map(describe_team).collect();
        format!("{} {}{context}", loaded.time_scale.format(game.time()), teams.join(" | "))
    };
    log.matches().map(describe_match).collect()
}

#[track_caller]
fn matches_with(bytes: impl AsRef<[u8]>, options: &Options) -> Vec<String> {
    match read(&bytes, options) {
        Ok(loaded) => describe(&loaded),
        Err(error) => panic!("{error}\n{}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

#[track_caller]
fn matches(bytes: impl AsRef<[u8]>) -> Vec<String> {
    matches_with(bytes, &Options::default())
}

#[track_caller]
fn refusal(bytes: impl AsRef<[u8]>) -> String {
    read(bytes, &Options::default()).map(|loaded| describe(&loaded)).unwrap_err().to_string()
}

fn options(set: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    set(&mut options);
    options
}

/// Options from `ROLE=HEADER` pairs.
fn columns(pairs: &[&str]) -> Options {
    let parse =
        |pair: &&str| pair.split_once('=').map(|(role, header)| (role.parse().unwrap(), header.to_owned()));
    options(|options| options.columns = pairs.iter().filter_map(parse).collect())
}
