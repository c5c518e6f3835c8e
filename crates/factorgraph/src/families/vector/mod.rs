//! Vector variables, with multivariate Gaussian messages.

pub(crate) mod fold;
mod gaussian;
mod message;
mod natural;
pub(crate) mod rows;

pub use gaussian::VectorGaussian;
pub use message::VectorMessage;
pub(crate) use message::{store, with_space};
use ndarray::{ArrayBase, Data, Ix1};
use rows::{packed_len, spans, with_known_dimension};

use super::{Defect, Family, Gaussian, Observation, Real, Reals};
use crate::numerics::Number;

const MAX_DIMENSION: usize = 4096;

/// The family of real vectors. A belief is a [`VectorGaussian`], and an observation is an array, slice
/// or `Vec` of `f64`.
///
/// Messages may be flat or exact in any directions. One takes memory in the square of the dimension, and
/// a product takes time in its cube. Distances are in standard deviations, as for [`Real`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vector {
    dimension: usize,
}

impl Vector {
    /// Vectors with this many components, from 1 to 4,096.
    pub fn with_dimension(dimension: usize) -> Self {
        Self { dimension }
    }

    /// The number of components.
    pub fn dimension(self) -> usize {
        self.dimension
    }

    fn fits(self, len: usize) -> Result<(), String> {
        if len == self.dimension {
            Ok(())
        } else {
            Err(format!("it has {} components, not {len}", self.dimension))
        }
    }
}

impl Family for Vector {
    type Message<'a, N: Number> = VectorMessage<'a, N>;
    type Belief = VectorGaussian;

    const WIDTH: Option<usize> = None;
    const ACCELERATE: bool = true;

    fn width(&self) -> usize {
        packed_len(self.dimension.min(MAX_DIMENSION)) + 1
    }

    fn check(&self) -> Result<(), String> {
        match self.dimension {
            1..=MAX_DIMENSION => Ok(()),
            other => Err(format!("a vector has from 1 to {MAX_DIMENSION} components, not {other}")),
        }
    }

    #[inline(always)]
    fn read<N: Number>(reals: Reals<'_, N>) -> VectorMessage<'_, N> {
        VectorMessage(reals)
    }

    fn write<N: Number>(message: VectorMessage<'_, N>, out: Reals<'_, N>) {
        out.assign(message.0.iter());
    }

    fn write_flat(out: Reals<'_>) {
        out.fill(0.0);
        spans(VectorMessage(out).dimension()).for_each(|span| out.set(span.start, f64::INFINITY));
        out.set(out.len() - 1, 1.0);
    }

    fn multiply<N: Number>(a: VectorMessage<'_, N>, b: VectorMessage<'_, N>, out: Reals<'_, N>) {
        let dimension = a.dimension();
        with_known_dimension!(dimension if N::LANES == 1 => a.times(b, dimension, out));
    }

    fn squared_distance<N: Number>(old: VectorMessage<'_, N>, new: VectorMessage<'_, N>) -> N {
        let (dimension, len) = (old.dimension(), old.0.len() - 1);
        with_space([len, len, dimension], |[old_rows, new_rows, spare]| {
            N::from_fn(|lane| {
                old.load(lane, old_rows);
                new.load(lane, new_rows);
                let mut farthest = 0.0;
                for span in spans(dimension) {
                    let (old_row, new_row) = (&old_rows[span.clone()], &new_rows[span.clone()]);
                    let last = span.len() - 1;
                    if old_row[0] == new_row[0] && (new_row[0] == 0.0 || new_row[0] == f64::INFINITY) {
                        continue;
                    }
                    // How the row's own reading has changed, and what it now draws from the later components.
                    let change = &mut spare[..last - 1];
                    (1..last).for_each(|index| change[index - 1] = new_row[index] - old_row[index]);
                    let (shift, spread) = rows::project(&old_rows[span.end..], change);
                    let before = Gaussian::from_mean_variance(old_row[last] + shift, old_row[0]);
                    let own = Real::squared_distance(
                        before,
                        Gaussian::from_mean_variance(new_row[last], new_row[0]),
                    );
                    farthest = own.max((spread / new_row[0]).abs()).max(farthest);
                }
                farthest
            })
        })
    }

    fn log_height<N: Number>(message: VectorMessage<'_, N>, marginal: VectorMessage<'_, N>) -> N {
        let dimension = message.dimension();
        with_known_dimension!(dimension if N::LANES == 1 => message.log_at_mean_of(marginal, dimension))
    }

    fn is_proper<N: Number>(marginal: VectorMessage<'_, N>) -> N::Mask {
        let finite = marginal
            .0
            .iter()
            .fold(marginal.height().above(0.0), |all, real| all & real.abs().below(f64::INFINITY));
        marginal.variances().fold(finite, |all, variance| all & variance.at_least(0.0))
    }

    fn belief(&self, marginal: VectorMessage<'_>) -> Result<VectorGaussian, Defect> {
        if Self::is_proper(marginal) {
            let dimension = self.dimension;
            with_known_dimension!(dimension if true => with_space([packed_len(dimension)], #[inline(always)] |[rows]| {
                marginal.load(0, rows);
                Ok(VectorGaussian::from_rows(rows, dimension))
            }))
        } else if marginal.height() == 0.0 {
            Err(Defect::Zero)
        } else if marginal.0.iter().any(f64::is_nan) {
            Err(Defect::NotANumber)
        } else if marginal.variances().any(|variance| variance == f64::INFINITY) {
            Err(Defect::Flat)
        } else if Self::is_divergent(marginal) {
            Err(Defect::Divergent)
        } else {
            Err(Defect::NotANumber)
        }
    }

    fn write_belief(&self, belief: &VectorGaussian, out: Reals<'_>) -> Result<(), String> {
        self.fits(belief.mean().len())?;
        store(&belief.to_rows()?, 1.0, 0, out);
        Ok(())
    }

    fn display(&self, message: VectorMessage<'_>) -> String {
        let informed = message.rank(self.dimension, 0);
        match self.belief(message) {
            Ok(belief) => belief.to_string(),
            Err(Defect::Flat) if informed > 0 => {
                format!("informs {informed} of {} directions", self.dimension)
            }
            Err(defect) => defect.to_string(),
        }
    }

    fn is_divergent<N: Number>(cavity: VectorMessage<'_, N>) -> N::Mask {
        cavity
            .variances()
            .fold(crate::numerics::Mask::splat(false), |any: N::Mask, variance| any | variance.below(0.0))
    }

    fn to_coordinates(message: Reals<'_>, _frame: Reals<'_>, out: Reals<'_>) {
        let message = VectorMessage(message);
        with_space([out.len() - 1; 2], |[rows, parameters]| {
            message.load(0, rows);
            natural::from_rows(rows, parameters, message.dimension());
            store(parameters, 0.0, 0, out);
        });
    }

    fn from_coordinates(coordinates: Reals<'_>, _frame: Reals<'_>, message: Reals<'_>) {
        let plain = VectorMessage(message);
        with_space([message.len() - 1; 2], |[rows, parameters]| {
            plain.load(0, rows);
            VectorMessage(coordinates).load(0, parameters);
            if natural::to_rows(parameters, rows, plain.dimension()) {
                store(rows, plain.height(), 0, message);
            }
        });
    }
}

impl Observation<Vector> for &[f64] {
    fn write_point(&self, family: &Vector, out: Reals<'_>) -> Result<(), String> {
        family.check()?;
        family.fits(self.len())?;
        Vector::write_flat(out);
        for (span, &value) in spans(self.len()).zip(*self) {
            if !value.is_finite() {
                return Err(format!("an observation must be finite, not {value}"));
            }
            out.set(span.start, 0.0);
            out.set(span.end - 1, value);
        }
        Ok(())
    }
}

impl<const LEN: usize> Observation<Vector> for [f64; LEN] {
    fn write_point(&self, family: &Vector, out: Reals<'_>) -> Result<(), String> {
        self.as_slice().write_point(family, out)
    }
}

impl Observation<Vector> for Vec<f64> {
    fn write_point(&self, family: &Vector, out: Reals<'_>) -> Result<(), String> {
        self.as_slice().write_point(family, out)
    }
}

impl<S: Data<Elem = f64>> Observation<Vector> for ArrayBase<S, Ix1> {
    fn write_point(&self, family: &Vector, out: Reals<'_>) -> Result<(), String> {
        self.to_vec().write_point(family, out)
    }
}
