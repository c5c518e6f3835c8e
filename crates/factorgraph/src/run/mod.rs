//! Running a plan: the memory, its inputs and its results.

mod anderson;
mod convergence;
mod coordinates;
mod copies;
mod evidence;
mod machine;
mod mixer;
mod observer;
mod oscillation;
mod residual;
mod selection;
mod single;
mod subgraph;
mod trial;
mod verdict;
mod width;

pub use observer::{MessageCopy, Observer, RunState, Sent};
pub use selection::Selection;
pub use subgraph::Subgraph;
pub use width::Width;

use crate::Error;
use crate::families::{Family, Observation, Reals};
use crate::graph::variables::Encoded;
use crate::graph::{FactorId, Parameter, Role, Variable, VariableId};
use crate::plan::Plan;
use crate::posterior::{Ending, Posterior, not_queried};
use machine::Memory;
use observer::Witness;
use single::Start;

/// The memory for running a [`Plan`]. Set its inputs, solve, read the results, and repeat; solving
/// allocates nothing.
///
/// A `Run<Lanes>` solves sixteen copies at once with the processor's vector instructions, and each copy
/// gets the same bits as a plain `Run` would.
///
/// ```
/// use factorgraph::factors::{Noise, Prior};
/// use factorgraph::{FactorGraph, Run, Settings};
///
/// let mut graph = FactorGraph::new();
/// let (weight, reading) = (graph.real("weight"), graph.real("reading"));
/// graph.add(Prior::from_mean_variance(70.0, 4.0), weight)?;
/// graph.add(Noise::with_variance(4.0), (weight, reading))?;
/// graph.observe(reading, 70.0)?;
///
/// let mut run: Run = Run::new(&graph.compile(Settings::new())?);
/// for (value, expected) in [(72.0, 71.0), (60.0, 65.0)] {
///     run.observe(reading, value)?;
///     run.solve()?;
///     assert_eq!(run.marginal(weight)?.mean(), expected);
/// }
/// # Ok::<(), factorgraph::Error>(())
/// ```
pub struct Run<N: Width = f64> {
    plan: Plan,
    memory: Memory<N>,
    solver: N::Solver,
    /// Whether the run was solved since its inputs last changed, and whether that failed.
    was_run: bool,
    failed: bool,
}

impl<N: Width> Run<N> {
    /// A run with the observations and parameters that the plan's graph had.
    pub fn new(plan: &Plan) -> Self {
        Self {
            plan: plan.clone(),
            memory: Memory::new(&plan.0),
            solver: N::solver(plan),
            was_run: false,
            failed: false,
        }
    }

    /// Changes a parameter.
    #[inline(always)]
    pub fn set(&mut self, parameter: Parameter, value: N) -> Result<(), Error> {
        self.plan.graph().factors.parameters.admit(parameter, value)?;
        self.memory.reals[parameter.index as usize] = value;
        self.was_run = false;
        Ok(())
    }

    /// Observes a variable, or changes its observed value.
    ///
    /// This and the next three methods are free for a variable that the graph had as an
    /// [input](crate::FactorGraph::input), and so is a new value for one that it had observed. For any
    /// other, the first call makes it an input and compiles again.
    pub fn observe<F: Family>(
        &mut self,
        variable: Variable<F>,
        value: impl Observation<F>,
    ) -> Result<(), Error> {
        let point =
            self.plan.graph().variables.encode(variable, |family, out| value.write_point(family, out))?;
        self.broadcast(variable, &point, true)
    }

    /// Removes a variable's observation or input.
    pub fn forget<F: Family>(&mut self, variable: Variable<F>) -> Result<(), Error> {
        if !self.plan.0.slots(variable.handle)?.has_input() {
            return Ok(());
        }
        self.broadcast(variable, &self.plan.graph().variables.flat(variable.id()), false)
    }

    /// Multiplies a distribution into a variable, as a prior or as soft evidence, in place of any earlier
    /// observation or input.
    pub fn set_input<F: Family>(&mut self, variable: Variable<F>, belief: &F::Belief) -> Result<(), Error> {
        let message =
            self.plan.graph().variables.encode(variable, |family, out| family.write_belief(belief, out))?;
        self.broadcast(variable, &message, false)
    }

    /// [`set_input`](Self::set_input) for inner loops: it takes a message in the run's own number type,
    /// and leaves it to the solve to find any fault in it.
    #[inline(always)]
    pub fn write_input<F: Family>(
        &mut self,
        variable: Variable<F>,
        message: F::Message<'_, N>,
    ) -> Result<(), Error> {
        F::write(message, Reals::new(self.input(variable, false)?));
        Ok(())
    }

    /// Passes messages from a flat start until they settle. A run on lanes solves every copy that it can,
    /// and reports the first that failed.
    #[inline(always)]
    pub fn solve(&mut self) -> Result<(), Error> {
        N::solve(self)
    }

    /// A [queried](crate::Settings::query) marginal in the run's own number type, for inner loops.
    #[inline(always)]
    pub fn read_marginal<F: Family>(&mut self, variable: Variable<F>) -> Result<F::Message<'_, N>, Error> {
        self.require_results()?;
        let slots = self.plan.0.slots(variable.handle)?;
        if !slots.queried {
            return Err(not_queried(self.plan.graph().name(variable)));
        }
        let width = F::WIDTH.unwrap_or(slots.width as usize);
        Ok(F::read(Reals::new(&mut self.memory.reals).window(slots.marginal as usize, width)))
    }

    /// The [log evidence](Posterior::log_evidence). It is computed now, at about the cost of two sweeps,
    /// and changes no result.
    pub fn log_evidence(&mut self) -> Result<N, Error> {
        self.require_results()?;
        N::log_evidence(self)
    }

    #[inline(always)]
    fn require_results(&self) -> Result<(), Error> {
        if self.was_run && !self.failed { Ok(()) } else { Err(Error::NotSolved) }
    }

    fn broadcast<F: Family>(
        &mut self,
        variable: Variable<F>,
        message: &[f64],
        is_point: bool,
    ) -> Result<(), Error> {
        Reals::new(self.input(variable, is_point)?).assign(message.iter().map(|&real| real.into()));
        Ok(())
    }

    #[inline(always)]
    fn input<F: Family>(&mut self, variable: Variable<F>, is_point: bool) -> Result<&mut [N], Error> {
        let mut slots = self.plan.0.slots(variable.handle)?;
        if !(slots.role == Role::Input || slots.role == Role::Observed && is_point) {
            self.open(variable)?;
            slots = self.plan.0.slots(variable.handle)?;
        }
        self.was_run = false;
        Ok(&mut self.memory.reals[slots.input as usize..][..F::WIDTH.unwrap_or(slots.width as usize)])
    }

    /// Moves to a plan in which the variable is an input.
    #[cold]
    fn open<F: Family>(&mut self, variable: Variable<F>) -> Result<(), Error> {
        let mut graph = self.plan.graph().clone();
        graph.input(variable)?;
        let mut wider = Self::new(&graph.compile(self.plan.0.settings.clone())?);
        let parameters = ..graph.factors.parameters.values().len();
        wider.memory.reals[parameters].copy_from_slice(&self.memory.reals[parameters]);
        for (old, new) in self.plan.0.layout.variables.iter().zip(&wider.plan.0.layout.variables) {
            if old.has_input() {
                let input = &self.memory.reals[old.input as usize..][..old.width as usize];
                wider.memory.reals[new.input as usize..][..input.len()].copy_from_slice(input);
            }
        }
        *self = wider;
        Ok(())
    }

    fn inspect<R>(&self, lane: usize, look: impl FnOnce(RunState<'_>) -> R) -> R {
        look(RunState { plan: &self.plan.0, real: &|slot| self.memory.reals[slot].lane(lane) })
    }

    /// The cavity on an edge, which is up to date once the evidence has been computed.
    pub(crate) fn cavity_reals(&self, edge: usize) -> &[N] {
        let wire = self.plan.0.layout.wires[edge];
        &self.memory.reals[wire.cavity as usize..][..wire.width as usize]
    }

    pub(crate) fn marginal_reals(&self, lane: usize, id: VariableId) -> Encoded {
        let slots = &self.plan.0.layout.variables[id.index()];
        if !slots.queried {
            return self.inspect(lane, |state| state.product(id, None));
        }
        self.memory.reals[slots.marginal as usize..][..slots.width as usize]
            .iter()
            .map(|real| real.lane(lane))
            .collect()
    }

    fn lane_marginal<F: Family>(&self, lane: usize, variable: Variable<F>) -> Result<F::Belief, Error> {
        self.plan.0.slots(variable.handle)?;
        self.plan
            .graph()
            .variables
            .belief(variable, Reals::new(&mut self.marginal_reals(lane, variable.id())))
    }
}

impl Run {
    /// Solves while an observer watches. Steps that do not depend on each other may come in another
    /// order than the schedule's, with the same result.
    pub fn solve_observed(&mut self, observer: &mut dyn Observer) -> Result<(), Error> {
        // An observer can look at messages before they are first sent.
        self.clear_messages();
        self.inspect(0, |state| observer.begin(None, &state));
        self.solve_from(Start::Flat, Some(observer))
    }

    /// Solves from the messages that the last solve left, or that [`set_message`](Self::set_message)
    /// put there. After a small change to the inputs this takes fewer sweeps.
    pub fn resume(&mut self, observer: Option<&mut dyn Observer>) -> Result<(), Error> {
        let start = if self.solver.has_messages { Start::Warm } else { Start::Flat };
        self.solve_from(start, observer)
    }

    #[inline(always)]
    fn solve_from(&mut self, start: Start, observer: Option<&mut (dyn Observer + '_)>) -> Result<(), Error> {
        let suspect =
            self.solver.settle(&self.plan.0, &mut self.memory, start, &mut Witness { observer, sweep: None });
        (self.was_run, self.failed, self.solver.has_messages) = (true, false, true);
        if suspect {
            self.verdict().inspect_err(|error| {
                // The messages of any other failure, such as zeros, would poison the next run.
                (self.failed, self.solver.has_messages) = (true, matches!(error, Error::NotConverged { .. }));
            })?;
        }
        Ok(())
    }

    fn clear_messages(&mut self) {
        let plan = &self.plan.0;
        for (wire, variable) in plan.layout.wires.iter().zip(&plan.graph.factors.edge_variables) {
            let flat = plan.layout.variables[variable.index()].flat as usize;
            self.memory.reals.copy_within(flat..flat + wire.width as usize, wire.message as usize);
        }
    }

    /// A variable's distribution given all the evidence.
    pub fn marginal<F: Family>(&self, variable: Variable<F>) -> Result<F::Belief, Error> {
        self.require_results()?;
        self.lane_marginal(0, variable)
    }

    /// How the last solve ended.
    pub fn ending(&self) -> Ending {
        self.solver.ending
    }

    /// All results, in a value of their own.
    pub fn posterior(&mut self) -> Result<Posterior, Error> {
        let log_evidence = self.log_evidence()?;
        Ok(self.snapshot(log_evidence))
    }

    /// [`posterior`](Self::posterior), which first frees the memory that sweeps need.
    pub fn into_posterior(mut self) -> Result<Posterior, Error> {
        self.solver.iteration = None;
        self.posterior()
    }

    /// The last message from a factor to one of its variables. It need not be a distribution.
    pub fn message<F: Family>(
        &mut self,
        factor: FactorId,
        variable: Variable<F>,
    ) -> Result<F::Message<'_, f64>, Error> {
        if !self.solver.has_messages {
            return Err(Error::NotSolved);
        }
        Ok(F::read(self.message_reals(factor, variable)?))
    }

    /// Replaces a message, as a starting point for [`resume`](Self::resume).
    pub fn set_message<F: Family>(
        &mut self,
        factor: FactorId,
        variable: Variable<F>,
        message: F::Message<'_, f64>,
    ) -> Result<(), Error> {
        if !std::mem::replace(&mut self.solver.has_messages, true) {
            self.clear_messages();
        }
        self.was_run = false;
        F::write(message, self.message_reals(factor, variable)?);
        Ok(())
    }

    fn message_reals<F: Family>(
        &mut self,
        factor: FactorId,
        variable: Variable<F>,
    ) -> Result<Reals<'_>, Error> {
        let (graph, slots) = (self.plan.graph(), self.plan.0.slots(variable.handle)?);
        let port = graph
            .scope(factor)
            .iter()
            .position(|&id| id == variable.id())
            .filter(|_| slots.role != Role::Observed);
        let Some(port) = port else {
            let reason = format!("factor #{} sends it no message", factor.index());
            return Err(Error::InvalidValue { variable: graph.name(variable).into(), reason });
        };
        let wire = self.plan.0.layout.wires[graph.factors.edges(factor).start + port];
        Ok(Reals::new(&mut self.memory.reals[wire.message as usize..][..wire.width as usize]))
    }
}
