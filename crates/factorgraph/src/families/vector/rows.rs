//! A Gaussian function of a vector x as a product of scalar readings, one for each component:
//!
//! ```text
//! x[i] + u[i][i + 1] x[i + 1] + ... + u[i][n - 1] x[n - 1]  ~  N(target[i], variance[i])
//! ```
//!
//! A row of infinite variance says nothing and a row of zero variance is a constraint, so one form holds
//! flat, partial and singular Gaussians, which neither a covariance nor a precision matrix can. Further
//! readings are folded in by Givens rotations without square roots (Gentleman, 1973).
//!
//! Row i is stored as `[variance, u[i][i + 1..].., target]`, and the rows lie end to end. The rows from
//! any one on are thus the marginal of the remaining components, in the same form.

use crate::numerics::Number;
use crate::numerics::normal::LN_SQRT_TAU;

/// A sum this much smaller than one of its terms is rounding, and taken as zero. Otherwise rounding
/// would pass for information about a direction that has none.
const CANCELLED: f64 = 1e-13;
/// A reading with a larger variance says nothing. Products of smaller ones cannot overflow.
const VAGUEST: f64 = 1e150;
/// How closely two constraints must agree, relative to the numbers involved.
const AGREEMENT: f64 = 1e-10;

/// The number of reals in the rows of this many components.
#[inline(always)]
pub(crate) const fn packed_len(dimension: usize) -> usize {
    dimension * (dimension + 3) / 2
}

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

/// What folding in a reading leaves over, as a constant factor.
#[derive(Clone, Copy)]
pub(crate) enum Leftover {
    /// The reading filled an empty row, after division by this coefficient.
    Divisor(f64),
    /// The rows had predicted the reading, and missed by `error`. `magnitude` bounds the terms of that miss.
    Residual { error: f64, variance: f64, magnitude: f64 },
}

impl Leftover {
    /// Whether two constraints exclude each other.
    #[inline(always)]
    pub fn is_contradiction(self) -> bool {
        matches!(self, Self::Residual { error, variance: 0.0, magnitude } if error.abs() > AGREEMENT * magnitude)
    }

    /// The log of the factor. A constraint that is met counts as 1.
    #[inline(always)]
    pub fn ln(self) -> f64 {
        match self {
            _ if self.is_contradiction() => f64::NEG_INFINITY,
            Self::Divisor(divisor) => -Number::ln(divisor.abs()),
            Self::Residual { variance: 0.0, .. } => 0.0,
            Self::Residual { error, variance, .. } => {
                -0.5 * (error * (error / variance) + Number::ln(variance.abs())) - LN_SQRT_TAU
            }
        }
    }
}

/// Multiplies the rows by a reading `[coefficients.., target]` of their components, which is used up.
/// If the reading is a constraint that becomes a row, `height` is multiplied by what it was divided by.
#[inline(always)]
pub(crate) fn fold_in(
    mut rows: &mut [f64],
    mut reading: &mut [f64],
    mut variance: f64,
    height: &mut f64,
) -> Leftover {
    let mut magnitude = 0.0;
    while let [first, coefficients @ .., target] = reading {
        let lead = *first;
        let row;
        (row, rows) = rows.split_at_mut(coefficients.len() + 2);
        if let [row_variance, row_coefficients @ .., row_target] = row
            && lead != 0.0
        {
            if variance == 0.0 && *row_variance != 0.0 {
                *height *= lead.abs();
            }
            if *row_variance < f64::INFINITY {
                let mut total = variance + lead * lead * *row_variance;
                if total == 0.0 {
                    // Opposite precisions cancel, or both are constraints.
                    total = variance.abs() * f64::EPSILON;
                }
                let scale = 1.0 / total;
                let (keep, gain) = if *row_variance == 0.0 {
                    (1.0, 0.0)
                } else {
                    (variance * scale, lead * *row_variance * scale)
                };
                for (own, new) in row_coefficients.iter_mut().zip(coefficients) {
                    (*own, *new) = (sum_or_zero(keep * *own, gain * *new), sum_or_zero(*new, -lead * *own));
                }
                magnitude += target.abs();
                (*row_target, *target) = (keep * *row_target + gain * *target, *target - lead * *row_target);
                *row_variance *= keep;
                variance = total;
            } else if variance.abs() <= VAGUEST * lead * lead {
                let scale = 1.0 / lead;
                for (own, new) in row_coefficients.iter_mut().zip(coefficients) {
                    *own = *new * scale;
                }
                (*row_variance, *row_target) = (variance * scale * scale, *target * scale);
                return Leftover::Divisor(lead);
            }
        }
        reading = &mut reading[1..];
    }
    Leftover::Residual { error: reading[0], variance, magnitude }
}

/// Multiplies `other` into `rows`, reports what each of its rows leaves over, and returns the factor by
/// which the height of the constraints changes. `reading` is scratch space, one longer than the dimension.
#[inline(always)]
pub(crate) fn multiply(
    rows: &mut [f64],
    other: &[f64],
    reading: &mut [f64],
    mut report: impl FnMut(Leftover),
) -> f64 {
    let mut height = 1.0;
    for span in spans(reading.len() - 1).rev() {
        let variance = other[span.start];
        if variance != f64::INFINITY {
            let reading = &mut reading[..span.len()];
            reading.copy_from_slice(&other[span.clone()]);
            reading[0] = 1.0;
            report(fold_in(&mut rows[span.start..], reading, variance, &mut height));
        }
    }
    height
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
pub(crate) fn log_density(rows: &[f64], point: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (index, span) in spans(point.len()).enumerate() {
        let variance = rows[span.start];
        if variance != 0.0 && variance != f64::INFINITY {
            let error = point[index] + dot(&rows[span.start + 1..], &point[index + 1..]) - rows[span.end - 1];
            sum += Leftover::Residual { error, variance, magnitude: 0.0 }.ln();
        }
    }
    sum
}

/// The inner product over the length of the shorter slice.
#[inline(always)]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).fold(0.0, |sum, (left, right)| sum + left * right)
}
