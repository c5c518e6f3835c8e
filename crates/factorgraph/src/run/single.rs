//! Solves one copy of a plan: sweeps until the messages settle, with every remedy there is.
//!
//! Negative precisions are kept, since they are how a factor widens a belief. If they make another
//! factor's cavity improper, that factor skips its update. If skipping does not stop, the run starts
//! again with every negative precision raised to zero.
//!
//! A mixture can have several fixed points. If a factor suspects a poor one, the run tries a second start,
//! and the evidence decides.

use super::convergence::Steps;
use super::machine::{Machine, Memory, Phase};
use super::mixer::Mixer;
use super::observer::Witness;
use super::residual::Residual;
use crate::graph::{Alarms, VariableId};
use crate::plan::Compiled;
use crate::posterior::Ending;

/// The number of sweeps with skipped updates that a run tolerates.
const MOST_SKIPPING_SWEEPS: usize = 30;

/// Two starts whose log evidence is this close have found the same fixed point.
const SAME_EVIDENCE: f64 = 1e-6;

/// What a run on one `f64` keeps besides its messages.
pub struct Single {
    pub(super) iteration: Option<Box<Iteration>>,
    pub(crate) ending: Ending,
    /// Whether the memory holds messages that a warm start can use.
    pub(crate) has_messages: bool,
    /// The variable that moved most, when the sweeps ran out.
    pub(crate) restless: Option<VariableId>,
}

pub(super) struct Iteration {
    mixer: Mixer,
    residual: Option<Residual>,
    wants_second_start: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    Flat,
    /// Flat, with a first sweep in which factors may look for another fixed point.
    Second,
    /// From the messages that are in memory.
    Warm,
}

impl Single {
    pub(crate) fn new(plan: &Compiled) -> Self {
        let iteration = || {
            let residual = plan.residual.as_ref().map(|graph| Residual::new(plan, graph));
            Box::new(Iteration { mixer: Mixer::new(plan), residual, wants_second_start: false })
        };
        Self {
            iteration: plan.iterates().then(iteration),
            ending: Ending::default(),
            has_messages: false,
            restless: None,
        }
    }

    /// Passes all messages, and returns whether the results need a closer look.
    #[inline(always)]
    pub(crate) fn settle(
        &mut self,
        plan: &Compiled,
        memory: &mut Memory<f64>,
        start: Start,
        witness: &mut Witness<'_, '_>,
    ) -> bool {
        let suspect = self.settle_from(plan, memory, start, witness);
        if start == Start::Flat
            && self.iteration.as_ref().is_some_and(|iteration| iteration.wants_second_start)
        {
            return self.keep_better_start(plan, memory, witness);
        }
        suspect
    }

    #[cold]
    fn keep_better_start(
        &mut self,
        plan: &Compiled,
        memory: &mut Memory<f64>,
        witness: &mut Witness<'_, '_>,
    ) -> bool {
        let merit = |ending: Ending, memory: &mut Memory<f64>| {
            let evidence = memory.machine(plan, &Alarms::new(false)).log_evidence();
            if ending.converged && evidence.is_finite() { evidence } else { f64::NEG_INFINITY }
        };
        let (first, mut sweeps) = (merit(self.ending, memory), self.ending.sweeps);
        let mut suspect = self.settle_from(plan, memory, Start::Second, witness);
        if merit(self.ending, memory) < first - SAME_EVIDENCE {
            // Solving again saves keeping a copy of the memory for this rare case.
            sweeps += self.ending.sweeps;
            suspect = self.settle_from(plan, memory, Start::Flat, witness);
        }
        self.ending.sweeps += sweeps;
        suspect
    }

    #[inline(always)]
    fn settle_from(
        &mut self,
        plan: &Compiled,
        memory: &mut Memory<f64>,
        start: Start,
        witness: &mut Witness<'_, '_>,
    ) -> bool {
        let suspect = self.attempt(plan, memory, start, witness, false);
        if self.ending.converged || self.ending.skipped == 0 {
            return suspect;
        }
        std::hint::cold_path();
        let (first, start) = (self.ending, if start == Start::Warm { Start::Flat } else { start });
        let suspect = self.attempt(plan, memory, start, witness, true);
        self.ending.sweeps += first.sweeps;
        self.ending.skipped += first.skipped;
        suspect
    }

    #[inline(always)]
    fn attempt(
        &mut self,
        plan: &Compiled,
        memory: &mut Memory<f64>,
        start: Start,
        witness: &mut Witness<'_, '_>,
        restraining: bool,
    ) -> bool {
        let alarms = Alarms::new(restraining);
        memory.workspaces.failure = None;
        let machine = &mut memory.machine(plan, &alarms);
        if start != Start::Warm {
            machine.flatten(&plan.reset);
        }
        witness.execute(machine, Phase::First);
        self.ending = Ending { exact: plan.is_exact, converged: true, ..Ending::default() };
        if self.iteration.is_some() {
            alarms.is_second_start.set(start == Start::Second);
            self.iterate(machine, witness);
        }
        witness.execute(machine, Phase::Last);
        self.ending.converged &= alarms.skipped.get() == self.ending.skipped;
        (self.ending.skipped, self.ending.restrained) = (alarms.skipped.get(), alarms.restrained.get());
        machine.suspects() || !self.ending.converged || machine.workspaces.failure.is_some()
    }

    fn iterate(&mut self, machine: &mut Machine<'_, f64>, witness: &mut Witness<'_, '_>) {
        let Some(Iteration { mixer, residual, wants_second_start }) = self.iteration.as_deref_mut() else {
            return;
        };
        let (plan, memory, alarms) = (machine.plan, machine.context.memory, machine.context.alarms);
        let (mut steps, mut skipping_sweeps) = (Steps::<f64>::new(), 0);
        // The residual schedule may have passed some factors over, so a full visit must confirm its end.
        let mut is_confirming = false;
        self.restless = None;
        residual.iter_mut().for_each(Residual::visit_all);
        mixer.begin(plan, memory);
        loop {
            alarms.second_start.set(false);
            witness.begin_sweep(machine, steps.sweeps + 1);
            if let Some(residual) = residual {
                residual.sweep(machine, witness, mixer.damping);
            }
            witness.execute(machine, Phase::Sweep);
            alarms.is_second_start.set(false);
            *wants_second_start = alarms.second_start.get();
            let has_skipped = alarms.skipped.get() > self.ending.skipped;
            skipping_sweeps += usize::from(has_skipped);
            let is_last =
                steps.sweeps + 1 == plan.settings.max_sweeps || skipping_sweeps > MOST_SKIPPING_SWEEPS;
            steps.record(if is_last { find_restless(machine, &mut self.restless) } else { machine.step() });

            let (error, mut is_settled) = mixer.assess(plan, memory, &steps);
            if let Some(residual) = residual {
                let is_confirmed = is_confirming && steps.latest <= plan.settings.tolerance;
                (is_confirming, is_settled) = (is_settled, is_confirmed || is_confirming && is_settled);
                if is_confirming {
                    residual.visit_all();
                }
            }
            self.ending = Ending {
                exact: false,
                converged: is_settled && !has_skipped,
                sweeps: steps.sweeps,
                step: steps.latest,
                error,
                damping: mixer.damping,
                accelerated: mixer.is_accelerating(),
                skipped: alarms.skipped.get(),
                restrained: alarms.restrained.get(),
            };
            witness.end_sweep(machine, &self.ending);
            if is_settled || is_last || machine.workspaces.failure.is_some() {
                break;
            }
            mixer.mix(machine, &steps);
        }
        self.ending.sweeps += mixer.extra_sweeps();
        witness.sweep = None;
    }
}

/// [`Machine::step`] one marginal at a time, to learn which moved most.
#[cold]
fn find_restless(machine: &Machine<'_, f64>, restless: &mut Option<VariableId>) -> f64 {
    let (mut farthest, mut culprit, mut start) = (-1.0, 0, 0);
    for group in &machine.plan.watched {
        for &slot in &group.slots {
            let previous = machine.previous.window(start, group.width);
            let moved =
                machine.family(group.kind).advance(machine.context.memory, group.width, &[slot], previous);
            if moved > farthest {
                (farthest, culprit) = (moved, slot);
            }
            start += group.width;
        }
    }
    *restless = machine
        .plan
        .graph
        .variables()
        .find(|id| machine.plan.layout.variables[id.index()].marginal == culprit);
    farthest.sqrt()
}
