//! The options that choose and tune a method of inference.

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use factorgraph::Settings;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// A junction tree; refused if it needs more than --memory
    Exact,
    /// Loopy belief propagation: quick, approximate, and sometimes far off
    Loopy,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Schedule {
    /// Branches once; loops forward and back until they settle
    #[value(alias = "auto", alias = "tree")]
    Automatic,
    /// Each table in turn, using the newest messages
    Sequential,
    /// All tables at once, using the messages of the sweep before
    #[value(alias = "parallel")]
    Flooding,
    /// The table whose inputs have changed most goes next
    Residual,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Belief propagation")]
pub struct Propagation {
    /// The order of messages [default: automatic]
    #[arg(long, value_enum, ignore_case = true)]
    schedule: Option<Schedule>,

    /// The share of each old message to keep, from 0 to below 1 [default: raised from 0 if the run oscillates]
    #[arg(long, value_name = "SHARE", value_parser = |text: &str| number_in(text, 0.0..1.0, "at least 0 and below 1"))]
    damping: Option<f64>,

    /// How far any probability may still be from settling [default: 1e-9]
    #[arg(long, value_name = "P", value_parser = |text: &str| number_in(text, 0.0..f64::INFINITY, "at least 0"))]
    tolerance: Option<f64>,

    /// Give up after this many sweeps [default: 1000]
    #[arg(long, value_name = "N")]
    max_sweeps: Option<std::num::NonZeroUsize>,
}

fn number_in(text: &str, range: std::ops::Range<f64>, words: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| format!("it must be a number, {words}"))
}

impl Propagation {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::new().schedule(match self.schedule {
            None | Some(Schedule::Automatic) => factorgraph::Schedule::Automatic,
            Some(Schedule::Sequential) => factorgraph::Schedule::Sequential,
            Some(Schedule::Flooding) => factorgraph::Schedule::Flooding,
            Some(Schedule::Residual) => factorgraph::Schedule::Residual,
        });
        settings = self.damping.into_iter().fold(settings, Settings::damping);
        settings = self.tolerance.into_iter().fold(settings, Settings::tolerance);
        self.max_sweeps.map(usize::from).into_iter().fold(settings, Settings::max_sweeps)
    }
}

/// A bare `K`, `M`, `G` or `T` is binary, as it is for `sort -S` or `java -Xmx`.
pub fn memory_size(text: &str) -> Result<u64, &'static str> {
    let is_bare = text.to_lowercase().ends_with(['k', 'm', 'g', 't']);
    let size: Result<ByteSize, _> = format!("{text}{}", if is_bare { "iB" } else { "" }).parse();
    size.map(|size| size.as_u64()).map_err(|_| "give a size such as 512M, 16GiB or 2GB")
}
