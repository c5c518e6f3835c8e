//! Any other graph: distances on the page follow distances in the graph (stress majorisation).

use super::{Layout, Point, Side, Sketch, distances};

const EDGE_LENGTH: f64 = 80.0;
const CLEARANCE: f64 = 10.0;
/// Up to this size, factors are labelled too.
const FEW_NODES: usize = 40;
/// Updates of one node by another that the search may spend.
const EFFORT: usize = 60_000_000;

pub(super) fn place(sketch: &Sketch) -> Layout {
    let count = sketch.len();
    let hops: Vec<_> = (0..count).map(|node| distances(&sketch.neighbours, node)).collect();
    let apart = hops.iter().flatten().flatten().max().map_or(1, |longest| longest + 1);
    let ideal = |row: &Vec<Option<usize>>| {
        row.iter().map(|hops| hops.unwrap_or(apart) as f64 * EDGE_LENGTH).collect()
    };
    let ideal: Vec<Vec<f64>> = hops.iter().map(ideal).collect();

    let mut centres = start(&ideal);
    for _ in 0..(EFFORT / (count * count).max(1)).min(300) {
        for node in 0..count {
            let (mut sum, mut total) = ([0.0; 2], f64::MIN_POSITIVE);
            for other in (0..count).filter(|&other| other != node) {
                let away = [0, 1].map(|axis| centres[node][axis] - centres[other][axis]);
                let stretch = ideal[node][other] / (away[0] * away[0] + away[1] * away[1]).sqrt().max(1e-9);
                let weight = ideal[node][other].powi(-2);
                sum = [0, 1].map(|axis| sum[axis] + weight * (centres[other][axis] + stretch * away[axis]));
                total += weight;
            }
            centres[node] = sum.map(|sum| sum / total);
        }
    }
    let is_labelled = |node: usize| node < sketch.variables || count <= FEW_NODES;
    let sides = (0..count)
        .map(|node| if is_labelled(node) { clearest_side(sketch, &centres, node) } else { Side::Hidden });
    let sides = sides.collect();
    let mut layout = Layout::with_straight_edges(sketch, centres, sides);
    separate(sketch, &mut layout);
    layout
}

/// Coordinates from the distances to far-apart nodes, which starts the search unfolded.
fn start(ideal: &[Vec<f64>]) -> Vec<Point> {
    let best = |score: &dyn Fn(usize) -> f64| {
        (0..ideal.len()).max_by(|&a, &b| score(a).total_cmp(&score(b))).unwrap_or(0)
    };
    let west = best(&|node| ideal[0][node]);
    let east = best(&|node| ideal[west][node]);
    let north = best(&|node| ideal[west][node].min(ideal[east][node]));
    // The sine parts nodes that are alike.
    let place = |node: usize| {
        [
            (ideal[west][node] - ideal[east][node]) / 2.0 + (node as f64).sin(),
            ideal[north][node] + (node as f64).cos(),
        ]
    };
    (0..ideal.len()).map(place).collect()
}

/// The side that points furthest from any of the node's edges.
fn clearest_side(sketch: &Sketch, centres: &[Point], node: usize) -> Side {
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]];
    let corners = corners.map(|signs| (Side::Corner(signs), [0.8 * signs[0], 0.6 * signs[1]]));
    let sides = [(Side::Right, [1.0, 0.0]), (Side::Below, [0.0, 1.0]), (Side::Above, [0.0, -1.0])]
        .into_iter()
        .chain(corners);
    let nearness = |[x, y]: Point| {
        let edges = sketch.neighbours[node]
            .iter()
            .map(|&next| [0, 1].map(|axis| centres[next][axis] - centres[node][axis]));
        edges.map(|[across, down]| (x * across + y * down) / across.hypot(down)).fold(-1.0, f64::max)
    };
    sides.min_by(|a, b| nearness(a.1).total_cmp(&nearness(b.1))).map_or(Side::Right, |(side, _)| side)
}

/// Pushes overlapping nodes apart, and lets the picture grow until that succeeds.
fn separate(sketch: &Sketch, layout: &mut Layout) {
    for round in 0..200 {
        let extents: Vec<_> = (0..sketch.len()).map(|node| layout.extent(sketch, node)).collect();
        let mut is_clear = true;
        for (a, b) in (0..sketch.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let ([a_least, a_most], [b_least, b_most]) = (extents[a], extents[b]);
            let depth = [0, 1]
                .map(|axis| (a_most[axis] - b_least[axis]).min(b_most[axis] - a_least[axis]) + CLEARANCE);
            let axis = usize::from(depth[1] < depth[0]);
            if depth[axis] > 0.0 {
                let push = (depth[axis] / 2.0 + 1.0)
                    .copysign(a_least[axis] + a_most[axis] - b_least[axis] - b_most[axis]);
                layout.centres[a][axis] += push;
                layout.centres[b][axis] -= push;
                is_clear = false;
            }
        }
        if is_clear {
            return;
        }
        if round >= 5 {
            layout.centres.iter_mut().flatten().for_each(|coordinate| *coordinate *= 1.04);
        }
    }
}
