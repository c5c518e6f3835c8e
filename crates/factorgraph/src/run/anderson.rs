//! Anderson acceleration of a fixed-point iteration x ← g(x) (Walker and Ni, 2011).
//!
//! With residuals f = g(x) − x, and the changes ΔF and ΔG of f and g over the last sweeps,
//!
//! ```text
//! γ = argmin ‖f − ΔF γ‖        x ← g − ΔG γ
//! ```
//!
//! A *shift* of all variables together is kept as one more coordinate of x and g, apart from the rest.
//! It can be a million times longer than they are, and would otherwise drown them.

use crate::numerics::{Lanes, Number, vectorised};

/// The number of past sweeps that are kept. They are most of a large run's memory, so that keeps fewer.
const DEPTH: usize = 10;
const LARGE_RUN_DEPTH: usize = 5;
const LARGE_RUN: usize = 1 << 19;

/// Keeps the normal equations solvable when the changes are nearly parallel.
const RIDGE: f64 = 1e-10;

pub(crate) struct Anderson {
    depth: usize,
    residual: Vec<f64>,
    image: Vec<f64>,
    /// `depth` columns each, in a ring. Single precision halves the memory of a large run; it can
    /// only make a step less well aimed, and leaves the fixed point alone.
    residual_changes: Vec<f32>,
    image_changes: Vec<f32>,
    /// How far the next sweep is shifted from the last.
    shift_change: f64,
    shift_changes: [f64; DEPTH],
    /// ΔFᵀ ΔF and ΔFᵀ f.
    gram: [[f64; DEPTH]; DEPTH],
    overlaps: [f64; DEPTH],
    /// Sweeps recorded since the last restart.
    recorded: usize,
    pub residual_norm: f64,
    image_change_norm: f64,
    step_per_change: f64,
}

impl Anderson {
    pub fn new(len: usize) -> Self {
        let depth = if len < LARGE_RUN { DEPTH } else { LARGE_RUN_DEPTH };
        Self {
            depth,
            residual: vec![0.0; len],
            image: vec![0.0; len],
            residual_changes: vec![0.0; len * depth],
            image_changes: vec![0.0; len * depth],
            shift_change: 0.0,
            shift_changes: [0.0; DEPTH],
            gram: [[0.0; DEPTH]; DEPTH],
            overlaps: [0.0; DEPTH],
            recorded: 0,
            residual_norm: 0.0,
            image_change_norm: 0.0,
            step_per_change: 0.0,
        }
    }

    /// Forgets the past sweeps.
    pub fn restart(&mut self) {
        (self.recorded, self.shift_change) = (0, 0.0);
    }

    fn columns(&self) -> usize {
        self.recorded.saturating_sub(1).min(self.depth)
    }

    fn newest(&self) -> usize {
        (self.recorded + self.depth - 2) % self.depth
    }

    /// Notes that a sweep took `point` to `image`. Returns ‖Δx‖ / ‖Δf‖: how far a residual has just been
    /// seen to understate the error.
    pub fn record(&mut self, point: &[f64], image: &[f64]) -> f64 {
        self.recorded += 1;
        let len = point.len();
        let column = self.newest() * len..(self.newest() + 1) * len;
        let scale = 1.0 / self.residual_norm;
        let changes = self.residual_changes[column.clone()].iter_mut().zip(&mut self.image_changes[column]);
        let kept = self.residual.iter_mut().zip(&mut self.image);
        let shift_change = std::mem::take(&mut self.shift_change);
        let mut squares = [0.0, 0.0, shift_change * shift_change, shift_change * shift_change];
        for (((x, g), (kept_f, kept_g)), (df_out, dg_out)) in point.iter().zip(image).zip(kept).zip(changes) {
            let f = g - x;
            let (df, dg) = (f - *kept_f, g - *kept_g);
            (*kept_f, *kept_g, *df_out, *dg_out) = (f, *g, (df * scale) as f32, (dg * scale) as f32);
            for (square, value) in squares.iter_mut().zip([f, df, dg, dg - df]) {
                *square += value * value;
            }
        }
        let [residual, residual_change, image_change, point_change] = squares.map(f64::sqrt);
        (self.residual_norm, self.image_change_norm) = (residual, image_change);
        self.shift_changes[self.newest()] = shift_change * scale;
        self.update_normal_equations();
        if self.recorded > 1 { point_change / residual_change } else { 1.0 }
    }

    /// Records a sweep that was shifted this far, and after which the shift is taken back.
    pub fn record_detour(&mut self, point: &[f64], image: &[f64], shift: f64) {
        self.shift_change += shift;
        self.record(point, image);
        self.shift_change = -shift;
    }

    fn update_normal_equations(&mut self) {
        let (len, columns, newest) = (self.residual.len(), self.columns(), self.newest());
        let fresh = &self.residual_changes[newest * len..][..len];
        for (column, changes) in self.residual_changes.chunks_exact(len).take(columns).enumerate() {
            let (with_fresh, with_residual) = dot_products(changes, fresh, &self.residual);
            (self.gram[column][newest], self.gram[newest][column]) = (with_fresh, with_fresh);
            self.overlaps[column] = with_residual;
        }
    }

    /// The latest residual in the units of `step`, which is how far the marginals moved with the latest
    /// change of the image.
    pub fn residual_as_step(&mut self, step: f64) -> Option<f64> {
        // Changes of messages can cancel in the marginals for a sweep or two, so the rate is a fading peak.
        let earlier = if self.recorded > 2 { 0.8 * self.step_per_change } else { 0.0 };
        self.step_per_change = Some(step / self.image_change_norm)
            .filter(|rate| rate.is_finite())
            .map_or(earlier, |rate| rate.max(earlier));
        (self.recorded > 2).then_some(self.residual_norm * self.step_per_change)
    }

    /// Moves the latest image toward the fixed point. Returns the shift to add, or `None` if the least
    /// squares problem has broken down.
    pub fn extrapolate(&mut self, image: &mut [f64]) -> Option<f64> {
        let (len, columns, mut weights) = (image.len(), self.columns(), self.overlaps);
        if !solve(self.gram, &mut weights[..columns]) {
            return None;
        }
        vectorised(
            #[inline(always)]
            || {
                for (changes, weight) in self.image_changes.chunks_exact(len).zip(&weights[..columns]) {
                    for (real, &change) in image.iter_mut().zip(changes) {
                        *real -= weight * f64::from(change);
                    }
                }
            },
        );
        let shifts = weights[..columns].iter().zip(self.shift_changes);
        self.shift_change = shifts.map(|(weight, change)| -weight * change).sum();
        Some(self.shift_change)
    }
}

/// `a · b` and `a · c`, summed in the same order on every processor.
fn dot_products(a: &[f32], b: &[f32], c: &[f64]) -> (f64, f64) {
    const STRIDE: usize = Lanes::LANES;
    let (a, b, c) = (a.as_chunks::<STRIDE>(), b.as_chunks::<STRIDE>(), c.as_chunks::<STRIDE>());
    let (ab, ac) = vectorised(
        #[inline(always)]
        || {
            let (mut ab, mut ac) = (Lanes::from(0.0), Lanes::from(0.0));
            for ((a, b), c) in a.0.iter().zip(b.0).zip(c.0) {
                let a = Lanes::from_fn(|lane| a[lane].into());
                ab += a * Lanes::from_fn(|lane| b[lane].into());
                ac += a * Lanes(*c);
            }
            (ab, ac)
        },
    );
    let rest =
        a.1.iter().zip(b.1).zip(c.1).map(|((&a, &b), c)| (f64::from(a) * f64::from(b), f64::from(a) * c));
    ab.0.into_iter()
        .zip(ac.0)
        .chain(rest)
        .fold((0.0, 0.0), |sums, terms| (sums.0 + terms.0, sums.1 + terms.1))
}

/// Solves the positive definite system in place, by elimination. Returns whether the solution is finite.
fn solve(mut matrix: [[f64; DEPTH]; DEPTH], vector: &mut [f64]) -> bool {
    let size = vector.len();
    (0..size).for_each(|row| matrix[row][row] *= 1.0 + RIDGE);
    for pivot in 0..size {
        let pivot_row = matrix[pivot];
        for row in (0..size).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            matrix[row].iter_mut().zip(pivot_row).for_each(|(entry, above)| *entry -= factor * above);
            vector[row] -= factor * vector[pivot];
        }
    }
    (0..size).for_each(|row| vector[row] /= matrix[row][row]);
    vector.iter().all(|weight| weight.is_finite())
}
