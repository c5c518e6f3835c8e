//! Solves sixteen copies of a plan at once.
//!
//! Lanes take only the plain path. A copy that needs anything more (damping, acceleration, a skipped
//! update, a second start, a closer look at its results) is solved again alone. Either way it gets the bits that a
//! single run would give.

use super::convergence::{Steps, assumed_amplification};
use super::machine::{Machine, Memory, Phase};
use super::{Run, Width};
use crate::Error;
use crate::families::{Family, Observation, Reals};
use crate::graph::{Alarms, Variable};
use crate::numerics::{LaneMask, Lanes, Mask, Number, vectorised};
use crate::plan::{Compiled, Group, Plan};

/// What a run on lanes keeps besides its messages.
pub struct Copies {
    /// The carried messages as each copy's latest sweep found them.
    saved: Vec<Lanes>,
    alone: Box<Run>,
    /// The copies that have results, even if others failed.
    pub(super) solved: LaneMask,
}

impl Copies {
    pub(crate) fn new(plan: &Plan) -> Self {
        let saved = vec![Lanes::from(0.0); plan.0.carried.iter().map(Group::reals).sum()];
        Self { saved, alone: Box::new(Run::new(plan)), solved: Mask::splat(false) }
    }

    /// Passes all messages, and returns the copies that must be solved alone.
    pub(crate) fn settle(&mut self, plan: &Compiled, memory: &mut Memory<Lanes>) -> LaneMask {
        if plan.iterates()
            && (plan.residual.is_some() || plan.settings.damping.is_some_and(|damping| damping > 0.0))
        {
            return Mask::splat(true);
        }
        let alarms = Alarms::new(false);
        let machine = &mut memory.machine(plan, &alarms);
        vectorised(
            #[inline(always)]
            || {
                machine.flatten(&plan.reset);
                machine.execute(machine.batches(Phase::First));
                if plan.iterates() {
                    self.iterate(machine);
                }
                machine.execute(machine.batches(Phase::Last));
                machine.suspects()
            },
        )
    }

    #[inline(always)]
    fn iterate(&mut self, machine: &mut Machine<'_, Lanes>) {
        let plan = machine.plan;
        let mut steps = Steps::<Lanes>::new();
        let mut done = LaneMask::splat(false);
        while !done.all() {
            // A copy that is done repeats its last sweep, and so keeps the same messages.
            let mut saved = self.saved.iter_mut();
            for group in &plan.carried {
                for &slot in &group.slots {
                    let message = machine.context.memory.window(slot as usize, group.width);
                    for (real, saved) in message.cells().iter().zip(&mut saved) {
                        *saved = Lanes::select(done, *saved, real.get());
                        real.set(*saved);
                    }
                }
            }
            machine.context.alarms.second_start.set(Mask::splat(false));
            machine.execute(machine.batches(Phase::Sweep));
            steps.record(machine.step());
            done = done
                | steps.has_converged(
                    steps.remaining_error(assumed_amplification(plan)),
                    plan.settings.tolerance,
                );
            machine.context.doubt(
                !done & (steps.are_slow(plan) | Mask::splat(steps.sweeps == plan.settings.max_sweeps)),
            );
            done = done | machine.context.alarms.doubt.get();
        }
        machine.context.doubt(machine.context.alarms.second_start.get());
    }

    /// The single run, holding one copy's memory.
    pub(super) fn extract(&mut self, memory: &Memory<Lanes>, copy: usize) -> &mut Run {
        Reals::new(&mut self.alone.memory.reals).assign(memory.reals.iter().map(|real| real.lane(copy)));
        &mut self.alone
    }

    #[cold]
    pub(super) fn solve_alone(&mut self, memory: &mut Memory<Lanes>, copies: LaneMask) -> Result<(), Error> {
        let (mut outcome, mut solved) = (Ok(()), Lanes::from(1.0));
        for copy in (0..Lanes::LANES).filter(|&copy| copies.lane(copy)) {
            let alone = self.extract(memory, copy);
            if let Err(error) = f64::solve(alone) {
                solved.set_lane(copy, 0.0);
                outcome = outcome.and(Err(Error::InCopy { copy, source: Box::new(error) }));
            }
            memory
                .reals
                .iter_mut()
                .zip(&alone.memory.reals)
                .for_each(|(real, &value)| real.set_lane(copy, value));
        }
        self.solved = solved.above(0.0);
        outcome
    }
}

impl Run<Lanes> {
    /// Observes a variable at one value per copy, from the first copy on. Copies beyond the values given
    /// repeat the last.
    pub fn observe_each<F: Family>(
        &mut self,
        variable: Variable<F>,
        values: &[impl Observation<F>],
    ) -> Result<(), Error> {
        if !(1..=Lanes::LANES).contains(&values.len()) {
            let reason = format!("it needs from 1 to {} values, not {}", Lanes::LANES, values.len());
            return Err(Error::InvalidValue { variable: self.plan.graph().name(variable).into(), reason });
        }
        for (first, value) in values.iter().enumerate() {
            let point =
                self.plan.graph().variables.encode(variable, |family, out| value.write_point(family, out))?;
            for (real, &value) in self.input(variable, true)?.iter_mut().zip(&point) {
                (first..Lanes::LANES).for_each(|copy| real.set_lane(copy, value));
            }
        }
        Ok(())
    }

    /// A variable's marginal in one copy. It is there for every copy that did not fail.
    pub fn marginal_in<F: Family>(&self, copy: usize, variable: Variable<F>) -> Result<F::Belief, Error> {
        if copy >= Lanes::LANES || !self.was_run || !self.solver.solved.lane(copy) {
            return Err(Error::NotSolved);
        }
        self.lane_marginal(copy, variable)
    }
}
