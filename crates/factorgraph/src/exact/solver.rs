//! Runs a tree within a memory budget, on the narrowest numbers that are safe, and explains failures.

use super::lists::Lists;
use super::model::{Entries, Finding, Model};
use super::propagation::{Halt, Propagation};
use super::tree::{Goal, Source, Tree};
use crate::numerics::{Number, Wide};
use crate::tables::{Max, Sum, Weight};

/// Progress is reported about once per this many entries.
const REPORT_INTERVAL: f64 = 1e6;

#[derive(Debug)]
pub(crate) enum Failure {
    /// The run needs this many bytes, which is over the budget or more than the system would give.
    Memory(u64),
    /// The evidence on this variable is impossible, given the evidence on the ones before it.
    Evidence(usize),
    /// No joint state has any weight, even without evidence. This variable is part of the reason.
    Model(Option<usize>),
}

pub(crate) struct Solver<'a> {
    pub model: &'a Model<'a>,
    pub tree: &'a Tree,
    pub findings: &'a [Finding],
    pub budget: u64,
}

/// Why a run gave no answer.
enum Stop {
    Memory(u64),
    Zero(Source),
}

/// A whole run on one number type.
type Attempt<T> = fn(&Solver, &mut dyn FnMut(f64)) -> Result<T, Halt>;

impl Solver<'_> {
    /// The distributions that the tree was built for, and the log evidence.
    pub fn distributions(&self, progress: &mut dyn FnMut(f64)) -> Result<(Lists<f64>, f64), Failure> {
        self.solve(sums::<f64>, sums::<Wide>, progress).map_err(|stop| self.explain(stop))
    }

    /// A joint state of the greatest weight, and the logarithm of that weight.
    pub fn best_state(&self, progress: &mut dyn FnMut(f64)) -> Result<(Vec<usize>, f64), Failure> {
        self.solve(maxima::<f64>, maxima::<Wide>, progress).map_err(|stop| self.explain(stop))
    }

    fn solve<T>(
        &self,
        narrow: Attempt<T>,
        wide: Attempt<T>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<T, Stop> {
        let mut need = 0;
        for (attempt, bytes) in [(narrow, self.tree.memory::<f64>()), (wide, self.tree.memory::<Wide>())] {
            need = bytes;
            if need > self.budget {
                break;
            }
            match attempt(self, progress) {
                Ok(answer) => return Ok(answer),
                Err(Halt::Zero(source)) => return Err(Stop::Zero(source)),
                Err(Halt::OutOfMemory) => break,
                Err(Halt::Underflow) => {}
            }
        }
        Err(Stop::Memory(need))
    }

    /// Finds an observation that a zero depends on, by bisection among those next to its tables.
    fn explain(&self, stop: Stop) -> Failure {
        let mut pending = match stop {
            Stop::Memory(need) => return Failure::Memory(need),
            Stop::Zero(source) => vec![source],
        };
        let mut core = Model { sizes: self.model.sizes.clone(), ..Model::default() };
        while let Some(source) = pending.pop() {
            if let Source::Cluster(cluster) = source {
                pending.extend(self.tree.members[cluster as usize].iter().map(|member| member.source));
            } else if let Source::Table(table) = source {
                let values = Entries::Borrowed(&self.model.tables[table as usize][..]);
                core.push(self.model.scopes[table as usize].iter().copied(), values);
            }
        }
        let mut suspects: Vec<usize> =
            core.scopes.items().iter().map(|&variable| variable as usize).collect();
        suspects.retain(|&variable| self.findings[variable] != Finding::Nothing);
        suspects.sort_unstable();
        suspects.dedup();

        // With less evidence the tree may outgrow the budget; that counts as possible.
        let is_possible_before = |&suspect: &usize| {
            let mut findings = self.findings.to_vec();
            findings[suspect..].fill(Finding::Nothing);
            Tree::build(&core, &findings, Goal::Distributions(Lists::default())).is_none_or(|tree| {
                let solver = Solver { model: &core, tree: &tree, findings: &findings, budget: self.budget };
                !matches!(solver.solve(sums::<f64>, sums::<Wide>, &mut |_| {}), Err(Stop::Zero(_)))
            })
        };
        match suspects.partition_point(is_possible_before).checked_sub(1) {
            Some(last) => Failure::Evidence(suspects[last]),
            None => Failure::Model(core.scopes.items().iter().min().map(|&variable| variable as usize)),
        }
    }
}

fn sums<N: Weight>(solver: &Solver, progress: &mut dyn FnMut(f64)) -> Result<(Lists<f64>, f64), Halt> {
    let mut advance = meter(2.0 * solver.tree.work, progress);
    let run = Propagation::<N>::collect::<Sum>(solver.model, solver.tree, solver.findings, &mut advance)?;
    let log_evidence = run.total.ln().to_f64();
    Ok((run.distribute(&mut advance), log_evidence))
}

fn maxima<N: Weight>(solver: &Solver, progress: &mut dyn FnMut(f64)) -> Result<(Vec<usize>, f64), Halt> {
    let mut advance = meter(solver.tree.work, progress);
    let run = Propagation::<N>::collect::<Max>(solver.model, solver.tree, solver.findings, &mut advance)?;
    Ok((run.decode(), run.total.ln().to_f64()))
}

/// Turns counts of entries into occasional reports of the fraction done.
fn meter(work: f64, progress: &mut dyn FnMut(f64)) -> impl FnMut(usize) {
    let (mut done, mut reported) = (0.0, 0.0);
    move |entries| {
        done += entries as f64;
        if done - reported >= REPORT_INTERVAL {
            reported = done;
            progress(done / work);
        }
    }
}
