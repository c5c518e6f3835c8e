//! Walks a large product one cache-sized tile at a time.
//!
//! The last axes make up the tile and the others ("outer") count tiles like an odometer. A table
//! that lacks some of the tile's axes is kept spread out to a whole tile for as long as the odometer
//! leaves its part unchanged, so nearly all arithmetic is on contiguous slices.

use smallvec::SmallVec;

use super::projection::Projection;
use super::{Axes, Input, Output, Semiring, axes_of, entries};
use crate::numerics::{Number, vectorised};

/// The usual most entries in a tile: a few tiles fit the first-level cache together.
pub(super) const TILE: usize = 512;
/// A tile takes in another axis, however long, rather than stay below this.
const SMALLEST_TILE: usize = 32;

pub(super) struct Tiling<'a> {
    sizes: &'a [usize],
    /// The outer axes, fastest wheel of the odometer first.
    wheels: SmallVec<[usize; 16]>,
    tile_len: usize,
}

/// One table's place in the walk.
struct Cursor<N> {
    projection: Projection,
    offset: usize,
    /// How many entries of the table belong to one tile.
    len: usize,
    /// The change in offset when each wheel advances and the faster ones start again.
    jumps: SmallVec<[isize; 16]>,
    /// The fastest wheel that moves this table.
    first_wheel: usize,
    /// The table's part spread out to a tile; empty where the part is used in place.
    spread: Vec<N>,
}

impl<'a> Tiling<'a> {
    pub(super) fn new<N>(sizes: &'a [usize], inputs: &[Input<N>], outputs: &[Output<N>]) -> Self {
        let (mut outer, mut tile_len) = (sizes.len(), 1);
        while outer > 0 && (tile_len < SMALLEST_TILE || tile_len * sizes[outer - 1] <= TILE) {
            outer -= 1;
            tile_len *= sizes[outer];
        }
        let cost_to_move = |axes: Axes, partial: u32| match entries(&sizes[outer..], axes >> outer) {
            1 => (axes, 0),
            len if len == tile_len => (axes, 1),
            _ => (axes, partial),
        };
        let mut resting: SmallVec<[(Axes, u32); 8]> =
            inputs.iter().map(|input| cost_to_move(input.axes, 4)).collect();
        resting.extend(outputs.iter().map(|output| cost_to_move(output.axes, 6)));

        // The fast wheels get the axes that disturb the fewest tables.
        let mut wheels: SmallVec<[usize; 16]> = (0..outer).rev().collect();
        for wheel in 0..outer {
            let cost = |axis: usize| -> u32 {
                resting.iter().filter(|(axes, _)| axes >> axis & 1 == 1).map(|(_, cost)| cost).sum()
            };
            let cheapest = (wheel..outer).min_by_key(|&other| cost(wheels[other])).unwrap_or(wheel);
            wheels[wheel..=cheapest].rotate_right(1);
            resting.retain(|(axes, _)| *axes >> wheels[wheel] & 1 == 0);
        }
        Self { sizes, wheels, tile_len }
    }

    /// The leading axes of a table that cut it into about `wanted` parts, and the number of parts.
    pub(super) fn split(&self, axes: Axes, wanted: usize) -> (Axes, usize) {
        let (mut pinned, mut parts) = (0, 1);
        for axis in axes_of(axes).take_while(|&axis| axis < self.wheels.len()) {
            if parts < wanted {
                pinned |= 1 << axis;
                parts *= self.sizes[axis];
            }
        }
        (pinned, parts)
    }

    /// Contracts the tiles on which the `pinned` axes are in their joint state number `part`. The
    /// outputs hold that part alone. Each of their entries is added up as it is in a whole walk.
    pub(super) fn contract<S: Semiring, N: Number>(
        &self,
        inputs: &[Input<N>],
        outputs: &mut [Output<N>],
        pinned: Axes,
        part: usize,
    ) {
        let turns: SmallVec<[usize; 16]> = self
            .wheels
            .iter()
            .map(|&axis| if pinned >> axis & 1 == 1 { 1 } else { self.sizes[axis] })
            .collect();
        let mut sources: Vec<Cursor<N>> =
            inputs.iter().map(|input| self.cursor(input.axes, &turns)).collect();
        let mut sinks: Vec<Cursor<N>> =
            outputs.iter().map(|output| self.cursor(output.axes, &turns)).collect();
        for (source, input) in sources.iter_mut().zip(inputs) {
            for axis in axes_of(pinned & input.axes) {
                let state = part / self.stride(pinned, axis) % self.sizes[axis];
                source.offset += state * self.stride(input.axes, axis);
            }
        }
        let mut tile = vec![N::zero(); self.tile_len];
        let mut digits = vec![0; turns.len()];
        vectorised(
            #[inline(always)]
            || {
                let mut wheel = turns.len();
                loop {
                    let any_weight = multiply(inputs, &mut sources, wheel, &mut tile);
                    wheel = 0;
                    while wheel < turns.len() && digits[wheel] + 1 == turns[wheel] {
                        digits[wheel] = 0;
                        wheel += 1;
                    }
                    for (sink, output) in sinks.iter_mut().zip(outputs.iter_mut()) {
                        sink.receive::<S>(any_weight.then_some(&tile), wheel, output.values);
                    }
                    if wheel == turns.len() {
                        break;
                    }
                    digits[wheel] += 1;
                    for cursor in sources.iter_mut().chain(&mut sinks) {
                        cursor.offset = cursor.offset.wrapping_add_signed(cursor.jumps[wheel]);
                    }
                }
            },
        );
    }

    /// The step along `axis` in a table over `axes`.
    fn stride(&self, axes: Axes, axis: usize) -> usize {
        if axes >> axis & 1 == 1 { entries(self.sizes, axes & (!1 << axis)) } else { 0 }
    }

    fn cursor<N: Number>(&self, axes: Axes, turns: &[usize]) -> Cursor<N> {
        let outer = self.wheels.len();
        let mut projection = Projection::default();
        projection.align(&self.sizes[outer..], axes >> outer);
        let len = projection.table_len();
        let mut travelled = 0;
        let jumps = self.wheels.iter().zip(turns).map(|(&axis, &turns)| {
            let stride = self.stride(axes, axis) as isize;
            let jump = stride - travelled;
            travelled += stride * (turns as isize - 1);
            jump
        });
        Cursor {
            projection,
            offset: 0,
            len,
            jumps: jumps.collect(),
            first_wheel: self.wheels.iter().position(|&axis| axes >> axis & 1 == 1).unwrap_or(outer),
            spread: vec![N::zero(); if len == 1 || len == self.tile_len { 0 } else { self.tile_len }],
        }
    }
}

/// Forms the next tile after `wheel` has advanced. Returns false instead if it is plainly all zero.
#[inline(always)]
fn multiply<N: Number>(inputs: &[Input<N>], sources: &mut [Cursor<N>], wheel: usize, tile: &mut [N]) -> bool {
    let mut scalar = N::one();
    for (source, input) in sources.iter_mut().zip(inputs) {
        let part = &input.values[source.offset..][..source.len];
        if let [value] = part {
            scalar *= *value;
        } else if !source.spread.is_empty() && wheel >= source.first_wheel {
            source.projection.spread(
                part,
                &mut source.spread,
                #[inline(always)]
                |_, value| value,
            );
        }
    }
    if scalar.is_zero() {
        return false;
    }
    let mut started = false;
    for (source, input) in sources.iter().zip(inputs).filter(|(source, _)| source.len > 1) {
        let values =
            if source.spread.is_empty() { &input.values[source.offset..] } else { &source.spread[..] };
        if started {
            for (entry, &value) in tile.iter_mut().zip(values) {
                *entry *= value;
            }
        } else {
            for (entry, &value) in tile.iter_mut().zip(values) {
                *entry = scalar * value;
            }
        }
        started = true;
    }
    if !started {
        tile.fill(scalar);
    }
    true
}

impl<N: Number> Cursor<N> {
    /// Adds a tile to an output, just before `wheel` advances.
    #[inline(always)]
    fn receive<S: Semiring>(&mut self, tile: Option<&[N]>, wheel: usize, output: &mut [N]) {
        let part = &mut output[self.offset..][..self.len];
        if let Some(tile) = tile {
            if let [total] = part {
                *total = S::add(*total, S::total(tile));
            } else if self.spread.is_empty() {
                S::accumulate(part, tile);
            } else if self.first_wheel == 0 {
                self.projection.gather::<S, N>(tile, part);
            } else {
                S::accumulate(&mut self.spread, tile);
            }
        }
        if !self.spread.is_empty() && self.first_wheel > 0 && wheel >= self.first_wheel {
            self.projection.gather::<S, N>(&self.spread, part);
            self.spread.fill(N::zero());
        }
    }
}
