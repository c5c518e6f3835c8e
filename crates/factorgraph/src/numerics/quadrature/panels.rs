//! Adaptive Clenshaw-Curtis quadrature on panels that widen away from known peaks.
//!
//! The rule samples the ends of each panel, so a step or a kink cannot hide next to one.

use std::f64::consts::PI;
use std::sync::LazyLock;

use smallvec::SmallVec;

use super::peak::Peak;
use super::{Moments, NEGLIGIBLE, Number, Sums};

const ORDER: usize = 32;
const MAX_PANELS: usize = 512;
/// Each panel is this many times as far from its peak as the last.
const GROWTH: f64 = 3.0;
/// Panels are split until the coarse rule is this close; the fine rule is usually much closer.
const TOLERANCE: f64 = 1e-11;
/// When rounding in the function keeps the rules apart, a result is still accepted up to this error.
const ACCEPTABLE: f64 = 1e-4;

/// For each node on (0, 1): its place, its weight, and that weight less its weight in the rule of half the order.
static RULE: LazyLock<[[f64; 3]; ORDER + 1]> = LazyLock::new(|| {
    let weight = |node: usize, order: usize| {
        let twice_unless = |at_end: bool| if at_end { 1.0 } else { 2.0 };
        let term = |j: usize| {
            twice_unless(2 * j == order) * (PI * (2 * j * node) as f64 / order as f64).cos()
                / (4 * j * j - 1) as f64
        };
        twice_unless(node.is_multiple_of(order)) * (1.0 - (1..=order / 2).map(term).sum::<f64>())
            / (2 * order) as f64
    };
    std::array::from_fn(|node| {
        let coarse = if node % 2 == 0 { weight(node / 2, ORDER / 2) } else { 0.0 };
        let fine = weight(node, ORDER);
        [0.5 - 0.5 * (PI * node as f64 / ORDER as f64).cos(), fine, fine - coarse]
    })
});

#[derive(Clone, Copy)]
struct Panel {
    from: f64,
    to: f64,
    sums: Sums,
    errors: Sums,
}

/// Summarises e^function, whose `peaks` are listed highest first, over a range that includes `covered`.
pub(super) fn integrate(function: &dyn Fn(f64) -> f64, peaks: &[Peak], covered: &[f64]) -> Moments {
    let failure = |log_mass| Moments { log_mass, mean: f64::NAN, variance: f64::NAN };
    let Some(top) = peaks.first() else { return failure(f64::NEG_INFINITY) };
    let unit = top.side(function, -1.0).max(top.side(function, 1.0));
    let Some(edges) = edges(function, peaks, covered, unit) else { return failure(f64::NAN) };

    let panel = |from: f64, to: f64| {
        let mut panel = Panel { from, to, sums: Sums::default(), errors: Sums::default() };
        for [place, weight, difference] in *RULE {
            let x = from + place * (to - from);
            let (u, mass) = ((x - top.at) / unit, Number::exp(function(x) - top.height) * (to - from) / unit);
            panel.sums.add(u, mass * weight);
            panel.errors.add(u, mass * difference);
        }
        panel
    };
    // No rule can beat the rounding of the abscissae or of the log density.
    let tolerance = TOLERANCE + f64::EPSILON * (top.at.abs() / unit + top.height.abs());
    let mut panels: SmallVec<[Panel; MAX_PANELS]> =
        edges.windows(2).map(|pair| panel(pair[0], pair[1])).collect();
    loop {
        let total = panels.iter().fold(Sums::default(), |total, panel| total.plus(panel.sums));
        let (mut error, mut worst) = (0.0, (0, 0.0));
        for (index, panel) in panels.iter().enumerate() {
            let share = panel.errors.relative_to(total);
            error += share;
            if share > worst.1 {
                worst = (index, share);
            }
        }
        if error <= tolerance || panels.len() >= MAX_PANELS {
            let settled = error <= tolerance.max(ACCEPTABLE);
            return if settled { total.moments(top.at, unit, top.height) } else { failure(f64::NAN) };
        }
        let Panel { from, to, .. } = panels[worst.0];
        let middle = 0.5 * (from + to);
        panels[worst.0] = panel(from, middle);
        panels.push(panel(middle, to));
    }
}

/// The edges of the first panels, in order; `None` if the function does not die away.
fn edges(
    function: &dyn Fn(f64) -> f64,
    peaks: &[Peak],
    covered: &[f64],
    unit: f64,
) -> Option<SmallVec<[f64; MAX_PANELS]>> {
    let top = peaks[0];
    // Whether a stretch of the given length around x can add to the second moment.
    let counts = |x: f64, height: f64, length: f64| {
        let leverage = length / unit * (1.0 + ((x - top.at).abs() + length) / unit).powi(2);
        height - top.height + Number::ln(leverage) > -NEGLIGIBLE
    };
    let mut edges: SmallVec<_> = covered.iter().copied().collect();
    for peak in peaks {
        let sides = [-1.0, 1.0].map(|direction| direction * peak.side(function, direction));
        let breadth = sides[1].max(-sides[0]);
        if !(peak.height + breadth).is_finite() {
            return None;
        } else if !counts(peak.at, peak.height, breadth) {
            continue;
        }
        edges.push(peak.at);
        for side in sides {
            let mut distance = GROWTH * side.abs();
            loop {
                let x = peak.at + distance.copysign(side);
                edges.push(x);
                // Below a cliff the ground may be as broad as the peak's other side.
                distance = distance.max(breadth / GROWTH);
                if edges.len() >= MAX_PANELS / 2 {
                    return None;
                } else if !counts(x, function(x), distance) {
                    break;
                }
                distance *= GROWTH;
            }
        }
    }
    edges.sort_unstable_by(f64::total_cmp);
    edges.dedup();
    Some(edges)
}
