//! A Gaussian cut down to an interval: its mass, its moments, and the message that expectation
//! propagation sends for the cut.
//!
//! Each function takes the Gaussian's mean and variance, and bounds `lower < upper`, either of which
//! may be infinite. The variance must be positive and finite; other lanes get a meaningless result.
//! Results are accurate in any tail and for any width.
//!
//! ```
//! use factorgraph::numerics::truncation;
//!
//! let (mean, variance) = truncation::moments(0.0, 1.0, 0.0, f64::INFINITY);
//! assert!((mean - 0.7979).abs() < 1e-4 && (variance - 0.3634).abs() < 1e-4);
//! ```

use super::coefficients::{
    CENTRAL_DENOMINATOR, CENTRAL_LOWER, CENTRAL_NUMERATOR, CENTRAL_ORIGIN, CENTRAL_UPPER,
};
use super::elementary::polynomial;
use super::narrow::Interval;
use super::normal::{LN_SQRT_TAU, density, mills_ratio};
use super::wide::Truncated;
use super::{Mask, Number};

/// The mean and variance of the Gaussian that, multiplied into the given one, yields the moments of
/// its truncation. An infinite variance, with a finite mean, says that the bounds tell nothing.
#[inline(always)]
pub fn message<N: Number>(mean: N, variance: N, lower: N, upper: N) -> (N, N) {
    // Half-lines near the mean and narrow intervals are nearly all the work, and run on all lanes at
    // once. What they leave is done lane by lane.
    let one_sided = is_one_sided(lower, upper);
    let mut message = (N::zero(), N::zero());
    let mut left = N::Mask::splat(false);
    if one_sided.any() {
        let line = HalfLine::new(mean, variance, lower, upper);
        message = line.central_message(mean, variance);
        left = one_sided & (line.bound.below(CENTRAL_LOWER) | line.bound.above(CENTRAL_UPPER));
    }
    if !one_sided.all() {
        let interval = Interval::new(mean, variance, lower, upper);
        let narrow = interval.message();
        message = (N::select(one_sided, message.0, narrow.0), N::select(one_sided, message.1, narrow.1));
        left = left | (!one_sided & interval.is_wide());
    }
    if left.any() {
        return redo(left, message, [mean, variance, lower, upper], |[mean, variance, lower, upper]| {
            Truncated::new(mean, variance, lower, upper).message
        });
    }
    message
}

/// The logarithm of the Gaussian's mass between the bounds.
#[inline(always)]
pub fn log_mass<N: Number>(mean: N, variance: N, lower: N, upper: N) -> N {
    // Either way the result is ln(factor) + exponent, so lanes of both kinds share one logarithm.
    let one_sided = is_one_sided(lower, upper);
    let (mut factor, mut exponent) = (N::one(), N::zero());
    let mut left = N::Mask::splat(false);
    if one_sided.any() {
        (factor, exponent) = HalfLine::new(mean, variance, lower, upper).mass();
    }
    if !one_sided.all() {
        let interval = Interval::new(mean, variance, lower, upper);
        let narrow = interval.mass();
        factor = N::select(one_sided, factor, narrow.0);
        exponent = N::select(one_sided, exponent, narrow.1 - LN_SQRT_TAU);
        left = !one_sided & interval.is_wide();
    }
    let log_mass = factor.ln() + exponent;
    if left.any() {
        let wide = |[mean, variance, lower, upper]: [f64; 4]| {
            (Truncated::new(mean, variance, lower, upper).log_mass, 0.0)
        };
        return redo(left, (log_mass, log_mass), [mean, variance, lower, upper], wide).0;
    }
    log_mass
}

/// The mean and variance of the Gaussian restricted to the bounds.
pub fn moments<N: Number>(mean: N, variance: N, lower: N, upper: N) -> (N, N) {
    let interval = Interval::new(mean, variance, lower, upper);
    redo(
        interval.is_wide(),
        interval.moments(),
        [mean, variance, lower, upper],
        |[mean, variance, lower, upper]| Truncated::new(mean, variance, lower, upper).moments,
    )
}

#[inline(always)]
fn is_one_sided<N: Number>(lower: N, upper: N) -> N::Mask {
    lower.equals(f64::NEG_INFINITY) | upper.equals(f64::INFINITY)
}

/// Replaces the chosen lanes of `results` with `function` of the same lanes of `arguments`.
#[cold]
#[inline(never)]
fn redo<N: Number>(
    chosen: N::Mask,
    mut results: (N, N),
    arguments: [N; 4],
    function: impl Fn([f64; 4]) -> (f64, f64),
) -> (N, N) {
    for lane in (0..N::LANES).filter(|&lane| chosen.lane(lane)) {
        let (first, second) = function(arguments.each_ref().map(|argument| argument.lane(lane)));
        results.0.set_lane(lane, first);
        results.1.set_lane(lane, second);
    }
    results
}

/// A one-sided interval, reflected and scaled to be a standard normal above `bound`.
struct HalfLine<N> {
    bound: N,
    /// The standard deviation, negative if reflected.
    unit: N,
}

impl<N: Number> HalfLine<N> {
    #[inline(always)]
    fn new(mean: N, variance: N, lower: N, upper: N) -> Self {
        let upright = upper.equals(f64::INFINITY);
        let distance = N::select(upright, lower - mean, mean - upper);
        let deviation = variance.sqrt();
        // Dividing by the variance lets the division and the square root overlap.
        Self { bound: distance / variance * deviation, unit: N::select(upright, deviation, -deviation) }
    }

    /// With hazard v = φ(a) / Q(a) and excess g = v - a, the message is N(1 / g, 1 / (v g) - 1).
    /// One rational function for 1 / v gives both with a single division.
    #[inline(always)]
    fn central_message(&self, mean: N, variance: N) -> (N, N) {
        let shifted = self.bound - CENTRAL_ORIGIN;
        let tail = polynomial(shifted, &CENTRAL_NUMERATOR);
        let density = polynomial(shifted, &CENTRAL_DENOMINATOR);
        let shrinkage = density * (density - self.bound * tail);
        let scale = N::one() / shrinkage;
        (mean + self.unit * (tail * density) * scale, variance * ((tail * tail - shrinkage) * scale))
    }

    /// Q(bound), as `(x, y)` in x e^y.
    #[inline(always)]
    fn mass(&self) -> (N, N) {
        let ratio = mills_ratio(self.bound.abs());
        let lost = density(self.bound) * ratio;
        let kept = N::one() - lost;
        // The exponent restores what the subtraction rounded away.
        let likely = self.bound.below(0.0);
        (
            N::select(likely, kept, ratio),
            N::select(likely, (N::one() - kept) - lost, self.bound * self.bound * -0.5 - LN_SQRT_TAU),
        )
    }
}
