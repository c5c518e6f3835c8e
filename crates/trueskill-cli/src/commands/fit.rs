//! `trueskill fit`: learns a model from the log.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};
use factorgraph_terminal::{Align, Failure, Format, OutputFile, Table, note};
use serde::Serialize;
use trueskill::{Fitted, Parameter};

use crate::log_options::LogOptions;
use crate::model_file::ModelFile;
use crate::model_options::{ChosenModel, ModelOptions, Unasked, rounded};
use crate::output::{write_csv, write_json};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill fit results.csv -o model.toml
  trueskill fit tennis.csv --context surface --mu 0 --beta 1
  trueskill rate results.csv --model model.toml";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Fit {
    /// Save the model as a TOML file, for --model
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,

    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(Serialize)]
struct Json<'a> {
    model: ChosenModel,
    matches: usize,
    log_loss: f64,
    parameters: &'a [Row],
    unsupported: Vec<&'static str>,
}

/// A parameter with its 95% interval, if it was learned.
#[derive(Serialize)]
struct Row {
    parameter: &'static str,
    value: f64,
    low: Option<f64>,
    high: Option<f64>,
}

impl Fit {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let inputs = self.logs.paths.iter().chain(self.model.files());
        let file = self.output.as_ref().map(|path| OutputFile::new(path, inputs)).transpose()?;
        let setup = Setup::new(&self.logs, &self.model, Unasked::FittedAlways)?;
        let fitted = setup.fitting(|fit| fit.run())?;
        if let Some((file, path)) = file.zip(self.output.as_ref()) {
            let saved = ModelFile::new(fitted.model, setup.context_column.clone(), setup.loaded.time_scale);
            file.write(|out| saved.write(out))?;
            note(format_args!("Wrote {}.", path.display()));
        }

        let row = |(parameter, value): (Parameter, f64)| {
            let (low, high) = fitted.interval(parameter).map(|range| range.into_inner()).unzip();
            Row { parameter: parameter.name(), value, low, high }
        };
        let rows: Vec<Row> = fitted.model.parameters().in_use().map(row).collect();
        let (model, Fitted { matches, log_loss, .. }) = (setup.name(&fitted), &fitted);
        let unsupported: Vec<_> = fitted.unsupported.iter().rev().map(|switch| switch.name()).collect();
        let mut footer =
            format!("Model: {}, on {matches} matches, with log loss {log_loss:.4} on them.", model.name);
        if !unsupported.is_empty() {
            footer += &format!("\nThe log does not support: {}.", unsupported.join(", "));
        }
        match format {
            Format::Json => write_json(
                out,
                &Json { model, matches: *matches, log_loss: *log_loss, parameters: &rows, unsupported },
            ),
            Format::Csv => {
                note(footer);
                write_csv(out, &["parameter", "value", "low", "high"], rows)
            }
            Format::Table => {
                let mut table = Table::new([
                    ("parameter", Align::Left),
                    ("value", Align::Right),
                    ("95% interval", Align::Left),
                ]);
                for Row { parameter, value, low, high } in rows {
                    let interval =
                        low.zip(high).map(|(low, high)| format!("{} to {}", rounded(low), rounded(high)));
                    table.row([parameter, &rounded(value), &interval.unwrap_or_default()]);
                }
                table.write(out)?;
                Ok(writeln!(out, "\n{footer}")?)
            }
        }
    }
}
