//! The types of a factor's variables, which make wrong wiring a compile error.

use super::handles::{Handle, Variable};
use super::ports::{Port, PortList, Sockets};
use super::widening::AnyPort;
use crate::families::Family;
use crate::numerics::{Mask, Number};

/// The families of a factor's variables: a [`Family`] for one variable, a `Vec` of a family for any
/// number, or a tuple of up to six of these with at most one `Vec`.
pub trait Scope: 'static {
    /// What the factor's rules receive: the same shape, made of [`Port`]s and a [`PortList`].
    type Ports<'a, N: Number>: Copy;

    #[doc(hidden)]
    const SINGLES: usize;
    #[doc(hidden)]
    const LISTS: usize;
    #[doc(hidden)]
    const HOLDS_WEIGHTS: bool;

    #[doc(hidden)]
    fn ports<N: Number>(sockets: Sockets<'_, N>, first: usize, list_len: usize) -> Self::Ports<'_, N>;
    #[doc(hidden)]
    fn for_each_port<'a, N: Number>(ports: Self::Ports<'a, N>, visit: &mut impl FnMut(AnyPort<'a, N>));
    #[doc(hidden)]
    fn has_divergent_cavity<N: Number>(ports: Self::Ports<'_, N>) -> N::Mask;
    #[doc(hidden)]
    fn restrain<N: Number>(ports: Self::Ports<'_, N>) -> usize;
}

/// Variables that fit scope `S`: a [`Variable`] for a family; an array, slice or `Vec` of them for a
/// list; and a tuple for a tuple.
#[diagnostic::on_unimplemented(message = "`{Self}` does not fit a factor on `{S}`")]
pub trait Wiring<S> {
    #[doc(hidden)]
    fn each_handle(&self, visit: &mut impl FnMut(Handle));
}

impl<F: Family> Scope for F {
    type Ports<'a, N: Number> = Port<'a, F, N>;

    const SINGLES: usize = 1;
    const LISTS: usize = 0;
    const HOLDS_WEIGHTS: bool = F::HOLDS_WEIGHTS;

    #[inline(always)]
    fn for_each_port<'a, N: Number>(port: Self::Ports<'a, N>, visit: &mut impl FnMut(AnyPort<'a, N>)) {
        visit(port.erased());
    }

    #[inline(always)]
    fn ports<N: Number>(sockets: Sockets<'_, N>, first: usize, _: usize) -> Port<'_, F, N> {
        Port::new(sockets, first)
    }

    #[inline(always)]
    fn has_divergent_cavity<N: Number>(port: Port<'_, F, N>) -> N::Mask {
        F::is_divergent(port.cavity())
    }

    fn restrain<N: Number>(port: Port<'_, F, N>) -> usize {
        usize::from(port.is_wanted() && F::restrain(port.cavity(), port.outbox()))
    }
}

impl<F: Family> Scope for Vec<F> {
    type Ports<'a, N: Number> = PortList<'a, F, N>;

    const SINGLES: usize = 0;
    const LISTS: usize = 1;
    const HOLDS_WEIGHTS: bool = F::HOLDS_WEIGHTS;

    #[inline(always)]
    fn for_each_port<'a, N: Number>(ports: Self::Ports<'a, N>, visit: &mut impl FnMut(AnyPort<'a, N>)) {
        // Pairs are so common that they get a copy without the loop.
        if ports.len() == 2 {
            visit(ports.get(0).erased());
            return visit(ports.get(1).erased());
        }
        for port in ports.iter() {
            visit(port.erased());
        }
    }

    #[inline(always)]
    fn ports<N: Number>(sockets: Sockets<'_, N>, first: usize, list_len: usize) -> PortList<'_, F, N> {
        PortList::new(sockets, first, list_len)
    }

    #[inline(always)]
    fn has_divergent_cavity<N: Number>(ports: PortList<'_, F, N>) -> N::Mask {
        let mut divergent = N::Mask::splat(false);
        for port in ports.iter() {
            divergent = divergent | F::is_divergent(port.cavity());
        }
        divergent
    }

    fn restrain<N: Number>(ports: PortList<'_, F, N>) -> usize {
        ports.iter().map(<F as Scope>::restrain).sum()
    }
}

impl<F: Family> Wiring<F> for Variable<F> {
    fn each_handle(&self, visit: &mut impl FnMut(Handle)) {
        visit(self.handle);
    }
}

macro_rules! list_wiring {
    ($([$($generics:tt)*] $list:ty),+) => {$(
        impl<F: Family, $($generics)*> Wiring<Vec<F>> for $list {
            fn each_handle(&self, visit: &mut impl FnMut(Handle)) {
                self.iter().for_each(|variable| visit(variable.handle));
            }
        }
    )+};
}

list_wiring!(
    [const LEN: usize] [Variable<F>; LEN],
    [const LEN: usize] &[Variable<F>; LEN],
    [] &[Variable<F>],
    [] Vec<Variable<F>>,
    [] &Vec<Variable<F>>
);

macro_rules! tuple_scope {
    ($($part:ident $wiring:ident $index:tt),+) => {
        impl<$($part: Scope),+> Scope for ($($part,)+) {
            type Ports<'a, N: Number> = ($($part::Ports<'a, N>,)+);

            const SINGLES: usize = 0 $(+ $part::SINGLES)+;
            const LISTS: usize = 0 $(+ $part::LISTS)+;
            const HOLDS_WEIGHTS: bool = false $(| $part::HOLDS_WEIGHTS)+;

            #[inline(always)]
            fn for_each_port<'a, N: Number>(ports: Self::Ports<'a, N>, visit: &mut impl FnMut(AnyPort<'a, N>)) {
                $($part::for_each_port(ports.$index, visit);)+
            }

            #[inline(always)]
            fn ports<N: Number>(sockets: Sockets<'_, N>, first: usize, list_len: usize) -> Self::Ports<'_, N> {
                const { assert!(Self::LISTS <= 1, "a scope holds at most one list") };
                let mut end = first;
                ($({
                    let len = $part::SINGLES + $part::LISTS * list_len;
                    end += len;
                    $part::ports(sockets, end - len, list_len)
                },)+)
            }

            #[inline(always)]
            fn has_divergent_cavity<N: Number>(ports: Self::Ports<'_, N>) -> N::Mask {
                N::Mask::splat(false) $(| $part::has_divergent_cavity(ports.$index))+
            }

            fn restrain<N: Number>(ports: Self::Ports<'_, N>) -> usize {
                0 $(+ $part::restrain(ports.$index))+
            }
        }

        impl<$($part: Scope, $wiring: Wiring<$part>),+> Wiring<($($part,)+)> for ($($wiring,)+) {
            fn each_handle(&self, visit: &mut impl FnMut(Handle)) {
                $(self.$index.each_handle(visit);)+
            }
        }
    };
}

tuple_scope!(A U 0, B V 1);
tuple_scope!(A U 0, B V 1, C W 2);
tuple_scope!(A U 0, B V 1, C W 2, D X 3);
tuple_scope!(A U 0, B V 1, C W 2, D X 3, E Y 4);
tuple_scope!(A U 0, B V 1, C W 2, D X 3, E Y 4, G Z 5);
