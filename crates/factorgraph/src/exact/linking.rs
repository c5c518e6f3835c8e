//! From the clusters of an elimination order to a tree, with a place in memory for everything.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::lists::Lists;
use super::model::Model;
use super::tree::{Cluster, FIXED, Member, Source, Tree};
use crate::tables::{Axes, axes_of, entries};

/// A large cluster eliminates at most this many joint states at once (or one variable). Merging more
/// gains little, and this way the memory budget bounds the time as well.
const MOST_MERGED_STATES: usize = 32;
/// A cluster with fewer entries is too cheap to rearrange.
const SMALL_CLUSTER: usize = 256;
/// Members are first multiplied together in clusters at least this many times smaller.
const GROUP_SHRINKAGE: usize = 6;
/// Smaller tables are copied for each use, which is quicker than looking for a copy to share.
pub(super) const SMALLEST_SHARED: usize = 64;

/// A table's address, and for each of its axes the size and the place in the order of elimination.
type Arrangement = (*const f64, SmallVec<[(usize, usize); 4]>);

pub(super) struct Linker<'a> {
    tree: &'a mut Tree,
    model: &'a Model<'a>,
    offsets: HashMap<Arrangement, usize>,
}

impl<'a> Linker<'a> {
    pub fn new(tree: &'a mut Tree, model: &'a Model<'a>) -> Self {
        Self { tree, model, offsets: HashMap::new() }
    }

    /// Finds a place for a table. Factors that share a table, as the steps of a chain do, share the place.
    fn place(&mut self, table: usize, len: usize) -> usize {
        let (scope, next) = (&self.model.scopes[table], self.tree.stored);
        let step = |variable: &u32| self.tree.step_of[*variable as usize];
        let mut offset = next;
        if len >= SMALLEST_SHARED && scope.iter().all(|variable| step(variable) != FIXED) {
            let axes = scope.iter().map(|variable| {
                let place = scope.iter().filter(|other| step(other) < step(variable)).count();
                (self.model.sizes[*variable as usize], place)
            });
            offset = *self.offsets.entry((self.model.tables[table].as_ptr(), axes.collect())).or_insert(next);
        }
        if offset == next {
            self.tree.stored = next.saturating_add(len);
        }
        offset
    }

    /// Turns the cluster of each step into a tree, merging those that lie within a child.
    pub fn link(&mut self, clusters: &Lists<u32>, sources: &[Source], scopes: &Lists<u32>) {
        let count = clusters.len();
        // A merged cluster has the axes of its first step, and is complete at its last.
        let mut first: Vec<usize> = (0..count).collect();
        let mut is_last = vec![true; count];
        for (step, cluster) in clusters.iter().enumerate() {
            let Some(parent) = cluster.get(1).map(|&parent| parent as usize) else { continue };
            if first[parent] == parent && clusters[parent].len() + 1 == cluster.len() {
                let sizes = self.tree.sizes(&clusters[first[step]]);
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

        self.tree.clusters.reserve(count);
        self.tree.axes = Lists::with_capacity(count, clusters.items().len());
        self.tree.members = Lists::with_capacity(count, count + sources.len());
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
        let sizes = self.tree.sizes(axes);
        let len: usize = sizes.iter().product();
        if len > SMALL_CLUSTER {
            self.group_small_members(axes, &sizes, len / GROUP_SHRINKAGE, members);
        }
        let mut outgoing = 0;
        for member in members.iter_mut() {
            let member_len = entries(&sizes, member.axes);
            match member.source {
                Source::Table(table) => member.offset = self.place(table as usize, member_len),
                Source::Cluster(child) => {
                    let child = &self.tree.clusters[child as usize];
                    member.offset = child.offset;
                    outgoing += if child.is_read { member_len } else { 0 };
                }
                _ => outgoing += member_len,
            }
        }
        let is_root = eliminated == axes.len();
        self.tree.clusters.push(Cluster {
            eliminated: eliminated as u8,
            is_root,
            is_read: outgoing > 0,
            offset: self.tree.stored,
        });
        self.tree.stored = self.tree.stored.saturating_add(sizes[eliminated..].iter().product());
        self.tree.outgoing = self.tree.outgoing.max(outgoing);
        self.tree.work += len as f64;
        self.tree.largest_cluster = self.tree.largest_cluster.max(len);
        self.tree.axes.push(axes.iter().copied());
        self.tree.members.push(members.iter().copied());
        Source::Cluster(self.tree.clusters.len() as u32 - 1)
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
