//! How a table over some of the axes of a block lines up with the block.

use smallvec::SmallVec;

use super::Semiring;
use crate::numerics::Number;

/// A set of axes. Bit 0 is the axis that varies slowest.
pub(crate) type Axes = u64;

/// Runs shorter than this are cheaper entry by entry than as slices.
const SHORTEST_RUN: usize = 4;

/// The members of a set of axes, slowest first.
pub(crate) fn axes_of(mut axes: Axes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let axis = (axes != 0).then(|| axes.trailing_zeros() as usize);
        axes &= axes.wrapping_sub(1);
        axis
    })
}

/// The length of a table over `axes`.
pub(crate) fn entries(sizes: &[usize], axes: Axes) -> usize {
    axes_of(axes).map(|axis| sizes[axis]).product()
}

/// Every position in the block is one `kept` offset, plus one `dropped` offset, plus a place in a run.
#[derive(Default)]
pub(super) struct Projection {
    /// Offsets along the table's axes, in the table's order.
    kept: Offsets,
    /// Offsets along the other axes.
    dropped: Offsets,
    /// The length of the block's last axes, when the table has all of them or none.
    run: usize,
    run_is_kept: bool,
}

type Offsets = SmallVec<[u32; 32]>;

impl Projection {
    /// Lines a table over `axes` up with a block of the given sizes.
    pub(super) fn align(&mut self, sizes: &[usize], axes: Axes) {
        let is_kept = |axis: usize| axes >> axis & 1 == 1;
        let mut outer = sizes.len();
        self.run = 1;
        self.run_is_kept = outer > 0 && is_kept(outer - 1);
        while outer > 0 && is_kept(outer - 1) == self.run_is_kept {
            outer -= 1;
            self.run *= sizes[outer];
        }
        if self.run < SHORTEST_RUN {
            (self.run, outer) = (1, sizes.len());
        }
        for offsets in [&mut self.kept, &mut self.dropped] {
            offsets.clear();
            offsets.push(0);
        }
        let mut stride = self.run as u32;
        for axis in (0..outer).rev() {
            let offsets = if is_kept(axis) { &mut self.kept } else { &mut self.dropped };
            let faster = offsets.len();
            offsets.resize(faster * sizes[axis], 0);
            let offsets = offsets.as_mut_slice();
            for index in faster..offsets.len() {
                offsets[index] = offsets[index - faster] + stride;
            }
            stride *= sizes[axis] as u32;
        }
    }

    /// The length of the table.
    pub(super) fn table_len(&self) -> usize {
        self.kept.len() * if self.run_is_kept { self.run } else { 1 }
    }

    /// Replaces each entry of the block by `combine(entry, the table's entry for it)`.
    #[inline(always)]
    pub(super) fn spread<N: Number>(&self, table: &[N], block: &mut [N], combine: impl Fn(N, N) -> N) {
        let (kept, dropped, run) = (self.kept.as_slice(), self.dropped.as_slice(), self.run);
        for &start in dropped {
            let block = &mut block[start as usize..];
            if run == 1 {
                for (&offset, &value) in kept.iter().zip(table) {
                    block[offset as usize] = combine(block[offset as usize], value);
                }
            } else if self.run_is_kept {
                for (index, &offset) in kept.iter().enumerate() {
                    let values = &table[index * run..][..run];
                    for (entry, &value) in block[offset as usize..][..run].iter_mut().zip(values) {
                        *entry = combine(*entry, value);
                    }
                }
            } else {
                for (&offset, &value) in kept.iter().zip(table) {
                    for entry in &mut block[offset as usize..][..run] {
                        *entry = combine(*entry, value);
                    }
                }
            }
        }
    }

    /// Adds each entry of the block to the table's entry for it.
    #[inline(always)]
    pub(super) fn gather<S: Semiring, N: Number>(&self, block: &[N], table: &mut [N]) {
        let (kept, dropped, run) = (self.kept.as_slice(), self.dropped.as_slice(), self.run);
        for &start in dropped {
            let block = &block[start as usize..];
            if run == 1 {
                for (&offset, total) in kept.iter().zip(table.iter_mut()) {
                    *total = S::add(*total, block[offset as usize]);
                }
            } else if self.run_is_kept {
                for (index, &offset) in kept.iter().enumerate() {
                    S::accumulate(&mut table[index * run..][..run], &block[offset as usize..][..run]);
                }
            } else {
                for (&offset, total) in kept.iter().zip(table.iter_mut()) {
                    *total = S::add(*total, S::total(&block[offset as usize..][..run]));
                }
            }
        }
    }
}
