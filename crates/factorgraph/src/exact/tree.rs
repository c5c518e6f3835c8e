//! The junction tree of a model: which tables meet in which cluster, and where messages are kept.
//!
//! Every table and message has its axes in the order of elimination, so a set of a cluster's axes is
//! all that it takes to line one up with the cluster.

use smallvec::SmallVec;

use super::linking::Linker;
use super::lists::Lists;
use super::model::{Finding, Model};
use super::ordering::{find_order, steps};
use crate::tables::Axes;

/// The step of a variable whose state was known when the tree was built.
pub(super) const FIXED: u32 = u32::MAX;
/// The step of a variable that was left out as barren.
pub(super) const PRUNED: u32 = u32::MAX - 1;

/// What a tree is built to answer.
pub(crate) enum Goal {
    /// The joint distribution over each of these lists of variables.
    Distributions(Lists<u32>),
    BestState,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Source {
    Table(u32),
    /// The message of a child cluster.
    Cluster(u32),
    /// One of the goal's distributions, which is read out here.
    Readout(u32),
    #[default]
    None,
}

/// Something over a subset of a cluster's axes.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub source: Source,
    pub axes: Axes,
    /// Where its values start in the run's memory. Readouts have none there, and tables may share them.
    pub offset: usize,
}

pub(super) struct Cluster {
    /// How many of its leading axes it eliminates. The others are those of its message.
    pub eliminated: u8,
    pub is_root: bool,
    /// Whether there is a readout here or below.
    pub is_read: bool,
    /// Where its message starts in the run's memory: after all of its members.
    pub offset: usize,
}

#[derive(Default)]
pub(crate) struct Tree {
    /// For each variable, the step at which it is eliminated, or [`FIXED`] or [`PRUNED`].
    pub(super) step_of: Vec<u32>,
    /// The variable that each step eliminates, and its size.
    pub(super) steps: Vec<(u32, usize)>,
    /// Children come before their parents.
    pub(super) clusters: Vec<Cluster>,
    /// The axes of each cluster, as ascending steps.
    pub(super) axes: Lists<u32>,
    pub(super) members: Lists<Member>,
    /// The tables with no free variable.
    pub(super) constants: Vec<u32>,
    pub(crate) readouts: Lists<u32>,
    /// The entries of all tables and messages.
    pub(super) stored: usize,
    /// The most entries that one cluster sends down at once.
    pub(super) outgoing: usize,
    /// The entries of all clusters, which are visited but never stored.
    pub(crate) work: f64,
    pub(crate) largest_cluster: usize,
}

impl Tree {
    /// Builds the tree, with observed variables absorbed and barren ones left out. Allocates no table.
    /// `None` if the tables would have more entries than can be counted.
    pub(crate) fn build(model: &Model, findings: &[Finding], goal: Goal) -> Option<Self> {
        let mut tree = Self { step_of: vec![0; model.sizes.len()], ..Self::default() };
        let mut dropped = vec![false; model.tables.len()];
        if let Goal::Distributions(readouts) = goal {
            let mut matters: Vec<bool> =
                findings.iter().map(|finding| *finding != Finding::Nothing).collect();
            readouts.items().iter().for_each(|&variable| matters[variable as usize] = true);
            for (variable, table) in model.barren(&matters) {
                (tree.step_of[variable], dropped[table]) = (PRUNED, true);
            }
            tree.readouts = readouts;
        }

        // Until the order is known, `step_of` numbers the free variables.
        let mut sizes = Vec::with_capacity(model.sizes.len());
        for ((step, &size), finding) in tree.step_of.iter_mut().zip(&model.sizes).zip(findings) {
            if *step == PRUNED {
            } else if size == 1 || matches!(finding, Finding::State(_)) {
                *step = FIXED;
            } else {
                *step = sizes.len() as u32;
                sizes.push(size);
            }
        }
        let tables = (0..).map(Source::Table).zip(model.scopes.iter()).zip(dropped);
        let tables = tables.filter_map(|(table, dropped)| (!dropped).then_some(table));
        let mut sources = Vec::with_capacity(model.tables.len() + tree.readouts.len());
        let mut scopes = Lists::with_capacity(sources.capacity(), model.scopes.items().len() + sizes.len());
        for (source, scope) in tables.chain((0..).map(Source::Readout).zip(tree.readouts.iter())) {
            let free =
                scope.iter().map(|&variable| tree.step_of[variable as usize]).filter(|&free| free != FIXED);
            if free.clone().next().is_some() {
                sources.push(source);
                scopes.push(free);
            } else if let Source::Table(table) = source {
                tree.constants.push(table);
            }
        }

        let order = find_order(&sizes, &scopes).filter(|order| order.cost < usize::MAX as f64 / 64.0)?;
        let step_of_free = steps(&order);
        tree.steps = vec![(0, 0); sizes.len()];
        for (variable, step) in tree.step_of.iter_mut().enumerate().filter(|(_, step)| **step < PRUNED) {
            *step = step_of_free[*step as usize];
            tree.steps[*step as usize] = (variable as u32, model.sizes[variable]);
        }
        let mut clusters = order.clusters;
        for lists in [&mut clusters, &mut scopes] {
            for list in 0..lists.len() {
                lists[list].iter_mut().for_each(|free| *free = step_of_free[*free as usize]);
                lists[list].sort_unstable();
            }
        }
        Linker::new(&mut tree, model).link(&clusters, &sources, &scopes);
        Some(tree)
    }

    /// Whether the tree can run with this evidence.
    pub(crate) fn admits(&self, model: &Model, findings: &[Finding]) -> bool {
        self.step_of.iter().zip(&model.sizes).zip(findings).all(|((&step, &size), finding)| match step {
            FIXED => size == 1 || matches!(finding, Finding::State(_)),
            PRUNED => *finding == Finding::Nothing,
            _ => true,
        })
    }

    /// Whether every observed variable is absorbed, so that building again would gain nothing.
    pub(crate) fn absorbs_all(&self, findings: &[Finding]) -> bool {
        self.step_of
            .iter()
            .zip(findings)
            .all(|(&step, finding)| step == FIXED || !matches!(finding, Finding::State(_)))
    }

    /// The bytes of tables and messages in a run on numbers of type `N`.
    pub(crate) fn memory<N>(&self) -> u64 {
        (self.stored as u64 + self.outgoing as u64).saturating_mul(size_of::<N>() as u64)
    }

    pub(super) fn sizes(&self, axes: &[u32]) -> SmallVec<[usize; 16]> {
        axes.iter().map(|&step| self.steps[step as usize].1).collect()
    }
}
