//! Tells an iteration that goes round in circles from one that is merely slow.

use super::coordinates::squared_distance;

/// Compares the distance covered over a window of sweeps with the lengths of its steps. A slow drift
/// covers more than steps at right angles would, and news that spreads along a chain covers as much;
/// an oscillation covers far less.
pub(crate) struct Oscillation {
    start: Vec<f64>,
    squared_steps: f64,
    first_squared_step: f64,
    sweeps: usize,
    window: usize,
}

const FIRST_WINDOW: usize = 4;

impl Oscillation {
    pub fn new(len: usize) -> Self {
        Self {
            start: vec![0.0; len],
            squared_steps: 0.0,
            first_squared_step: 0.0,
            sweeps: 0,
            window: FIRST_WINDOW,
        }
    }

    pub fn reset(&mut self) {
        (self.sweeps, self.window) = (0, FIRST_WINDOW);
    }

    /// Notes a sweep from `point` to `image`, and says whether the run has now shown that it oscillates.
    pub fn detect(&mut self, point: &[f64], image: &[f64]) -> bool {
        let squared_step = squared_distance(point, image);
        if self.sweeps == 0 {
            self.start.copy_from_slice(point);
            (self.squared_steps, self.first_squared_step) = (0.0, squared_step);
        }
        self.squared_steps += squared_step;
        self.sweeps += 1;
        let is_dying_out = squared_step < 0.1 * self.first_squared_step;
        let came_back = || squared_distance(&self.start, image) < 0.3 * self.squared_steps;
        // Swings that grow fast overshoot too far to look like coming back.
        let is_exploding = squared_step > 100.0 * self.first_squared_step;
        if is_exploding || self.sweeps >= FIRST_WINDOW && !is_dying_out && came_back() {
            self.reset();
            return true;
        }
        if self.sweeps == self.window {
            // A longer window sees slower circles.
            (self.sweeps, self.window) = (0, if is_dying_out { self.window } else { 2 * self.window });
        }
        false
    }
}
