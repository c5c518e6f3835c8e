//! A graph used as a factor in a larger graph.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use super::machine::with_width;
use super::observer::Witness;
use super::single::Start;
use super::{Run, Width};
use crate::Error;
use crate::graph::factor_store::{Call, FactorKernel, FactorStore, Workspaces};
use crate::graph::{
    Alarms, Context, Decomposition, FactorGraph, FactorId, Parameter, Scope, VariableId, Wiring,
};
use crate::numerics::{Lanes, Mask, Number};
use crate::plan::{Plan, Settings};

const NAME: &str = "Subgraph";

/// With fewer factors than this in a batch, single runs are quicker than lanes.
const FEWEST_FOR_LANES: usize = 3;

/// A compiled graph that can be [embedded](FactorGraph::embed) in other graphs as a factor on its
/// boundary variables.
///
/// The outer graph keeps only the boundary messages of each use, and uses that share no variable are
/// solved sixteen at a time. That makes it the fastest way to repeat a small model many times.
///
/// ```
/// use factorgraph::factors::{Difference, GreaterThan, Noise, Prior};
/// use factorgraph::{FactorGraph, Real, Settings, Subgraph};
///
/// let mut game = FactorGraph::new();
/// let [winner, loser, gap, lead] = ["winner", "loser", "gap", "lead"].map(|name| game.real(name));
/// game.add(Difference, (winner, loser, gap))?;
/// game.add(Noise::with_variance(2.0), (gap, lead))?;
/// game.add(GreaterThan::new(0.0), lead)?;
/// let game = Subgraph::<(Real, Real)>::new(&game, (winner, loser), &[], Settings::new())?;
///
/// let mut league = FactorGraph::new();
/// let skills = ["a", "b", "c"].map(|name| league.real(name));
/// for skill in skills {
///     league.add(Prior::from_mean_variance(0.0, 1.0), skill)?;
/// }
/// for (winner, loser) in [(0, 1), (1, 2), (0, 2)] {
///     league.embed(&game, (skills[winner], skills[loser]), &[])?;
/// }
/// assert!(league.infer()?.marginal(skills[0])?.mean() > 0.5);
/// # Ok::<(), factorgraph::Error>(())
/// ```
pub struct Subgraph<S> {
    inner: Arc<Inner>,
    scope: PhantomData<fn() -> S>,
}

struct Inner {
    plan: Plan,
    variables: Vec<VariableId>,
    boundary: Vec<Socket>,
    parameters: Vec<Parameter>,
}

/// Where a boundary variable's two messages are in the inner memory.
#[derive(Clone, Copy)]
struct Socket {
    input: usize,
    output: usize,
    flat: usize,
    width: usize,
}

impl<S> Clone for Subgraph<S> {
    fn clone(&self) -> Self {
        Self { inner: self.inner.clone(), scope: PhantomData }
    }
}

impl<S: Scope> Subgraph<S> {
    /// Compiles `graph` as a factor on the `boundary` variables, whose observations and inputs it ignores.
    /// Each use gives its own values to `parameters`.
    pub fn new(
        graph: &FactorGraph,
        boundary: impl Wiring<S>,
        parameters: &[Parameter],
        settings: Settings,
    ) -> Result<Self, Error> {
        let boundary = graph.resolve(&|| NAME.into(), boundary)?;
        parameters.iter().try_for_each(|&parameter| graph.factors.parameters.value(parameter).map(|_| ()))?;
        let mut graph = graph.clone();
        boundary.iter().for_each(|&id| graph.open(id));
        let plan = Plan::with_boundary(&graph, Settings { query: Some(Vec::new()), ..settings }, &boundary)?;
        let socket = |id: &VariableId| {
            let slots = plan.0.layout.variables[id.index()];
            let [input, output, flat, width] =
                [slots.input, plan.0.layout.inbox(*id).cavity(0), slots.flat, slots.width]
                    .map(|n| n as usize);
            Socket { input, output, flat, width }
        };
        let (variables, boundary) = (boundary.to_vec(), boundary.iter().map(socket).collect());
        Ok(Self {
            inner: Arc::new(Inner { plan, variables, boundary, parameters: parameters.to_vec() }),
            scope: PhantomData,
        })
    }
}

impl FactorGraph {
    /// Adds a subgraph as a factor on some variables, with a value for each of its parameters.
    pub fn embed<S: Scope>(
        &mut self,
        subgraph: &Subgraph<S>,
        variables: impl Wiring<S>,
        parameters: &[f64],
    ) -> Result<FactorId, Error> {
        let scope = self.resolve(&|| NAME.into(), variables)?;
        let inner = &subgraph.inner;
        let reject = |culprits: &[VariableId], reason: String| {
            Err(Error::InvalidFactor {
                factor: NAME.into(),
                variables: self.variables.first_names(culprits),
                reason,
            })
        };
        for (what, given, taken) in [
            ("variables", scope.len(), inner.boundary.len()),
            ("parameters", parameters.len(), inner.parameters.len()),
        ] {
            if given != taken {
                return reject(&scope, format!("it takes {taken} {what}, not {given}"));
            }
        }
        if let Some((&id, _)) =
            scope.iter().zip(&inner.boundary).find(|(id, socket)| self.variables.width(**id) != socket.width)
        {
            return reject(&[id], "the variable differs in size from the subgraph's own".into());
        }
        for (&parameter, &value) in inner.parameters.iter().zip(parameters) {
            inner.plan.graph().factors.parameters.admit(parameter, value)?;
        }
        let make = |store| Uses { inner: inner.clone(), store, count: 0, values: Vec::new() };
        let insert = |uses: &mut Uses| {
            uses.values.extend_from_slice(parameters);
            uses.count += 1;
            uses.count - 1
        };
        Ok(Arc::make_mut(&mut self.factors).push(&scope, Arc::as_ptr(inner) as usize, make, insert))
    }
}

/// All uses of one subgraph in a graph.
#[derive(Clone)]
struct Uses {
    inner: Arc<Inner>,
    store: usize,
    count: usize,
    /// Each use's parameters, end to end.
    values: Vec<f64>,
}

struct InnerRuns {
    single: Run,
    lanes: Option<Run<Lanes>>,
}

impl Uses {
    /// Gives each lane the parameters and cavities of one call. Spare lanes repeat the last.
    #[inline(always)]
    fn load<N: Width>(&self, run: &mut Run<N>, calls: &[Call], context: &Context<'_, f64>) {
        let Inner { boundary, parameters, plan, .. } = &*self.inner;
        let reals = &mut run.memory.reals[..];
        let (mut values, mut wires) = ([0; Lanes::LANES], [0; Lanes::LANES]);
        for lane in 0..N::LANES {
            let call = calls[lane.min(calls.len() - 1)];
            (values[lane], wires[lane]) = (call.index as usize * parameters.len(), call.first_edge as usize);
        }
        for (position, parameter) in parameters.iter().enumerate() {
            let (real, column) = (&mut reals[parameter.index as usize], &self.values[position..]);
            for lane in 0..N::LANES {
                real.set_lane(lane, column[values[lane]]);
            }
        }
        for (port, socket) in boundary.iter().enumerate() {
            let column = &context.wires[port..];
            with_width(
                socket.width,
                #[inline(always)]
                |width| {
                    let input = &mut reals[socket.input..][..width];
                    for lane in 0..N::LANES {
                        let cavity = context.memory.window(column[wires[lane]].cavity as usize, width);
                        for (real, slot) in input.iter_mut().enumerate() {
                            slot.set_lane(lane, cavity.get(real));
                        }
                    }
                },
            );
            if plan.0.is_exact {
                // Such a cavity is not up to date, and the message does not depend on it.
                for lane in
                    (0..N::LANES).filter(|&lane| calls[lane.min(calls.len() - 1)].wanted.is_only(port))
                {
                    for real in 0..socket.width {
                        let flat = reals[socket.flat + real].lane(lane);
                        reals[socket.input + real].set_lane(lane, flat);
                    }
                }
            }
        }
    }

    /// Sends each lane's messages for its call, unless the lane is `withheld`.
    #[inline(always)]
    fn deliver<N: Width>(&self, run: &Run<N>, calls: &[Call], withheld: N::Mask, context: &Context<'_, f64>) {
        let (calls, is_whole) = (&calls[..calls.len().min(N::LANES)], !withheld.any());
        for (port, socket) in self.inner.boundary.iter().enumerate() {
            let column = &context.wires[port..];
            with_width(
                socket.width,
                #[inline(always)]
                |width| {
                    let output = &run.memory.reals[socket.output..][..width];
                    for (lane, call) in calls.iter().enumerate() {
                        if call.wanted.contains(port) && (is_whole || !withheld.lane(lane)) {
                            let message = context
                                .memory
                                .window(column[call.first_edge as usize].message as usize, width);
                            for (real, value) in output.iter().enumerate() {
                                message.set(real, value.lane(lane));
                            }
                        }
                    }
                },
            );
        }
    }

    /// Solves one use, and returns whether it has messages to give.
    fn solve_single(
        &self,
        run: &mut Run,
        call: Call,
        context: &Context<'_, f64>,
        failure: &mut Option<Box<(u32, Error)>>,
    ) -> bool {
        self.load(run, &[call], context);
        let suspect = run.solver.settle(
            &run.plan.0,
            &mut run.memory,
            Start::Flat,
            &mut Witness { observer: None, sweep: None },
        );
        if !run.solver.ending.converged && run.solver.ending.skipped > 0 {
            context.alarms.count_skip();
            return false;
        }
        let verdict = if suspect { run.verdict() } else { Ok(()) };
        verdict.map_err(|error| _ = failure.get_or_insert_with(|| Box::new((call.first_edge, error)))).is_ok()
    }

    /// Solves the calls in turn, and hands over each solved run with the calls in its lanes.
    #[inline(always)]
    fn solve_all(
        &self,
        calls: &[Call],
        context: &Context<'_, f64>,
        workspaces: &mut Workspaces,
        mut on_lanes: impl FnMut(&mut Run<Lanes>, &[Call], <Lanes as Number>::Mask) -> <Lanes as Number>::Mask,
        mut on_single: impl FnMut(&mut Run, Call),
    ) {
        let runs = workspaces.by_store[self.store].as_mut().and_then(|runs| runs.downcast_mut());
        let InnerRuns { single, lanes } = runs.expect("the store made this workspace");
        for chunk in calls.chunks(Lanes::LANES) {
            let mut alone = Mask::splat(true);
            if let Some(lanes) = lanes.as_mut().filter(|_| chunk.len() >= FEWEST_FOR_LANES) {
                self.load(lanes, chunk, context);
                let suspects = lanes.solver.settle(&lanes.plan.0, &mut lanes.memory);
                alone = on_lanes(lanes, chunk, suspects);
                if !alone.any() {
                    continue;
                }
            }
            for (_, &call) in chunk.iter().enumerate().filter(|&(lane, _)| alone.lane(lane)) {
                if self.solve_single(single, call, context, &mut workspaces.failure) {
                    on_single(single, call);
                }
            }
        }
    }
}

impl FactorKernel<f64> for Uses {
    fn send(&self, calls: &[Call], context: &Context<'_, f64>, workspaces: &mut Workspaces) {
        let on_lanes = |run: &mut Run<Lanes>, chunk: &[Call], suspects: <Lanes as Number>::Mask| {
            self.deliver(run, chunk, suspects, context);
            suspects
        };
        self.solve_all(calls, context, workspaces, on_lanes, |run, call| {
            self.deliver(run, &[call], false, context)
        });
    }

    fn log_evidence(&self, calls: &[Call], context: &Context<'_, f64>, workspaces: &mut Workspaces) -> f64 {
        let (total, counted) = (std::cell::Cell::new(0.0), std::cell::Cell::new(0));
        let count = |term: f64| {
            total.set(total.get() + term);
            counted.set(counted.get() + 1);
        };
        let on_lanes = |run: &mut Run<Lanes>, chunk: &[Call], suspects: <Lanes as Number>::Mask| {
            let alarms = Alarms::new(false);
            let terms = run.memory.machine(&run.plan.0, &alarms).log_evidence();
            let suspects = suspects | alarms.doubt.get();
            (0..chunk.len()).filter(|&lane| !suspects.lane(lane)).for_each(|lane| count(terms.lane(lane)));
            suspects
        };
        let on_single = |run: &mut Run, _| count(run.checked_evidence().unwrap_or(f64::NEG_INFINITY));
        self.solve_all(calls, context, workspaces, on_lanes, on_single);
        if counted.get() == calls.len() { total.get() } else { f64::NEG_INFINITY }
    }
}

/// The lanes are spent on the uses of a subgraph, so copies of the outer graph are solved one by one.
impl FactorKernel<Lanes> for Uses {
    fn send(&self, _: &[Call], context: &Context<'_, Lanes>, _: &mut Workspaces) {
        context.doubt(Mask::splat(true));
    }

    fn log_evidence(&self, _: &[Call], context: &Context<'_, Lanes>, _: &mut Workspaces) -> Lanes {
        context.doubt(Mask::splat(true));
        f64::NAN.into()
    }
}

impl FactorStore for Uses {
    fn boxed_clone(&self) -> Box<dyn FactorStore> {
        Box::new(self.clone())
    }

    fn name(&self, _: usize) -> &str {
        NAME
    }

    fn is_exact(&self) -> bool {
        self.inner.plan.0.is_exact
    }

    fn decompose<'a>(&'a self, index: usize, parts: &mut Decomposition<'_, 'a>) {
        let Inner { plan, variables, parameters, .. } = &*self.inner;
        let mut values: Vec<f64> = plan.graph().factors.parameters.values().collect();
        for (parameter, &value) in parameters.iter().zip(&self.values[index * parameters.len()..]) {
            values[parameter.index as usize] = value;
        }
        parts.add_graph(plan.graph(), variables, &values, self.is_exact());
    }

    fn is_simultaneous(&self) -> bool {
        true
    }

    fn workspace(&self) -> Option<Box<dyn Any + Send>> {
        let plan = &self.inner.plan;
        Some(Box::new(InnerRuns {
            single: Run::new(plan),
            lanes: (self.count >= FEWEST_FOR_LANES).then(|| Run::new(plan)),
        }))
    }
}
