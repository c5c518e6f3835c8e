//! Finds the most probable point under a standard normal prior, by Gauss–Newton steps that are damped
//! when they overshoot (Levenberg–Marquardt).

use factorgraph::numerics::Number;

use super::slope::Slope;
use crate::Error;

const MOST_STEPS: usize = 60;

/// The search ends when a step promises less log probability than this: a small fraction of a standard error.
const SMALLEST_GAIN: f64 = 0.02;

/// No coordinate moves further than this in one step, or from the centre in all.
const LONGEST_STEP: f64 = 1.0;
const FARTHEST: f64 = 12.0;

/// A point, and what is known about the posterior around it.
pub(super) struct Summit {
    pub point: Vec<f64>,
    pub slope: Slope,
}

impl Summit {
    /// Climbs from a point. It gives up as soon as the [evidence](Self::log_evidence) is clearly going to
    /// stay under `hopeless`.
    pub fn climb(
        start: Vec<f64>,
        hopeless: f64,
        slope_at: &mut dyn FnMut(&[f64]) -> Result<Slope, Error>,
    ) -> Result<Self, Error> {
        let mut best = Self { slope: slope_at(&start)?, point: start };
        let mut damping = 0.0;
        for _ in 0..MOST_STEPS {
            if best.log_evidence() + 3.0 * best.step(0.0).1 + 3.0 < hopeless {
                break;
            }
            let (mut point, mut promised) = best.step(damping);
            while point.iter().zip(&best.point).any(|(new, old)| (new - old).abs() > LONGEST_STEP) {
                damping = 2.0 * damping + 0.5;
                (point, promised) = best.step(damping);
            }
            if promised.is_nan() || promised < SMALLEST_GAIN {
                break;
            }
            // A model that fails on some match is merely a bad one.
            let trial = slope_at(&point).ok().map(|slope| Self { point, slope });
            let gained = trial.as_ref().map_or(f64::NEG_INFINITY, |trial| trial.height() - best.height());
            if let Some(trial) = trial.filter(|_| gained > 0.0) {
                best = trial;
            }
            damping = if gained > 0.25 * promised { damping / 4.0 } else { 4.0 * damping + 2.0 };
        }
        Ok(best)
    }

    fn height(&self) -> f64 {
        self.slope.log_likelihood - 0.5 * self.point.iter().map(|z| z * z).sum::<f64>()
    }

    /// The log probability of the forecasts with the parameters integrated out, by Laplace's method.
    pub fn log_evidence(&self) -> f64 {
        self.height() - 0.5 * self.solve(0.0, vec![0.0; self.point.len()]).1
    }

    /// The standard error of a coordinate.
    pub fn deviation(&self, axis: usize) -> f64 {
        let unit = (0..self.point.len()).map(|other| f64::from(other == axis)).collect();
        self.solve(0.0, unit).0[axis].sqrt()
    }

    /// The next point, and the gain that it promises.
    fn step(&self, damping: f64) -> (Vec<f64>, f64) {
        let gradient: Vec<f64> =
            self.slope.gradient.iter().zip(&self.point).map(|(slope, z)| slope - z).collect();
        let step = self.solve(damping, gradient.clone()).0;
        let gain =
            step.iter().zip(&gradient).map(|(step, slope)| 0.5 * step * (slope + damping * step)).sum();
        (self.point.iter().zip(step).map(|(z, step)| (z + step).clamp(-FARTHEST, FARTHEST)).collect(), gain)
    }

    /// Divides a vector by the posterior's curvature plus `damping`, and gives that matrix's log determinant.
    fn solve(&self, damping: f64, mut vector: Vec<f64>) -> (Vec<f64>, f64) {
        let (mut matrix, size) = (self.slope.information.clone(), vector.len());
        (0..size).for_each(|axis| matrix[axis][axis] += 1.0 + damping);
        for pivot in 0..size {
            let pivot_row = matrix[pivot].clone();
            for row in (0..size).filter(|&row| row != pivot) {
                let factor = matrix[row][pivot] / pivot_row[pivot];
                matrix[row].iter_mut().zip(&pivot_row).for_each(|(entry, above)| *entry -= factor * above);
                vector[row] -= factor * vector[pivot];
            }
        }
        (0..size).for_each(|axis| vector[axis] /= matrix[axis][axis]);
        (vector, (0..size).map(|axis| Number::ln(matrix[axis][axis])).sum())
    }
}
