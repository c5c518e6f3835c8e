//! Arithmetic on the weights of a discrete message, which never underflows.
//!
//! A weight too small for an `f64` is *faint*, and is stored as a negative number: its binary exponent
//! plus the fraction of its mantissa, which is close to its binary logarithm. Operations check for the
//! rare case that they meet or would make a faint weight, and are then redone on [`Wide`] numbers. So
//! zero always means impossible.

use std::any::TypeId;
use std::convert::identity;

use num_traits::{One, Zero};

use super::Reals;
use crate::numerics::{Mask, Number, Wide};
use crate::tables::{BLOCK, Semiring, Sum, fold_rows, map_rows};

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
    normalise_into(weights, weights);
}

#[inline(always)]
pub(crate) fn normalise_into<N: Number>(weights: Reals<'_, N>, out: Reals<'_, N>) {
    let factor = scale_for(fold(weights, identity, Sum::add));
    map_rows(
        weights.cells(),
        weights.cells(),
        out.cells(),
        #[inline(always)]
        |weight, _| weight * factor,
    );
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

/// Writes the normalised product of a few messages.
#[inline(always)]
pub(crate) fn multiply<N: Number, const COUNT: usize>(messages: [Reals<'_, N>; COUNT], out: Reals<'_, N>) {
    let (mut least, mut total, blocks) = (N::one(), N::zero(), out.len() / BLOCK);
    if out.len() == 2 {
        let (products, margins) = multiply_block::<N, COUNT, 2>(messages, 0);
        (least, total) = (margins[0].min(margins[1]), products[0] + products[1]);
        out.assign([products[0] * scale_for(total), products[1] * scale_for(total)]);
    } else {
        if blocks > 0 {
            let (mut leasts, mut totals) = ([least; BLOCK], [total; BLOCK]);
            for block in 0..blocks {
                let (products, margins) = multiply_block::<N, COUNT, BLOCK>(messages, block * BLOCK);
                out.window(block * BLOCK, BLOCK).assign(products);
                for index in 0..BLOCK {
                    (leasts[index], totals[index]) =
                        (leasts[index].min(margins[index]), totals[index] + products[index]);
                }
            }
            (least, total) = (
                fold(Reals::new(&mut leasts), identity, N::min),
                fold(Reals::new(&mut totals), identity, Sum::add),
            );
        }
        for state in blocks * BLOCK..out.len() {
            let ([product], [margin]) = multiply_block::<N, COUNT, 1>(messages, state);
            out.set(state, product);
            (least, total) = (least.min(margin), total + product);
        }
        scale(out, scale_for(total));
    }
    let unsafe_lanes = least.below(FAINT) | !total.below(LARGEST_TOTAL);
    if unsafe_lanes.any() {
        redo(unsafe_lanes, out, move |state, lane| {
            messages
                .iter()
                .fold(Wide::one(), |product, message| product * decode(message.get(state).lane(lane)))
        });
    }
}

/// The products for `LEN` states from `start` on, and for each a margin that is below [`FAINT`] just
/// where a weight or a partial product is, and no weight is zero.
#[inline(always)]
fn multiply_block<N: Number, const COUNT: usize, const LEN: usize>(
    messages: [Reals<'_, N>; COUNT],
    start: usize,
) -> ([N; LEN], [N; LEN]) {
    let (mut products, mut margins) = ([N::one(); LEN], [N::one(); LEN]);
    for index in 0..LEN {
        let first = messages[0].window(start, LEN).get(index);
        let (mut product, mut smallest, mut dip) = (first, first, first);
        for message in &messages[1..] {
            let weight = message.window(start, LEN).get(index);
            (product, smallest) = (product * weight, smallest.min(weight));
            dip = dip.min(product);
        }
        products[index] = product;
        margins[index] = N::select(smallest.equals(0.0), N::one(), smallest.min(dip));
    }
    (products, margins)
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
