//! The logs that a subcommand reads, and how.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use factorgraph_terminal::{Failure, Progress, note};
use trueskill_logs::{DateOrder, DecimalMark, Input, LoadedLog, Options, Role, read_logs};

#[derive(Args)]
#[command(next_help_heading = "Reading the log")]
pub struct LogOptions {
    /// Match logs: CSV, TSV, xlsx or ods, gzipped or not; - is standard input
    #[arg(required = true, value_name = "LOG", value_hint = ValueHint::FilePath, help_heading = None)]
    pub paths: Vec<PathBuf>,

    /// Say which header has a role; repeat a role for a team in several columns
    ///
    /// One row per player: match, player, rank, score, result, team, weight, home.
    /// Winner and loser: winner, loser, winner_score, loser_score, draw.
    /// Two sides: side_a, side_b, score_a, score_b, result, neutral.
    /// Any layout: time. ROLE= with no header leaves a column out.
    #[arg(long = "column", value_name = "ROLE=HEADER", value_parser = role_and_header, verbatim_doc_comment)]
    columns: Vec<(Role, String)>,

    /// Give players a skill offset per value of this column (surface, map, mode)
    #[arg(long, value_name = "COLUMN")]
    pub context: Option<String>,

    /// The sheet of a workbook, by name or number; may be repeated
    #[arg(long = "sheet", value_name = "SHEET")]
    sheets: Vec<String>,

    /// Split a cell into teammates at this text, such as "&"
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub team_separator: Option<String>,

    /// How to read 01/02/03 if the log does not tell: dmy, mdy or ymd
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,

    /// The decimal mark in 1.234 and 1,234 if the log does not tell: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,

    /// Keep apart names that differ in letter case, spacing or Unicode form
    #[arg(long)]
    pub exact_names: bool,
}

fn role_and_header(text: &str) -> Result<(Role, String), String> {
    let (role, header) = text.split_once('=').ok_or("expected ROLE=HEADER, such as time=Played")?;
    Ok((role.parse()?, header.to_owned()))
}

impl LogOptions {
    pub fn reader_options(&self) -> Options {
        let mut options = Options::default();
        options.columns.clone_from(&self.columns);
        options.columns.extend(self.context.clone().map(|header| (Role::Context, header)));
        options.sheets.clone_from(&self.sheets);
        options.team_separator.clone_from(&self.team_separator);
        options.date_order = self.date_order;
        options.decimal_mark = self.decimal;
        options.exact_names = self.exact_names;
        options
    }

    /// Reads the logs, which may be empty, and notes their summary.
    pub fn load_with(&self, options: &Options) -> Result<LoadedLog, Failure> {
        let progress = Progress::new("Reading the log");
        let inputs: Vec<Input> = self.paths.iter().map(Input::from_path).collect();
        let loaded = read_logs(&inputs, options)?;
        drop(progress);
        note(&loaded.summary);
        Ok(loaded)
    }

    pub fn require_matches(&self, loaded: LoadedLog) -> Result<LoadedLog, Failure> {
        if loaded.log.is_empty() {
            let names: Vec<String> = self.paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Failure::input(format!("{}: there is no match with a result", names.join(", "))));
        }
        Ok(loaded)
    }
}
