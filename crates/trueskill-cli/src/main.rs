//! The `trueskill` command. Each subcommand is one file in `commands`.

mod commands;
mod leaderboard;
mod log_options;
mod model_file;
mod model_options;
mod output;
mod report;
mod roster;
mod setup;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use factorgraph_terminal::{Completions, Options, run};

const EXAMPLES: &str = "\
Examples:
  trueskill rate results.csv                             The leaderboard
  trueskill predict results.csv --team Ana --team Ben    The chances in their next match
  trueskill balance results.csv --players Ana,Ben,Cy,Di  The fairest teams
  trueskill report results.xlsx -o league.html           A page to send round

A log is a CSV, TSV, xlsx or ods file, gzipped or not, with headers like one of these:
  date, winner, loser
  date, home_team, away_team, home_score, away_score
  match, date, team, player, rank";

/// Rates players and teams from a log of matches
#[derive(Parser)]
#[command(name = "trueskill", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    /// Print the leaderboard after the last match
    Rate(commands::rate::Rate),
    /// Print each player's skill on each date played, given all matches, later ones too
    History(commands::history::History),
    /// Learn the model's parameters from the log
    Fit(commands::fit::Fit),
    /// Test the fitted model's forecasts against the published model's and Elo's
    Evaluate(commands::evaluate::Evaluate),
    /// Print the chances in a coming match
    Predict(commands::predict::Predict),
    /// Split players into the fairest teams
    Balance(commands::balance::Balance),
    /// Write one HTML page with the leaderboard, skill curves, a forecast and the upsets
    Report(commands::report::ReportOptions),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(trueskill completions bash)")]
    Completions(Completions),
}

fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    run(|out| {
        options.start_threads()?;
        match command {
            Command::Rate(rate) => rate.run(options.format, out),
            Command::History(history) => history.run(options.format, out),
            Command::Fit(fit) => fit.run(options.format, out),
            Command::Evaluate(evaluate) => evaluate.run(options.format, out),
            Command::Predict(predict) => predict.run(options.format, out),
            Command::Balance(balance) => balance.run(options.format, out),
            Command::Report(report) => report.run(),
            Command::Completions(completions) => completions.write::<Cli>(out),
        }
    })
}
