//! `factorgraph explain`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use factorgraph_explain::{Explainer, Explanation};
use factorgraph_terminal::{Failure, Format, OutputFile, Progress, note};

use crate::method::{Method, Propagation};
use crate::model::ModelArgs;

#[derive(Args)]
pub struct Explain {
    #[command(flatten)]
    model: ModelArgs,

    /// Write a page (.html), a picture (.svg) or the text (.txt), instead of printing the text
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// List only this variable's belief; repeat for more
    #[arg(long, value_name = "VAR")]
    query: Vec<String>,

    /// Show max-product, which finds the most probable state, instead of sum-product
    #[arg(long)]
    map: bool,

    /// With `exact`, refuse a network whose loops make the messages approximate
    #[arg(long, value_enum, default_value = "loopy", ignore_case = true, hide_possible_values = true)]
    method: Method,

    #[command(flatten)]
    propagation: Propagation,
}

fn renderer(path: &Path) -> Result<fn(&Explanation) -> String, Failure> {
    let name = path.to_string_lossy().to_lowercase();
    match name.trim_end_matches(".gz").rsplit('.').next() {
        Some("html" | "htm") => Ok(Explanation::html),
        Some("svg") => Ok(Explanation::svg),
        Some("txt" | "-") => Ok(|explanation| format!("{explanation}\n")),
        _ => Err(Failure::usage(format!(
            "cannot tell what to write to {}; end it in .html, .svg or .txt",
            path.display()
        ))),
    }
}

impl Explain {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        let target = match &self.output {
            Some(path) => Some((renderer(path)?, OutputFile::new(path, self.model.files())?)),
            None if format != Format::Table => {
                return Err(Failure::usage("a trace has no CSV or JSON form; use `infer`"));
            }
            None => None,
        };
        let progress = Progress::new("recording the run");
        let model = self.model.load(&self.query)?;

        let title = self.model.model.file_name().unwrap_or_default().to_string_lossy();
        let explainer = Explainer::new(&model.graph)
            .title(&title)
            .settings(self.propagation.settings())
            .focus(model.asked().into_iter().map(|index| model.handles[index]));
        let explanation = if self.map { explainer.max_product() } else { explainer }.record()?;
        drop(progress);

        let ending = explanation.posterior().ending();
        if self.method == Method::Exact && !ending.exact {
            let cause = "these messages are approximate; leave out --method exact to see them, with the exact answer behind";
            return Err(Failure::input(cause));
        }
        match target {
            Some((render, file)) => file.write(|file| file.write_all(render(&explanation).as_bytes()))?,
            None => writeln!(out, "{explanation}")?,
        }
        if !ending.converged {
            note(format_args!(
                "note: the run had not converged after {} sweeps, and the trace shows how",
                ending.sweeps
            ));
        }
        Ok(())
    }
}
