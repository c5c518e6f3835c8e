//! A Gaussian on any interval that is not narrow, at any distance, one `f64` at a time.
//!
//! In standard units the interval is (a, b), reflected so that a is the bound nearer to the mean.

use super::Number;
use super::normal::{LN_SQRT_TAU, density, mills_ratio, remainder};

/// A bound this many deviations away cuts off a mass that underflows.
const UNREACHABLE: f64 = 40.0;
/// A message with less than this share of the cavity's precision is flat. It could not change a
/// belief, and products of such variances would overflow.
const NEGLIGIBLE: f64 = 1e-50;

/// All that there is to know about a truncation; callers inline it and keep the part they need.
pub(super) struct Truncated {
    pub log_mass: f64,
    pub moments: (f64, f64),
    pub message: (f64, f64),
}

impl Truncated {
    #[inline(always)]
    pub fn new(mean: f64, variance: f64, lower: f64, upper: f64) -> Self {
        let deviation = variance.sqrt();
        let (near, far, unit) =
            if mean - lower > upper - mean { (upper, lower, -deviation) } else { (lower, upper, deviation) };
        let (a, b, width) = ((near - mean) / unit, (far - mean) / unit, (upper - lower) / deviation);
        let (origin, standard) =
            if a < 0.0 { (mean, Self::around_mean(a, b, width)) } else { (near, Self::in_tail(a, b, width)) };
        Self {
            log_mass: standard.log_mass,
            moments: (origin + unit * standard.moments.0, variance * standard.moments.1),
            message: (origin + unit * standard.message.0, variance * standard.message.1),
        }
    }

    /// For a < 0 < b: the whole Gaussian less two tails.
    #[inline(always)]
    fn around_mean(a: f64, b: f64, width: f64) -> Self {
        if a < -UNREACHABLE {
            return Self { log_mass: 0.0, moments: (0.0, 1.0), message: (0.0, f64::INFINITY) };
        }
        // φ(a) is factored out of each sum, since it may underflow.
        let (near_density, mut tails, mut pull, mut edges) = (density(a), mills_ratio(-a), 1.0, -a);
        if b < f64::INFINITY {
            let far_share = Number::exp(-0.5 * (a + b) * width);
            tails += far_share * mills_ratio(b);
            pull -= far_share;
            edges += far_share * b;
        }
        let lost = near_density * tails;
        let mass = 1.0 - lost;
        let scale = near_density / mass;
        let mean = scale * pull;
        let shrinkage = scale * (mean * pull + edges);
        let message_variance =
            if shrinkage < NEGLIGIBLE { f64::INFINITY } else { (1.0 - shrinkage) / shrinkage };
        Self {
            log_mass: Number::ln(mass) + ((1.0 - mass) - lost),
            moments: (mean, 1.0 - shrinkage),
            message: (pull / (mean * pull + edges), message_variance),
        }
    }

    /// For 0 <= a < b: the tail above a less the tail above b. Means are measured from a.
    #[inline(always)]
    fn in_tail(a: f64, b: f64, width: f64) -> Self {
        // The distances may have overflowed.
        let a = Number::min(f64::MAX, a);
        let (mut excess, mut variance) = tail_moments(a);
        let mut hazard = a + excess;
        let far_share = if b < f64::INFINITY { Number::exp(-0.5 * (a + b) * width) } else { 0.0 };
        if far_share > 0.0 {
            let (far_excess, far_variance) = tail_moments(b);
            let removed = far_share * hazard / (b + far_excess);
            let odds = removed / (1.0 - removed);
            let gap = width + far_excess - excess;
            excess -= odds * gap;
            variance += odds * (variance - far_variance) - odds * (1.0 + odds) * gap * gap;
            hazard *= 1.0 + odds;
        }
        let shrinkage = 1.0 - variance;
        Self {
            log_mass: -0.5 * a * a - LN_SQRT_TAU - Number::ln(hazard),
            moments: (excess, variance),
            message: ((excess + a * variance) / shrinkage, variance / shrinkage),
        }
    }
}

/// The mean less t, and the variance, of a standard normal above t >= 0.
#[inline(always)]
fn tail_moments(t: f64) -> (f64, f64) {
    let h = remainder(t);
    let excess = 1.0 / (t + h);
    (excess, excess * (h - excess))
}
