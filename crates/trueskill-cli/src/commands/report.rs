//! `trueskill report`: one page to share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use factorgraph_terminal::{Failure, OutputFile, Progress, note};

use crate::leaderboard::{Filters, records};
use crate::log_options::LogOptions;
use crate::model_options::{ModelOptions, Unasked};
use crate::report::{Report, Upsets};
use crate::setup::Setup;

const EXAMPLES: &str = "\
Examples:
  trueskill report results.csv -o league.html
  trueskill report club.xlsx -o club.html --title 'Tuesday club' --fit
  trueskill report football.csv -o football.html --active-since 2020-01-01";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ReportOptions {
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: PathBuf,

    /// The page's heading [default: the log's name]
    #[arg(long)]
    title: Option<String>,

    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    logs: LogOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl ReportOptions {
    pub fn run(&self) -> Result<(), Failure> {
        let file = OutputFile::new(&self.output, self.logs.paths.iter().chain(self.model.files()))?;
        let mut setup = Setup::with_scores(&self.logs, &self.model, Unasked::Published)?;
        setup.loaded = self.logs.require_matches(setup.loaded)?;
        let (loaded, chosen) = (&setup.loaded, setup.model()?);
        let mut league = setup.league(&chosen)?;

        let (log, progress, mut upsets) = (&loaded.log, Progress::new("Rating"), Upsets::default());
        let explain = |error| setup.explain(error);
        league.rate_log_with_previews(log, |preview| upsets.consider(preview)).map_err(explain)?;
        let ratings = log.keys().map(|name| league.rating(name));
        let standings = self.filters.standings(loaded, ratings, &records(log), self.logs.date_order)?;
        drop(progress);
        let curves = setup.curves(&chosen, None)?;

        let title = self.title.clone().unwrap_or_else(|| title_of(&self.logs.paths));
        let report = Report { loaded, chosen: &chosen, league: &league, curves: &curves, upsets: &upsets };
        let page = report.page(title, &standings)?;
        file.write(|out| page.write(out))?;
        note(format_args!("{chosen}\nWrote {}.", self.output.display()));
        Ok(())
    }
}

/// `spring_league.csv.gz` is "Spring league". The folder is left out, since the page is for others.
fn title_of(paths: &[PathBuf]) -> String {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let name = match paths {
        [path] if path.extension().is_some_and(|end| end == "gz") => stem(Path::new(&stem(path))),
        [path] if path != Path::new("-") => stem(path),
        _ => "Ratings".to_owned(),
    };
    let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
