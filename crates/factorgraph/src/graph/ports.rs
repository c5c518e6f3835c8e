//! How a rule reads cavities and sends messages.

use std::marker::PhantomData;

use super::widening::AnyPort;
use crate::families::{Discrete, Family, Reals, normalise};
use crate::numerics::Number;

/// Where one edge's two messages are in a run's memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Wire {
    pub(crate) cavity: u32,
    pub(crate) message: u32,
    pub(crate) width: u32,
}

/// A set of a factor's ports. All ports from the 32nd on share one bit, so the set may hold more than
/// was asked for; sending an extra message is harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PortSet(u32);

impl PortSet {
    const SHARED: usize = 31;
    pub(crate) const ALL: Self = Self(u32::MAX);
    pub(crate) const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn only(port: usize) -> Self {
        Self(1 << port.min(Self::SHARED))
    }

    pub(crate) fn with(self, port: usize) -> Self {
        self.union(Self::only(port))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn without(self, port: usize) -> Self {
        if port < Self::SHARED { Self(self.0 & !Self::only(port).0) } else { self }
    }

    #[inline(always)]
    pub(crate) fn contains(self, port: usize) -> bool {
        self.0 >> port.min(Self::SHARED) & 1 != 0
    }

    /// Whether this port is in the set and no other is.
    #[inline(always)]
    pub(crate) fn is_only(self, port: usize) -> bool {
        // In this form a loop over ports finds the only one once, and then compares.
        let is_single =
            self.0 & self.0.wrapping_sub(1) == 0 && self.0.wrapping_sub(1) < 1 << (Self::SHARED - 1);
        port == if is_single { self.0.trailing_zeros() as usize } else { usize::MAX }
    }
}

/// One factor's wires, and the ports that it is to send to.
#[derive(Clone, Copy)]
pub struct Sockets<'a, N> {
    pub(crate) memory: Reals<'a, N>,
    pub(crate) wires: &'a [Wire],
    pub(crate) wanted: PortSet,
}

/// A factor's connection to one variable of family `F`.
pub struct Port<'a, F, N> {
    memory: Reals<'a, N>,
    wire: Wire,
    wanted: bool,
    needed: bool,
    family: PhantomData<F>,
}

impl<F, N> Clone for Port<'_, F, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, N> Copy for Port<'_, F, N> {}

impl<'a, F: Family, N: Number> Port<'a, F, N> {
    #[inline(always)]
    pub(crate) fn new(sockets: Sockets<'a, N>, port: usize) -> Self {
        Self::on(sockets.wires[port], sockets, port)
    }

    #[inline(always)]
    fn on(wire: Wire, Sockets { memory, wanted, .. }: Sockets<'a, N>, port: usize) -> Self {
        let (wanted, needed) = (wanted.contains(port), !wanted.is_only(port));
        Self { memory, wire, wanted, needed, family: PhantomData }
    }

    /// The number of reals in a message: for a discrete variable, its number of states.
    #[inline(always)]
    pub fn width(self) -> usize {
        F::WIDTH.unwrap_or(self.wire.width as usize)
    }

    #[inline(always)]
    pub(crate) fn erased(self) -> AnyPort<'a, N> {
        let (memory, wire) = (self.memory, Wire { width: self.width() as u32, ..self.wire });
        let (is_wanted, is_source) = (self.is_wanted(), self.is_source());
        AnyPort { holds_weights: F::HOLDS_WEIGHTS, memory, wire, is_wanted, is_source }
    }

    /// What the rest of the graph says about the variable.
    #[inline(always)]
    pub fn cavity(self) -> F::Message<'a, N> {
        F::read(self.memory.window(self.wire.cavity as usize, self.width()))
    }

    /// Whether the schedule wants a message on this port now. Ask before computing a costly one.
    #[inline(always)]
    pub fn is_wanted(self) -> bool {
        self.wanted
    }

    /// Whether a message is wanted on some other port. If not, an [exact](super::Factor::EXACT) factor
    /// has no use for this port's cavity, and the engine has not brought it up to date.
    #[inline(always)]
    pub fn is_source(self) -> bool {
        self.needed
    }

    /// Sends a message to the variable, if one is wanted.
    #[inline(always)]
    pub fn send(self, message: F::Message<'_, N>) {
        if self.wanted {
            F::write(message, self.outbox());
        }
    }

    /// The reals of the outgoing message, for a rule that builds a [wanted](Self::is_wanted) message in
    /// place.
    #[inline(always)]
    pub fn outbox(self) -> Reals<'a, N> {
        self.memory.window(self.wire.message as usize, self.width())
    }
}

impl<N: Number> Port<'_, Discrete, N> {
    /// Sends the message with `weight(state)` for each state, at any scale, if one is wanted.
    #[inline(always)]
    pub fn send_with(self, weight: impl FnMut(usize) -> N) {
        if self.wanted {
            let out = self.outbox();
            out.assign((0..out.len()).map(weight));
            normalise(out);
        }
    }

    /// Sends the message whose weights have these logarithms, if one is wanted. Use it for likelihoods of
    /// real values, which can be too far apart for an `f64`.
    #[inline(always)]
    pub fn send_logs(self, log_weights: Reals<'_, N>) {
        if self.wanted {
            crate::families::weights::write_logs(log_weights, self.outbox());
        }
    }

    /// The same port, for a caller that knows its width as a constant.
    #[inline(always)]
    pub(crate) fn with_width(self, width: usize) -> Self {
        Self { wire: Wire { width: width as u32, ..self.wire }, ..self }
    }

    /// Sends these weights, at any scale, to a variable that has as many states.
    #[inline(always)]
    pub(crate) fn send_array<const STATES: usize>(self, weights: [N; STATES]) {
        if self.wanted {
            let out = self.memory.window(self.wire.message as usize, STATES);
            out.assign(weights);
            normalise(out);
        }
    }
}

/// A factor's connections to a list of variables of family `F`.
pub struct PortList<'a, F, N> {
    /// With the list's own wires alone, so that a loop over them needs no bounds checks.
    sockets: Sockets<'a, N>,
    first: usize,
    family: PhantomData<F>,
}

impl<F, N: Copy> Clone for PortList<'_, F, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F, N: Copy> Copy for PortList<'_, F, N> {}

impl<'a, F: Family, N: Number> PortList<'a, F, N> {
    #[inline(always)]
    pub(crate) fn new(sockets: Sockets<'a, N>, first: usize, len: usize) -> Self {
        let sockets = Sockets { wires: &sockets.wires[first..][..len], ..sockets };
        Self { sockets, first, family: PhantomData }
    }

    /// The number of ports.
    #[inline(always)]
    pub fn len(self) -> usize {
        self.sockets.wires.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One port. Panics past the end of the list.
    #[inline(always)]
    pub fn get(self, index: usize) -> Port<'a, F, N> {
        Port::on(self.sockets.wires[index], self.sockets, self.first + index)
    }

    /// The ports in order.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Port<'a, F, N>> + ExactSizeIterator + Clone {
        (0..self.len()).map(
            #[inline(always)]
            move |index| self.get(index),
        )
    }
}
