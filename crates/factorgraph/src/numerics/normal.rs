//! The standard normal distribution: density φ, upper tail Q, and quantiles.

use super::Number;
use super::coefficients::{REMAINDER_DENOMINATOR, REMAINDER_NUMERATOR};
use super::elementary::polynomial;
use super::narrow::Integrals;

/// ln √(2π).
pub(crate) const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;
/// φ(0) = 1 / √(2π).
const PEAK_DENSITY: f64 = 0.398_942_280_401_432_7;

/// The polynomials of the remainder would overflow somewhere past this.
const FAR: f64 = 1e20;

/// φ(x).
#[inline(always)]
pub(super) fn density<N: Number>(x: N) -> N {
    (x * x * -0.5).exp() * PEAK_DENSITY
}

/// The `h` in Laplace's continued fraction φ(t) / Q(t) = t + 1 / (t + h), for t >= 0. The moments
/// of the tail follow from it without cancellation, however far out t is.
#[inline(always)]
pub(super) fn remainder(t: f64) -> f64 {
    if t > FAR {
        return 2.0 / t;
    }
    polynomial(t, &REMAINDER_NUMERATOR) / polynomial(t, &REMAINDER_DENOMINATOR)
}

/// Q(t) / φ(t) for t >= 0. It stays level past [`FAR`], where φ outweighs any error in it.
#[inline(always)]
pub(super) fn mills_ratio<N: Number>(t: N) -> N {
    let t = t.min(FAR);
    let denominator = polynomial(t, &REMAINDER_DENOMINATOR);
    let inner = t * denominator + polynomial(t, &REMAINDER_NUMERATOR);
    inner / (t * inner + denominator)
}

/// Φ(x), the probability that a standard normal is below `x`.
///
/// The relative error is about 1e-15 near the centre and grows as x² in the lower tail, like the
/// effect of rounding `x` itself.
///
/// ```
/// assert!((factorgraph::numerics::normal_cdf(1.96_f64) - 0.975).abs() < 1e-5);
/// ```
#[inline(always)]
pub fn normal_cdf<N: Number>(x: N) -> N {
    let tail = N::select(x.equals(0.0), N::from(0.5), density(x) * mills_ratio(x.abs()));
    N::select(x.below(0.0), tail, N::one() - tail)
}

/// The inverse of [`normal_cdf`]: infinite at 0 and 1, and NaN outside them.
pub fn normal_quantile(probability: f64) -> f64 {
    if probability < 0.25 {
        -tail_quantile(probability)
    } else if probability > 0.75 {
        tail_quantile(1.0 - probability)
    } else {
        inner_quantile(2.0 * probability - 1.0)
    }
}

/// The `x` for which a standard normal lies between `-x` and `x` with the given probability.
///
/// This is √2 erf⁻¹(p). It keeps its precision for tiny `p`, which `normal_quantile((1 + p) / 2)`
/// rounds away.
pub fn normal_central_quantile(probability: f64) -> f64 {
    if probability < 0.0 {
        f64::NAN
    } else if probability > 0.5 {
        tail_quantile(0.5 * (1.0 - probability))
    } else {
        inner_quantile(probability)
    }
}

/// Solves Q(t) = mass <= 1/4 by Newton's method on ln Q, which is concave.
fn tail_quantile(mass: f64) -> f64 {
    const STEPS: usize = 6;
    if mass == 0.0 {
        return f64::INFINITY;
    }
    let log_mass = Number::ln(mass);
    (0..STEPS).fold((-2.0 * log_mass).sqrt(), |t, _| {
        let ratio = mills_ratio(t);
        t + ratio * (Number::ln(ratio) - LN_SQRT_TAU - 0.5 * t * t - log_mass)
    })
}

/// Solves Φ(x) - Φ(-x) = mass, for |mass| <= 1/2, by Newton's method.
fn inner_quantile(mass: f64) -> f64 {
    const STEPS: usize = 4;
    (0..STEPS).fold(0.5 * mass / PEAK_DENSITY, |x, _| {
        x + (0.5 * mass - x * PEAK_DENSITY * Integrals::new(0.0, x * x).mass) / density(x)
    })
}
