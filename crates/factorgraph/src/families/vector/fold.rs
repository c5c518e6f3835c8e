//! Multiplying a further reading into [rows](super::rows), by Givens rotations without square roots
//! (Gentleman, 1973).

use super::rows::{packed_len, spans, sum_or_zero};
use crate::numerics::normal::LN_SQRT_TAU;
use crate::numerics::vectorised;

/// A reading with a larger variance says nothing. Products of smaller ones cannot overflow.
const VAGUEST: f64 = 1e150;
/// How closely two constraints must agree, relative to the numbers involved.
const AGREEMENT: f64 = 1e-10;

/// A reading w · x ~ N(target, variance).
#[derive(Clone, Copy)]
pub(crate) struct Reading<'a> {
    /// The first weight, and the others.
    pub weights: (f64, &'a [f64]),
    pub target: f64,
    pub variance: f64,
}

/// What folding in a reading leaves over, as a constant factor.
#[derive(Clone, Copy)]
pub(crate) enum Leftover {
    /// The reading filled an empty row, after division by this weight.
    Divisor(f64),
    /// The rows had predicted the reading, with this error and variance.
    Residual(f64, f64),
    /// It was a constraint that the rows already meet.
    Nothing,
    /// It was a constraint that the rows exclude.
    Contradiction,
}

/// The log of a product of leftovers, with one logarithm for many of them.
pub(crate) struct LogMass {
    sum: f64,
    /// The square of a divisor that is still to be applied.
    pending: f64,
}

impl LogMass {
    #[inline(always)]
    pub fn new() -> Self {
        Self { sum: 0.0, pending: 1.0 }
    }

    #[inline(always)]
    pub fn add(&mut self, leftover: Leftover) {
        match leftover {
            Leftover::Divisor(divisor) => (0..2).for_each(|_| self.divide_by_root(divisor)),
            Leftover::Residual(error, variance) => self.add_gaussian(error, variance),
            Leftover::Nothing => {}
            Leftover::Contradiction => self.sum = f64::NEG_INFINITY,
        }
    }

    #[inline(always)]
    pub fn add_gaussian(&mut self, error: f64, variance: f64) {
        self.sum -= 0.5 * error * (error / variance) + LN_SQRT_TAU;
        self.divide_by_root(variance);
    }

    #[inline(always)]
    fn divide_by_root(&mut self, square: f64) {
        let pending = self.pending * square.abs();
        if pending.is_normal() {
            self.pending = pending;
        } else {
            self.restart(square.abs());
        }
    }

    #[cold]
    fn restart(&mut self, pending: f64) {
        (self.sum, self.pending) = (self.total(), pending);
    }

    #[inline(always)]
    pub fn total(&self) -> f64 {
        self.sum - 0.5 * libm::log(self.pending)
    }
}

/// Multiplies the rows by a reading of their components. If the reading is a constraint, `height` is
/// multiplied by whatever it was divided by. `spare` is scratch space, as long as the dimension.
#[inline(always)]
pub(crate) fn fold_in(
    rows: &mut [f64],
    reading: Reading<'_>,
    height: &mut f64,
    spare: &mut [f64],
) -> Leftover {
    match reading.weights.1.len() + 1 {
        1 => fold_in_few::<1>(rows, reading, height),
        2 => fold_in_few::<2>(rows, reading, height),
        3 => fold_in_few::<3>(rows, reading, height),
        4 => fold_in_few::<4>(rows, reading, height),
        5 => fold_in_few::<5>(rows, reading, height),
        6 => fold_in_few::<6>(rows, reading, height),
        7 => fold_in_few::<7>(rows, reading, height),
        8 => fold_in_few::<8>(rows, reading, height),
        dimension => fold_in_many(rows, reading, height, &mut spare[..dimension]),
    }
}

/// With every index a constant, the reading stays in registers.
#[inline(never)]
fn fold_in_few<const DIMENSION: usize>(rows: &mut [f64], reading: Reading<'_>, height: &mut f64) -> Leftover {
    let mut weights = [0.0; DIMENSION];
    let mut fold = Fold::new(&mut rows[..packed_len(DIMENSION)], reading, height, &mut weights);
    macro_rules! rotate {
        ($($column:literal)*) => {$(
            if const { $column < DIMENSION } && let Some(leftover) = fold.rotate($column) {
                return leftover;
            }
        )*};
    }
    rotate!(0 1 2 3 4 5 6 7);
    fold.residual()
}

#[inline(never)]
fn fold_in_many(rows: &mut [f64], reading: Reading<'_>, height: &mut f64, weights: &mut [f64]) -> Leftover {
    vectorised(
        #[inline(always)]
        || {
            let mut fold = Fold::new(rows, reading, height, weights);
            for column in 0..fold.weights.len() {
                if let Some(leftover) = fold.rotate(column) {
                    return leftover;
                }
            }
            fold.residual()
        },
    )
}

/// A reading on its way down the rows, each of which takes one weight out of it.
struct Fold<'a> {
    rows: &'a mut [f64],
    height: &'a mut f64,
    weights: &'a mut [f64],
    target: f64,
    variance: f64,
    /// Bounds the terms that the target is a sum of.
    magnitude: f64,
}

impl<'a> Fold<'a> {
    #[inline(always)]
    fn new(rows: &'a mut [f64], reading: Reading<'_>, height: &'a mut f64, weights: &'a mut [f64]) -> Self {
        let others = weights.len() - 1;
        weights[0] = reading.weights.0;
        weights[1..].copy_from_slice(&reading.weights.1[..others]);
        Self { rows, height, weights, target: reading.target, variance: reading.variance, magnitude: 0.0 }
    }

    /// Returns the leftover if this row takes all of the reading.
    #[inline(always)]
    fn rotate(&mut self, column: usize) -> Option<Leftover> {
        let dimension = self.weights.len();
        let start = packed_len(dimension) - packed_len(dimension - column);
        let ([lead, weights @ ..], [row_variance, row_weights @ .., row_target]) =
            (&mut self.weights[column..], &mut self.rows[start..start + dimension - column + 1])
        else {
            unreachable!("a row has a variance and a target");
        };
        let (lead, variance) = (*lead, self.variance);
        if lead == 0.0 {
            return None;
        }
        if *row_variance == 0.0 {
            // A constraint stays as it is, and substitutes for its component.
            for (own, new) in row_weights.iter().zip(weights) {
                *new = sum_or_zero(*new, -lead * own);
            }
            self.magnitude += self.target.abs();
            self.target -= lead * *row_target;
            return None;
        }
        if variance == 0.0 {
            *self.height *= lead.abs();
        }
        if *row_variance < f64::INFINITY {
            self.variance += lead * lead * *row_variance;
            if self.variance == 0.0 {
                // Opposite precisions have cancelled.
                self.variance = variance.abs().max(f64::MIN_POSITIVE / f64::EPSILON) * f64::EPSILON;
            }
            let scale = 1.0 / self.variance;
            let (keep, gain) = (variance * scale, lead * *row_variance * scale);
            for (own, new) in row_weights.iter_mut().zip(weights) {
                (*own, *new) = (sum_or_zero(keep * *own, gain * *new), sum_or_zero(*new, -lead * *own));
            }
            (*row_target, self.target) =
                (keep * *row_target + gain * self.target, self.target - lead * *row_target);
            *row_variance *= keep;
        } else if variance.abs() <= VAGUEST * lead * lead {
            let scale = 1.0 / lead;
            for (own, new) in row_weights.iter_mut().zip(weights) {
                *own = *new * scale;
            }
            (*row_variance, *row_target) = (variance * scale * scale, self.target * scale);
            return Some(Leftover::Divisor(lead));
        }
        None
    }

    #[inline(always)]
    fn residual(self) -> Leftover {
        if self.variance != 0.0 {
            Leftover::Residual(self.target, self.variance)
        } else if self.target.abs() <= AGREEMENT * self.magnitude {
            Leftover::Nothing
        } else {
            Leftover::Contradiction
        }
    }
}

/// Multiplies `other` into `rows`, reports what each of its rows leaves over, and returns the factor by
/// which the height of the constraints changes. `spare` is scratch space, as long as the dimension.
#[inline(always)]
pub(crate) fn multiply(
    rows: &mut [f64],
    other: &[f64],
    spare: &mut [f64],
    mut report: impl FnMut(Leftover),
) -> f64 {
    let mut height = 1.0;
    for span in spans(spare.len()).rev() {
        if let [variance, ref weights @ .., target] = other[span.clone()]
            && variance != f64::INFINITY
        {
            let reading = Reading { weights: (1.0, weights), target, variance };
            report(fold_in(&mut rows[span.start..], reading, &mut height, spare));
        }
    }
    height
}
