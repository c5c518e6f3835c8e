//! f(x₁ … xₙ) = a table entry.
//!
//! ```text
//! to xⱼ:  Σ over the other variables of f(x₁ … xₙ) Π_{i ≠ j} cavity(xᵢ)
//! ```

use std::sync::Arc;

use ndarray::{Array, ArrayD, Dimension};

use crate::numerics::Number;
use crate::{Check, Context, Discrete, Error, Factor, PortList, Ports, Reals};

/// A non-negative weight for each joint state of some discrete variables, with one axis per variable.
///
/// For a conditional distribution, list the parents first and the child last, so that each row sums to
/// 1. Clones share the entries.
#[derive(Clone, Debug)]
pub struct Table {
    entries: Arc<ArrayD<f64>>,
}

impl Table {
    /// The factor with these entries.
    pub fn new<D: Dimension>(entries: Array<f64, D>) -> Self {
        let entries =
            if entries.is_standard_layout() { entries } else { entries.as_standard_layout().into_owned() };
        Self { entries: Arc::new(entries.into_dyn()) }
    }

    /// The entries.
    pub fn entries(&self) -> &ArrayD<f64> {
        &self.entries
    }

    /// Sums out every variable but `kept`, weighted by its cavity. The result starts `work`.
    fn contract<N: Number>(&self, ports: PortList<'_, Discrete, N>, kept: Option<usize>, work: Reals<'_, N>) {
        work.assign(self.entries.iter().map(|&entry| entry.into()));
        let (mut len, mut inner) = (self.entries.len(), 1);
        for (axis, port) in ports.iter().enumerate().rev() {
            if kept == Some(axis) {
                inner = port.width();
                continue;
            }
            len /= port.width();
            for cell in 0..len {
                let start = cell / inner * port.width() * inner + cell % inner;
                let terms = port
                    .cavity()
                    .iter()
                    .enumerate()
                    .map(|(state, weight)| work.get(start + state * inner) * weight);
                work.set(cell, terms.fold(N::zero(), |sum, term| sum + term));
            }
        }
    }
}

impl Factor for Table {
    type Scope = Vec<Discrete>;
    const EXACT: bool = true;

    fn send<N: Number>(&self, ports: Ports<Self, N>, context: &Context<N>) {
        for (axis, port) in ports.iter().enumerate().filter(|(_, port)| port.is_wanted()) {
            self.contract(ports, Some(axis), context.scratch());
            port.send(context.scratch());
        }
    }

    fn log_evidence<N: Number>(&self, ports: Ports<Self, N>, context: &Context<N>) -> N {
        self.contract(ports, None, context.scratch());
        context.scratch().get(0).ln()
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        let shape = self.entries.shape();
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
        if !self.entries.iter().all(is_valid)
            && let Some((index, entry)) = self.entries.indexed_iter().find(|(_, entry)| !is_valid(entry))
        {
            return Err(check
                .reject(format!("entry {:?} must be finite and not negative, not {entry}", index.slice())));
        }
        check.reserve(self.entries.len());
        Ok(())
    }
}
