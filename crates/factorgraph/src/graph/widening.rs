//! Runs a factor's rule on [`Wide`] numbers when its discrete cavities could underflow an `f64`.
//!
//! The rule is the same generic code, so any factor gains this, and none ever sees a faint weight.

use super::factor_store::{Call, ports};
use super::{Alarms, Context, Factor, Ports, Scope, Wire};
use crate::families::{Reals, weights};
use crate::numerics::{Mask, Number, Wide};
use crate::tables::ORDINARY_WEIGHTS;

/// One port, whatever its family.
#[derive(Clone, Copy)]
pub struct AnyPort<'a, N> {
    pub(crate) holds_weights: bool,
    pub(crate) memory: Reals<'a, N>,
    pub(crate) wire: Wire,
    pub(crate) is_wanted: bool,
    pub(crate) is_source: bool,
}

impl<'a, N: Number> AnyPort<'a, N> {
    #[inline(always)]
    fn cavity(self) -> Reals<'a, N> {
        self.memory.window(self.wire.cavity as usize, self.wire.width as usize)
    }

    fn outbox(self) -> Reals<'a, N> {
        self.memory.window(self.wire.message as usize, self.wire.width as usize)
    }
}

/// The lanes in which a product of the factor with one weight from each cavity could leave the range.
#[inline(always)]
pub(super) fn is_needed<F: Factor, N: Number>(factor: &F, ports: Ports<'_, F, N>) -> N::Mask {
    if !F::Scope::HOLDS_WEIGHTS || factor.has_extreme_weights() {
        return Mask::splat(F::Scope::HOLDS_WEIGHTS);
    }
    let (mut least, mut most) = (N::one(), N::one());
    // Only as an argument can a closure take an attribute.
    let mut measure = std::convert::identity(
        #[inline(always)]
        |port: AnyPort<'_, N>| {
            if port.holds_weights && (port.is_source || !F::EXACT) {
                // Two states are so common that they get a copy without loops.
                let (smallest, total) = match port.wire.width {
                    2 => weights::extent(port.memory.window(port.wire.cavity as usize, 2)),
                    _ => weights::extent(port.cavity()),
                };
                least *= smallest;
                most *= total.max(1.0);
            }
        },
    );
    F::Scope::for_each_port(ports, &mut measure);
    least.below(*ORDINARY_WEIGHTS.start()) | most.above(*ORDINARY_WEIGHTS.end())
}

/// A copy of one factor's part of a run's memory. It grows on first use, which most runs never reach.
#[derive(Default)]
pub(crate) struct WideMemory {
    reals: Vec<Wide>,
    wires: Vec<Wire>,
    scratch: Vec<Wide>,
}

impl WideMemory {
    /// Sends the factor's messages in these lanes.
    #[cold]
    #[inline(never)]
    pub(super) fn send<F: Factor, N: Number>(
        &mut self,
        factor: &F,
        call: Call,
        context: &Context<'_, N>,
        lanes: N::Mask,
    ) {
        for lane in (0..N::LANES).filter(|&lane| lanes.lane(lane)) {
            self.apply::<F, N, _>(call, context, lane, |ports, context| factor.send(ports, context));
            let mut wires = self.wires.iter();
            F::Scope::for_each_port(ports::<F, N>(call, context), &mut |port| {
                let Some(wire) = wires.next().filter(|_| port.is_wanted) else { return };
                let message = self.reals[wire.message as usize..][..wire.width as usize].iter();
                let narrow = if port.holds_weights { weights::encode } else { Wide::to_f64 };
                port.outbox().assign_lane(lane, message.map(|&real| narrow(real)));
            });
        }
    }

    /// Replaces these lanes of `term` with the factor's log evidence.
    #[cold]
    #[inline(never)]
    pub(super) fn log_evidence<F: Factor, N: Number>(
        &mut self,
        factor: &F,
        call: Call,
        context: &Context<'_, N>,
        lanes: N::Mask,
        mut term: N,
    ) -> N {
        for lane in (0..N::LANES).filter(|&lane| lanes.lane(lane)) {
            let wide = self
                .apply::<F, N, _>(call, context, lane, |ports, context| factor.log_evidence(ports, context));
            term.set_lane(lane, wide.to_f64());
        }
        term
    }

    fn apply<F: Factor, N: Number, R>(
        &mut self,
        call: Call,
        context: &Context<'_, N>,
        lane: usize,
        rule: impl FnOnce(Ports<'_, F, Wide>, &Context<'_, Wide>) -> R,
    ) -> R {
        self.reals.clear();
        self.reals
            .extend(context.memory.iter().take(context.parameters).map(|real| Wide::from(real.lane(lane))));
        self.wires.clear();
        F::Scope::for_each_port(ports::<F, N>(call, context), &mut |port| {
            let (cavity, width) = (self.reals.len() as u32, port.wire.width);
            self.wires.push(Wire { cavity, message: cavity + width, width });
            let widen = if port.holds_weights { weights::decode } else { Wide::from };
            self.reals
                .extend(port.cavity().iter().chain(port.outbox().iter()).map(|real| widen(real.lane(lane))));
        });
        self.scratch.resize(context.scratch.len(), 0.0.into());
        let (memory, wires, alarms) = (Reals::new(&mut self.reals), &self.wires[..], &Alarms::new(false));
        alarms.is_second_start.set(context.is_second_start());
        let (scratch, parameters, maximising) =
            (Reals::new(&mut self.scratch), context.parameters, context.maximising);
        let wide = Context { memory, wires, scratch, alarms, parameters, maximising };
        let result = rule(ports::<F, Wide>(Call { first_edge: 0, ..call }, &wide), &wide);
        context.doubt(Mask::splat(alarms.doubt.get()));
        context.ask_second_start(Mask::splat(alarms.second_start.get()));
        result
    }
}
