//! A Gaussian across a narrow interval, where differences of tails would cancel.
//!
//! Map the interval to u in (-1, 1). The density there is proportional to f(u) = exp(-p u - q u² / 2),
//! whose Taylor coefficients follow the recurrence of the Hermite polynomials and integrate term by term.

use super::{Mask, Number};

/// The largest |p| and q for which [`TERMS`] terms leave an error under 1e-14.
const MAX_SLOPE: f64 = 2.0;
const MAX_CURVATURE: f64 = 0.5;
const TERMS: usize = 11;
/// The same for seven terms, which cover the usual draw.
const SHORT_SLOPE: f64 = 0.6;
const SHORT_CURVATURE: f64 = 0.05;

/// What the derivatives 2n and 2n + 1 at zero contribute to each of the [`Integrals`].
const WEIGHTS: [Integrals<f64>; TERMS] = {
    let mut weights = [Integrals { mass: 0.0, first: 0.0, second: 0.0 }; TERMS];
    let mut factorial = 1.0;
    let mut n = 0;
    while n < TERMS {
        let odd = (2 * n + 1) as f64;
        weights[n] = Integrals {
            mass: 1.0 / (factorial * odd),
            first: 1.0 / (factorial * odd * (odd + 2.0)),
            second: 1.0 / (factorial * (odd + 2.0)),
        };
        factorial *= odd * (odd + 1.0);
        n += 1;
    }
    weights
};

/// Averages over u in (-1, 1).
#[derive(Clone, Copy)]
pub(super) struct Integrals<N> {
    /// Of f(u).
    pub mass: N,
    /// Of u f(u), divided by -p.
    pub first: N,
    /// Of u² f(u).
    pub second: N,
}

impl<N: Number> Integrals<N> {
    /// Takes p² and q.
    #[inline(always)]
    pub fn new(slope_squared: N, curvature: N) -> Self {
        // The derivative 2n of f at zero, and the derivative 2n + 1 divided by -p.
        let (mut even, mut odd) = (N::one(), N::one());
        let mut sums = Self { mass: even, first: WEIGHTS[0].first.into(), second: WEIGHTS[0].second.into() };
        // Unrolled here, because the compiler leaves a loop this large as it is.
        macro_rules! add_terms {
            ($($n:literal)*) => {$(
                let carried = curvature * f64::from(2 * $n - 1) * even;
                even = slope_squared * odd - carried;
                odd = (slope_squared - curvature * f64::from(2 * $n)) * odd - carried;
                sums.mass += even * WEIGHTS[$n].mass;
                sums.first += odd * WEIGHTS[$n].first;
                sums.second += even * WEIGHTS[$n].second;
            )*};
        }
        add_terms!(1 2 3 4 5 6);
        let unfinished = slope_squared.above(SHORT_SLOPE * SHORT_SLOPE) | curvature.above(SHORT_CURVATURE);
        if unfinished.any() {
            // A finished lane adds zeros, so that it does not depend on its neighbours.
            even = N::select(unfinished, even, N::zero());
            odd = N::select(unfinished, odd, N::zero());
            add_terms!(7 8 9 10);
        }
        sums
    }
}

/// An interval as seen from a Gaussian.
#[derive(Clone, Copy)]
pub(super) struct Interval<N> {
    centre: N,
    half_width: N,
    /// From the Gaussian's mean to the centre.
    offset: N,
    precision: N,
    slope: N,
    curvature: N,
}

impl<N: Number> Interval<N> {
    #[inline(always)]
    pub fn new(mean: N, variance: N, lower: N, upper: N) -> Self {
        let half_width = (upper - lower) * 0.5;
        let offset = ((lower - mean) + (upper - mean)) * 0.5;
        let precision = N::one() / variance;
        let (slope, curvature) = (offset * half_width * precision, half_width * half_width * precision);
        Self { centre: lower + half_width, half_width, offset, precision, slope, curvature }
    }

    /// Where the other methods do not hold. It is false for NaN, which needs no better answer.
    #[inline(always)]
    pub fn is_wide(&self) -> N::Mask {
        self.slope.abs().above(MAX_SLOPE)
            | self.curvature.above(MAX_CURVATURE)
            | self.half_width.equals(f64::INFINITY)
    }

    /// The integrals, and the variance of u times the square of their mass.
    #[inline(always)]
    fn integrals(&self) -> (Integrals<N>, N) {
        let slope_squared = self.slope * self.slope;
        let sums = Integrals::new(slope_squared, self.curvature);
        (sums, sums.second * sums.mass - slope_squared * sums.first * sums.first)
    }

    /// The mean and variance of the truncated Gaussian.
    #[inline(always)]
    pub fn moments(&self) -> (N, N) {
        let (Integrals { mass, first, .. }, spread) = self.integrals();
        let scale = self.half_width / mass;
        (self.centre - scale * self.slope * first, scale * scale * spread)
    }

    /// The mean and variance of the truncated Gaussian divided by the whole one.
    #[inline(always)]
    pub fn message(&self) -> (N, N) {
        let (Integrals { mass, first, .. }, spread) = self.integrals();
        let scale = N::one() / (mass * mass - self.curvature * spread);
        (
            self.centre + self.offset * self.curvature * (spread - first * mass) * scale,
            self.half_width * self.half_width * spread * scale,
        )
    }

    /// The Gaussian's mass in the interval, as `(x, y)` in x e^y / √(2π).
    #[inline(always)]
    pub fn mass(&self) -> (N, N) {
        let width = self.half_width * 2.0 * self.precision.sqrt();
        (width * self.integrals().0.mass, self.offset * self.precision * self.offset * -0.5)
    }
}
