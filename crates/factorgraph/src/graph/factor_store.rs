//! The factors of one type, and their rules as loops over batches. Dynamic dispatch stops here: it is
//! paid once per batch, and a factor from another crate gets the same loop as a built-in one.

use std::any::Any;

use super::decomposition::Decomposition;
use super::dispatch::Dispatch;
use super::factor::{Context, Factor, Ports};
use super::notation::Notation;
use super::ports::{PortSet, Sockets};
use super::scope::Scope;
use super::widening::{self, WideMemory};
use crate::Error;
use crate::numerics::{Lanes, Mask, Number};

/// One factor sends to some of its ports.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// The factor's position in its store.
    pub(crate) index: u32,
    pub(crate) first_edge: u32,
    pub(crate) arity: u32,
    pub(crate) wanted: PortSet,
}

/// What stores keep between batches, for one run. Few of them need any.
#[derive(Default)]
pub struct Workspaces {
    pub(crate) by_store: Vec<Option<Box<dyn Any + Send>>>,
    /// The first failure of a nested run, with the first edge of its factor.
    pub(crate) failure: Option<Box<(u32, Error)>>,
    wide: WideMemory,
}

impl Workspaces {
    pub(crate) fn new(stores: &[Box<dyn FactorStore>]) -> Self {
        Self { by_store: stores.iter().map(|store| store.workspace()).collect(), ..Self::default() }
    }
}

pub trait FactorKernel<N: Number> {
    fn send(&self, calls: &[Call], context: &Context<'_, N>, workspaces: &mut Workspaces);
    /// The sum of the factors' log evidence.
    fn log_evidence(&self, calls: &[Call], context: &Context<'_, N>, workspaces: &mut Workspaces) -> N;
}

pub trait FactorStore: Any + Send + Sync + FactorKernel<f64> + FactorKernel<Lanes> {
    fn boxed_clone(&self) -> Box<dyn FactorStore>;
    fn name(&self, index: usize) -> &str;
    fn is_exact(&self) -> bool;
    fn decompose<'a>(&'a self, index: usize, parts: &mut Decomposition<'_, 'a>);

    /// Whether its factors have rules for max-product.
    fn maximises(&self) -> bool {
        false
    }

    fn formula(&self, _index: usize, _notation: &dyn Notation) -> Option<String> {
        None
    }

    fn rule(&self, _index: usize, _port: usize, _notation: &dyn Notation) -> Option<String> {
        None
    }

    /// Whether a batch runs all at once, so that its factors must not share a variable.
    fn is_simultaneous(&self) -> bool {
        false
    }

    fn workspace(&self) -> Option<Box<dyn Any + Send>> {
        None
    }
}

impl Clone for Box<dyn FactorStore> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

#[derive(Clone)]
pub(crate) struct Instances<F>(pub Vec<F>);

#[inline(always)]
pub(super) fn ports<'a, F: Factor, N: Number>(call: Call, context: &Context<'a, N>) -> Ports<'a, F, N> {
    let arity = if F::Scope::LISTS == 0 { F::Scope::SINGLES } else { call.arity as usize };
    let first = call.first_edge as usize;
    let sockets =
        Sockets { memory: context.memory, wires: &context.wires[first..first + arity], wanted: call.wanted };
    F::Scope::ports(sockets, 0, arity - F::Scope::SINGLES)
}

impl<F: Factor, N: Dispatch> FactorKernel<N> for Instances<F> {
    fn send(&self, calls: &[Call], context: &Context<'_, N>, workspaces: &mut Workspaces) {
        N::enter(
            #[inline(always)]
            || {
                // Local copies let the compiler see that writing a message changes none of these.
                let (factors, context) = (&self.0[..], &Context { ..*context });
                for &call in calls {
                    let ports = ports::<F, N>(call, context);
                    if !F::EXACT {
                        let divergent = F::Scope::has_divergent_cavity(ports);
                        if divergent.any() {
                            if N::LANES == 1 {
                                context.alarms.count_skip();
                                continue;
                            }
                            context.doubt(divergent);
                        }
                    }
                    let factor = &factors[call.index as usize];
                    let wide = widening::is_needed(factor, ports);
                    if !F::Scope::HOLDS_WEIGHTS || !wide.all() {
                        factor.send(ports, context);
                    }
                    if F::Scope::HOLDS_WEIGHTS && wide.any() {
                        workspaces.wide.send(factor, call, context, wide);
                    }
                    if !F::EXACT && N::LANES == 1 && context.alarms.restraining {
                        let restrained = &context.alarms.restrained;
                        restrained.set(restrained.get() + F::Scope::restrain(ports));
                    }
                }
            },
        );
    }

    fn log_evidence(&self, calls: &[Call], context: &Context<'_, N>, workspaces: &mut Workspaces) -> N {
        N::enter(
            #[inline(always)]
            || {
                let mut sum = N::zero();
                for &call in calls {
                    let (factor, ports) = (&self.0[call.index as usize], ports::<F, N>(call, context));
                    let (mut term, wide) =
                        (factor.log_evidence(ports, context), widening::is_needed(factor, ports));
                    if F::Scope::HOLDS_WEIGHTS && wide.any() {
                        term = workspaces.wide.log_evidence(factor, call, context, wide, term);
                    }
                    sum += term;
                }
                sum
            },
        )
    }
}

impl<F: Factor> FactorStore for Instances<F> {
    fn boxed_clone(&self) -> Box<dyn FactorStore> {
        Box::new(self.clone())
    }

    fn name(&self, index: usize) -> &str {
        self.0[index].name()
    }

    fn formula(&self, index: usize, notation: &dyn Notation) -> Option<String> {
        self.0[index].formula(notation)
    }

    fn rule(&self, index: usize, port: usize, notation: &dyn Notation) -> Option<String> {
        self.0[index].rule(port, notation)
    }

    fn is_exact(&self) -> bool {
        F::EXACT
    }

    fn decompose<'a>(&'a self, index: usize, parts: &mut Decomposition<'_, 'a>) {
        self.0[index].decompose(parts);
    }

    fn maximises(&self) -> bool {
        F::MAX_PRODUCT
    }
}
