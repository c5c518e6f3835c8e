//! Finds the slowest error of a loopy run, which can hide behind faster ones for any number of sweeps.
//!
//! In a model of differences that error is a shift of all variables together, which only the priors
//! resist. A *trial* runs one sweep twice, from shifted messages and from the messages as they are, and
//! sees how little of the shift the sweep undoes.

use super::anderson::Anderson;
use super::coordinates::{Coordinates, squared_distance};
use super::machine::{Machine, Phase};

/// The shift, in deviations of the direction that it probes.
const SHIFT: f64 = 0.01;

pub(super) struct Trial {
    /// What the shifted sweep gave, in coordinates that moved with it.
    outcome: Vec<f64>,
    /// The length of the shift in coordinates, until the same sweep has been run without it.
    open: Option<f64>,
    /// The distance to translate by for a shift of length 1.
    pub unit: f64,
    /// The last shift divided by the part of it that was undone.
    pub amplification: f64,
    pub is_due: bool,
    /// The sweeps spent on trials.
    pub sweeps: usize,
}

impl Trial {
    pub fn new(len: usize) -> Self {
        Self { outcome: vec![0.0; len], open: None, unit: 0.0, amplification: 1.0, is_due: true, sweeps: 0 }
    }

    pub fn reset(&mut self) {
        (self.open, self.amplification, self.is_due, self.sweeps) = (None, 1.0, true, 0);
    }

    /// Runs the shifted sweep, which also shows `anderson` the slow direction, and returns to `point`.
    /// Returns false if these messages cannot be shifted.
    pub fn open(
        &mut self,
        machine: &mut Machine<'_, f64>,
        coordinates: &mut Coordinates,
        point: &mut [f64],
        anderson: Option<&mut Anderson>,
    ) -> bool {
        let (plan, memory) = (machine.plan, machine.context.memory);
        // The weaker the resistance, the longer the shift must be for it to show above rounding.
        let distance = SHIFT * self.amplification.sqrt();
        coordinates.translate(plan, memory, distance, Some(&mut self.outcome));
        (self.open, self.is_due) = (Some(squared_distance(point, &self.outcome).sqrt()), false);
        self.open.take_if(|length| length.is_nan() || *length == 0.0);
        let Some(length) = self.open else { return false };

        machine.execute(machine.batches(Phase::Sweep));
        coordinates.read(plan, memory, &mut self.outcome);
        if let Some(anderson) = anderson {
            anderson.record_detour(point, &self.outcome, length);
        }
        coordinates.translate(plan, memory, -distance, None);
        coordinates.write(plan, memory, point);
        (self.unit, self.sweeps) = (distance / length, self.sweeps + 1);
        true
    }

    /// Takes the `image` of the sweep without the shift, and returns the amplification, if a trial was open.
    pub fn close(&mut self, image: &[f64]) -> Option<f64> {
        let undone = |length: f64| squared_distance(image, &self.outcome).sqrt() / length;
        self.amplification = 1.0 / self.open.take().map(undone)?.max(f64::EPSILON);
        Some(self.amplification)
    }
}
