//! Chooses the messages that the next sweep starts from: as they are, damped, or extrapolated.
//!
//! Sweeps are plain while they converge fast. Slow Gaussian runs are then accelerated. While that fails,
//! or where it does not apply, the damping rises each time the run is seen to oscillate.
//!
//! The slowest error can hide behind faster ones for many sweeps. In a model of differences it is a shift
//! of all variables together, so a slow loopy run spends one sweep on a *trial*: it shifts all messages,
//! and sees how little of the shift a sweep undoes.

use super::anderson::Anderson;
use super::convergence::{MOST_AMPLIFICATION, ROUNDING, Steps, assumed_amplification};
use super::coordinates::{Coordinates, squared_distance};
use super::machine::{Machine, Phase};
use super::oscillation::Oscillation;
use crate::families::Reals;
use crate::plan::Compiled;

/// Sweeps without progress after which a run that cannot be accelerated is watched for oscillation.
const STALL_SWEEPS: usize = 4;
/// Acceleration has failed after this many sweeps without a smaller residual, or when the residual grows
/// by this factor.
const PATIENCE: usize = 40;
const BLOW_UP: f64 = 30.0;
/// The sweeps that acceleration rests after its first failure. Each further failure doubles them.
const FIRST_REST: usize = 4;
const MOST_DAMPING: f64 = 0.97;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Accelerated,
    Damped,
}

#[derive(Clone, Copy, PartialEq)]
enum Trial {
    Due,
    /// The length of the shift, until the same sweep has been run without it.
    Open(f64),
    Done,
    Needless,
}

pub(crate) struct Mixer {
    mode: Mode,
    pub damping: f64,
    coordinates: Coordinates,
    /// The carried messages before and after the sweep, unless the mode is plain.
    point: Vec<f64>,
    image: Vec<f64>,
    anderson: Option<Anderson>,
    oscillation: Oscillation,
    trial: Trial,
    trial_residual: Vec<f64>,
    /// How far a step understates the error, at the least.
    amplification: f64,
    /// The smallest step or residual so far, and the sweeps since.
    best: f64,
    since_best: usize,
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
            anderson: (is_linear && plan.settings.accelerate).then(|| Anderson::new(len)),
            oscillation: Oscillation::new(len),
            trial: Trial::Needless,
            trial_residual: vec![0.0; if is_linear && plan.has_loops { len } else { 0 }],
            amplification: 0.0,
            best: f64::INFINITY,
            since_best: 0,
            resting_until: 0,
            next_rest: FIRST_REST,
        }
    }

    pub fn is_accelerating(&self) -> bool {
        self.mode == Mode::Accelerated
    }

    /// The sweeps spent on a trial.
    pub fn extra_sweeps(&self) -> usize {
        usize::from(matches!(self.trial, Trial::Open(_) | Trial::Done))
    }

    /// Prepares for a run's first sweep.
    pub fn begin(&mut self, plan: &Compiled, memory: Reals<'_>) {
        self.damping = plan.settings.damping.unwrap_or(0.0);
        self.trial = if self.trial_residual.is_empty() { Trial::Needless } else { Trial::Due };
        (self.amplification, self.resting_until, self.next_rest) =
            (assumed_amplification(plan), 0, FIRST_REST);
        self.enter(if self.damping > 0.0 { Mode::Damped } else { Mode::Plain }, plan, memory, false);
    }

    fn enter(&mut self, mode: Mode, plan: &Compiled, memory: Reals<'_>, has_marginals: bool) {
        (self.mode, self.best, self.since_best) = (mode, f64::INFINITY, 0);
        if mode != Mode::Plain {
            self.oscillation.reset();
            self.anderson.iter_mut().for_each(Anderson::restart);
            self.coordinates.reframe(plan, memory, has_marginals);
            self.coordinates.read(plan, memory, &mut self.point);
        }
    }

    /// Takes in a finished sweep, and returns the estimated distance to the fixed point and whether to stop.
    pub fn assess(&mut self, plan: &Compiled, memory: Reals<'_>, steps: &Steps<f64>) -> (f64, bool) {
        if self.mode != Mode::Plain {
            self.coordinates.read(plan, memory, &mut self.image);
            if let Trial::Open(shift) = self.trial {
                self.close_trial(shift);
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
        let error = match accelerated {
            Some(residual) => steps.latest.max(self.amplification * residual),
            None => steps.remaining_error(self.amplification),
        };
        let is_rounding = accelerated.is_some_and(|residual| residual <= ROUNDING);
        (error, is_rounding || steps.has_converged(error, plan.settings.tolerance))
    }

    /// Rewrites the carried messages for the next sweep.
    pub fn mix(&mut self, machine: &mut Machine<'_, f64>, steps: &Steps<f64>) {
        let (plan, memory) = (machine.plan, machine.context.memory);
        let may_accelerate = self.anderson.is_some() && steps.sweeps >= self.resting_until;
        let wants_trial = self.trial == Trial::Due && steps.are_slow(plan);
        let mode = self.mode;
        let next = match mode {
            Mode::Accelerated if self.accelerate() => mode,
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
        if mode == Mode::Accelerated || self.damping > 0.0 && plan.residual.is_none() {
            self.coordinates.write(plan, memory, &mut self.image);
        }
        std::mem::swap(&mut self.point, &mut self.image);
        if next != mode || wants_trial {
            self.enter(next, plan, memory, true);
        }
        if wants_trial {
            self.open_trial(machine);
        }
    }

    /// Runs a sweep from shifted messages, keeps its residual, and puts the messages back.
    fn open_trial(&mut self, machine: &mut Machine<'_, f64>) {
        let (plan, memory) = (machine.plan, machine.context.memory);
        self.coordinates.translate(plan, memory, &mut self.image);
        let shift = squared_distance(&self.point, &self.image).sqrt();
        if shift == 0.0 {
            self.trial = Trial::Needless;
            return;
        }
        machine.execute(machine.batches(Phase::Sweep));
        self.coordinates.read(plan, memory, &mut self.trial_residual);
        self.trial_residual.iter_mut().zip(&self.image).for_each(|(after, before)| *after -= before);
        self.coordinates.write(plan, memory, &mut self.point);
        self.trial = Trial::Open(shift);
    }

    fn close_trial(&mut self, shift: f64) {
        let residuals = self.image.iter().zip(&self.point).map(|(after, before)| after - before);
        let undone: f64 =
            residuals.zip(&self.trial_residual).map(|(plain, shifted)| (shifted - plain).powi(2)).sum();
        self.amplification = (shift / undone.sqrt() / (1.0 - self.damping)).min(1.0 / f64::EPSILON);
        self.trial = Trial::Done;
    }

    /// Extrapolates the image, unless acceleration has failed.
    fn accelerate(&mut self) -> bool {
        let residual = self.anderson.as_ref().map_or(f64::NAN, |anderson| anderson.residual_norm);
        let has_failed = residual > BLOW_UP * self.best || self.has_stalled(residual, PATIENCE);
        !has_failed && self.anderson.as_mut().is_some_and(|anderson| anderson.extrapolate(&mut self.image))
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
