//! Executes a plan's batches on one block of memory.

use crate::families::Reals;
use crate::graph::dispatch::Dispatch;
use crate::graph::factor_store::{Call, FactorStore, Workspaces};
use crate::graph::family_store::{FamilyKernel, Product};
use crate::graph::{Alarms, Context};
use crate::numerics::Mask;
use crate::plan::{Batch, Compiled, Group, Operation};

/// Makes the usual width a constant, so that the loops over it unroll.
#[inline(always)]
pub(super) fn with_width(width: usize, mut work: impl FnMut(usize)) {
    if width == 2 { work(2) } else { work(width) }
}

/// Everything that a run writes to while messages pass.
pub(crate) struct Memory<N> {
    pub reals: Vec<N>,
    scratch: Vec<N>,
    /// The watched marginals as the last sweep left them.
    previous: Vec<N>,
    pub workspaces: Workspaces,
}

impl<N: Dispatch> Memory<N> {
    pub fn new(plan: &Compiled) -> Self {
        let (graph, layout) = (&plan.graph, &plan.layout);
        let mut reals = vec![N::zero(); layout.size];
        let mut place = |slot: u32, values: &[f64]| {
            Reals::new(&mut reals[slot as usize..]).assign(values.iter().map(|&value| value.into()));
        };
        place(0, &graph.factors.parameters.values().collect::<Vec<_>>());
        for (kind, &slot) in graph.variables.kinds.iter().zip(&layout.flats) {
            let mut flat = vec![0.0; kind.width];
            kind.store.write_flat(Reals::new(&mut flat));
            place(slot, &flat);
        }
        for (id, slots) in graph.variables().zip(&layout.variables).filter(|(_, slots)| slots.has_input()) {
            place(slots.input, graph.inputs.reals(id, slots.width as usize));
        }
        Self {
            reals,
            scratch: vec![N::zero(); graph.factors.scratch],
            previous: vec![N::zero(); plan.watched.iter().map(Group::reals).sum()],
            workspaces: Workspaces::new(&graph.factors.stores),
        }
    }

    #[inline(always)]
    pub fn machine<'a>(&'a mut self, plan: &'a Compiled, alarms: &'a Alarms<N>) -> Machine<'a, N> {
        let (memory, scratch) = (Reals::new(&mut self.reals), Reals::new(&mut self.scratch));
        let (parameters, maximising) =
            (plan.graph.factors.parameters.values().len(), plan.settings.maximising);
        let context = Context { memory, wires: &plan.layout.wires, scratch, alarms, parameters, maximising };
        Machine { plan, context, previous: Reals::new(&mut self.previous), workspaces: &mut self.workspaces }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    First,
    Sweep,
    Last,
}

pub(crate) struct Machine<'a, N: Dispatch> {
    pub plan: &'a Compiled,
    pub context: Context<'a, N>,
    pub previous: Reals<'a, N>,
    pub workspaces: &'a mut Workspaces,
}

impl<'a, N: Dispatch> Machine<'a, N> {
    #[inline(always)]
    pub fn family(&self, kind: usize) -> &'a dyn FamilyKernel<N> {
        N::family_kernel(self.plan.graph.variables.kinds[kind].store.as_ref())
    }

    #[inline(always)]
    pub fn batches(&self, phase: Phase) -> &'a [Batch] {
        &self.plan.program.batches[self.plan.phases[phase as usize].clone()]
    }

    #[inline(always)]
    pub fn execute(&mut self, batches: &[Batch]) {
        let (program, stores) = (&self.plan.program, &self.plan.graph.factors.stores[..]);
        let calls = &program.calls[..];
        for &batch in batches {
            match batch.operation {
                Operation::Multiply { kind } => {
                    self.multiply(kind as usize, &program.products[batch.range()])
                }
                Operation::Send { store } => {
                    self.send(stores[store as usize].as_ref(), &calls[batch.range()])
                }
            }
        }
    }

    #[inline(always)]
    pub fn multiply(&self, kind: usize, products: &[Product]) {
        self.family(kind).multiply(
            self.context.memory,
            self.plan.graph.variables.kinds[kind].width,
            products,
        );
    }

    #[inline(always)]
    pub fn send(&mut self, store: &dyn FactorStore, calls: &[Call]) {
        N::factor_kernel(store).send(calls, &self.context, self.workspaces);
    }

    /// Makes these messages flat.
    #[inline(always)]
    pub fn flatten(&self, groups: &[Group]) {
        let memory = self.context.memory;
        for group in groups {
            with_width(
                group.width,
                #[inline(always)]
                |width| {
                    let flat = memory.window(self.plan.layout.flats[group.kind] as usize, width);
                    for &slot in &group.slots {
                        memory.window(slot as usize, width).assign(flat.iter());
                    }
                },
            );
        }
    }

    /// How far the marginals have moved since the last call.
    pub fn step(&self) -> N {
        let (mut farthest, mut start) = (N::zero(), 0);
        for group in &self.plan.watched {
            let previous = self.previous.window(start, group.reals());
            farthest = self
                .family(group.kind)
                .advance(self.context.memory, group.width, &group.slots, previous)
                .max(farthest);
            start += group.reals();
        }
        farthest.sqrt()
    }

    /// The lanes whose results need a closer look before they are trusted.
    #[inline(always)]
    pub fn suspects(&mut self) -> N::Mask {
        let mut sound = N::Mask::splat(true);
        for group in &self.plan.checked {
            sound =
                sound & self.family(group.kind).all_proper(self.context.memory, group.width, &group.slots);
        }
        for &factor in &self.plan.closed {
            sound = sound & self.factor_evidence(factor).abs().below(f64::INFINITY);
        }
        !sound | self.context.alarms.doubt.get()
    }
}
