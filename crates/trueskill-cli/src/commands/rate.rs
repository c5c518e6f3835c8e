//! `trueskill rate`: the leaderboard after the last match.

use std::fmt::Display;
use std::io::Write;

use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Progress, Table, guard_formula, note};
use serde::Serialize;
use trueskill_logs::{LoadedLog, TimeScale};

use crate::leaderboard::{Filters, Standing, decimals, records};
use crate::log_options::LogOptions;
use crate::model_options::{ChosenModel, ModelOptions, Unasked};
use crate::output::{write_csv, write_json};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill rate results.csv --top 20 --min-matches 5
  trueskill rate club.xlsx --sheet 2024 --team-separator '&'
  trueskill rate golf.csv --column match=Date --column rank=Strokes
  trueskill rate 2023.csv --format csv > ratings.csv
  trueskill rate 2024.csv --priors ratings.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Rate {
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Serialize)]
struct Json<'a> {
    model: &'a ChosenModel,
    matches: usize,
    log_evidence: f64,
    players: Vec<JsonPlayer<'a>>,
}

#[derive(Serialize)]
struct JsonPlayer<'a> {
    player: &'a str,
    mu: f64,
    sigma: f64,
    matches: u32,
}

impl Rate {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let setup = Setup::new(&self.logs, &self.model, Unasked::Published)?;
        let (loaded, chosen) = (&setup.loaded, setup.model()?);
        let mut league = setup.league(&chosen)?;

        let (log, progress) = (&loaded.log, Progress::new("Rating"));
        // Only JSON shows the evidence, which takes time.
        let outcome = match format {
            Format::Json => league.rate_log_with_evidence(log),
            _ => league.rate_log(log).map(|()| f64::NAN),
        };
        let log_evidence = outcome.map_err(|error| setup.explain(error))?;
        let ratings = log.keys().map(|name| league.rating(name));
        let standings = self.filters.standings(loaded, ratings, &records(log), self.logs.date_order)?;
        drop(progress);

        let players = standings.iter().map(|Standing { player, rating, record, .. }| JsonPlayer {
            player,
            mu: rating.mu,
            sigma: rating.sigma,
            matches: record.matches(),
        });
        match format {
            Format::Table => write_table(out, &standings, loaded, &chosen),
            Format::Json => write_json(
                out,
                &Json { model: &chosen, matches: log.len(), log_evidence, players: players.collect() },
            ),
            Format::Csv => {
                note(chosen);
                let rows = players.map(|row| (guard_formula(row.player), row.mu, row.sigma, row.matches));
                write_csv(out, &["player", "mu", "sigma", "matches"], rows)
            }
        }
    }
}

fn write_table(
    out: &mut dyn Write,
    standings: &[Standing<'_>],
    loaded: &LoadedLog,
    chosen: &ChosenModel,
) -> Result<(), Failure> {
    let last = if loaded.time_scale == TimeScale::MatchNumbers { "last match" } else { "last played" };
    let headers = ["rank", "player", "rating", "skill", "uncertainty", "won", "drawn", "lost", last];
    let mut table =
        Table::new(headers.map(|name| (name, if name == "player" { Align::Left } else { Align::Right })));
    let digits = decimals(chosen.model.parameters().beta);
    for Standing { rank, player, rating, record, last_played, .. } in standings {
        table.row([
            rank as &dyn Display,
            player,
            &format_args!("{:.digits$}", rating.conservative()),
            &format_args!("{:.digits$}", rating.mu),
            &format_args!("{:.digits$}", rating.sigma),
            &record.wins,
            &record.draws,
            &record.losses,
            &last_played.map_or_else(|| "never".to_owned(), |time| loaded.time_scale.format(time)),
        ]);
    }
    table.write(out)?;
    Ok(writeln!(out, "\nThe rating is the skill (mu) less three times its uncertainty (sigma).\n{chosen}")?)
}
