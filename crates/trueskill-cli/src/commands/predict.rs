//! `trueskill predict`: the chances in a coming match.

use std::io::Write;

use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Table, bar, guard_formula, note};
use serde::Serialize;
use trueskill::{Forecast, Occasion};

use crate::log_options::LogOptions;
use crate::model_options::{ChosenModel, ModelOptions, Unasked};
use crate::output::{write_csv, write_json};
use crate::roster::{Roster, require_distinct};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill predict results.csv --team Ana --team Ben,Cy
  trueskill predict football.csv --team Peru --team Chile --home Peru --at 2030-06-01
  trueskill predict tennis.csv --model model.toml --team 'Roe, Ana' --team 'Poe, Ben' --in clay";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Predict {
    /// A team: one player, or several with commas between; give two or more
    #[arg(long = "team", value_name = "NAMES", required = true, allow_hyphen_values = true)]
    teams: Vec<String>,

    /// The team that plays at home, by one of its players [default: neutral ground]
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    home: Option<String>,

    /// The date of the match [default: that of the last in the log]
    #[arg(long, value_name = "DATE", allow_negative_numbers = true)]
    at: Option<String>,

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
    #[serde(flatten)]
    forecast: Forecast,
}

impl Predict {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        if self.teams.len() < 2 {
            return Err(Failure::usage("a match needs --team at least twice"));
        }
        let setup = Setup::new(&self.logs, &self.model, Unasked::Fitted)?;
        let log = &setup.loaded.log;
        let roster = Roster::new(log, &self.logs);
        let ids = roster.find_lists(log, &self.teams)?;
        require_distinct(log, &ids.concat())?;
        let home = self.home.as_ref().map(|name| {
            let hosts = roster.find_list(log, name)?;
            let team = ids.iter().position(|team| hosts.iter().all(|host| team.contains(host)));
            team.ok_or_else(|| Failure::usage(format!("--home: {name:?} is not one of the teams")))
        });
        let occasion = Occasion {
            time: self.at.as_ref().map(|text| self.time(text, &setup)).transpose()?,
            home: home.transpose()?,
            context: self.context_value.as_ref().map(|typed| setup.context(typed)).transpose()?,
        };

        let model = setup.model()?;
        if occasion.home.is_some() && model.model.parameters().home_advantage == 0.0 {
            note("The model has no home advantage, so --home changes nothing.");
        }
        let teams: Vec<Vec<_>> =
            ids.iter().map(|team| team.iter().map(|&id| log.key(id).clone()).collect()).collect();
        let forecast = setup.rated(&model)?.predict(&teams, &occasion)?;
        let labels = teams.iter().map(|team| team.join(" + "));
        let Forecast { win, draw, quality, .. } = &forecast;
        match format {
            Format::Json => write_json(out, &Json { model, teams: &teams, forecast }),
            Format::Csv => {
                note(model);
                let rows = labels
                    .zip(win)
                    .map(|(team, win)| (guard_formula(&team).into_owned(), win, draw, quality));
                write_csv(out, &["team", "win", "draw", "quality"], rows)
            }
            Format::Table => {
                let outcome = if teams.len() == 2 { "winner" } else { "first place" };
                let mut table =
                    Table::new([(outcome, Align::Left), ("chance", Align::Right), ("", Align::Left)]);
                for (label, &chance) in
                    labels.zip(win).chain((*draw >= 5e-4).then(|| ("(a draw)".to_owned(), draw)))
                {
                    table.row([label, format!("{:.1}%", 100.0 * chance), bar(chance, 30)]);
                }
                table.write(out)?;
                Ok(writeln!(out, "\nMatch quality: {quality:.3}\n{model}")?)
            }
        }
    }

    fn time(&self, text: &str, setup: &Setup) -> Result<f64, Failure> {
        let scale = setup.loaded.time_scale;
        let time = scale
            .parse(text, self.logs.date_order)
            .map_err(|cause| Failure::usage(format!("--at: {cause}")))?;
        match setup.loaded.log.matches().next_back().map(|game| game.time()) {
            Some(last) if time < last.floor() => Err(Failure::input(format!(
                "--at: {text:?} is before the log's last match, at {}",
                scale.format(last)
            ))),
            _ => Ok(time),
        }
    }
}
