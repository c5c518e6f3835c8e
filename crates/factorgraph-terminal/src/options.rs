use std::io::Write;

use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;

use crate::exit::Failure;

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Aligned and rounded, for people
    #[default]
    Table,
    /// Comma-separated, with every digit
    Csv,
    /// One JSON object, with every digit
    Json,
}

/// The options of every subcommand; include them with `#[command(flatten)]`.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
pub struct Options {
    /// How to print results
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        ignore_case = true,
        help_heading = "Global options"
    )]
    pub format: Format,

    /// Threads for large jobs; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

impl Options {
    /// Sizes rayon's global pool. Without `--threads`, no thread starts until a job needs one.
    ///
    /// # Errors
    /// The threads cannot be started.
    pub fn start_threads(&self) -> Result<(), Failure> {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads.into()).use_current_thread().build_global();
        pool.map_err(|error| Failure::input(format!("cannot start {threads} threads: {error}")))
    }
}

/// The arguments of a `completions` subcommand.
#[derive(Clone, Debug, Args)]
pub struct Completions {
    /// The shell to write a script for
    shell: Shell,
}

impl Completions {
    /// Writes the completion script of the command `C`.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write<C: CommandFactory>(&self, out: &mut dyn Write) -> Result<(), Failure> {
        let mut command = C::command();
        let name = command.get_name().to_owned();
        // The generator panics if a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, name, &mut script);
        Ok(out.write_all(&script)?)
    }
}
