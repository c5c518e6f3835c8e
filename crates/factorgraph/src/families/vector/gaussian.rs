//! The Gaussian distribution of a vector, as users write and read it.

use std::fmt;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

use super::rows::{self, spans};
use crate::Gaussian;

/// Asymmetry, or a negative conditional variance, up to this share of the variances is rounding.
const ROUNDING: f64 = 1e-9;
/// A conditional variance under this share of the variance is zero.
const SINGULAR: f64 = 1e-14;

/// A Gaussian over a vector. The covariance may be singular.
#[derive(Clone, Debug, PartialEq)]
pub struct VectorGaussian {
    mean: Array1<f64>,
    covariance: Array2<f64>,
}

impl VectorGaussian {
    /// The Gaussian with this mean and covariance matrix. They are checked when it is used.
    pub fn from_mean_covariance(mean: impl Into<Array1<f64>>, covariance: impl Into<Array2<f64>>) -> Self {
        Self { mean: mean.into(), covariance: covariance.into() }
    }

    /// The mean.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The covariance matrix.
    pub fn covariance(&self) -> ArrayView2<'_, f64> {
        self.covariance.view()
    }

    /// The distribution of one component. Panics past the last.
    pub fn component(&self, index: usize) -> Gaussian {
        Gaussian::from_mean_variance(self.mean[index], self.covariance[[index, index]])
    }

    /// Reads rows of finite variance.
    #[inline(always)]
    pub(super) fn from_rows(packed: &[f64], dimension: usize) -> Self {
        let (mut mean, mut covariance) = (vec![0.0; dimension], vec![0.0; dimension * dimension]);
        rows::solve(packed, &mut mean);
        for (i, span) in spans(dimension).enumerate().rev() {
            let coefficients = &packed[span.start + 1..span.end - 1];
            for j in (i..dimension).rev() {
                let shared = 0.0 - rows::dot(coefficients, &covariance[j * dimension + i + 1..]);
                let entry = if i == j { packed[span.start] + shared.max(0.0) } else { shared };
                (covariance[i * dimension + j], covariance[j * dimension + i]) = (entry, entry);
            }
        }
        let covariance = Array2::from_shape_vec((dimension, dimension), covariance).expect("it is square");
        Self { mean: mean.into(), covariance }
    }

    /// Writes this as rows, or says why it is no distribution.
    pub(crate) fn to_rows(&self) -> Result<Vec<f64>, String> {
        let dimension = self.mean.len();
        if self.covariance.dim() != (dimension, dimension) {
            let (height, width) = self.covariance.dim();
            return Err(format!(
                "the covariance must be {dimension} by {dimension}, not {height} by {width}"
            ));
        }
        if let Some(entry) = self.mean.iter().chain(&self.covariance).find(|entry| !entry.is_finite()) {
            return Err(format!("a mean or covariance must be finite, not {entry}"));
        }
        let (loadings, variances) = self.factorise()?;
        // x = mean + V e, for independent e, so the rows are those of the inverse of V.
        let mut packed = vec![0.0; rows::packed_len(dimension)];
        for (i, span) in spans(dimension).enumerate() {
            let row = &mut packed[span];
            row[0] = 1.0;
            for j in i + 1..dimension {
                row[j - i] = -(i..j).map(|k| row[k - i] * loadings[[k, j]]).sum::<f64>();
            }
            row[dimension - i] = (i..dimension).map(|k| row[k - i] * self.mean[k]).sum();
            row[0] = variances[i];
        }
        Ok(packed)
    }

    /// The covariance as V diag(variances) Vᵀ, of which V is unit upper triangular and given above its diagonal.
    fn factorise(&self) -> Result<(Array2<f64>, Vec<f64>), String> {
        let covariance = &self.covariance;
        let dimension = covariance.nrows();
        let scale = |i: usize, j: usize| covariance[[i, i]].abs().sqrt() * covariance[[j, j]].abs().sqrt();
        let indefinite = || "the covariance gives some direction a negative variance".to_string();
        let (mut loadings, mut variances) = (Array2::zeros((dimension, dimension)), vec![0.0; dimension]);
        for j in (0..dimension).rev() {
            for i in (0..=j).rev() {
                if (covariance[[i, j]] - covariance[[j, i]]).abs() > ROUNDING * scale(i, j) {
                    return Err(format!("the covariance is not symmetric at row {i}, column {j}"));
                }
                let explained =
                    (j + 1..dimension).map(|k| loadings[[i, k]] * variances[k] * loadings[[j, k]]);
                let rest = covariance[[i, j]] - explained.sum::<f64>();
                if i == j && rest < -ROUNDING * scale(j, j) {
                    return Err(indefinite());
                } else if i == j {
                    variances[j] = if rest > SINGULAR * scale(j, j) { rest } else { 0.0 };
                } else if variances[j] > 0.0 {
                    loadings[[i, j]] = rest / variances[j];
                } else if rest.abs() > SINGULAR.sqrt() * scale(i, j) {
                    return Err(indefinite());
                }
            }
        }
        Ok((loadings, variances))
    }
}

impl fmt::Display for VectorGaussian {
    /// Writes `N([mean], [[covariance]])` on one line, to the formatter's precision or four decimals.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        let covariance: Vec<_> =
            self.covariance.rows().into_iter().map(|row| format!("{row:.digits$}")).collect();
        write!(f, "N({:.digits$}, [{}])", self.mean, covariance.join(", "))
    }
}
