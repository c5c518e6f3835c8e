//! f(x₁ … xₙ) = a table entry.
//!
//! ```text
//! to xⱼ:  Σ over the other variables of f(x₁ … xₙ) Π_{i ≠ j} cavity(xᵢ)
//! ```

use std::convert::identity;
use std::sync::Arc;

use ndarray::{Array, ArrayViewD, Dimension};

use crate::exact::Entries;
use crate::families::weights::normalise_into;
use crate::numerics::{Number, vectorised};
use crate::tables::{Axis, Max, ORDINARY_WEIGHTS, Semiring, Sum, messages, scratch_len};
use crate::{Check, Context, Decomposition, Discrete, Error, Factor, PortList, Ports, Reals};

/// A non-negative weight for each joint state of some discrete variables, with one axis per variable.
///
/// For a conditional distribution, list the parents first and the child last, so that each row sums to
/// 1. Clones share the entries.
#[derive(Clone, Debug)]
pub struct Table(Storage);

/// Entries are row-major.
#[derive(Clone, Debug)]
enum Storage {
    /// Two by two, with ordinary weights. Models have such tables by the million, so they lie in line.
    Pair([f64; 4]),
    Shared {
        entries: Arc<[f64]>,
        shape: Arc<[usize]>,
        is_extreme: bool,
    },
}

impl Table {
    /// The factor with these entries.
    pub fn new<D: Dimension>(entries: Array<f64, D>) -> Self {
        let standard = entries.as_standard_layout();
        let (shape, entries) = (entries.shape(), standard.as_slice().unwrap_or_default());
        // No early exit, so that the loop vectorises.
        let is_extreme = entries
            .iter()
            .fold(false, |any, entry| any | (*entry != 0.0) & !ORDINARY_WEIGHTS.contains(entry));
        Self(match entries.try_into() {
            Ok(pair) if shape == [2, 2] && !is_extreme => Storage::Pair(pair),
            _ => Storage::Shared { entries: entries.into(), shape: shape.into(), is_extreme },
        })
    }

    /// The entries.
    pub fn entries(&self) -> ArrayViewD<'_, f64> {
        ArrayViewD::from_shape(self.shape(), self.values())
            .expect("the entries came from an array of this shape")
    }

    #[inline(always)]
    fn shape(&self) -> &[usize] {
        if let Storage::Shared { shape, .. } = &self.0 { shape } else { &[2, 2] }
    }

    #[inline(always)]
    fn values(&self) -> &[f64] {
        match &self.0 {
            Storage::Pair(entries) => entries,
            Storage::Shared { entries, .. } => entries,
        }
    }

    /// Sends the wanted messages, each built first in the reals that `draft` gives for its port. All
    /// three of `shape`, `scratch` and `draft` are constants where the caller can make them so.
    #[inline(always)]
    fn contract<'a, S: Semiring, N: Number>(
        &self,
        shape: &[usize],
        ports: PortList<'a, Discrete, N>,
        scratch: Reals<'a, N>,
        draft: impl Fn(usize) -> Reals<'a, N>,
        wants_total: bool,
    ) -> N {
        let total = messages::<S, N>(
            self.values(),
            shape.len(),
            #[inline(always)]
            |index| {
                let port = ports.get(index).with_width(shape[index]);
                Axis {
                    cavity: port.cavity().cells(),
                    message: port.is_wanted().then_some(draft(index).cells()),
                }
            },
            scratch.cells(),
            wants_total,
        );
        for (index, &states) in shape.iter().enumerate() {
            let port = ports.get(index).with_width(states);
            if port.is_wanted() {
                normalise_into(draft(index), port.outbox());
            }
        }
        total
    }

    /// For the commonest small tables: every loop is unrolled, and all working space is in registers.
    #[inline(always)]
    fn contract_small<N: Number, const ARITY: usize, const STATES: usize>(&self, ports: Ports<Self, N>) {
        let (mut scratch, mut drafts) = ([N::zero(); 26], [[N::zero(); STATES]; ARITY]);
        let drafts = Reals::new(drafts.as_flattened_mut());
        let draft = identity(
            #[inline(always)]
            |port: usize| drafts.window(port * STATES, STATES),
        );
        self.contract::<Sum, N>(&[STATES; ARITY], ports, Reals::new(&mut scratch), draft, false);
    }

    #[inline(always)]
    fn contract_any<S: Semiring, N: Number>(
        &self,
        ports: Ports<Self, N>,
        context: &Context<N>,
        wants_total: bool,
    ) -> N {
        let outbox = identity(
            #[inline(always)]
            |port: usize| ports.get(port).outbox(),
        );
        self.contract::<S, N>(self.shape(), ports, context.scratch(), outbox, wants_total)
    }

    /// The same for the rarer uses, compiled once and not into every caller.
    #[inline(never)]
    fn contract_apart<S: Semiring, N: Number>(
        &self,
        ports: Ports<Self, N>,
        context: &Context<N>,
        wants_total: bool,
    ) -> N {
        self.contract_any::<S, N>(ports, context, wants_total)
    }
}

impl Factor for Table {
    type Scope = Vec<Discrete>;
    const EXACT: bool = true;
    const MAX_PRODUCT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, ports: Ports<Self, N>, context: &Context<N>) {
        if context.is_maximising() {
            self.contract_apart::<Max, N>(ports, context, false);
        } else if const { size_of::<N>() == size_of::<f64>() } {
            match self.shape() {
                _ if matches!(self.0, Storage::Pair(_)) => self.contract_small::<N, 2, 2>(ports),
                [2, 2, 2] => self.contract_small::<N, 3, 2>(ports),
                [3, 3, 3] => self.contract_small::<N, 3, 3>(ports),
                _ => vectorised(
                    #[inline(always)]
                    move || _ = self.contract_any::<Sum, N>(ports, context, false),
                ),
            }
        } else {
            self.contract_apart::<Sum, N>(ports, context, false);
        }
    }

    fn log_evidence<N: Number>(&self, ports: Ports<Self, N>, context: &Context<N>) -> N {
        if ports.is_empty() {
            return N::from(self.values()[0]).ln();
        }
        self.contract_apart::<Sum, N>(ports, context, true).ln()
    }

    #[inline(always)]
    fn has_extreme_weights(&self) -> bool {
        matches!(self.0, Storage::Shared { is_extreme: true, .. })
    }

    fn decompose<'a>(&'a self, parts: &mut Decomposition<'_, 'a>) {
        parts.add(0..self.shape().len(), Entries::Borrowed(self.values()));
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        let shape = self.shape();
        if shape.len() != check.arity() {
            return Err(check.reject(format!(
                "the table has {} axes for {} variables",
                shape.len(),
                check.arity()
            )));
        }
        if let Some(axis) = (0..shape.len()).find(|&axis| shape[axis] != check.width(axis)) {
            let (states, entries) = (check.width(axis), shape[axis]);
            return Err(check.reject_port(
                axis,
                format!("it has {states} states, but axis {axis} has {entries} entries"),
            ));
        }
        let is_valid = |entry: &f64| (0.0..f64::INFINITY).contains(entry);
        // An invalid entry is not an ordinary one.
        if self.has_extreme_weights()
            && let Some((index, entry)) = self.entries().indexed_iter().find(|(_, entry)| !is_valid(entry))
        {
            return Err(check
                .reject(format!("entry {:?} must be finite and not negative, not {entry}", index.slice())));
        }
        check.reserve(scratch_len(shape.iter().copied()));
        Ok(())
    }
}
