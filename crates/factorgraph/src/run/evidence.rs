//! The log evidence from a run's messages, by the Bethe formula.
//!
//! ```text
//! ln Z = Σ_factors ln ∫ f Π cavities  +  Σ_variables [(d − 1) ln b(x) − Σ_edges ln cavity(x) + ln input(x)]
//! ```
//!
//! Here `b` is the normalised marginal of a variable with `d` factors. The bracket is the same at every
//! `x`, so it is taken at a typical point of `b`, where no term is large. The scale of each cavity
//! cancels between the two sums.

use super::machine::Machine;
use crate::graph::dispatch::Dispatch;
use crate::graph::family_store::Product;
use crate::graph::{FactorId, PortSet, Role, VariableId};
use crate::plan::Freshness;

impl<N: Dispatch> Machine<'_, N> {
    /// Leaves every message and marginal as it was. Impossible evidence makes the result not finite.
    pub fn log_evidence(&mut self) -> N {
        let mut total = N::zero();
        for variable in self.plan.graph.variables() {
            total += self.variable_evidence(variable);
        }
        for (store, calls) in self.plan.graph.factors.stores.iter().zip(self.plan.calls_by_store()) {
            total += N::factor_kernel(store.as_ref()).log_evidence(calls, &self.context, self.workspaces);
        }
        total
    }

    /// A factor's term. Its cavities must be up to date.
    pub fn factor_evidence(&mut self, factor: FactorId) -> N {
        let factors = &self.plan.graph.factors;
        let kernel = N::factor_kernel(factors.stores[factors.store_of(factor)].as_ref());
        kernel.log_evidence(&[factors.call(factor, PortSet::NONE)], &self.context, self.workspaces)
    }

    /// A variable's term. It brings the variable's cavities up to date.
    pub fn variable_evidence(&self, variable: VariableId) -> N {
        let inbox = self.plan.layout.inbox(variable);
        let slots = inbox.slots;
        if slots.role == Role::Observed {
            return N::zero();
        }
        let (kind, family) = (slots.kind as usize, self.family(slots.kind as usize));
        let at = |slot: u32| self.context.memory.window(slot as usize, slots.width as usize);
        let edges = u32::from(slots.has_input())..slots.incoming;
        let mut freshness = Freshness::stale(slots);
        for position in edges.clone() {
            freshness.refresh_cavity(inbox, position, &mut |products| self.multiply(kind, products));
        }
        if edges.len() == 1 && !slots.has_products {
            // The one cavity is the input itself, or flat.
            return N::zero();
        }
        let (last, mut marginal) = (slots.incoming - 1, slots.marginal);
        if !slots.queried {
            marginal = slots.flat + slots.width;
            self.multiply(
                kind,
                &[Product { left: inbox.cavity(last), right: inbox.message(last), out: marginal }],
            );
        }
        let height = |slot: u32| family.log_height(at(slot), at(marginal));
        let mut term = (height(marginal) - family.log_mass(at(marginal))) * (edges.len() as f64 - 1.0);
        if slots.has_input() {
            // With no factors this gives the mass of the input, whatever the scale of the marginal.
            term += height(slots.input);
        }
        edges.fold(term, |term, position| term - height(inbox.cavity(position)))
    }
}
