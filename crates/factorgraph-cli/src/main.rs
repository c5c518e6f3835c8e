//! The `factorgraph` command.

mod answer;
mod convert;
mod evidence;
mod explain;
mod infer;
mod info;
mod method;
mod model;
mod names;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use factorgraph_terminal::{Completions, Options, run};

/// Exact and approximate inference on Bayesian networks and Markov random fields
#[derive(Parser)]
#[command(
    name = "factorgraph",
    version,
    after_help = "\
Examples:
  factorgraph infer asia.bif --observe xray=yes --query lung
  factorgraph info asia.bif
  factorgraph convert asia.bif asia.net
  factorgraph explain asia.bif --observe xray=yes -o trace.html

Exit status: 0 for an answer, 1 for bad input or no trustworthy answer, 2 for a wrong call."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Marginals and the probability of the evidence, or the most probable state
    #[command(after_help = "\
Examples:
  factorgraph infer asia.bif --observe smoke=yes --observe dysp=yes
  factorgraph infer asia.bif --evidence patient.json --query lung --format json
  factorgraph infer asia.bif --observe xray=yes --map
  factorgraph infer grid.uai --evidence grid.uai.evid --memory 16G
  factorgraph infer grid.uai --method loopy --schedule residual --damping 0.5")]
    Infer(infer::Infer),

    /// Size, loops, and the memory that exact inference would need
    #[command(after_help = "\
Examples:
  factorgraph info asia.bif
  factorgraph info grid.uai --evidence grid.uai.evid --query 0 --format json")]
    Info(info::Info),

    /// Convert between BIF, XMLBIF, NET and UAI, or to DOT, by extension
    #[command(after_help = "\
Examples:
  factorgraph convert asia.bif asia.net
  factorgraph convert asia.net asia.dot && dot -Tsvg asia.dot > asia.svg")]
    Convert(convert::Convert),

    /// Show belief propagation message by message, as a page, a picture or text
    #[command(after_help = "\
Messages are passed on the network as it is drawn. If it has loops, that is approximate, and
the exact answer is shown behind each belief.

Examples:
  factorgraph explain asia.bif --observe xray=yes -o trace.html
  factorgraph explain asia.bif --schedule flooding | less
  factorgraph explain asia.bif -o graph.svg")]
    Explain(explain::Explain),

    /// Print a shell completion script
    #[command(after_help = "\
Examples:
  factorgraph completions bash > ~/.local/share/bash-completion/completions/factorgraph
  factorgraph completions fish > ~/.config/fish/completions/factorgraph.fish")]
    Completions(Completions),
}

fn main() -> ExitCode {
    let Cli { command, options } = Cli::parse();
    run(|out| {
        options.start_threads()?;
        match command {
            Command::Infer(infer) => infer.run(options.format, out),
            Command::Info(info) => info.run(options.format, out),
            Command::Convert(convert) => convert.run(),
            Command::Explain(explain) => explain.run(options.format, out),
            Command::Completions(completions) => completions.write::<Cli>(out),
        }
    })
}
