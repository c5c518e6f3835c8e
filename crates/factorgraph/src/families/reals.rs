//! A window on a run's memory.

use std::cell::Cell;

use crate::numerics::Number;

/// The reals that hold one message, or a factor's scratch space.
///
/// All of a run's messages share one block of memory, so a window reads and writes through a shared
/// reference. Indexing past its end panics, as for a slice.
pub struct Reals<'a, N = f64>(&'a [Cell<N>]);

impl<N> Clone for Reals<'_, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for Reals<'_, N> {}

impl<'a, N: Copy> Reals<'a, N> {
    /// A window on all of `values`.
    #[inline(always)]
    pub fn new(values: &'a mut [N]) -> Self {
        Self(Cell::from_mut(values).as_slice_of_cells())
    }

    /// How many reals there are.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Reads one real.
    #[inline(always)]
    pub fn get(self, index: usize) -> N {
        self.0[index].get()
    }

    /// Writes one real.
    #[inline(always)]
    pub fn set(self, index: usize, value: N) {
        self.0[index].set(value);
    }

    /// The `len` reals from `start` on.
    #[inline(always)]
    pub fn window(self, start: usize, len: usize) -> Self {
        Self(&self.0[start..start + len])
    }

    /// The reals in order.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = N> + ExactSizeIterator + Clone + 'a {
        self.0.iter().map(Cell::get)
    }

    /// Overwrites the reals in order, until they or `values` run out.
    #[inline(always)]
    pub fn assign(self, values: impl IntoIterator<Item = N>) {
        for (cell, value) in self.0.iter().zip(values) {
            cell.set(value);
        }
    }

    /// Sets every real to `value`.
    #[inline(always)]
    pub fn fill(self, value: N) {
        self.assign(std::iter::repeat(value));
    }

    /// The underlying cells.
    #[inline(always)]
    pub fn cells(self) -> &'a [Cell<N>] {
        self.0
    }
}

impl<N: Number> Reals<'_, N> {
    /// [`assign`](Self::assign) in one lane.
    pub(crate) fn assign_lane(self, lane: usize, values: impl Iterator<Item = f64>) {
        for (cell, value) in self.0.iter().zip(values) {
            let mut real = cell.get();
            real.set_lane(lane, value);
            cell.set(real);
        }
    }
}
