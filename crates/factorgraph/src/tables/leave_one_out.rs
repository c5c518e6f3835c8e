//! All the combinations of a list but for one element, in linear time and without dividing.

use std::cell::Cell;

use crate::numerics::Number;

/// Calls `emit(i, start and every element but i, combined)` for each `i` below `count`, last first,
/// and returns the combination of them all. Takes two reals of scratch per element.
///
/// `combine` must be associative and commutative, and have `[1, 0]` as its identity.
#[inline(always)]
pub(crate) fn leave_one_out<N: Number>(
    count: usize,
    scratch: &[Cell<N>],
    start: [N; 2],
    element: impl Fn(usize) -> [N; 2],
    combine: impl Fn([N; 2], [N; 2]) -> [N; 2],
    mut emit: impl FnMut(usize, [N; 2]),
) -> [N; 2] {
    let prefixes = &scratch.as_chunks::<2>().0[..count];
    let mut all = start;
    for (index, [first, second]) in prefixes.iter().enumerate() {
        first.set(all[0]);
        second.set(all[1]);
        all = combine(all, element(index));
    }
    let mut suffix = [N::one(), N::zero()];
    for (index, [first, second]) in prefixes.iter().enumerate().rev() {
        emit(index, combine([first.get(), second.get()], suffix));
        suffix = combine(suffix, element(index));
    }
    all
}
