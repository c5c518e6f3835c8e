//! All the messages of one table factor, in about two passes over the table.
//!
//! See the table as one row per state of its first axis. The message on that axis is each row's dot
//! product with the outer product of the other cavities. The rows, weighted by the first cavity, add up
//! to a table on the other axes, and the same is done to that. All the loops run along whole rows.

use std::cell::Cell;
use std::ops::Mul;

use super::Semiring;
use super::rows::{BLOCK, Entry, fold_rows, map_rows};
use crate::numerics::Number;

/// How many rows are added up at once.
const ROWS: usize = 3;

/// One variable of a table.
pub(crate) struct Axis<'a, N> {
    pub cavity: &'a [Cell<N>],
    /// Where to write the message, which is not normalised, if one is wanted.
    pub message: Option<&'a [Cell<N>]>,
}

/// The scratch space that [`messages`] needs.
pub(crate) fn scratch_len(sizes: impl DoubleEndedIterator<Item = usize>) -> usize {
    let row_lens = sizes.rev().scan(1, |len, size| Some(std::mem::replace(len, *len * size)));
    2 * row_lens.sum::<usize>()
}

/// Writes the wanted messages of a table with at least one axis. With `wants_total`, returns the sum of
/// the table times all of its cavities.
#[inline(always)]
pub(crate) fn messages<'a, S: Semiring, N: Number>(
    table: &[f64],
    arity: usize,
    axis: impl Fn(usize) -> Axis<'a, N>,
    scratch: &'a [Cell<N>],
    wants_total: bool,
) -> N {
    let (mut first, mut last) = (arity, 0);
    for index in 0..arity {
        if axis(index).message.is_some() {
            (first, last) = (first.min(index), index + 1);
        }
    }

    // The outer products of the cavities after each axis go end to end in `scratch`, shortest first.
    let (mut start, mut len) = (0, 1);
    scratch[0].set(N::one());
    for index in (1..arity).rev() {
        let cavity = axis(index).cavity;
        if index > first {
            let (later, product) = scratch[start..].split_at(len);
            for (state, weight) in cavity.iter().enumerate() {
                weigh::<S, N, _>(later, weight.get(), &product[state * len..][..len], true);
            }
        }
        (start, len) = (start + len, len * cavity.len());
    }

    let (products, spare) = scratch.split_at(start + len);
    let depth = if wants_total { arity + 1 } else { last };
    let (mut rest, mut spare) = spare.split_at(len);
    peel::<S, N, _>(table, axis(0), &products[start..], rest, depth > 1);
    for index in 1..depth.min(arity) {
        let (axis, table) = (axis(index), rest);
        len /= axis.cavity.len();
        start -= len;
        (rest, spare) = spare.split_at(len);
        peel::<S, N, _>(table, axis, &products[start..][..len], rest, depth > index + 1);
    }
    rest[0].get()
}

/// Sends on a table's first axis, and if `goes_on`, eliminates that axis into `rest`.
#[inline(always)]
fn peel<S: Semiring, N: Number, E: Entry<N>>(
    table: &[E],
    Axis { cavity, message }: Axis<'_, N>,
    later: &[Cell<N>],
    rest: &[Cell<N>],
    goes_on: bool,
) {
    let len = rest.len();
    match message {
        // The last axis has no later cavity, so its message is the table itself.
        Some(message) if len == 1 => weigh::<S, N, E>(table, later[0].get(), message, true),
        Some(message) => {
            for (state, out) in message.iter().enumerate() {
                out.set(fold_rows(&table[state * len..][..len], later, <N as Mul>::mul, S::add));
            }
        }
        None => {}
    }
    if goes_on {
        weigh::<S, N, E>(&table[..len], cavity[0].get(), rest, true);
        let mut state = 1;
        while len >= BLOCK && state + ROWS <= cavity.len() {
            add_rows::<S, N, E>(&table[state * len..][..ROWS * len], &cavity[state..][..ROWS], rest);
            state += ROWS;
        }
        for (state, weight) in cavity.iter().enumerate().skip(state) {
            weigh::<S, N, E>(&table[state * len..][..len], weight.get(), rest, false);
        }
    }
}

/// Adds [`ROWS`] weighted rows to `out` in one pass over it.
#[inline(always)]
fn add_rows<S: Semiring, N: Number, E: Entry<N>>(rows: &[E], weights: &[Cell<N>], out: &[Cell<N>]) {
    let (len, weights) = (out.len(), [weights[0].get(), weights[1].get(), weights[2].get()]);
    let rows = [&rows[..len], &rows[len..][..len], &rows[2 * len..][..len]];
    let (blocks, rest) = out.as_chunks::<BLOCK>();
    for (block, out) in blocks.iter().enumerate() {
        let mut sums = [N::zero(); BLOCK];
        for (index, sum) in sums.iter_mut().enumerate() {
            *sum = out[index].get();
            for (row, &weight) in rows.iter().zip(&weights) {
                *sum = S::add(*sum, row.as_chunks::<BLOCK>().0[block][index].value() * weight);
            }
        }
        out.iter().zip(sums).for_each(|(out, sum)| out.set(sum));
    }
    for (column, out) in (len - rest.len()..).zip(rest) {
        for (row, &weight) in rows.iter().zip(&weights) {
            out.set(S::add(out.get(), row[column].value() * weight));
        }
    }
}

/// Writes or adds `row * weight` to `out`.
#[inline(always)]
fn weigh<S: Semiring, N: Number, E: Entry<N>>(row: &[E], weight: N, out: &[Cell<N>], overwrite: bool) {
    map_rows(
        row,
        out,
        out,
        #[inline(always)]
        |entry, sum| if overwrite { entry * weight } else { S::add(sum, entry * weight) },
    );
}
