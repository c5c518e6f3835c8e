//! Where nodes and edges go: chains and grids as lattices, directed models and trees in layers, the rest by stress.

mod flow;
mod lattice;
mod layered;
mod stress;

use std::collections::VecDeque;

pub(crate) const VARIABLE_RADIUS: f64 = 24.0;
pub(crate) const FACTOR_RADIUS: f64 = 8.0;
/// Between a node and its label.
pub(crate) const LABEL_GAP: f64 = 7.0;
const MARGIN: f64 = 18.0;

pub(crate) type Point = [f64; 2];

/// The graph to lay out. Nodes are the variables, then the factors.
pub(crate) struct Sketch {
    pub variables: usize,
    /// A factor's neighbours are in the order of its ports.
    pub neighbours: Vec<Vec<usize>>,
    pub observed: Vec<bool>,
    /// The width and height of each node's label.
    pub labels: Vec<Point>,
}

impl Sketch {
    pub fn new(
        observed: Vec<bool>,
        scopes: impl IntoIterator<Item = Vec<usize>>,
        labels: Vec<Point>,
    ) -> Self {
        let variables = observed.len();
        let mut neighbours = vec![Vec::new(); variables];
        for scope in scopes {
            let factor = neighbours.len();
            scope.iter().for_each(|&variable| neighbours[variable].push(factor));
            neighbours.push(scope);
        }
        Self { variables, neighbours, observed, labels }
    }

    fn len(&self) -> usize {
        self.neighbours.len()
    }

    fn factors(&self) -> std::ops::Range<usize> {
        self.variables..self.len()
    }

    /// Each edge as (factor, variable), through all factors' ports in order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.factors()
            .flat_map(|factor| self.neighbours[factor].iter().map(move |&variable| (factor, variable)))
    }

    fn radius(&self, node: usize) -> f64 {
        if node < self.variables { VARIABLE_RADIUS } else { FACTOR_RADIUS }
    }
}

/// Steps from `start` to each node that it reaches.
fn distances(neighbours: &[Vec<usize>], start: usize) -> Vec<Option<usize>> {
    let mut found = vec![None; neighbours.len()];
    found[start] = Some(0);
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((node, distance)) = queue.pop_front() {
        for &next in &neighbours[node] {
            if found[next].is_none() {
                found[next] = Some(distance + 1);
                queue.push_back((next, distance + 1));
            }
        }
    }
    found
}

/// Where a node's label sits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Side {
    Right,
    Above,
    Below,
    /// Diagonally out, with these signs across and down.
    Corner([f64; 2]),
    /// Shown only as a tooltip.
    Hidden,
}

pub(crate) enum Route {
    Straight,
    /// Down or up through layers, by these points from the factor to the variable. It is vertical between
    /// the points of each pair, where the labels are, and bends only between layers.
    Layered(Vec<[Point; 2]>),
}

pub(crate) struct Layout {
    pub centres: Vec<Point>,
    pub sides: Vec<Side>,
    /// In the order of [`Sketch::edges`].
    pub routes: Vec<Route>,
    pub is_grid: bool,
}

impl Layout {
    pub fn new(sketch: &Sketch) -> Self {
        let in_layers = || flow::layers(sketch).map(|layers| layered::place(sketch, &layers));
        lattice::place(sketch).or_else(in_layers).unwrap_or_else(|| stress::place(sketch))
    }

    fn with_straight_edges(sketch: &Sketch, centres: Vec<Point>, sides: Vec<Side>) -> Self {
        Self { centres, sides, routes: sketch.edges().map(|_| Route::Straight).collect(), is_grid: false }
    }

    /// The top left corner of a node's label.
    pub fn label_corner(&self, sketch: &Sketch, node: usize) -> Option<Point> {
        let ([x, y], [width, height]) = (self.centres[node], sketch.labels[node]);
        let reach = sketch.radius(node) + LABEL_GAP;
        match self.sides[node] {
            Side::Right => Some([x + reach, y - height / 2.0]),
            Side::Above => Some([x - width / 2.0, y - reach - height]),
            Side::Below => Some([x - width / 2.0, y + reach]),
            Side::Corner([across, down]) => {
                let offset = |sign: f64, size: f64| sign * (0.78 * reach + size / 2.0) - size / 2.0;
                Some([x + offset(across, width), y + offset(down, height)])
            }
            Side::Hidden => None,
        }
    }

    /// The least and greatest corners of a node together with its label.
    fn extent(&self, sketch: &Sketch, node: usize) -> [Point; 2] {
        let (centre, radius) = (self.centres[node], sketch.radius(node));
        let (corner, size) =
            self.label_corner(sketch, node).map_or((centre, [0.0; 2]), |at| (at, sketch.labels[node]));
        [
            [0, 1].map(|axis| corner[axis].min(centre[axis] - radius)),
            [0, 1].map(|axis| (corner[axis] + size[axis]).max(centre[axis] + radius)),
        ]
    }

    /// The corner and the size of the whole picture.
    pub fn bounds(&self, sketch: &Sketch) -> [Point; 2] {
        let bends = self.routes.iter().flat_map(|route| match route {
            Route::Straight => &[][..],
            Route::Layered(pairs) => pairs.as_flattened(),
        });
        let points: Vec<Point> =
            (0..sketch.len()).flat_map(|node| self.extent(sketch, node)).chain(bends.copied()).collect();
        let extreme = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or(0.0))
        };
        let (least, greatest) = (extreme(f64::min), extreme(f64::max));
        [least.map(|at| at - MARGIN), [0, 1].map(|axis| greatest[axis] - least[axis] + 2.0 * MARGIN)]
    }
}

#[cfg(test)]
mod tests;
