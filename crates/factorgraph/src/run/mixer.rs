//! Chooses the messages that the next sweep starts from: as they are, damped, or extrapolated.
//!
//! Sweeps are plain while they converge fast. Slow Gaussian runs are then accelerated. If that fails,
//! or does not apply, the damping rises each time the run is seen to oscillate.

use super::anderson::Anderson;
use super::convergence::Steps;
use super::oscillation::Oscillation;
use crate::families::Reals;
use crate::plan::{Compiled, Group};

/// Sweeps without progress after which a run that cannot be accelerated is watched for oscillation.
const STALL_SWEEPS: usize = 4;
/// Acceleration restarts after this many sweeps without a smaller residual, or when the residual grows
/// by this factor; and it is given up after this many restarts.
const PATIENCE: usize = 25;
const BLOW_UP: f64 = 10.0;
const MOST_RESTARTS: usize = 4;
const MOST_DAMPING: f64 = 0.97;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Accelerated,
    Damped,
}

pub(crate) struct Mixer {
    mode: Mode,
    pub damping: f64,
    /// The carried messages' coordinates before and after the sweep, unless the mode is plain.
    point: Vec<f64>,
    image: Vec<f64>,
    anderson: Option<Anderson>,
    oscillation: Oscillation,
    /// The smallest step or residual so far, and the sweeps since.
    best: f64,
    since_best: usize,
    restarts: usize,
}

impl Mixer {
    pub fn new(plan: &Compiled) -> Self {
        let len = plan.carried.iter().map(Group::reals).sum();
        let suits =
            plan.carried.iter().any(|group| plan.graph.variables.kinds[group.kind].store.accelerates());
        Self {
            mode: Mode::Plain,
            damping: 0.0,
            point: vec![0.0; len],
            image: vec![0.0; len],
            anderson: (suits && plan.settings.accelerate && plan.residual.is_none())
                .then(|| Anderson::new(len)),
            oscillation: Oscillation::new(len),
            best: f64::INFINITY,
            since_best: 0,
            restarts: 0,
        }
    }

    pub fn is_accelerating(&self) -> bool {
        self.mode == Mode::Accelerated
    }

    /// Prepares for a run's first sweep.
    pub fn begin(&mut self, plan: &Compiled, memory: Reals<'_>) {
        (self.damping, self.restarts) = (plan.settings.damping.unwrap_or(0.0), 0);
        self.enter(if self.damping > 0.0 { Mode::Damped } else { Mode::Plain }, plan, memory);
    }

    fn enter(&mut self, mode: Mode, plan: &Compiled, memory: Reals<'_>) {
        (self.mode, self.best, self.since_best) = (mode, f64::INFINITY, 0);
        self.oscillation.reset();
        self.anderson.iter_mut().for_each(Anderson::reset);
        if mode != Mode::Plain {
            read_coordinates(plan, memory, &mut self.point);
        }
    }

    /// Takes in a finished sweep, and estimates the distance that remains to the fixed point.
    pub fn assess(&mut self, plan: &Compiled, memory: Reals<'_>, steps: &Steps<f64>) -> f64 {
        if self.mode != Mode::Plain {
            read_coordinates(plan, memory, &mut self.image);
            // The residual schedule damps each message as it is sent.
            if self.damping > 0.0 && plan.residual.is_none() {
                let pairs = self.image.iter_mut().zip(&self.point);
                pairs.for_each(|(image, point)| *image += self.damping * (point - *image));
            }
        }
        let accelerated =
            self.anderson.as_mut().filter(|_| self.mode == Mode::Accelerated).and_then(|anderson| {
                anderson.record(&self.point, &self.image);
                anderson.remaining_error(steps.latest)
            });
        accelerated.unwrap_or_else(|| steps.remaining_error())
    }

    /// Rewrites the carried messages for the next sweep.
    pub fn mix(&mut self, plan: &Compiled, memory: Reals<'_>, steps: &Steps<f64>) {
        let may_accelerate = self.anderson.is_some() && self.restarts < MOST_RESTARTS;
        let mut next = self.mode;
        match next {
            Mode::Accelerated => {
                self.accelerate();
                if self.restarts == MOST_RESTARTS {
                    next = Mode::Damped;
                }
            }
            _ if may_accelerate && steps.are_slow() => next = Mode::Accelerated,
            _ if plan.settings.damping.is_some() => {}
            Mode::Plain if self.has_stalled(steps.latest, STALL_SWEEPS) => next = Mode::Damped,
            Mode::Damped if self.oscillation.detect(&self.point, &self.image) => {
                self.damping = ((1.0 + self.damping) / 2.0).min(MOST_DAMPING);
            }
            _ => {}
        }
        if self.mode == Mode::Accelerated || self.damping > 0.0 && plan.residual.is_none() {
            write_coordinates(plan, memory, &mut self.image);
            // A family may have refused some coordinates, so they are read back.
            read_coordinates(plan, memory, &mut self.point);
        } else {
            std::mem::swap(&mut self.point, &mut self.image);
        }
        if next != self.mode {
            self.enter(next, plan, memory);
        }
    }

    fn accelerate(&mut self) {
        let Some(residual) = self.anderson.as_ref().map(|anderson| anderson.residual_norm) else { return };
        let is_failing = residual > BLOW_UP * self.best || self.has_stalled(residual, PATIENCE);
        let Some(anderson) = &mut self.anderson else { return };
        if is_failing || !anderson.extrapolate(&mut self.image) {
            anderson.restart();
            (self.best, self.since_best) = (f64::INFINITY, 0);
            self.restarts += 1;
        }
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

/// Pairs each group of carried messages with its share of `coordinates`.
fn shares<'a>(
    plan: &'a Compiled,
    coordinates: &'a mut [f64],
) -> impl Iterator<Item = (&'a Group, Reals<'a>)> {
    let (coordinates, mut end) = (Reals::new(coordinates), 0);
    plan.carried.iter().map(move |group| {
        end += group.reals();
        (group, coordinates.window(end - group.reals(), group.reals()))
    })
}

fn read_coordinates(plan: &Compiled, memory: Reals<'_>, coordinates: &mut [f64]) {
    for (group, share) in shares(plan, coordinates) {
        plan.graph.variables.kinds[group.kind].store.to_coordinates(memory, group.width, &group.slots, share);
    }
}

fn write_coordinates(plan: &Compiled, memory: Reals<'_>, coordinates: &mut [f64]) {
    for (group, share) in shares(plan, coordinates) {
        plan.graph.variables.kinds[group.kind].store.move_to_coordinates(
            memory,
            group.width,
            &group.slots,
            share,
        );
    }
}
