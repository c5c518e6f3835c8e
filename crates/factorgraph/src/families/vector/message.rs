//! A view of a vector's message in a run's memory. The arithmetic works on copies, one lane at a time.

use std::cell::Cell;

use super::fold::{self, Leftover};
use super::rows::{self, packed_len, spans, with_known_dimension};
use crate::numerics::Number;
use crate::{Gaussian, Reals};

/// A message about a [`Vector`](crate::Vector).
// The packed rows, then the height of their constraints. A delta function has no height of its own, so
// each row's counts as 1; but products rescale constraints, and the evidence must know by how much.
#[derive(Clone, Copy)]
pub struct VectorMessage<'a, N = f64>(pub(super) Reals<'a, N>);

impl<N: Number> VectorMessage<'_, N> {
    /// The number of components.
    #[inline(always)]
    pub fn dimension(self) -> usize {
        // The width is (d + 1)(d + 2) / 2. Below 256, `isqrt` is one look-up.
        let double = 2 * self.0.len();
        u8::try_from(double).map_or_else(|_| double.isqrt(), |double| double.isqrt().into()) - 1
    }

    /// What this says about the inner product with `weights`, one for each component.
    pub fn project(self, weights: &[f64]) -> Gaussian<N> {
        let mut projection = Gaussian::flat();
        with_space([self.0.len() - 1, self.dimension()], |[rows, spare]| {
            for lane in 0..N::LANES {
                self.load(lane, rows);
                spare.copy_from_slice(weights);
                let (mean, variance) = rows::project(rows, spare);
                projection.set_lane(lane, Gaussian::from_mean_variance(mean, variance));
            }
        });
        projection
    }

    /// Copies the first reals of one lane.
    #[inline(always)]
    pub(crate) fn load(self, lane: usize, rows: &mut [f64]) {
        let reals = self.0.window(0, rows.len());
        rows.iter_mut().zip(reals.iter()).for_each(|(real, lanes)| *real = lanes.lane(lane));
    }

    /// Copies one lane into the first rows of a longer vector, leaving their further weights as they are.
    pub(crate) fn load_into_larger(self, lane: usize, rows: &mut [f64], larger: usize) {
        let dimension = self.dimension();
        with_known_dimension!(dimension if N::LANES == 1 => for (from, to) in spans(dimension).zip(spans(larger)) {
            let (from, to) = (self.0.window(from.start, from.len()), &mut rows[to]);
            Self(from).load(lane, &mut to[..from.len() - 1]);
            to[to.len() - 1] = from.get(from.len() - 1).lane(lane);
        });
    }

    #[inline(always)]
    pub(super) fn times(self, other: VectorMessage<'_, N>, dimension: usize, out: Reals<'_, N>) {
        let (len, height) = (packed_len(dimension), self.height() * other.height());
        with_space(
            [len, len, dimension],
            #[inline(always)]
            |[product, factor, spare]| {
                for lane in 0..N::LANES {
                    // Folding in the message with fewer rows takes fewer rotations.
                    let is_larger = self.rank(dimension, lane) >= other.rank(dimension, lane);
                    if is_larger { self } else { other }.load(lane, product);
                    if is_larger { other } else { self }.load(lane, factor);
                    let mut possible = true;
                    let rescaling = fold::multiply(product, factor, spare, |leftover| {
                        possible &= !matches!(leftover, Leftover::Contradiction);
                    });
                    store(product, if possible { height.lane(lane) * rescaling } else { 0.0 }, lane, out);
                }
            },
        );
    }

    #[inline(always)]
    pub(super) fn log_at_mean_of(self, marginal: VectorMessage<'_, N>, dimension: usize) -> N {
        with_space(
            [packed_len(dimension), dimension],
            #[inline(always)]
            |[rows, mean]| {
                N::from_fn(
                    #[inline(always)]
                    |lane| {
                        marginal.load(lane, rows);
                        rows::solve(rows, mean);
                        self.load(lane, rows);
                        let (mut density, height) = (rows::log_density(rows, mean), self.height().lane(lane));
                        if height != 1.0 {
                            density.add(Leftover::Divisor(1.0 / height));
                        }
                        density.total()
                    },
                )
            },
        )
    }

    /// The number of directions that one lane says something about.
    #[inline(always)]
    pub(super) fn rank(self, dimension: usize, lane: usize) -> usize {
        spans(dimension).filter(|span| self.0.get(span.start).lane(lane) < f64::INFINITY).count()
    }

    #[inline(always)]
    pub(super) fn height(self) -> N {
        self.0.get(self.0.len() - 1)
    }

    #[inline(always)]
    pub(super) fn variances(self) -> impl Iterator<Item = N> {
        spans(self.dimension()).map(move |span| self.0.get(span.start))
    }
}

/// Writes one lane of a message.
#[inline(always)]
pub(crate) fn store<N: Number>(rows: &[f64], height: f64, lane: usize, out: Reals<'_, N>) {
    let set = |cell: &Cell<N>, real: f64| {
        let mut lanes = cell.get();
        lanes.set_lane(lane, real);
        cell.set(lanes);
    };
    out.cells()[..rows.len()].iter().zip(rows).for_each(|(cell, &real)| set(cell, real));
    set(&out.cells()[rows.len()], height);
}

/// Lends slices of these lengths, with arbitrary contents. Each thread keeps the largest block it has used.
#[inline(always)]
pub(crate) fn with_space<const PARTS: usize, R>(
    lens: [usize; PARTS],
    work: impl FnOnce([&mut [f64]; PARTS]) -> R,
) -> R {
    thread_local!(static SPACE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) });
    const ON_STACK: usize = 33;
    let (needed, mut stack, mut heap) = (lens.iter().sum::<usize>(), [0.0; ON_STACK], Vec::new());
    if needed > ON_STACK {
        heap = SPACE.take();
        heap.resize(needed.max(heap.len()), 0.0);
    }
    let mut rest = if needed > ON_STACK { &mut heap[..] } else { &mut stack[..] };
    let mut parts = lens.map(|_| <&mut [f64]>::default());
    for (part, len) in parts.iter_mut().zip(lens) {
        (*part, rest) = rest.split_at_mut(len);
    }
    let result = work(parts);
    if needed > ON_STACK {
        SPACE.set(heap);
    }
    result
}
