//! The two ways to eliminate a variable: add its states up, or keep the best.

use std::cell::Cell;

use crate::numerics::Number;

/// Loops over messages, which are short, work on this many entries at a time.
pub(super) const BLOCK: usize = 4;

/// An entry of a factor's own table, or of a run's memory.
pub(crate) trait Entry<N> {
    fn value(&self) -> N;
}

impl<N: Number> Entry<N> for f64 {
    #[inline(always)]
    fn value(&self) -> N {
        (*self).into()
    }
}

impl<N: Number> Entry<N> for Cell<N> {
    #[inline(always)]
    fn value(&self) -> N {
        self.get()
    }
}

/// An addition that multiplication distributes over. Zero is its identity, as weights are not negative.
pub(crate) trait Semiring: 'static {
    fn add<N: Number>(left: N, right: N) -> N;

    /// Adds all the values up, in an order that vectorises and is the same on every processor.
    #[inline(always)]
    fn total<N: Number>(values: &[N]) -> N {
        let (blocks, rest) = values.as_chunks::<8>();
        let mut total = N::zero();
        if let Some((&(mut partial), blocks)) = blocks.split_first() {
            for block in blocks {
                Self::accumulate(&mut partial, block);
            }
            let [a, b, c, d, e, f, g, h] = partial;
            let even = Self::add(Self::add(a, e), Self::add(c, g));
            total = Self::add(even, Self::add(Self::add(b, f), Self::add(d, h)));
        }
        for &value in rest {
            total = Self::add(total, value);
        }
        total
    }

    /// Adds up `term` of each pair of entries of two short rows, which are not empty.
    #[inline(always)]
    fn total_by<N: Number, E: Entry<N>>(left: &[E], right: &[Cell<N>], term: impl Fn(N, N) -> N) -> N {
        let (left_blocks, left_rest) = left.as_chunks::<BLOCK>();
        let (right_blocks, right_rest) = right[..left.len()].as_chunks::<BLOCK>();
        let mut total;
        if left_blocks.is_empty() {
            total = term(left[0].value(), right[0].get());
        } else {
            let mut partial = [N::zero(); BLOCK];
            for (left, right) in left_blocks.iter().zip(right_blocks) {
                for index in 0..BLOCK {
                    partial[index] = Self::add(partial[index], term(left[index].value(), right[index].get()));
                }
            }
            total = Self::add(Self::add(partial[0], partial[2]), Self::add(partial[1], partial[3]));
        }
        for index in usize::from(left_blocks.is_empty())..left_rest.len() {
            total = Self::add(total, term(left_rest[index].value(), right_rest[index].get()));
        }
        total
    }

    /// Adds `values` to `totals`, entry by entry.
    #[inline(always)]
    fn accumulate<N: Number>(totals: &mut [N], values: &[N]) {
        for (total, &value) in totals.iter_mut().zip(values) {
            *total = Self::add(*total, value);
        }
    }
}

/// Sum-product: marginals and evidence.
pub(crate) struct Sum;

impl Semiring for Sum {
    #[inline(always)]
    fn add<N: Number>(left: N, right: N) -> N {
        left + right
    }
}

/// Max-product: the most probable state.
pub(crate) struct Max;

impl Semiring for Max {
    #[inline(always)]
    fn add<N: Number>(left: N, right: N) -> N {
        left.max(right)
    }
}
