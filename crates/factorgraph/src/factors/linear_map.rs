//! y = A x + b + noise, between two vectors.
//!
//! If the rows of the noise are W e ~ N(W b, D), the factor is the readings W y - W A x ~ N(W b, D) of
//! the pair. To send to one variable, stack the other's cavity on empty rows, fold the readings in, and
//! keep the rows that were empty: they are the marginal. No matrix is inverted, so A and the noise may
//! have any rank.

use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::vector_prior::check_dimension;
use crate::families::vector::fold::{self, Leftover, LogMass, Reading};
use crate::families::vector::rows::{self, packed_len, spans};
use crate::families::vector::{store, with_space};
use crate::numerics::Number;
use crate::{Check, Context, Error, Factor, Port, Ports, Vector, VectorGaussian, VectorMessage};

/// y = A x + b + noise, on the [`Vector`]s `(x, y)`.
///
/// The matrix may have any shape and rank, and the noise any rank. Clones share their numbers, so build
/// one and clone it for each step of a chain.
///
/// ```
/// use factorgraph::FactorGraph;
/// use factorgraph::factors::{LinearMap, VectorPrior};
/// use ndarray::array;
///
/// let mut graph = FactorGraph::new();
/// let (pair, total) = (graph.vector("pair", 2), graph.vector("total", 1));
/// graph.add(VectorPrior::from_mean_variance(vec![0.0, 0.0], 1.0), pair)?;
/// graph.add(LinearMap::new(array![[1.0, 1.0]]).with_noise(array![[2.0]]), (pair, total))?;
/// graph.observe(total, [4.0])?;
/// assert_eq!(graph.infer()?.marginal(pair)?.mean(), array![1.0, 1.0]);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LinearMap(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    matrix: Array2<f64>,
    /// The offset and the noise's covariance.
    noise: VectorGaussian,
    readings: Result<Readings, String>,
}

#[derive(Debug)]
struct Readings {
    /// The weights of one reading after another, with the components of x first.
    forward: Vec<f64>,
    /// The same with those of y first.
    backward: Vec<f64>,
    /// Each reading's target and variance.
    noise: Vec<(f64, f64)>,
}

impl LinearMap {
    /// y = A x exactly. `matrix` has a row for each component of y.
    pub fn new(matrix: impl Into<Array2<f64>>) -> Self {
        let matrix = matrix.into();
        let outputs = matrix.nrows();
        Self::from_parts(matrix, Array1::zeros(outputs), Array2::zeros((outputs, outputs)))
    }

    /// Sets the covariance matrix of the noise.
    #[must_use]
    pub fn with_noise(&self, covariance: impl Into<Array2<f64>>) -> Self {
        Self::from_parts(self.0.matrix.clone(), self.0.noise.mean().to_owned(), covariance.into())
    }

    /// Sets the offset b, such as the effect of a known control.
    #[must_use]
    pub fn with_offset(&self, offset: impl Into<Array1<f64>>) -> Self {
        Self::from_parts(self.0.matrix.clone(), offset.into(), self.0.noise.covariance().to_owned())
    }

    fn from_parts(matrix: Array2<f64>, offset: Array1<f64>, covariance: Array2<f64>) -> Self {
        let noise = VectorGaussian::from_mean_covariance(offset, covariance);
        Self(Arc::new(Parts { readings: Readings::new(&matrix, &noise), matrix, noise }))
    }

    fn readings(&self) -> &Readings {
        self.0.readings.as_ref().expect("an invalid map cannot join a graph")
    }

    /// Sends what `source` and the readings say about `target`. Returns whether they contradict each other.
    fn pass<N: Number>(
        &self,
        source: VectorMessage<'_, N>,
        readings: &[f64],
        target: Port<'_, Vector, N>,
    ) -> bool {
        let (dimension, len) = (self.0.matrix.nrows() + self.0.matrix.ncols(), target.width() - 1);
        let mut impossible = false;
        with_space([packed_len(dimension), dimension], |[joint, spare]| {
            for lane in 0..N::LANES {
                rows::set_flat(joint, dimension);
                source.load_into_larger(lane, joint, dimension);
                self.fold_in(readings, joint, spare, |leftover| {
                    impossible |= matches!(leftover, Leftover::Contradiction);
                });
                store(&joint[joint.len() - len..], 1.0, lane, target.outbox());
            }
        });
        impossible
    }

    #[inline(always)]
    fn fold_in(
        &self,
        readings: &[f64],
        joint: &mut [f64],
        spare: &mut [f64],
        mut report: impl FnMut(Leftover),
    ) {
        // Last first: the noise is triangular, so these readings are shortest and fill the last rows.
        for (index, &(target, variance)) in self.readings().noise.iter().enumerate().rev() {
            let weights = &readings[index * spare.len()..][..spare.len()];
            let reading = Reading { weights: (weights[0], &weights[1..]), target, variance };
            report(fold::fold_in(joint, reading, &mut 1.0, spare));
        }
    }
}

impl Readings {
    fn new(matrix: &Array2<f64>, noise: &VectorGaussian) -> Result<Self, String> {
        let outputs = matrix.nrows();
        if let Some(entry) = matrix.iter().find(|entry| !entry.is_finite()) {
            return Err(format!("the matrix must be finite, not {entry}"));
        } else if noise.mean().len() != outputs {
            return Err(format!(
                "the matrix has {outputs} rows, but the offset has {} entries",
                noise.mean().len()
            ));
        }
        let noise = noise.to_rows()?;
        let mut readings = Self { forward: Vec::new(), backward: Vec::new(), noise: Vec::new() };
        for (index, span) in spans(outputs).enumerate() {
            let mut on_y = vec![0.0; index];
            on_y.push(1.0);
            on_y.extend(&noise[span.start + 1..span.end - 1]);
            let on_x = matrix.columns().into_iter().map(|column| {
                column
                    .iter()
                    .zip(&on_y)
                    .fold(0.0, |sum, (entry, weight)| rows::sum_or_zero(sum, -entry * weight))
            });
            let on_x: Vec<f64> = on_x.collect();
            readings.forward.extend(on_x.iter().chain(&on_y));
            readings.backward.extend(on_y.iter().chain(&on_x));
            readings.noise.push((noise[span.end - 1], noise[span.start]));
        }
        Ok(readings)
    }
}

impl Factor for LinearMap {
    type Scope = (Vector, Vector);
    const EXACT: bool = true;

    fn send<N: Number>(&self, (x, y): Ports<'_, Self, N>, context: &Context<'_, N>) {
        let Readings { forward, backward, .. } = self.readings();
        let impossible = (y.is_wanted() && self.pass(x.cavity(), forward, y))
            | (x.is_wanted() && self.pass(y.cavity(), backward, x));
        context.doubt(crate::numerics::Mask::splat(impossible));
    }

    fn log_evidence<N: Number>(&self, (x, y): Ports<'_, Self, N>, _: &Context<'_, N>) -> N {
        let (outputs, inputs) = self.0.matrix.dim();
        let dimension = outputs + inputs;
        with_space([packed_len(dimension), dimension], |[joint, spare]| {
            N::from_fn(|lane| {
                joint.fill(0.0);
                y.cavity().load_into_larger(lane, joint, dimension);
                x.cavity().load(lane, &mut joint[packed_len(dimension) - packed_len(inputs)..]);
                let mut mass = LogMass::new();
                self.fold_in(&self.readings().backward, joint, spare, |leftover| mass.add(leftover));
                mass.total()
            })
        })
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        check_dimension(check, 0, self.0.matrix.ncols(), "the matrix takes")?;
        check_dimension(check, 1, self.0.matrix.nrows(), "the matrix gives")?;
        self.0.readings.as_ref().map(|_| ()).map_err(|reason| check.reject(reason))
    }
}
