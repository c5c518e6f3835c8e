//! The search for a cheap elimination order, with an effort in proportion to what it could save.

use super::elimination::{Candidate, EliminationGraph, Order, cluster_cost};
use super::lists::Lists;

/// Steps of search allowed per unit of the best order's cost.
const EFFORT: f64 = 0.03;
/// A few seconds of search.
const MOST_WORK: f64 = 1e9;
/// A graph with more neighbours per variable has a cluster too large to index, whatever the order.
const DENSEST: usize = 128;
/// No search brings a greater cost down to the memory of any machine.
const HOPELESS: f64 = 1e15;
const ABSENT: u32 = u32::MAX;

/// Orders the variables that have the given sizes. `None` if every order tried is beyond indexing.
pub(super) fn find_order(sizes: &[usize], scopes: &Lists<u32>) -> Option<Order> {
    let neighbours = neighbours(sizes.len(), scopes);
    if neighbours.items().len() > DENSEST * sizes.len() {
        return None;
    }
    let mut graph = EliminationGraph::new(sizes, &neighbours, true);
    let mut needed_fill = false;
    let best = graph.eliminate(sizes.len(), f64::INFINITY, |_, candidate| {
        needed_fill = true;
        candidate.fill as f32 / candidate.neighbour_weight as f32
    });
    if !needed_fill {
        return best;
    }
    let mut search = Search { sizes, scopes, best, work: graph.work, random: fastrand::Rng::with_seed(0) };
    if search.is_worthwhile() {
        search.sweep(&neighbours);
    }
    while search.is_worthwhile() && search.cost() < HOPELESS {
        search.reorder_a_region();
    }
    search.best
}

/// For each variable, the others that share a scope with it, sorted.
fn neighbours(count: usize, scopes: &Lists<u32>) -> Lists<u32> {
    let mut repeated = Lists::grouped(
        count,
        scopes.iter().flat_map(|scope| {
            scope.iter().flat_map(move |&from| scope.iter().map(move |&to| (from as usize, to)))
        }),
    );
    let mut neighbours = Lists::with_capacity(count, repeated.items().len());
    for variable in 0..count {
        repeated[variable].sort_unstable();
        let distinct = repeated[variable].chunk_by(u32::eq).map(|run| run[0]);
        neighbours.push(distinct.filter(|&other| other as usize != variable));
    }
    neighbours
}

struct Search<'a> {
    sizes: &'a [usize],
    scopes: &'a Lists<u32>,
    best: Option<Order>,
    work: usize,
    random: fastrand::Rng,
}

impl Search<'_> {
    fn cost(&self) -> f64 {
        self.best.as_ref().map_or(f64::INFINITY, |order| order.cost)
    }

    fn is_worthwhile(&self) -> bool {
        (self.work as f64) < (EFFORT * self.cost()).min(MOST_WORK)
    }

    /// Tries moving one front across the graph. On grids and unrolled time series, greedy rules open
    /// many fronts, which are wide when they meet.
    fn sweep(&mut self, neighbours: &Lists<u32>) {
        let count = self.sizes.len();
        let mut visits: Vec<u32> = (0..count as u32).collect();
        // Each search starts where the last one ended, which is far out on the rim.
        for _ in 0..3 {
            visits = breadth_first(neighbours, visits.iter().rev().copied());
        }
        let mut place = vec![0.0; count];
        for (index, &variable) in visits.iter().rev().enumerate() {
            place[variable as usize] = index as f32;
        }
        let mut graph = EliminationGraph::new(self.sizes, neighbours, false);
        let order = graph.eliminate(count, self.cost(), |variable, _| place[variable]);
        self.best = order.or(self.best.take());
        self.work += graph.work;
    }

    /// Orders a costly, connected part of the best tree afresh, a few times, and keeps any gain.
    /// Restarting the whole order instead would need luck in all of its parts at once.
    fn reorder_a_region(&mut self) {
        let Some(best) = &self.best else { return };
        let Region { variables, inner, scopes, cost } =
            Region::choose(self.sizes, self.scopes, best, &mut self.random);
        let sizes: Vec<usize> = variables.iter().map(|&variable| self.sizes[variable as usize]).collect();
        let start = EliminationGraph::new(&sizes, &neighbours(sizes.len(), &scopes), self.random.bool());
        self.work += start.work + 2 * (best.clusters.items().len() + self.scopes.items().len());
        let mut found: Option<Order> = None;
        for _ in 0..4 {
            let (rule, noise) = (self.random.u8(..4), self.random.f32().powi(2));
            let score = |_, candidate: &Candidate| {
                let (fill, degree) = (candidate.fill as f32, candidate.neighbour_weight as f32);
                let score = match rule {
                    0 => fill,
                    1 => candidate.log_size as f32,
                    2 => fill / degree,
                    _ => fill / (degree * degree),
                };
                score * (1.0 + noise * self.random.f32())
            };
            let mut graph = start.clone();
            // A slightly worse order is accepted too, to get out of local minima.
            let limit = found.as_ref().map_or(cost * 1.01, |order| order.cost);
            found = graph.eliminate(inner, limit, score).or(found);
            self.work += graph.work - start.work;
        }
        if let Some(found) = found {
            self.best = Some(splice(best, &variables[..inner], &variables, &found, cost));
        }
    }
}

/// The variables in breadth-first order, each component from its first variable in `starts`.
fn breadth_first(neighbours: &Lists<u32>, starts: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut seen = vec![false; neighbours.len()];
    let mut visits = Vec::with_capacity(neighbours.len());
    for start in starts {
        let mut next = visits.len();
        let mut reached = &[start][..];
        loop {
            visits
                .extend(reached.iter().filter(|&&other| !std::mem::replace(&mut seen[other as usize], true)));
            let Some(&variable) = visits.get(next) else { break };
            reached = &neighbours[variable as usize];
            next += 1;
        }
    }
    visits
}

/// The step at which each variable is eliminated.
pub(super) fn steps(order: &Order) -> Vec<u32> {
    let mut step_of = vec![0; order.clusters.len()];
    for (step, cluster) in order.clusters.iter().enumerate() {
        step_of[cluster[0] as usize] = step as u32;
    }
    step_of
}

/// A connected set of steps of an order, as an elimination problem of its own.
struct Region {
    /// The variables that those steps eliminate, then the ones that their last step leaves.
    variables: Vec<u32>,
    /// How many variables they eliminate.
    inner: usize,
    /// The tables and messages that enter and leave, by position in `variables`.
    scopes: Lists<u32>,
    cost: f64,
}

impl Region {
    fn choose(sizes: &[usize], scopes: &Lists<u32>, order: &Order, random: &mut fastrand::Rng) -> Self {
        let (clusters, step_of) = (&order.clusters, steps(order));
        let first_step =
            |scope: &[u32]| scope.iter().map(|&variable| step_of[variable as usize] as usize).min();
        let parents: Vec<Option<usize>> = clusters.iter().map(|cluster| first_step(&cluster[1..])).collect();
        let mut below: Vec<f64> = clusters.iter().map(|cluster| cluster_cost(sizes, cluster)).collect();

        // From a step drawn in proportion to its cost, climb a random distance towards the root.
        let mut mark = random.f64() * order.cost;
        let drawn = below.iter().position(|cost| {
            mark -= cost;
            mark <= 0.0
        });
        let mut top = drawn.unwrap_or(0);
        let negligible = below[top] / f64::from(1 << random.u32(..14));
        for _ in 0..4 << random.u32(..7) {
            top = parents[top].unwrap_or(top);
        }
        for step in 0..top {
            if let Some(parent) = parents[step] {
                below[parent] = below[parent].max(below[step]);
            }
        }

        // Take what hangs from there, but for the branches whose clusters are all negligible.
        let mut inside = vec![false; clusters.len()];
        let (mut variables, mut cost) = (Vec::new(), 0.0);
        for step in (0..=top).rev() {
            if step == top || below[step] >= negligible && parents[step].is_some_and(|parent| inside[parent])
            {
                inside[step] = true;
                variables.push(clusters[step][0]);
                cost += cluster_cost(sizes, &clusters[step]);
            }
        }
        let inner = variables.len();
        variables.extend(&clusters[top][1..]);
        let mut position = vec![ABSENT; sizes.len()];
        for (index, &variable) in variables.iter().enumerate() {
            position[variable as usize] = index as u32;
        }
        let messages =
            clusters.iter().zip(&inside).filter(|(_, inside)| !**inside).map(|(cluster, _)| &cluster[1..]);
        let entering =
            scopes.iter().chain(messages).filter(|scope| first_step(scope).is_some_and(|step| inside[step]));
        let mut local = Lists::default();
        for scope in entering.chain([&clusters[top][1..]]) {
            local.push(scope.iter().map(|&variable| position[variable as usize]));
        }
        Self { variables, inner, scopes: local, cost }
    }
}

/// `order` with the steps that eliminate `replaced`, at `old_cost`, redone as in `part`, which numbers
/// variables by their position in `names`. The first of `replaced` is the last to go in `order`.
fn splice(order: &Order, replaced: &[u32], names: &[u32], part: &Order, old_cost: f64) -> Order {
    let mut clusters = Lists::with_capacity(order.clusters.len(), order.clusters.items().len());
    let mut replaced = replaced.iter().rev().peekable();
    for cluster in order.clusters.iter() {
        if replaced.next_if_eq(&&cluster[0]).is_none() {
            clusters.push(cluster.iter().copied());
        } else if replaced.peek().is_none() {
            for cluster in part.clusters.iter() {
                clusters.push(cluster.iter().map(|&position| names[position as usize]));
            }
        }
    }
    Order { clusters, cost: order.cost - old_cost + part.cost }
}
