//! Watching a run message by message.

use std::fmt;

use super::machine::{Machine, Phase};
use crate::families::{Defect, Family, Reals};
use crate::graph::factor_store::Call;
use crate::graph::family_store::Product;
use crate::graph::variables::Encoded;
use crate::graph::{FactorGraph, FactorId, Role, VariableId};
use crate::plan::{Compiled, Operation};
use crate::posterior::Ending;

/// Watches [a run](crate::Run::solve_observed). A closure on [`Sent`] is an observer.
pub trait Observer {
    /// Called with `None` before the first message from a flat start, and before each sweep with its number, from 1.
    fn begin(&mut self, _sweep: Option<usize>, _state: &RunState<'_>) {}

    /// Called after each message from a factor to a variable, before any damping.
    fn message(&mut self, _sent: &Sent<'_>) {}

    /// Called after each sweep, with how the run stands.
    fn sweep(&mut self, _progress: &Ending, _state: &RunState<'_>) {}

    /// Return false to follow the sweeps alone, at full speed.
    fn wants_messages(&self) -> bool {
        true
    }
}

impl<C: FnMut(&Sent<'_>)> Observer for C {
    fn message(&mut self, sent: &Sent<'_>) {
        self(sent);
    }
}

/// A message that has just been sent.
#[non_exhaustive]
pub struct Sent<'a> {
    /// The sweep, from 1; `None` for a message that is sent only once, before or after the sweeps.
    pub sweep: Option<usize>,
    /// The sender.
    pub factor: FactorId,
    /// The position of the receiver in the sender's scope.
    pub port: usize,
    /// The receiver.
    pub variable: VariableId,
    /// All messages as they now stand.
    pub state: RunState<'a>,
    call: Call,
}

impl<'a> Sent<'a> {
    /// The message.
    pub fn message(&self) -> MessageCopy<'a> {
        let wire = self.state.plan.layout.wires[self.call.first_edge as usize + self.port];
        self.state.copy(self.variable, wire.message)
    }

    /// The cavities that the message was computed from, with their ports. An exact factor does not use
    /// the receiver's own.
    pub fn cavities(&self) -> impl Iterator<Item = (usize, MessageCopy<'a>)> {
        let (plan, first) = (self.state.plan, self.call.first_edge as usize);
        let is_exact = plan.graph.factors.stores[plan.graph.factors.store_of(self.factor)].is_exact();
        let ports = plan.graph.scope(self.factor).iter().enumerate();
        ports.filter(move |&(port, _)| !is_exact || port != self.port).map(move |(port, &variable)| {
            (port, self.state.copy(variable, plan.layout.wires[first + port].cavity))
        })
    }
}

/// The messages of a run at one moment.
#[derive(Clone, Copy)]
pub struct RunState<'a> {
    pub(crate) plan: &'a Compiled,
    pub(crate) real: &'a dyn Fn(usize) -> f64,
}

impl<'a> RunState<'a> {
    /// The graph that is being run.
    pub fn graph(&self) -> &'a FactorGraph {
        &self.plan.graph
    }

    /// The product of the messages that a variable has received so far, if there is such a variable.
    pub fn belief(&self, variable: VariableId) -> Option<MessageCopy<'a>> {
        let exists = variable.index() < self.plan.layout.variables.len();
        exists.then(|| MessageCopy { graph: self.graph(), variable, reals: self.product(variable, None) })
    }

    /// The latest message from a factor's port to its variable, if there is such a port.
    pub fn message(&self, factor: FactorId, port: usize) -> Option<MessageCopy<'a>> {
        let variable = *self.graph().scope(factor).get(port)?;
        let slots = &self.plan.layout.variables[variable.index()];
        let wire = self.plan.layout.wires[self.graph().factors.edges(factor).start + port];
        Some(self.copy(variable, if slots.role == Role::Observed { slots.flat } else { wire.message }))
    }

    pub(crate) fn reals(&self, slot: u32, width: u32) -> Encoded {
        (slot as usize..(slot + width) as usize).map(self.real).collect()
    }

    fn copy(&self, variable: VariableId, slot: u32) -> MessageCopy<'a> {
        let reals = self.reals(slot, self.plan.layout.variables[variable.index()].width);
        MessageCopy { graph: self.graph(), variable, reals }
    }

    /// The product of a variable's messages, but for the one at position `except`.
    pub(crate) fn product(&self, variable: VariableId, except: Option<u32>) -> Encoded {
        let slots = &self.plan.layout.variables[variable.index()];
        if slots.role == Role::Observed {
            return self.reals(slots.input, slots.width);
        }
        let (width, store) = (slots.width, self.graph().variables.kinds[slots.kind as usize].store.as_ref());
        let mut messages = (0..slots.incoming)
            .filter(|&position| Some(position) != except)
            .map(|position| self.plan.layout.inbox(variable).message(position));
        let mut reals = self.reals(messages.next().unwrap_or(slots.flat), width);
        for slot in messages {
            reals.extend(self.reals(slot, width));
            reals.resize(3 * width as usize, 0.0);
            store.multiply(
                Reals::new(&mut reals),
                width as usize,
                &[Product { left: 0, right: width, out: 2 * width }],
            );
            reals.drain(..2 * width as usize);
        }
        reals
    }
}

/// A copy of a message or belief of any family. It prints as its family [displays](Family::display) it.
#[derive(Clone)]
pub struct MessageCopy<'a> {
    graph: &'a FactorGraph,
    variable: VariableId,
    reals: Encoded,
}

impl MessageCopy<'_> {
    /// The variable that it is about.
    pub fn variable(&self) -> VariableId {
        self.variable
    }

    /// The reals as the family stores them: a weight per state, or a mean and a variance.
    pub fn reals(&self) -> &[f64] {
        &self.reals
    }

    /// The message as a distribution, or why it is none; `None` if the family is not `F`.
    pub fn belief<F: Family>(&self) -> Option<Result<F::Belief, Defect>> {
        let (_, domain) = self.graph.typed::<F>(self.variable)?;
        Some(domain.belief(F::read(Reals::new(&mut self.reals.clone()))))
    }
}

impl fmt::Display for MessageCopy<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.graph.variables.display(self.variable, Reals::new(&mut self.reals.clone())))
    }
}

/// Runs steps on a machine, and shows them to the observer if there is one.
pub(crate) struct Witness<'a, 'o> {
    pub observer: Option<&'a mut (dyn Observer + 'o)>,
    pub sweep: Option<usize>,
}

impl Witness<'_, '_> {
    #[inline(always)]
    pub fn sees_messages(&self) -> bool {
        self.observer.as_ref().is_some_and(|observer| observer.wants_messages())
    }

    #[inline(always)]
    pub fn execute(&mut self, machine: &mut Machine<'_, f64>, phase: Phase) {
        if self.sees_messages() {
            self.execute_singly(machine, phase);
        } else {
            machine.execute(machine.batches(phase));
        }
    }

    #[cold]
    fn execute_singly(&mut self, machine: &mut Machine<'_, f64>, phase: Phase) {
        let program = &machine.plan.program;
        for &batch in machine.batches(phase) {
            match batch.operation {
                Operation::Multiply { .. } => machine.execute(&[batch]),
                Operation::Send { store } => {
                    program.calls[batch.range()]
                        .iter()
                        .for_each(|&call| self.send(machine, store as usize, call));
                }
            }
        }
    }

    pub fn send(&mut self, machine: &mut Machine<'_, f64>, store: usize, call: Call) {
        machine.send(machine.plan.graph.factors.stores[store].as_ref(), &[call]);
        let Some(observer) = self.observer.as_mut().filter(|observer| observer.wants_messages()) else {
            return;
        };
        let (plan, memory) = (machine.plan, machine.context.memory);
        let state = RunState { plan, real: &|slot| memory.get(slot) };
        let factor = plan.graph.factors.owner(call.first_edge);
        for (port, &variable) in plan.graph.scope(factor).iter().enumerate() {
            if call.wanted.contains(port) && plan.layout.variables[variable.index()].role != Role::Observed {
                observer.message(&Sent { sweep: self.sweep, factor, port, variable, state, call });
            }
        }
    }

    pub fn begin_sweep(&mut self, machine: &Machine<'_, f64>, sweep: usize) {
        self.sweep = Some(sweep);
        if let Some(observer) = &mut self.observer {
            let memory = machine.context.memory;
            observer.begin(self.sweep, &RunState { plan: machine.plan, real: &|slot| memory.get(slot) });
        }
    }

    pub fn end_sweep(&mut self, machine: &Machine<'_, f64>, progress: &Ending) {
        if let Some(observer) = &mut self.observer {
            let memory = machine.context.memory;
            observer.sweep(progress, &RunState { plan: machine.plan, real: &|slot| memory.get(slot) });
        }
    }
}
