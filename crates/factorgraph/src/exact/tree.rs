//! The junction tree of a model: which tables meet in which cluster, and where messages are kept.
//!
//! Every table and message has its axes in the order of elimination, so a set of a cluster's axes is
//! all that it takes to line one up with the cluster.

use smallvec::SmallVec;

use super::lists::Lists;
use super::model::{Finding, Model};
use super::ordering::{find_order, steps};
use crate::tables::{Axes, axes_of, entries};

/// The step of a variable whose state was known when the tree was built.
pub(super) const FIXED: u32 = u32::MAX;
/// The step of a variable that was left out as barren.
pub(super) const PRUNED: u32 = u32::MAX - 1;

/// A large cluster eliminates at most this many joint states at once (or one variable). Merging more
/// gains little, and this way the memory budget bounds the time as well.
const MOST_MERGED_STATES: usize = 32;
/// A cluster with fewer entries is too cheap to rearrange.
const SMALL_CLUSTER: usize = 256;
/// Members are first multiplied together in clusters at least this many times smaller.
const GROUP_SHRINKAGE: usize = 6;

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
    /// Where its values start in the run's memory. Readouts have none there.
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
        tree.link(&clusters, &sources, &scopes);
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

    /// Turns the cluster of each step into a tree, merging those that lie within a child.
    fn link(&mut self, clusters: &Lists<u32>, sources: &[Source], scopes: &Lists<u32>) {
        let count = clusters.len();
        // A merged cluster has the axes of its first step, and is complete at its last.
        let mut first: Vec<usize> = (0..count).collect();
        let mut is_last = vec![true; count];
        for (step, cluster) in clusters.iter().enumerate() {
            let Some(parent) = cluster.get(1).map(|&parent| parent as usize) else { continue };
            if first[parent] == parent && clusters[parent].len() + 1 == cluster.len() {
                let sizes = self.sizes(&clusters[first[step]]);
                let merged: usize = sizes[..sizes.len() + 2 - cluster.len()].iter().product();
                if merged <= MOST_MERGED_STATES || sizes.iter().product::<usize>() <= SMALL_CLUSTER {
                    (first[parent], is_last[step]) = (first[step], false);
                }
            }
        }
        let homes = scopes.iter().enumerate().map(|(index, scope)| (first[scope[0] as usize], index));
        let residents = Lists::grouped(count, homes);
        let senders = (0..count).filter(|&step| is_last[step]);
        let parents =
            senders.clone().filter_map(|step| Some((first[*clusters[step].get(1)? as usize], step)));
        let children = Lists::grouped(count, parents);

        self.clusters.reserve(count);
        self.axes = Lists::with_capacity(count, clusters.items().len());
        self.members = Lists::with_capacity(count, count + sources.len());
        let mut built = vec![Source::None; count];
        let mut members = Vec::new();
        for step in senders {
            let axes = &clusters[first[step]];
            let residents = residents[first[step]].iter().map(|&index| (sources[index], &scopes[index]));
            let children = children[first[step]].iter().map(|&child| (built[child], &clusters[child][1..]));
            members.clear();
            members.extend(residents.chain(children).map(|(source, scope)| {
                let positions = scope.iter().map(|step| axes.partition_point(|axis| axis < step));
                Member { source, axes: positions.fold(0, |set, axis| set | 1 << axis), offset: 0 }
            }));
            built[step] = self.add_cluster(axes, axes.len() + 1 - clusters[step].len(), &mut members);
        }
    }

    fn add_cluster(&mut self, axes: &[u32], eliminated: usize, members: &mut Vec<Member>) -> Source {
        let sizes = self.sizes(axes);
        let len: usize = sizes.iter().product();
        if len > SMALL_CLUSTER {
            self.group_small_members(axes, &sizes, len / GROUP_SHRINKAGE, members);
        }
        let mut outgoing = 0;
        for member in members.iter_mut() {
            let member_len = entries(&sizes, member.axes);
            match member.source {
                Source::Table(_) => {
                    member.offset = self.stored;
                    self.stored = self.stored.saturating_add(member_len);
                }
                Source::Cluster(child) => {
                    let child = &self.clusters[child as usize];
                    member.offset = child.offset;
                    outgoing += if child.is_read { member_len } else { 0 };
                }
                _ => outgoing += member_len,
            }
        }
        let is_root = eliminated == axes.len();
        self.clusters.push(Cluster {
            eliminated: eliminated as u8,
            is_root,
            is_read: outgoing > 0,
            offset: self.stored,
        });
        self.stored = self.stored.saturating_add(sizes[eliminated..].iter().product());
        self.outgoing = self.outgoing.max(outgoing);
        self.work += len as f64;
        self.largest_cluster = self.largest_cluster.max(len);
        self.axes.push(axes.iter().copied());
        self.members.push(members.iter().copied());
        Source::Cluster(self.clusters.len() as u32 - 1)
    }

    /// Each member costs a pass over its cluster, so small ones are moved to child clusters of at most
    /// `limit` entries, which eliminate nothing.
    fn group_small_members(
        &mut self,
        axes: &[u32],
        sizes: &[usize],
        limit: usize,
        members: &mut Vec<Member>,
    ) {
        members.sort_by_key(|member| std::cmp::Reverse(entries(sizes, member.axes)));
        let large = members.partition_point(|member| entries(sizes, member.axes) > limit);
        let mut groups: Vec<(Axes, Vec<Member>)> = Vec::new();
        for member in members.drain(large..) {
            let joined = |group: Axes| entries(sizes, group | member.axes);
            let fitting = groups.iter_mut().rev().take(16).filter(|(group, _)| joined(*group) <= limit);
            match fitting.min_by_key(|(group, _)| joined(*group) - entries(sizes, *group)) {
                Some((group, grouped)) => {
                    *group |= member.axes;
                    grouped.push(member);
                }
                None => groups.push((member.axes, vec![member])),
            }
        }
        for (group, mut grouped) in groups {
            if grouped.len() == 1 {
                members.append(&mut grouped);
                continue;
            }
            for member in &mut grouped {
                let positions = axes_of(group).enumerate();
                member.axes = positions.fold(0, |set, (new, old)| set | (member.axes >> old & 1) << new);
            }
            let group_axes: SmallVec<[u32; 16]> = axes_of(group).map(|axis| axes[axis]).collect();
            let source = self.add_cluster(&group_axes, 0, &mut grouped);
            members.push(Member { source, axes: group, offset: 0 });
        }
    }
}
