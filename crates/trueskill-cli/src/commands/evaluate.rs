//! `trueskill evaluate`: how well the fitted model, the published one and Elo forecast the end of the log.

use std::io::Write;

use clap::Args;
use factorgraph_terminal::{Align, Failure, Format, Table, note};
use serde::Serialize;
use trueskill::Score;

use crate::log_options::LogOptions;
use crate::model_options::{ChosenModel, ModelOptions, Unasked};
use crate::output::{write_csv, write_json};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill evaluate results.csv
  trueskill evaluate tennis.csv --context surface --holdout 0.1";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Evaluate {
    /// The share of matches, at the end of the log, that is forecast rather than fitted
    #[arg(long, value_name = "SHARE", default_value_t = 0.3, value_parser = share, allow_negative_numbers = true)]
    holdout: f64,

    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| *share > 0.0 && *share < 1.0).ok_or("expected a number between 0 and 1")
}

#[derive(Serialize)]
struct Json<'a> {
    model: ChosenModel,
    scored: usize,
    models: [Named<'a>; 3],
}

#[derive(Serialize)]
struct Named<'a> {
    name: &'static str,
    #[serde(flatten)]
    score: &'a Score,
}

impl Evaluate {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let setup = Setup::new(&self.logs, &self.model, Unasked::Fitted)?;
        let backtest = setup.fitting(|fit| fit.backtest(self.holdout))?;
        if setup.choice.file.is_some() && !setup.choice.must_fit {
            note(
                "The saved model stands in for the fitted one. If it has seen these matches, its score flatters it.",
            );
        }
        let (model, scored) = (setup.name(&backtest.fit), backtest.scored);
        let models =
            [("fitted", &backtest.fitted), ("published", &backtest.published), ("elo", &backtest.elo)]
                .map(|(name, score)| Named { name, score });
        let footer =
            format!("Each of the last {scored} matches was forecast before it was learned.\n{model}");
        match format {
            Format::Json => write_json(out, &Json { model, scored, models }),
            Format::Csv => {
                note(footer);
                let header =
                    ["name", "log_loss", "accuracy", "calibration_error", "versus_elo", "standard_error"];
                let rows = models.map(|Named { name, score }| {
                    (
                        name,
                        score.log_loss,
                        score.accuracy,
                        score.calibration_error,
                        score.versus_elo,
                        score.standard_error,
                    )
                });
                write_csv(out, &header, rows)
            }
            Format::Table => {
                write_scores(out, &models)?;
                writeln!(
                    out,
                    "\nLower log loss is better; ± is one standard error. How often forecasts came true:\n"
                )?;
                write_calibration(out, &models)?;
                Ok(writeln!(out, "\n{footer}")?)
            }
        }
    }
}

fn table<'a>(first: &'a str, numbers: impl IntoIterator<Item = &'a str>) -> Table {
    Table::new([(first, Align::Left)].into_iter().chain(numbers.into_iter().map(|name| (name, Align::Right))))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn write_scores(out: &mut dyn Write, models: &[Named<'_>]) -> std::io::Result<()> {
    let mut table = table("model", ["log loss", "accuracy", "calibration error", "against Elo"]);
    for &Named { name, score } in models {
        let error = score.standard_error.map(|error| format!(" ± {error:.4}")).unwrap_or_default();
        let difference =
            if name == "elo" { String::new() } else { format!("{:+.4}{error}", score.versus_elo) };
        let log_loss = format!("{:.4}", score.log_loss);
        table.row([
            name.to_owned(),
            log_loss,
            percent(score.accuracy),
            percent(score.calibration_error),
            difference,
        ]);
    }
    table.write(out)
}

fn write_calibration(out: &mut dyn Write, models: &[Named<'_>]) -> std::io::Result<()> {
    let mut table = table("forecast", models.iter().map(|model| model.name));
    for tenth in 0..10 {
        let cell = |model: &Named<'_>| {
            let bin =
                model.score.calibration.iter().find(|bin| (bin.from * 10.0).round() == f64::from(tenth));
            bin.map(|bin| format!("{} of {:5.0}", percent(bin.observed), bin.count.ceil()))
                .unwrap_or_default()
        };
        table.row(
            [format!("{} to {}%", 10 * tenth, 10 * tenth + 10)].into_iter().chain(models.iter().map(cell)),
        );
    }
    table.write(out)
}
