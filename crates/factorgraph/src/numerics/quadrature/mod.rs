//! The mass, mean and variance of a Gaussian times any function of one real.
//!
//! Most functions are smooth on the Gaussian's scale, and an even grid integrates them in a few dozen
//! evaluations. For the rest, the product's peaks are located and adaptive panels are laid around them.

mod panels;
mod peak;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use super::Number;
use super::normal::LN_SQRT_TAU;
pub(crate) use peak::{Peak, survey};

/// The grid reaches this many steps to each side of the Gaussian's mean.
const REACH: usize = 22;
/// In standard deviations. At twice this step the trapezoid rule is still exact for the Gaussian alone.
const STEP: f64 = 0.4;
const FINEST_STEP: f64 = STEP / 4.0;
/// How well two grids must agree. For a smooth function the finer one's error is about the square of this.
const AGREEMENT: f64 = 1e-9;
/// A term this far below the largest, in natural logarithms, does not count.
const NEGLIGIBLE: f64 = 30.0;
const MAX_PEAKS: usize = 12;

/// An unnormalised density, summarised.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub log_mass: f64,
    pub mean: f64,
    pub variance: f64,
}

/// Weighted sums of 1, u and u².
#[derive(Clone, Copy, Default)]
struct Sums([f64; 3]);

impl Sums {
    fn add(&mut self, u: f64, weight: f64) {
        self.0 = [self.0[0] + weight, self.0[1] + weight * u, self.0[2] + weight * u * u];
    }

    fn plus(self, other: Self) -> Self {
        Self([0, 1, 2].map(|power| self.0[power] + other.0[power]))
    }

    fn scaled(self, factor: f64) -> Self {
        Self(self.0.map(|sum| sum * factor))
    }

    /// The size of these sums, taken as errors in `total`.
    fn relative_to(self, total: Self) -> f64 {
        let [mass, _, second] = total.0;
        self.0[0].abs() / mass + self.0[1].abs() / (mass * second).sqrt() + self.0[2].abs() / second
    }

    /// The moments of x = origin + unit u, if the weights were short of a factor e^`log_scale`.
    fn moments(self, origin: f64, unit: f64, log_scale: f64) -> Moments {
        let [mass, first, second] = self.0;
        let mean = first / mass;
        Moments {
            log_mass: log_scale + Number::ln(mass * unit),
            mean: origin + unit * mean,
            variance: unit * unit * (second / mass - mean * mean),
        }
    }
}

/// Summarises N(x; mean, variance) e^log_factor(x), given the [`survey`] of `log_factor`.
///
/// The log mass is -∞ if the product was zero wherever it was tried, and NaN if the integral did
/// not settle, as when it is infinite.
pub(crate) fn tilted(
    mean: f64,
    variance: f64,
    log_factor: &dyn Fn(f64) -> f64,
    landmarks: &[Peak],
) -> Moments {
    let deviation = variance.sqrt();
    let at = |z: f64| finite_or_zero(log_factor(mean + deviation * z)) - 0.5 * z * z;
    let node = |index: usize| (index as f64 - REACH as f64) * STEP;
    let grid: [f64; 2 * REACH + 1] = std::array::from_fn(|index| at(node(index)));
    let top = grid.into_iter().fold(f64::NEG_INFINITY, f64::max);
    let log_normaliser = -LN_SQRT_TAU - Number::ln(deviation);

    // A narrow peak can hide between the nodes, or beyond them.
    let may_hide = |peak: &Peak| {
        let exponent = (peak.at - mean).powi(2) / (variance + peak.width * peak.width);
        peak.width < 0.5 * deviation && peak.height - 0.5 * exponent > top - 2.0 * NEGLIGIBLE
    };
    if grid[0].max(grid[2 * REACH]) < top - NEGLIGIBLE && !landmarks.iter().any(may_hide) {
        let mut halves = [Sums::default(); 2];
        for (index, value) in grid.iter().enumerate() {
            halves[index % 2].add(node(index), Number::exp(value - top));
        }
        let agree = |[first, second]: [Sums; 2]| {
            first.plus(second.scaled(-1.0)).relative_to(first.plus(second)) < AGREEMENT
        };
        let (mut step, mut intervals) = (STEP, 2 * REACH);
        while !agree(halves) && step > FINEST_STEP {
            halves = [halves[0].plus(halves[1]), Sums::default()];
            for z in (0..intervals).map(|index| node(0) + (index as f64 + 0.5) * step) {
                halves[1].add(z, Number::exp(at(z) - top));
            }
            (step, intervals) = (0.5 * step, 2 * intervals);
        }
        if agree(halves) {
            return halves[0].plus(halves[1]).scaled(step).moments(mean, deviation, top + log_normaliser);
        }
    }

    let product = |x: f64| finite_or_zero(log_factor(x)) - 0.5 * ((x - mean) / deviation).powi(2);
    let on_grid = peak::local_maxima(&grid).map(|index| (mean + deviation * node(index), deviation * STEP));
    let starts = landmarks.iter().map(|peak| (peak.at, peak.width.min(deviation))).chain(on_grid);
    let mut peaks = SmallVec::<[Peak; MAX_PEAKS]>::new();
    for (start, step) in starts {
        Peak::climb(&product, start, step).keep_among(&mut peaks, MAX_PEAKS);
    }
    // A peak can stand on broad ground that has no peak of its own.
    let covered = [0, REACH / 2, REACH, 3 * REACH / 2, 2 * REACH].map(|index| mean + deviation * node(index));
    let moments = panels::integrate(&product, &peaks, &covered);
    Moments { log_mass: moments.log_mass + log_normaliser, ..moments }
}

/// NaN is what a formula gives outside its domain, and a pole has no width: both count as zero density.
pub(crate) fn finite_or_zero(log_density: f64) -> f64 {
    if log_density < f64::INFINITY { log_density } else { f64::NEG_INFINITY }
}
