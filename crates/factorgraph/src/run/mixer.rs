//! Chooses the messages that the next sweep starts from: as they are, damped, or extrapolated.
//!
//! Sweeps are plain while they converge fast. Slow Gaussian runs are then accelerated. While that fails,
//! or where it does not apply, the damping rises each time the run is seen to oscillate.

use super::anderson::Anderson;
use super::convergence::{
    LOOP_AMPLIFICATION, MOST_AMPLIFICATION, ROUNDING, Steps, assumed_amplification, narrowing,
};
use super::coordinates::Coordinates;
use super::machine::Machine;
use super::oscillation::Oscillation;
use super::trial::Trial;
use crate::families::Reals;
use crate::plan::Compiled;

/// Sweeps without progress after which a run that cannot be accelerated is watched for oscillation.
const STALL_SWEEPS: usize = 4;
/// Acceleration has failed after this many sweeps without a smaller residual, or when the residual grows
/// by this factor.
const PATIENCE: usize = 40;
const BLOW_UP: f64 = 30.0;
/// It has also failed after this many steps of over a deviation, so far from linear that plain sweeps may
/// do better.
const MOST_LEAPS: usize = 12;
/// The sweeps that acceleration rests after its first failure. Each further failure doubles them.
const FIRST_REST: usize = 4;
const MOST_DAMPING: f64 = 0.97;

/// Frames, and the trial made in them, are out of date once the coordinates grow or shrink by this factor.
const STALE_GROWTH: f64 = 3.0;
/// Where a shift is amplified more than this, acceleration that has stalled for one of these numbers of
/// sweeps is shown it again.
const WEAK_ANCHOR: f64 = 1e3;
const REMINDERS: [usize; 3] = [4, 16, 28];
/// A run that only rounding keeps from its tolerance has converged, unless rounding could hide this error.
const MOST_ROUNDING_ERROR: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Accelerated,
    Damped,
}

pub(crate) struct Mixer {
    mode: Mode,
    pub damping: f64,
    coordinates: Coordinates,
    /// The carried messages before and after the sweep, unless the mode is plain.
    point: Vec<f64>,
    image: Vec<f64>,
    /// As the coordinates were framed: the length of the point, and how far rounding moves a marginal.
    framed_length: f64,
    rounding: f64,
    anderson: Option<Anderson>,
    oscillation: Oscillation,
    trial: Option<Trial>,
    /// How far a step understates the error, at the least.
    amplification: f64,
    /// The smallest step or residual so far, and the sweeps since.
    best: f64,
    since_best: usize,
    leaps: usize,
    /// The sweep before which acceleration rests, and how long it will rest next time.
    resting_until: usize,
    next_rest: usize,
}

impl Mixer {
    pub fn new(plan: &Compiled) -> Self {
        let coordinates = Coordinates::new(plan);
        let (len, is_linear) = (coordinates.len(), plan.is_nearly_linear && plan.residual.is_none());
        Self {
            mode: Mode::Plain,
            damping: 0.0,
            coordinates,
            point: vec![0.0; len],
            image: vec![0.0; len],
            framed_length: 0.0,
            rounding: 0.0,
            anderson: (is_linear && plan.settings.accelerate).then(|| Anderson::new(len)),
            oscillation: Oscillation::new(len),
            trial: (is_linear && plan.has_loops).then(|| Trial::new(len)),
            amplification: 0.0,
            best: f64::INFINITY,
            since_best: 0,
            leaps: 0,
            resting_until: 0,
            next_rest: FIRST_REST,
        }
    }

    pub fn is_accelerating(&self) -> bool {
        self.mode == Mode::Accelerated
    }

    /// The sweeps spent on trials.
    pub fn extra_sweeps(&self) -> usize {
        self.trial.as_ref().map_or(0, |trial| trial.sweeps)
    }

    /// Prepares for a run's first sweep.
    pub fn begin(&mut self, plan: &Compiled, memory: Reals<'_>) {
        self.damping = plan.settings.damping.unwrap_or(0.0);
        self.trial.iter_mut().for_each(Trial::reset);
        (self.amplification, self.leaps, self.resting_until, self.next_rest) =
            (assumed_amplification(plan), 0, 0, FIRST_REST);
        self.enter(if self.damping > 0.0 { Mode::Damped } else { Mode::Plain }, plan, memory, false);
    }

    fn enter(&mut self, mode: Mode, plan: &Compiled, memory: Reals<'_>, has_marginals: bool) {
        (self.mode, self.best, self.since_best, self.rounding) = (mode, f64::INFINITY, 0, 0.0);
        if mode != Mode::Plain {
            self.oscillation.reset();
            self.anderson.iter_mut().for_each(Anderson::restart);
            self.rounding = self.coordinates.reframe(plan, memory, has_marginals).max(f64::EPSILON);
            self.coordinates.read(plan, memory, &mut self.point);
            self.framed_length = length(&self.point);
        }
    }

    /// Takes in a finished sweep, and returns the estimated distance to the fixed point and whether to stop.
    pub fn assess(&mut self, plan: &Compiled, memory: Reals<'_>, steps: &Steps<f64>) -> (f64, bool) {
        if self.mode != Mode::Plain {
            self.coordinates.read(plan, memory, &mut self.image);
            if let Some(amplification) = self.trial.as_mut().and_then(|trial| trial.close(&self.image)) {
                self.measure(amplification / (1.0 - self.damping), plan, memory);
            }
            // The residual schedule damps each message as it is sent.
            if self.damping > 0.0 && plan.residual.is_none() {
                let pairs = self.image.iter_mut().zip(&self.point);
                pairs.for_each(|(image, point)| *image += self.damping * (point - *image));
            }
        }
        let accelerated =
            self.anderson.as_mut().filter(|_| self.mode == Mode::Accelerated).and_then(|anderson| {
                let seen = anderson.record(&self.point, &self.image);
                self.amplification = self.amplification.max(seen.min(MOST_AMPLIFICATION));
                anderson.residual_as_step(steps.latest)
            });
        let (error, is_rounding) = match accelerated {
            Some(residual) => (
                steps.latest.max(self.amplification * residual),
                residual <= ROUNDING || residual <= self.rounding && self.since_best >= 2,
            ),
            None => (steps.remaining_error(self.amplification), steps.latest <= ROUNDING),
        };
        let error = error.max(self.rounding * self.shift_amplification());
        (error, error <= plan.settings.tolerance || is_rounding && error < MOST_ROUNDING_ERROR)
    }

    /// Replaces the assumed amplification with a trial's, unless an error in another direction may be slower.
    fn measure(&mut self, amplification: f64, plan: &Compiled, memory: Reals<'_>) {
        let elsewhere = narrowing(plan, memory) / (1.0 - self.damping);
        self.amplification = amplification.max(elsewhere.min(assumed_amplification(plan)));
    }

    fn shift_amplification(&self) -> f64 {
        self.trial.as_ref().map_or(0.0, |trial| trial.amplification)
    }

    /// Rewrites the carried messages for the next sweep.
    pub fn mix(&mut self, machine: &mut Machine<'_, f64>, steps: &Steps<f64>) {
        let (plan, memory) = (machine.plan, machine.context.memory);
        let may_accelerate = self.anderson.is_some() && steps.sweeps >= self.resting_until;
        let (mode, is_stale) = (self.mode, self.is_stale(steps));
        let wants_trial =
            self.trial.as_ref().is_some_and(|trial| is_stale || trial.is_due && steps.are_slow(plan));
        let shift = if mode == Mode::Accelerated && !is_stale { self.accelerate(steps) } else { None };
        let next = match mode {
            Mode::Accelerated if is_stale || shift.is_some() => mode,
            Mode::Accelerated => {
                (self.resting_until, self.next_rest) = (steps.sweeps + self.next_rest, 2 * self.next_rest);
                Mode::Damped
            }
            _ if may_accelerate && steps.are_slow(plan) => Mode::Accelerated,
            _ if wants_trial => Mode::Damped,
            _ if plan.settings.damping.is_some() => mode,
            Mode::Plain if self.has_stalled(steps.latest, STALL_SWEEPS) => Mode::Damped,
            Mode::Damped if self.oscillation.detect(&self.point, &self.image) => {
                self.damping = ((1.0 + self.damping) / 2.0).min(MOST_DAMPING);
                mode
            }
            _ => mode,
        };
        if let Some((shift, trial)) = shift.filter(|&shift| shift != 0.0).zip(self.trial.as_ref()) {
            self.coordinates.translate(plan, memory, shift * trial.unit, None);
        }
        if mode == Mode::Accelerated || self.damping > 0.0 && plan.residual.is_none() {
            self.coordinates.write(plan, memory, &mut self.image);
        }
        std::mem::swap(&mut self.point, &mut self.image);
        if next != mode || wants_trial {
            self.enter(next, plan, memory, true);
        }
        let is_stuck = self.shift_amplification() > WEAK_ANCHOR && REMINDERS.contains(&self.since_best);
        if wants_trial || is_stuck && self.is_accelerating() {
            self.open_trial(machine);
        }
    }

    fn is_stale(&self, steps: &Steps<f64>) -> bool {
        let has_moved = self.mode != Mode::Plain && self.trial.is_some() && steps.latest > 0.1;
        has_moved && !(1.0 / STALE_GROWTH..STALE_GROWTH).contains(&(length(&self.image) / self.framed_length))
    }

    fn open_trial(&mut self, machine: &mut Machine<'_, f64>) {
        let Some(trial) = &mut self.trial else { return };
        // A trial's sweep is not damped, so acceleration can learn from it only while the others are not.
        let anderson =
            self.anderson.as_mut().filter(|_| self.mode == Mode::Accelerated && self.damping == 0.0);
        if !trial.open(machine, &mut self.coordinates, &mut self.point, anderson) {
            self.measure(LOOP_AMPLIFICATION, machine.plan, machine.context.memory);
        }
    }

    /// Extrapolates the image and returns the shift that goes with it, unless acceleration has failed.
    fn accelerate(&mut self, steps: &Steps<f64>) -> Option<f64> {
        let residual = self.anderson.as_ref()?.residual_norm;
        self.leaps += usize::from(steps.latest > 1.0);
        let has_failed =
            self.leaps > MOST_LEAPS || residual > BLOW_UP * self.best || self.has_stalled(residual, PATIENCE);
        if has_failed {
            self.leaps = 0;
        }
        self.anderson.as_mut().filter(|_| !has_failed)?.extrapolate(&mut self.image)
    }

    fn has_stalled(&mut self, size: f64, patience: usize) -> bool {
        if size < 0.8 * self.best {
            (self.best, self.since_best) = (size, 0);
        } else {
            self.since_best += 1;
        }
        self.since_best >= patience
    }
}

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|real| real * real).sum::<f64>().sqrt()
}
