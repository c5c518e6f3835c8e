//! `factorgraph infer`

use std::io::Write;

use clap::Args;
use factorgraph::{Assignment, Ending, Error, Exact, Observer, Posterior, Run, RunState};
use factorgraph_terminal::{Failure, Format, Progress};

use crate::answer::{Answer, Finding, Row};
use crate::method::{Method, Propagation, memory_size};
use crate::model::{Model, ModelArgs};

#[derive(Args)]
pub struct Infer {
    #[command(flatten)]
    model: ModelArgs,

    /// Report only this variable, which can be far cheaper; repeat for more
    #[arg(long, value_name = "VAR")]
    query: Vec<String>,

    /// Find the most probable state of all variables together, instead of marginals
    #[arg(long)]
    map: bool,

    /// How to infer
    #[arg(long, value_enum, default_value = "exact", ignore_case = true)]
    method: Method,

    /// The most memory that exact inference may take, such as 512M or 16GiB
    #[arg(long, value_name = "SIZE", value_parser = memory_size, default_value = "4GiB")]
    memory: u64,

    #[command(flatten)]
    propagation: Propagation,
}

impl Infer {
    pub fn run(&self, format: Format, out: &mut dyn Write) -> Result<(), Failure> {
        if self.method == Method::Exact && self.propagation != Propagation::default() {
            return Err(Failure::usage(
                "--schedule, --damping, --tolerance and --max-sweeps need --method loopy",
            ));
        }
        let progress = Progress::new("reading the network");
        let model = self.model.load(&self.query)?;
        progress.set(if self.method == Method::Exact {
            "planning the junction tree"
        } else {
            "passing messages"
        });
        let answer =
            if self.map { self.most_probable(&model, &progress) } else { self.marginals(&model, &progress) };
        drop(progress);
        answer.map_err(with_advice)?.write(format, out)
    }

    fn tuned<'g>(&self, exact: Exact<'g>, progress: &'g Progress) -> Exact<'g> {
        let report = |done: f64| progress.set(format_args!("exact inference: {:.0}%", 100.0 * done));
        exact.memory_budget(self.memory).on_progress(report)
    }

    fn answer<'m>(
        &self,
        model: &Model,
        ending: Ending,
        log_evidence: Option<f64>,
        finding: Finding<'m>,
    ) -> Answer<'m> {
        let sweeps = (self.method == Method::Loopy).then_some(ending.sweeps);
        Answer { exact: ending.exact, sweeps, log_evidence, normalised: model.network.is_directed(), finding }
    }

    fn marginals<'m>(&self, model: &'m Model, progress: &Progress) -> Result<Answer<'m>, Error> {
        let posterior: Posterior = if self.method == Method::Exact {
            self.tuned(model.exact()?, progress).infer()?
        } else {
            let mut run: Run = Run::new(&model.graph.compile(self.propagation.settings())?);
            run.solve_observed(&mut SweepReporter(progress))?;
            run.posterior()?
        };
        let rows =
            rows(model, |index| Ok(posterior.marginal(model.handles[index])?.probabilities().to_vec()))?;
        Ok(self.answer(model, posterior.ending(), Some(posterior.log_evidence()), Finding::Marginals(rows)))
    }

    fn most_probable<'m>(&self, model: &'m Model, progress: &Progress) -> Result<Answer<'m>, Error> {
        let (best, log_evidence): (Assignment, _) = if self.method == Method::Exact {
            let best = self.tuned(model.graph.exact()?, progress).most_probable()?;
            let evidence_alone = self.tuned(model.graph.exact()?.query([])?, progress).infer()?;
            (best, Some(evidence_alone.log_evidence()))
        } else {
            (model.graph.max_product(self.propagation.settings())?, None)
        };
        let states = rows(model, |index| best.state(model.handles[index]))?;
        let finding = Finding::MostProbable { states, log_probability: best.log_probability() };
        Ok(self.answer(model, best.ending(), log_evidence, finding))
    }
}

fn rows<T>(model: &Model, find: impl Fn(usize) -> Result<T, Error>) -> Result<Vec<Row<'_, T>>, Error> {
    let row = |index: usize| {
        let (variable, observed) =
            (&model.network.variables()[index], model.graph.is_observed(model.handles[index]));
        Ok(Row { variable, observed, found: find(index)? })
    };
    model.asked().into_iter().map(row).collect()
}

/// The engine says what to do; this adds the flags that do it.
fn with_advice(error: Error) -> Failure {
    let flags = match error {
        Error::OverBudget { .. } => " (--memory SIZE, or --method loopy)",
        Error::NotConverged { .. } => " (--max-sweeps, --damping, --schedule)",
        _ => "",
    };
    Failure::input(format!("{error}{flags}"))
}

struct SweepReporter<'p>(&'p Progress);

impl Observer for SweepReporter<'_> {
    fn sweep(&mut self, ending: &Ending, _: &RunState<'_>) {
        self.0.set(format_args!("sweep {}: beliefs moved by {:.1e}", ending.sweeps, ending.step));
    }

    fn wants_messages(&self) -> bool {
        false
    }
}
