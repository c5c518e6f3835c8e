//! Arithmetic on the weights of a discrete message, which never underflows.
//!
//! A weight too small for an `f64` is *faint*, and is stored as a negative number: its binary exponent
//! plus the fraction of its mantissa, which is close to its binary logarithm. Operations check for the
//! rare case that they meet or would make a faint weight, and are then redone on [`Wide`] numbers. So
//! zero always means impossible.

use std::any::TypeId;
use std::convert::identity;
use std::ops::Mul;

use num_traits::{One, Zero};

use super::Reals;
use crate::numerics::{Mask, Number, Wide};
use crate::tables::{Semiring, Sum, fold_rows, map_rows};

/// Weights below this are stored as faint.
const FAINT: f64 = 1e-280;
/// Scaling by a larger total could push a weight that is not faint out of the normal range.
const LARGEST_TOTAL: f64 = 1e20;

pub(crate) fn decode(stored: f64) -> Wide {
    if stored < 0.0 {
        Wide::new(1.0 + (stored - stored.floor()), stored.floor() as i64)
    } else {
        stored.into()
    }
}

pub(crate) fn encode(weight: Wide) -> f64 {
    let (mantissa, exponent) = weight.parts();
    if mantissa > 0.0 && weight.below(FAINT) { exponent as f64 + (mantissa - 1.0) } else { weight.to_f64() }
}

/// The weight, or zero if it is faint. NaN stays.
#[inline(always)]
pub(super) fn visible<N: Number>(stored: N) -> N {
    N::select(stored.below(0.0), N::zero(), stored)
}

#[inline(always)]
fn fold<N: Number>(weights: Reals<'_, N>, term: impl Fn(N) -> N, combine: impl Fn(N, N) -> N) -> N {
    fold_rows(
        weights.cells(),
        weights.cells(),
        #[inline(always)]
        |weight, _| term(weight),
        combine,
    )
}

/// The sum of the weights that are not faint.
#[inline(always)]
pub(super) fn total<N: Number>(weights: Reals<'_, N>) -> N {
    fold(weights, visible, Sum::add)
}

/// The smallest weight besides zero, up to 1, and the sum. If any is faint, the smallest is 0.
#[inline(always)]
pub(crate) fn extent<N: Number>(weights: Reals<'_, N>) -> (N, N) {
    let smallest = fold(
        weights,
        #[inline(always)]
        |weight| N::select(weight.equals(0.0), N::one(), weight),
        N::min,
    );
    (smallest.min(1.0).max(0.0), fold(weights, identity, Sum::add))
}

#[inline(always)]
fn scale_for<N: Number>(total: N) -> N {
    N::one() / N::select(total.equals(0.0), N::one(), total)
}

/// Scales weights, of which none is faint, to sum to 1, unless all are zero.
#[inline(always)]
pub(crate) fn normalise<N: Number>(weights: Reals<'_, N>) {
    scale(weights, scale_for(fold(weights, identity, Sum::add)));
}

#[inline(always)]
fn scale<N: Number>(weights: Reals<'_, N>, factor: N) {
    map_rows(
        weights.cells(),
        weights.cells(),
        weights.cells(),
        #[inline(always)]
        |weight, _| weight * factor,
    );
}

/// Copies a message and normalises it, unless it has faint weights, as one read from a run may.
#[inline(always)]
pub(super) fn write<N: Number>(message: Reals<'_, N>, out: Reals<'_, N>) {
    out.assign(message.iter());
    let (smallest, total) = extent(out);
    scale(out, N::select(smallest.above(0.0), scale_for(total), N::one()));
}

/// Writes the normalised weights that have these logarithms.
#[inline(always)]
pub(crate) fn write_logs<N: Number>(logs: Reals<'_, N>, out: Reals<'_, N>) {
    let mut top = N::from(f64::MIN);
    for log in logs.iter() {
        top = log.max(top);
    }
    let mut faint = N::Mask::splat(false);
    for (log, out) in logs.iter().zip(out.cells()) {
        out.set((log - top).exp());
        faint = faint | out.get().below(FAINT) & log.above(f64::NEG_INFINITY);
    }
    normalise(out);
    // Wide weights are encoded when they return to the run's memory.
    if faint.any() && TypeId::of::<N>() != TypeId::of::<Wide>() {
        redo(faint, out, |state, lane| Wide::from((logs.get(state) - top).lane(lane)).exp());
    }
}

/// Writes the normalised product of two messages.
#[inline(always)]
pub(super) fn multiply<N: Number>(left: Reals<'_, N>, right: Reals<'_, N>, out: Reals<'_, N>) {
    // Below `FAINT` just where a weight is faint, or the product would be and is not zero.
    let margin = identity(
        #[inline(always)]
        |left: N, right: N| {
            N::select(left.min(right).equals(0.0), N::one(), left.min(right).min(left * right))
        },
    );
    let least = fold_rows(left.cells(), right.cells(), margin, N::min);
    let total = fold_rows(left.cells(), right.cells(), <N as Mul>::mul, Sum::add);
    let factor = scale_for(total);
    map_rows(
        left.cells(),
        right.cells(),
        out.cells(),
        #[inline(always)]
        |left, right| left * right * factor,
    );
    let unsafe_lanes = least.below(FAINT) | total.above(LARGEST_TOTAL);
    if unsafe_lanes.any() {
        redo(unsafe_lanes, out, |state, lane| {
            decode(left.get(state).lane(lane)) * decode(right.get(state).lane(lane))
        });
    }
}

/// Writes `weight(state, lane)`, normalised, in some lanes.
#[cold]
#[inline(never)]
fn redo<N: Number>(lanes: N::Mask, out: Reals<'_, N>, weight: impl Fn(usize, usize) -> Wide) {
    for lane in (0..N::LANES).filter(|&lane| lanes.lane(lane)) {
        let total = (0..out.len()).fold(Wide::zero(), |total, state| total + weight(state, lane));
        let factor = if total.is_zero() { total } else { Wide::one() / total };
        out.assign_lane(lane, (0..out.len()).map(|state| encode(weight(state, lane) * factor)));
    }
}

/// The natural log of a weight that may be faint.
pub(crate) fn ln<N: Number>(stored: N) -> N {
    stored.map(|stored| if stored < 0.0 { decode(stored).ln().to_f64() } else { Number::ln(stored) })
}
