//! Sugiyama's method: order each layer to avoid crossings, then move nodes toward their neighbours.

use super::{FACTOR_RADIUS, LABEL_GAP, Layout, Route, Side, Sketch, VARIABLE_RADIUS};

const LAYER_GAP: f64 = 26.0;
const NODE_GAP: f64 = 20.0;
const ORDERING_SWEEPS: usize = 24;
const PLACING_SWEEPS: usize = 200;

/// The graph with a waypoint wherever an edge crosses a layer, so that all edges join adjacent layers.
struct Layered {
    layer: Vec<usize>,
    neighbours: Vec<Vec<usize>>,
    rows: Vec<Vec<usize>>,
    /// A node's place in its row while ordering; afterwards, its coordinate.
    x: Vec<f64>,
}

pub(super) fn place(sketch: &Sketch, layers: &[usize]) -> Layout {
    let (mut graph, paths) = Layered::new(sketch, layers);
    graph.order();
    let radius = |node: usize| if node < sketch.len() { sketch.radius(node) } else { 0.0 };
    let label = |node: usize| sketch.labels.get(node).map_or(0.0, |[width, _]| width + LABEL_GAP);
    graph.spread(|left, right| radius(left) + label(left) + NODE_GAP + radius(right));

    // A gap that edges cross at a shallow angle gets more room.
    let mut bands = Vec::new();
    let mut top = 0.0;
    for (layer, row) in graph.rows.iter().enumerate() {
        let half = if layer % 2 == 1 { VARIABLE_RADIUS } else { FACTOR_RADIUS };
        bands.push([top, top + 2.0 * half]);
        let runs = row.iter().flat_map(|&node| graph.toward(node, layer + 1).map(move |next| (node, next)));
        let widest = runs.map(|(node, next)| (graph.x[node] - graph.x[next]).abs()).fold(0.0, f64::max);
        top += 2.0 * half + LAYER_GAP + (0.08 * widest).min(60.0);
    }
    let band = |node: usize| bands[graph.layer[node]];
    let route = |path: Vec<usize>| {
        let downward = graph.layer[path[0]] < graph.layer[path[1]];
        let crossing = |node: usize| {
            let [top, bottom] = band(node).map(|y| [graph.x[node], y]);
            if downward { [top, bottom] } else { [bottom, top] }
        };
        Route::Layered(path.into_iter().map(crossing).collect())
    };
    Layout {
        centres: (0..sketch.len())
            .map(|node| [graph.x[node], band(node)[0].midpoint(band(node)[1])])
            .collect(),
        sides: vec![Side::Right; sketch.len()],
        routes: paths.into_iter().map(route).collect(),
        is_grid: false,
    }
}

impl Layered {
    /// Also gives each edge's nodes, from its factor to its variable.
    fn new(sketch: &Sketch, layers: &[usize]) -> (Self, Vec<Vec<usize>>) {
        let mut layer = layers.to_vec();
        let mut paths = Vec::new();
        for (factor, variable) in sketch.edges() {
            let (from, to) = (layers[factor], layers[variable]);
            let first = layer.len();
            layer
                .extend((1..from.abs_diff(to)).map(|step| if from < to { from + step } else { from - step }));
            paths.push([factor].into_iter().chain(first..layer.len()).chain([variable]).collect::<Vec<_>>());
        }
        let mut neighbours = vec![Vec::new(); layer.len()];
        for pair in paths.iter().flat_map(|path| path.windows(2)) {
            neighbours[pair[0]].push(pair[1]);
            neighbours[pair[1]].push(pair[0]);
        }
        // Depth-first order keeps relatives together, and follows the order in which the model was written.
        let mut rows = vec![Vec::new(); layer.iter().max().map_or(0, |last| last + 1)];
        let mut x = vec![f64::NAN; layer.len()];
        let mut stack: Vec<usize> = (0..sketch.len()).rev().collect();
        while let Some(node) = stack.pop() {
            if x[node].is_nan() {
                x[node] = rows[layer[node]].len() as f64;
                rows[layer[node]].push(node);
                stack.extend(neighbours[node].iter().rev());
            }
        }
        (Self { layer, neighbours, rows, x }, paths)
    }

    fn toward(&self, node: usize, layer: usize) -> impl Iterator<Item = usize> + Clone {
        self.neighbours[node].iter().copied().filter(move |&next| self.layer[next] == layer)
    }

    fn mean_x(&self, nodes: impl Iterator<Item = usize> + Clone) -> Option<f64> {
        let count = nodes.clone().count();
        (count > 0).then(|| nodes.map(|node| self.x[node]).sum::<f64>() / count as f64)
    }

    /// Crossings between the edges of two nodes of one row, toward a layer, with `left` on the left.
    fn crossings_of(&self, left: usize, right: usize, layer: usize) -> usize {
        let crossed =
            |ours: usize| self.toward(right, layer).filter(|&theirs| self.x[theirs] < self.x[ours]).count();
        self.toward(left, layer).map(crossed).sum()
    }

    fn crossings(&self) -> usize {
        let in_row = |(layer, row): (usize, &Vec<usize>)| {
            // The far ends of the edges so far, sorted; a new edge crosses those that end further right.
            let mut ends: Vec<f64> = Vec::new();
            let mut count = 0;
            for &node in row {
                let mut own: Vec<f64> = self.toward(node, layer + 1).map(|next| self.x[next]).collect();
                own.sort_by(f64::total_cmp);
                for end in own {
                    let place = ends.partition_point(|&earlier| earlier <= end);
                    count += ends.len() - place;
                    ends.insert(place, end);
                }
            }
            count
        };
        self.rows.iter().enumerate().map(in_row).sum()
    }

    fn order(&mut self) {
        let mut best = (self.crossings(), self.rows.clone());
        for sweep in 0..ORDERING_SWEEPS {
            if best.0 == 0 {
                break;
            }
            for step in 0..self.rows.len() {
                let downward = sweep % 2 == 0;
                let layer = if downward { step } else { self.rows.len() - 1 - step };
                self.sort_row(layer, if downward { layer.wrapping_sub(1) } else { layer + 1 });
            }
            for layer in 0..self.rows.len() {
                self.swap_neighbours(layer);
            }
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    /// Sorts by the mean place of the neighbours in the `fixed` layer. Nodes with none there stay put.
    fn sort_row(&mut self, layer: usize, fixed: usize) {
        let keyed = self.rows[layer].iter().enumerate();
        let keyed =
            keyed.filter_map(|(place, &node)| Some((place, (self.mean_x(self.toward(node, fixed))?, node))));
        let (places, mut movers): (Vec<_>, Vec<_>) = keyed.unzip();
        movers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (place, (_, node)) in places.into_iter().zip(movers) {
            (self.rows[layer][place], self.x[node]) = (node, place as f64);
        }
    }

    fn swap_neighbours(&mut self, layer: usize) {
        for place in 1..self.rows[layer].len() {
            let (left, right) = (self.rows[layer][place - 1], self.rows[layer][place]);
            let cost =
                |a, b| self.crossings_of(a, b, layer + 1) + self.crossings_of(a, b, layer.wrapping_sub(1));
            // Ties swap too: that is how a crossing travels along a chain until it can be undone.
            if cost(left, right) > 0 && cost(right, left) <= cost(left, right) {
                self.rows[layer].swap(place - 1, place);
                self.x.swap(left, right);
            }
        }
    }

    fn spread(&mut self, separation: impl Fn(usize, usize) -> f64) {
        let offsets: Vec<Vec<f64>> = (self.rows.iter())
            .map(|row| {
                let mut offsets = vec![0.0];
                row.windows(2)
                    .for_each(|pair| offsets.push(offsets[offsets.len() - 1] + separation(pair[0], pair[1])));
                offsets
            })
            .collect();
        self.x.fill(0.0);
        for sweep in 0..=PLACING_SWEEPS {
            for step in 0..self.rows.len() {
                let layer = if sweep % 2 == 0 { step } else { self.rows.len() - 1 - step };
                // The last sweep, downward, stands upright what is nearly so.
                let above = |node: usize| {
                    self.partner(node, layer.wrapping_sub(1)).filter(|_| sweep == PLACING_SWEEPS)
                };
                let wish = |(&node, offset): (&usize, &f64)| {
                    above(node).map_or_else(|| self.wish(node), |above| self.x[above]) - offset
                };
                let wishes = self.rows[layer].iter().zip(&offsets[layer]).map(wish);
                for ((&node, offset), x) in self.rows[layer].iter().zip(&offsets[layer]).zip(isotonic(wishes))
                {
                    self.x[node] = x + offset;
                }
            }
        }
    }

    /// The far end of a node's edge toward a layer, if that edge neither forks nor merges.
    fn partner(&self, node: usize, layer: usize) -> Option<usize> {
        let only = |from: usize, layer: usize| {
            self.toward(from, layer).next().filter(|_| self.toward(from, layer).nth(1).is_none())
        };
        only(node, layer).filter(|&next| only(next, self.layer[node]).is_some())
    }

    /// The mean of the neighbours, where partners pull hardest.
    fn wish(&self, node: usize) -> f64 {
        let (mut sum, mut total) = (1e-6 * self.x[node], 1e-6);
        for layer in [self.layer[node].wrapping_sub(1), self.layer[node] + 1] {
            let weight = if self.partner(node, layer).is_some() { 12.0 } else { 1.0 };
            for next in self.toward(node, layer) {
                (sum, total) = (sum + weight * self.x[next], total + weight);
            }
        }
        sum / total
    }
}

/// The nearest sequence that never falls, by pooling adjacent violators.
fn isotonic(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for value in values {
        let (mut sum, mut count) = (value, 1);
        while let Some(pool) = pools.pop_if(|pool| pool.0 / pool.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + pool.0, count + pool.1);
        }
        pools.push((sum, count));
    }
    pools.into_iter().flat_map(|(sum, count)| std::iter::repeat_n(sum / count as f64, count)).collect()
}
