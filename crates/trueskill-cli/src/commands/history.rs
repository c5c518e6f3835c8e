//! `trueskill history`: each player's skill on each date played, given all matches.

use std::fmt::Display;
use std::io::Write;

use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Table, guard_formula, note};
use serde::{Serialize, Serializer};
use trueskill::Point;
use trueskill_logs::TimeScale;

use crate::leaderboard::decimals;
use crate::log_options::LogOptions;
use crate::model_options::{ChosenModel, ModelOptions, Unasked};
use crate::output::{write_csv, write_json};
use crate::roster::Roster;
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill history results.csv --fit --player Ana
  trueskill history results.csv --tau 0 --gamma 0.1 --format csv > curves.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct History {
    /// Show only these players; may be repeated
    #[arg(long = "player", value_name = "NAMES", allow_hyphen_values = true)]
    players: Vec<String>,

    /// The error that may remain in any mu or sigma [default: 0.0001 beta]
    #[arg(long, allow_negative_numbers = true)]
    tolerance: Option<f64>,

    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Serialize)]
struct Json<'a> {
    model: &'a ChosenModel,
    sweeps: usize,
    log_evidence: f64,
    ratings: Vec<Row<'a>>,
}

#[derive(Serialize)]
struct Row<'a> {
    player: &'a str,
    time: Time,
    mu: f64,
    sigma: f64,
}

/// A date as text, and any other time as a number.
struct Time(f64, TimeScale);

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self(time, TimeScale::Dates) => serializer.serialize_str(&self.1.format(time)),
            Self(time, _) if time as i64 as f64 == time => serializer.serialize_i64(time as i64),
            Self(time, _) => serializer.serialize_f64(time),
        }
    }
}

impl History {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let setup = Setup::new(&self.logs, &self.model, Unasked::Published)?;
        let (log, scale) = (&setup.loaded.log, setup.loaded.time_scale);
        let mut ids: Vec<u32> = if self.players.is_empty() {
            (0..log.player_count() as u32).collect()
        } else {
            Roster::new(log, &self.logs).find_lists(log, &self.players)?.concat()
        };
        ids.sort_unstable_by_key(|&id| log.key(id));
        ids.dedup();
        let chosen = setup.model()?;
        let curves = setup.curves(&chosen, self.tolerance)?;

        let is_one_date =
            |a: &Point, b: &Point| scale == TimeScale::Dates && a.time.floor() == b.time.floor();
        let rows = ids.iter().flat_map(|&id| {
            curves.of(id).chunk_by(is_one_date).filter_map(<[Point]>::last).map(
                move |&Point { time, rating }| Row {
                    player: log.key(id),
                    time: Time(time, scale),
                    mu: rating.mu,
                    sigma: rating.sigma,
                },
            )
        });
        let (sweeps, log_evidence) = (curves.sweeps(), curves.log_evidence());
        let footer = format!("Settled in {sweeps} sweeps, with log evidence {log_evidence:.2}.\n{chosen}");
        match format {
            Format::Json => {
                write_json(out, &Json { model: &chosen, sweeps, log_evidence, ratings: rows.collect() })
            }
            Format::Csv => {
                note(footer);
                let rows = rows.map(|row| (guard_formula(row.player), row.time, row.mu, row.sigma));
                write_csv(out, &["player", "time", "mu", "sigma"], rows)
            }
            Format::Table => {
                let numbers = ["time", "skill", "uncertainty"].map(|name| (name, Align::Right));
                let mut table = Table::new([("player", Align::Left)].into_iter().chain(numbers));
                let digits = decimals(chosen.model.parameters().beta);
                for Row { player, time, mu, sigma } in rows {
                    let time = scale.format(time.0);
                    table.row([
                        &player as &dyn Display,
                        &time,
                        &format_args!("{mu:.digits$}"),
                        &format_args!("{sigma:.digits$}"),
                    ]);
                }
                table.write(out)?;
                Ok(writeln!(out, "\n{footer}")?)
            }
        }
    }
}
