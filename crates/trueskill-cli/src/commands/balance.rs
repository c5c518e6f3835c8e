//! `trueskill balance`: the fairest split of some players into teams.

use std::io::Write;

use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Table, guard_formula, note};
use serde::Serialize;
use trueskill::{Balanced, Occasion};

use crate::log_options::LogOptions;
use crate::model_options::{ChosenModel, ModelOptions, Unasked};
use crate::output::{write_csv, write_json};
use crate::roster::{Roster, require_distinct};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill balance results.csv --players Ana,Ben,Cy,Di
  trueskill balance results.csv --players Ana,Ben,Cy,Di,Ed --newcomers Flo --teams 3 --fit";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Balance {
    /// The players, with commas between; may be repeated
    #[arg(long, value_name = "NAMES", required = true, allow_hyphen_values = true)]
    players: Vec<String>,

    /// More players, who are not in the log yet
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    newcomers: Vec<String>,

    /// The number of teams. Their sizes differ by at most one
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..))]
    teams: u32,

    /// The match's value in the column of --context, such as a surface or a map
    #[arg(long = "in", value_name = "VALUE")]
    context_value: Option<String>,

    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Serialize)]
struct Json<'a> {
    model: ChosenModel,
    teams: &'a [Vec<String>],
    quality: f64,
    proven_best: bool,
}

impl Balance {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let setup = Setup::new(&self.logs, &self.model, Unasked::Published)?;
        let log = &setup.loaded.log;
        let roster = Roster::new(log, &self.logs);
        let ids = roster.find_lists(log, &self.players)?.concat();
        require_distinct(log, &ids)?;
        if let Some(name) = self.newcomers.iter().find(|name| roster.find(name.trim()).is_some()) {
            return Err(Failure::input(format!("--newcomers: {name:?} is in the log")));
        }
        let newcomers = self.newcomers.iter().map(|name| name.trim().to_owned());
        let players: Vec<String> = ids.iter().map(|&id| log.key(id).clone()).chain(newcomers).collect();
        let context = self.context_value.as_ref().map(|typed| setup.context(typed)).transpose()?;

        let model = setup.model()?;
        let league = setup.rated(&model)?;
        let Balanced { teams, quality, is_best, .. } =
            league.balance(&players, self.teams as usize, context)?;
        let verdict = if is_best {
            "the best of all splits"
        } else {
            "the best found; there are too many splits to try all"
        };
        let footer = format!("Match quality: {quality:.3}, {verdict}\n{model}");
        match format {
            Format::Json => write_json(out, &Json { model, teams: &teams, quality, proven_best: is_best }),
            Format::Csv => {
                note(footer);
                let rows = (1..)
                    .zip(&teams)
                    .flat_map(|(number, team)| team.iter().map(move |name| (number, guard_formula(name))));
                write_csv(out, &["team", "player"], rows)
            }
            Format::Table => {
                let chances = league.predict(&teams, &Occasion { context, ..Occasion::default() })?.win;
                let mut table =
                    Table::new([("team", Align::Right), ("wins", Align::Right), ("players", Align::Left)]);
                for ((number, team), chance) in (1..).zip(&teams).zip(chances) {
                    table.row([format!("{number}"), format!("{:.1}%", 100.0 * chance), team.join(", ")]);
                }
                table.write(out)?;
                Ok(writeln!(out, "\n{footer}")?)
            }
        }
    }
}
