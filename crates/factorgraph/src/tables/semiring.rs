//! The two ways to eliminate a variable: add its states up, or keep the best.

use crate::numerics::Number;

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
