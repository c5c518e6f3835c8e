//! A Gaussian prior on a vector.

use std::sync::Arc;

use ndarray::{Array1, Array2};

use crate::families::vector::fold::{self, LogMass};
use crate::families::vector::{store, with_space};
use crate::numerics::Number;
use crate::{Check, Context, Error, Factor, Ports, Vector, VectorGaussian};

/// x ~ N(mean, covariance), on a [`Vector`]. The covariance may be singular.
#[derive(Clone, Debug)]
pub struct VectorPrior {
    dimension: usize,
    rows: Result<Arc<[f64]>, String>,
}

impl VectorPrior {
    /// The prior with this mean and covariance matrix.
    pub fn from_mean_covariance(mean: impl Into<Array1<f64>>, covariance: impl Into<Array2<f64>>) -> Self {
        Self::from(&VectorGaussian::from_mean_covariance(mean, covariance))
    }

    /// The prior under which the components are independent, with one variance.
    pub fn from_mean_variance(mean: impl Into<Array1<f64>>, variance: f64) -> Self {
        let mean = mean.into();
        let covariance = Array2::from_diag_elem(mean.len(), variance);
        Self::from_mean_covariance(mean, covariance)
    }

    fn rows(&self) -> &[f64] {
        self.rows.as_deref().expect("an invalid prior cannot join a graph")
    }
}

impl From<&VectorGaussian> for VectorPrior {
    /// Makes one run's posterior the prior of the next.
    fn from(belief: &VectorGaussian) -> Self {
        Self { dimension: belief.mean().len(), rows: belief.to_rows().map(Arc::from) }
    }
}

impl Factor for VectorPrior {
    type Scope = Vector;
    const EXACT: bool = true;

    fn send<N: Number>(&self, x: Ports<'_, Self, N>, _: &Context<'_, N>) {
        if x.is_wanted() {
            (0..N::LANES).for_each(|lane| store(self.rows(), 1.0, lane, x.outbox()));
        }
    }

    fn log_evidence<N: Number>(&self, x: Ports<'_, Self, N>, _: &Context<'_, N>) -> N {
        with_space([self.rows().len(), self.dimension], |[product, spare]| {
            N::from_fn(|lane| {
                x.cavity().load(lane, product);
                let mut mass = LogMass::new();
                fold::multiply(product, self.rows(), spare, |leftover| mass.add(leftover));
                mass.total()
            })
        })
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        self.rows.as_ref().map_err(|reason| check.reject(reason))?;
        check_dimension(check, 0, self.dimension, "the mean has")
    }
}

/// Requires the vector on `port` to have as many components as `what` has.
pub(super) fn check_dimension(
    check: &Check<'_>,
    port: usize,
    expected: usize,
    what: &str,
) -> Result<(), Error> {
    match check.domain::<Vector>(port).map_or(0, |vector| vector.dimension()) {
        actual if actual == expected => Ok(()),
        actual => {
            Err(check
                .reject_port(port, format!("the variable has {actual} components, but {what} {expected}")))
        }
    }
}
