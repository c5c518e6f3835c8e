//! A Gaussian function of a vector x as a product of scalar readings, one for each component:
//!
//! ```text
//! x[i] + u[i][i + 1] x[i + 1] + ... + u[i][n - 1] x[n - 1]  ~  N(target[i], variance[i])
//! ```
//!
//! A row of infinite variance says nothing and a row of zero variance is a constraint, so one form holds
//! flat, partial and singular Gaussians, which neither a covariance nor a precision matrix can.
//!
//! Row i is stored as `[variance, u[i][i + 1..].., target]`, and the rows lie end to end. The rows from
//! any one on are thus the marginal of the remaining components, in the same form.

use super::fold::LogMass;

/// A sum this much smaller than one of its terms is rounding, and taken as zero. Otherwise rounding
/// would pass for information about a direction that has none.
const CANCELLED: f64 = 1e-13;

/// The number of reals in the rows of this many components.
#[inline(always)]
pub(crate) const fn packed_len(dimension: usize) -> usize {
    dimension * (dimension + 3) / 2
}

/// Evaluates `$body` with `$dimension` a constant where it is small, so that loops and copies unroll.
macro_rules! with_known_dimension {
    ($dimension:ident if $worthwhile:expr => $body:expr) => {
        with_known_dimension!($dimension if $worthwhile => $body; 1 2 3 4 6)
    };
    ($dimension:ident if $worthwhile:expr => $body:expr; $($known:literal)*) => {
        match $dimension {
            $($known if const { $worthwhile } => {
                let $dimension = $known;
                $body
            })*
            _ => $body,
        }
    };
}
pub(crate) use with_known_dimension;

/// Where each row lies.
#[inline(always)]
pub(crate) fn spans(
    dimension: usize,
) -> impl DoubleEndedIterator<Item = std::ops::Range<usize>> + ExactSizeIterator {
    let len = packed_len(dimension);
    (0..dimension).map(move |row| len - packed_len(dimension - row)..len - packed_len(dimension - row - 1))
}

/// Makes every row say nothing.
#[inline(always)]
pub(crate) fn set_flat(rows: &mut [f64], dimension: usize) {
    rows.fill(0.0);
    spans(dimension).for_each(|span| rows[span.start] = f64::INFINITY);
}

#[inline(always)]
pub(crate) fn sum_or_zero(first: f64, second: f64) -> f64 {
    let sum = first + second;
    if sum.abs() <= CANCELLED * first.abs() { 0.0 } else { sum }
}

/// The mean and variance of the inner product with `weights`, which are used up.
#[inline(always)]
pub(crate) fn project(rows: &[f64], weights: &mut [f64]) -> (f64, f64) {
    let (mut mean, mut variance) = (0.0, 0.0);
    for (index, span) in spans(weights.len()).enumerate() {
        if let ([lead, rest @ ..], [row_variance, coefficients @ .., target]) =
            (&mut weights[index..], &rows[span])
            && *lead != 0.0
        {
            if *row_variance == f64::INFINITY {
                return (0.0, f64::INFINITY);
            }
            mean += *lead * target;
            variance += *lead * *lead * row_variance;
            for (weight, coefficient) in rest.iter_mut().zip(coefficients) {
                *weight = sum_or_zero(*weight, -*lead * coefficient);
            }
        }
    }
    (mean, variance)
}

/// The point that meets every row's target.
#[inline(always)]
pub(crate) fn solve(rows: &[f64], point: &mut [f64]) {
    for (index, span) in spans(point.len()).enumerate().rev() {
        point[index] = rows[span.end - 1] - dot(&rows[span.start + 1..], &point[index + 1..]);
    }
}

/// The log of the rows' product at a point that meets their constraints, each of which counts as 1.
#[inline(always)]
pub(crate) fn log_density(rows: &[f64], point: &[f64]) -> LogMass {
    let mut density = LogMass::new();
    for (index, span) in spans(point.len()).enumerate() {
        let variance = rows[span.start];
        if variance != 0.0 && variance != f64::INFINITY {
            let error = point[index] + dot(&rows[span.start + 1..], &point[index + 1..]) - rows[span.end - 1];
            density.add_gaussian(error, variance);
        }
    }
    density
}

/// The inner product over the length of the shorter slice.
#[inline(always)]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).fold(0.0, |sum, (left, right)| sum + left * right)
}
