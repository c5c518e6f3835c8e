//! Multiplies tables and adds the product up onto others, without ever storing the product.

use rayon::prelude::*;

use super::projection::Projection;
use super::tiling::{TILE, Tiling};
use super::{Axes, Semiring};
use crate::numerics::Number;

/// Products with fewer entries are not worth waking threads for.
const THREADED: usize = 1 << 19;

/// A table to multiply in. Its axes keep their order.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a, N> {
    pub axes: Axes,
    pub values: &'a [N],
}

/// A table to add the product to, with the other axes eliminated.
pub(crate) struct Output<'a, N> {
    pub axes: Axes,
    pub values: &'a mut [N],
}

/// Memory that lets small contractions run without allocating.
pub(crate) struct Scratch<N> {
    product: Vec<N>,
    projection: Projection,
}

impl<N> Default for Scratch<N> {
    fn default() -> Self {
        Self { product: Vec::new(), projection: Projection::default() }
    }
}

/// Adds the product of the inputs, over all the axes in `sizes`, to each output.
///
/// The bits of the result depend neither on the number of threads nor on the instruction set.
pub(crate) fn contract<S: Semiring, N: Number>(
    sizes: &[usize],
    inputs: &[Input<N>],
    outputs: &mut [Output<N>],
    scratch: &mut Scratch<N>,
) {
    let len: usize = sizes.iter().product();
    if len <= TILE / 2 {
        return contract_whole::<S, N>(sizes, len, inputs, outputs, scratch);
    }
    let tiling = Tiling::new(sizes, inputs, outputs);
    // Threads share no output, so each output costs a product of its own.
    if len < THREADED || rayon::current_num_threads() <= outputs.len() {
        return tiling.contract::<S, N>(inputs, outputs, 0, 0);
    }
    outputs.par_iter_mut().for_each(|Output { axes, values }| {
        let (pinned, parts) = tiling.split(*axes, 4 * rayon::current_num_threads());
        let part_len = values.len() / parts;
        values.par_chunks_mut(part_len).enumerate().for_each(|(part, values)| {
            tiling.contract::<S, N>(inputs, &mut [Output { axes: *axes, values }], pinned, part);
        });
    });
}

/// For a product so small that planning tiles would take longer than forming it.
fn contract_whole<S: Semiring, N: Number>(
    sizes: &[usize],
    len: usize,
    inputs: &[Input<N>],
    outputs: &mut [Output<N>],
    Scratch { product, projection }: &mut Scratch<N>,
) {
    product.clear();
    product.resize(len, N::one());
    for input in inputs {
        if input.values.len() == len {
            product.iter_mut().zip(input.values).for_each(|(entry, &value)| *entry *= value);
        } else {
            projection.align(sizes, input.axes);
            projection.spread(input.values, product, |entry, value| entry * value);
        }
    }
    for output in outputs {
        projection.align(sizes, output.axes);
        projection.gather::<S, N>(product, output.values);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tables::{Max, Sum, axes_of, entries};

    /// Three random inputs contracted onto two random outputs: by the kernel, and entry by entry.
    fn both_ways<S: Semiring>(seed: u64, least_len: usize) -> [Vec<f64>; 2] {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sizes = Vec::new();
        while sizes.iter().product::<usize>() < least_len {
            sizes.push(random.choice([2, 2, 3, 5, 17]).unwrap());
        }
        let axes: [Axes; 5] = std::array::from_fn(|_| random.u64(..1 << sizes.len()));
        let tables = axes.map(|axes| {
            (0..entries(&sizes, axes)).map(|_| (random.f64() - 0.2).max(0.0)).collect::<Vec<_>>()
        });
        let mut found = [3, 4].map(|output| vec![0.0; tables[output].len()]);
        let mut expected = found.clone();
        let inputs = [0, 1, 2].map(|input| Input { axes: axes[input], values: &tables[input] });
        let mut outputs: Vec<_> =
            found.iter_mut().zip(&axes[3..]).map(|(values, &axes)| Output { axes, values }).collect();
        contract::<S, f64>(&sizes, &inputs, &mut outputs, &mut Scratch::default());

        let mut states = vec![0; sizes.len()];
        for mut rest in 0..sizes.iter().product() {
            for (state, size) in states.iter_mut().zip(&sizes) {
                (*state, rest) = (rest % size, rest / size);
            }
            let at = axes.map(|axes| axes_of(axes).fold(0, |at, axis| at * sizes[axis] + states[axis]));
            let product = tables[0][at[0]] * tables[1][at[1]] * tables[2][at[2]];
            for (table, &at) in expected.iter_mut().zip(&at[3..]) {
                table[at] = S::add(table[at], product);
            }
        }
        [found.concat(), expected.concat()]
    }

    #[test]
    fn contraction_equals_the_definition() {
        for seed in 0..200 {
            let len = 1 << (seed % 14);
            for [found, expected] in [both_ways::<Sum>(seed, len), both_ways::<Max>(seed, len)] {
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= 1e-12 * b), "seed {seed}");
            }
        }
    }

    #[test]
    fn threads_do_not_change_the_bits() {
        for seed in 0..4 {
            let [one, many] = [1, 3].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| both_ways::<Sum>(seed, THREADED))
            });
            assert!(one == many, "seed {seed}");
        }
    }
}
