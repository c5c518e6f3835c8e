//! The command line that every lesson has.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};
use factorgraph_explain::Explanation;

use crate::{print_block, say};

/// A lesson on factor graphs. docs/tutorial.md goes through them all in order.
#[derive(Parser)]
pub struct Lesson {
    /// Write a page that steps through the run
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print every message of the run after the lesson
    #[arg(long)]
    trace: bool,
    /// Write a picture of the run
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Which run, where the lesson has several; it lists them at its end [default: the first]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// What the picture shows
    #[arg(long, requires = "svg", default_value = "graph")]
    picture: Picture,
}

#[derive(Clone, Copy, ValueEnum)]
enum Picture {
    /// The graph with its final beliefs
    Graph,
    /// The first step that fits a Gaussian
    Moments,
    /// The step size and the true error by sweep
    Convergence,
}

impl Lesson {
    /// Reads the command line and prints the title.
    pub fn begin(title: &str) -> Self {
        let lesson = Self::parse();
        print_block([title, &"═".repeat(title.chars().count())]);
        lesson
    }

    /// Writes what the command line asked for, from one of these named runs.
    pub fn end(self, runs: &[(&str, &Explanation)]) -> Result<()> {
        let names = runs.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
        let wanted = |name: &str| self.run.as_ref().is_none_or(|run| run.eq_ignore_ascii_case(name));
        let (_, run) = runs.iter().find(|(name, _)| wanted(name)).with_context(|| {
            format!("this lesson has no run {:?}; it has {names}", self.run.as_deref().unwrap_or_default())
        })?;

        if self.trace {
            say!("{run}");
        }
        if let Some(path) = &self.svg {
            write(path, &self.picture.of(run)?)?;
        }
        match &self.html {
            Some(path) => write(path, &run.html())?,
            None => say!("To step through this in a browser, add `-- --html lesson.html` to the command."),
        }
        if runs.len() > 1 {
            say!("`--run NAME` picks the run that the page shows: {names}.");
        }
        Ok(())
    }
}

impl Picture {
    fn of(self, run: &Explanation) -> Result<String> {
        match self {
            Self::Graph => Ok(run.svg()),
            Self::Moments => (0..run.steps().len())
                .find_map(|step| run.moment_matching_svg(step))
                .context("this run matches no moments"),
            Self::Convergence => run.convergence_svg().context("this run sends each message only once"),
        }
    }
}

fn write(path: &Path, contents: &str) -> Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    say!("Wrote {}.", path.display());
    Ok(())
}
