//! Greedy variable elimination on the graph of which variables share a table.
//!
//! Each variable's fill (the pairs of its neighbours that are not yet joined) is kept up to date edge
//! by edge, and never recounted, so a variable with very many neighbours costs no more than they do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use smallvec::SmallVec;

use super::lists::Lists;

/// No cluster with more entries is considered: its table could not be indexed.
const LARGEST_CLUSTER: f64 = (1u64 << 60) as f64;
/// Logarithms of sizes are in fixed point, so that adding and removing them leaves no residue.
const LOG_UNIT: f64 = 1024.0;

/// An elimination order with the clusters that it forms.
#[derive(Clone, Default)]
pub(super) struct Order {
    /// For each step, the variable eliminated, followed by its neighbours at that time.
    pub clusters: Lists<u32>,
    /// The work and the memory of inference, in table entries.
    pub cost: f64,
}

/// What a greedy rule may know of a variable.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    /// The pairs of neighbours that eliminating it would join, each by the product of their weights.
    pub fill: i64,
    /// The total weight of its neighbours.
    pub neighbour_weight: i64,
    /// The logarithm of the size of its cluster.
    pub log_size: i64,
    weight: i64,
    own_log_size: i64,
    gone: bool,
    /// Whether its place in the queue is out of date.
    touched: bool,
    /// Its latest key in the queue; entries with another are stale.
    key: u32,
}

/// The variables that are left, and their edges.
#[derive(Clone)]
pub(super) struct EliminationGraph<'a> {
    sizes: &'a [usize],
    /// Sorted. Eliminated variables linger until a list is next read in full.
    neighbours: Vec<SmallVec<[u32; 6]>>,
    candidates: Vec<Candidate>,
    touched: Vec<u32>,
    /// Steps taken so far, as a clock that reads the same on every machine.
    pub work: usize,
}

/// The cost of a cluster: a pass over its entries, and storing its message.
pub(super) fn cluster_cost(sizes: &[usize], cluster: &[u32]) -> f64 {
    let message: f64 = cluster[1..].iter().map(|&variable| sizes[variable as usize] as f64).product();
    message * (sizes[cluster[0] as usize] + 3) as f64
}

impl<'a> EliminationGraph<'a> {
    /// `neighbours` are sorted. If `weighted`, a variable weighs its size, and otherwise 1.
    pub fn new(sizes: &'a [usize], neighbours: &Lists<u32>, weighted: bool) -> Self {
        let candidates = sizes.iter().map(|&size| {
            // The bits of a float are a piecewise linear logarithm, and the same on every platform.
            let log_size =
                (((size as f64).to_bits() - 1f64.to_bits()) as f64 * f64::EPSILON * LOG_UNIT) as i64;
            let weight = if weighted { size.min(1 << 10) as i64 } else { 1 };
            Candidate { weight, log_size, own_log_size: log_size, touched: true, ..Candidate::default() }
        });
        let mut graph = Self {
            sizes,
            neighbours: neighbours.iter().map(SmallVec::from_slice).collect(),
            candidates: candidates.collect(),
            touched: (0..sizes.len() as u32).rev().collect(),
            work: 0,
        };
        for (variable, around) in neighbours.iter().enumerate() {
            for &other in around {
                let Candidate { weight, own_log_size, .. } = graph.candidates[other as usize];
                let candidate = &mut graph.candidates[variable];
                candidate.fill += weight * candidate.neighbour_weight;
                candidate.neighbour_weight += weight;
                candidate.log_size += own_log_size;
                if (other as usize) < variable {
                    graph.close_triangles(variable, other as usize);
                }
            }
        }
        graph
    }

    /// Eliminates the variables below `count`, always one with no fill if there is one, and
    /// otherwise the one with the lowest `score`. Gives up once the cost reaches `limit`.
    pub fn eliminate(
        &mut self,
        count: usize,
        limit: f64,
        mut score: impl FnMut(usize, &Candidate) -> f32,
    ) -> Option<Order> {
        let mut order = Order { clusters: Lists::with_capacity(count, 4 * count), cost: 0.0 };
        let mut queue = BinaryHeap::new();
        let mut waiting = Vec::with_capacity(count);
        let mut cluster = Vec::new();
        while order.clusters.len() < count {
            let variable = if let Some(variable) = self.touched.pop() {
                let candidate = &mut self.candidates[variable as usize];
                candidate.touched = false;
                if variable as usize >= count || candidate.gone {
                    continue;
                } else if candidate.fill > 0 {
                    if std::mem::replace(&mut candidate.key, u32::MAX) != u32::MAX {
                        waiting.push(variable);
                    }
                    continue;
                }
                variable
            } else {
                self.work += 8 * waiting.len();
                for variable in waiting.drain(..) {
                    let candidate = &mut self.candidates[variable as usize];
                    if !candidate.gone {
                        candidate.key = score(variable as usize, candidate).to_bits();
                        queue.push(Reverse(u64::from(candidate.key) << 32 | u64::from(variable)));
                    }
                }
                let Reverse(entry) = queue.pop()?;
                let candidate = &self.candidates[entry as u32 as usize];
                if candidate.gone || candidate.key != (entry >> 32) as u32 {
                    continue;
                }
                entry as u32
            };
            cluster.clear();
            cluster.push(variable);
            let around = self.neighbours[variable as usize].iter();
            cluster.extend(around.filter(|&&other| !self.candidates[other as usize].gone));
            let cost = cluster_cost(self.sizes, &cluster);
            order.cost += cost;
            if cost > LARGEST_CLUSTER || order.cost >= limit {
                return None;
            }
            self.remove(variable as usize, &cluster[1..]);
            order.clusters.push(cluster.iter().copied());
        }
        Some(order)
    }

    /// Joins the neighbours of a variable to each other, then takes it out.
    fn remove(&mut self, variable: usize, around: &[u32]) {
        self.work += 16 + around.len() * around.len();
        for (index, &first) in around.iter().enumerate() {
            for &second in &around[..index] {
                if self.candidates[variable].fill > 0 {
                    self.join(first as usize, second as usize);
                }
            }
        }
        let removed = self.candidates[variable];
        self.candidates[variable].gone = true;
        for &other in around {
            let candidate = &mut self.candidates[other as usize];
            candidate.neighbour_weight -= removed.weight;
            let strangers = candidate.neighbour_weight - (removed.neighbour_weight - candidate.weight);
            candidate.fill -= removed.weight * strangers;
            candidate.log_size -= removed.own_log_size;
            touch(candidate, other, &mut self.touched);
        }
    }

    /// Adds an edge, unless it is there.
    fn join(&mut self, first: usize, second: usize) {
        if self.neighbours[first].binary_search(&(second as u32)).is_ok() {
            return;
        }
        let shared_weight = self.close_triangles(first, second);
        for (end, other) in [(first, second), (second, first)] {
            let place = self.neighbours[end].partition_point(|&neighbour| (neighbour as usize) < other);
            self.neighbours[end].insert(place, other as u32);
            let Candidate { weight, own_log_size, .. } = self.candidates[other];
            let candidate = &mut self.candidates[end];
            candidate.fill += weight * (candidate.neighbour_weight - shared_weight);
            candidate.neighbour_weight += weight;
            candidate.log_size += own_log_size;
        }
    }

    /// Takes an edge off the fill of the neighbours that its ends share, and returns their weight.
    fn close_triangles(&mut self, first: usize, second: usize) -> i64 {
        let edge_weight = self.candidates[first].weight * self.candidates[second].weight;
        let Ok([mut short, mut long]) = self.neighbours.get_disjoint_mut([first, second]) else { return 0 };
        if short.len() > long.len() {
            std::mem::swap(&mut short, &mut long);
        }
        self.work += 8 + 2 * short.len();
        let mut shared_weight = 0;
        let long = long.as_slice();
        short.retain(|&mut other| {
            let candidate = &mut self.candidates[other as usize];
            if !candidate.gone && long.binary_search(&other).is_ok() {
                candidate.fill -= edge_weight;
                shared_weight += candidate.weight;
                touch(candidate, other, &mut self.touched);
            }
            !candidate.gone
        });
        shared_weight
    }
}

fn touch(candidate: &mut Candidate, variable: u32, touched: &mut Vec<u32>) {
    if !std::mem::replace(&mut candidate.touched, true) {
        touched.push(variable);
    }
}
