//! The number types that a run can use, and how each is solved.

use super::Run;
use super::copies::Copies;
use super::single::{Single, Start};
use crate::Error;
use crate::graph::Alarms;
use crate::graph::dispatch::Dispatch;
use crate::numerics::{Lanes, Mask, Number};
use crate::plan::Plan;

/// A number type that a [`Run`] can use: `f64` for one copy of a plan, or [`Lanes`] for sixteen.
pub trait Width: Dispatch {
    #[doc(hidden)]
    type Solver: Send;
    #[doc(hidden)]
    fn solver(plan: &Plan) -> Self::Solver;
    #[doc(hidden)]
    fn solve(run: &mut Run<Self>) -> Result<(), Error>;
    #[doc(hidden)]
    fn log_evidence(run: &mut Run<Self>) -> Result<Self, Error>;
}

impl Width for f64 {
    type Solver = Single;

    fn solver(plan: &Plan) -> Single {
        Single::new(&plan.0)
    }

    fn solve(run: &mut Run) -> Result<(), Error> {
        run.solve_from(Start::Flat, None)
    }

    fn log_evidence(run: &mut Run) -> Result<f64, Error> {
        run.checked_evidence()
    }
}

impl Width for Lanes {
    type Solver = Copies;

    fn solver(plan: &Plan) -> Copies {
        Copies::new(plan)
    }

    fn solve(run: &mut Run<Self>) -> Result<(), Error> {
        let suspects = run.solver.settle(&run.plan.0, &mut run.memory);
        (run.was_run, run.failed, run.solver.solved) = (true, false, Mask::splat(true));
        if suspects.any() {
            run.solver.solve_alone(&mut run.memory, suspects).inspect_err(|_| run.failed = true)?;
        }
        Ok(())
    }

    fn log_evidence(run: &mut Run<Self>) -> Result<Self, Error> {
        let alarms = Alarms::new(false);
        let mut evidence = run.memory.machine(&run.plan.0, &alarms).log_evidence();
        let suspects = alarms.doubt.get() | !evidence.abs().below(f64::INFINITY);
        for copy in (0..Self::LANES).filter(|&copy| suspects.lane(copy)) {
            let alone = run.solver.extract(&run.memory, copy).checked_evidence();
            evidence.set_lane(copy, alone.map_err(|error| Error::InCopy { copy, source: Box::new(error) })?);
        }
        Ok(evidence)
    }
}
