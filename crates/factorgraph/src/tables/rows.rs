//! Loops over short rows in a run's memory.
//!
//! Cells may alias, which keeps the compiler from vectorising a plain loop over them. These read a whole
//! block before they write any of it, and keep one partial result per place in the block.

use std::cell::Cell;

use crate::numerics::Number;

pub(crate) const BLOCK: usize = 4;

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

/// Combines `term` of each pair of entries of two rows, which are not empty.
#[inline(always)]
pub(crate) fn fold_rows<N: Number, E: Entry<N>>(
    left: &[E],
    right: &[Cell<N>],
    term: impl Fn(N, N) -> N,
    combine: impl Fn(N, N) -> N,
) -> N {
    let (left_blocks, left_rest) = left.as_chunks::<BLOCK>();
    let (right_blocks, right_rest) = right[..left.len()].as_chunks::<BLOCK>();
    let mut result;
    if left_blocks.is_empty() {
        result = term(left[0].value(), right[0].get());
    } else {
        let mut partial = [N::zero(); BLOCK];
        for index in 0..BLOCK {
            partial[index] = term(left_blocks[0][index].value(), right_blocks[0][index].get());
        }
        for (left, right) in left_blocks[1..].iter().zip(&right_blocks[1..]) {
            for index in 0..BLOCK {
                partial[index] = combine(partial[index], term(left[index].value(), right[index].get()));
            }
        }
        result = combine(combine(partial[0], partial[2]), combine(partial[1], partial[3]));
    }
    for index in usize::from(left_blocks.is_empty())..left_rest.len() {
        result = combine(result, term(left_rest[index].value(), right_rest[index].get()));
    }
    result
}

/// Writes `term` of each pair of entries of two rows to `out`, which may be one of them.
#[inline(always)]
pub(crate) fn map_rows<N: Number, E: Entry<N>>(
    left: &[E],
    right: &[Cell<N>],
    out: &[Cell<N>],
    term: impl Fn(N, N) -> N,
) {
    if let ([left_0, left_1], [right_0, right_1], [out_0, out_1]) = (left, right, out) {
        let pair = (term(left_0.value(), right_0.get()), term(left_1.value(), right_1.get()));
        out_0.set(pair.0);
        return out_1.set(pair.1);
    }
    let (left_blocks, left_rest) = left.as_chunks::<BLOCK>();
    let (right_blocks, right_rest) = right[..left.len()].as_chunks::<BLOCK>();
    let (out_blocks, out_rest) = out[..left.len()].as_chunks::<BLOCK>();
    for ((left, right), out) in left_blocks.iter().zip(right_blocks).zip(out_blocks) {
        let mut block = [N::zero(); BLOCK];
        for index in 0..BLOCK {
            block[index] = term(left[index].value(), right[index].get());
        }
        for index in 0..BLOCK {
            out[index].set(block[index]);
        }
    }
    for ((left, right), out) in left_rest.iter().zip(right_rest).zip(out_rest) {
        out.set(term(left.value(), right.get()));
    }
}
