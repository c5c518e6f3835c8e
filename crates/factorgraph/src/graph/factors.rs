//! A graph's factors, and which variables each is wired to.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::ops::Range;

use super::decomposition::Decomposition;
use super::factor::Factor;
use super::factor_store::{Call, FactorStore, Instances};
use super::handles::{FactorId, VariableId};
use super::parameters::Parameters;
use super::ports::PortSet;

#[derive(Clone, Copy)]
struct Entry {
    store: u32,
    index: u32,
    first_edge: u32,
    arity: u32,
}

/// Edges are numbered through all factors' ports in order.
#[derive(Clone, Default)]
pub(crate) struct Factors {
    entries: Vec<Entry>,
    pub edge_variables: Vec<VariableId>,
    pub stores: Vec<Box<dyn FactorStore>>,
    store_index: BTreeMap<(TypeId, usize), u32>,
    pub parameters: Parameters,
    /// The most scratch space that any factor needs.
    pub scratch: usize,
}

impl Factors {
    /// Adds a factor to the store of type `S` that has this `key`, making that store if there is none.
    /// `make` gets the store's position, and `insert` returns the factor's position in the store.
    pub fn push<S: FactorStore>(
        &mut self,
        scope: &[VariableId],
        key: usize,
        make: impl FnOnce(usize) -> S,
        insert: impl FnOnce(&mut S) -> usize,
    ) -> FactorId {
        let store = *self.store_index.entry((TypeId::of::<S>(), key)).or_insert_with(|| {
            self.stores.push(Box::new(make(self.stores.len())));
            self.stores.len() as u32 - 1
        });
        let any: &mut dyn Any = self.stores[store as usize].as_mut();
        let index = insert(any.downcast_mut().expect("stores are keyed by their type")) as u32;
        let first_edge = self.edge_variables.len() as u32;
        self.entries.push(Entry { store, index, first_edge, arity: scope.len() as u32 });
        self.edge_variables.extend_from_slice(scope);
        FactorId(self.entries.len() as u32 - 1)
    }

    /// Puts another factor in the place of one, on the same variables.
    pub fn replace<F: Factor>(&mut self, id: FactorId, factor: F) {
        let insert = |Instances(instances): &mut Instances<F>| {
            instances.push(factor);
            instances.len() - 1
        };
        self.push(&[], 0, |_| Instances(Vec::new()), insert);
        if let Some(Entry { store, index, .. }) = self.entries.pop() {
            self.entries[id.index()] = Entry { store, index, ..self.entries[id.index()] };
        }
    }

    pub fn decompose<'a>(&'a self, id: FactorId, parts: &mut Decomposition<'_, 'a>) {
        self.stores[self.store_of(id)].decompose(self.entries[id.index()].index as usize, parts);
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = FactorId> + ExactSizeIterator + use<> {
        (0..self.entries.len() as u32).map(FactorId)
    }

    #[inline]
    pub fn edges(&self, id: FactorId) -> Range<usize> {
        let entry = self.entries[id.index()];
        entry.first_edge as usize..(entry.first_edge + entry.arity) as usize
    }

    #[inline]
    pub fn scope(&self, id: FactorId) -> &[VariableId] {
        &self.edge_variables[self.edges(id)]
    }

    /// The factor that an edge belongs to, in logarithmic time.
    pub fn owner(&self, edge: u32) -> FactorId {
        FactorId(self.entries.partition_point(|entry| entry.first_edge + entry.arity <= edge) as u32)
    }

    #[inline]
    pub fn store_of(&self, id: FactorId) -> usize {
        self.entries[id.index()].store as usize
    }

    #[inline]
    pub fn call(&self, id: FactorId, wanted: PortSet) -> Call {
        let Entry { index, first_edge, arity, .. } = self.entries[id.index()];
        Call { index, first_edge, arity, wanted }
    }

    pub fn name(&self, id: FactorId) -> &str {
        self.stores[self.store_of(id)].name(self.entries[id.index()].index as usize)
    }

    pub fn get<F: Factor>(&self, id: FactorId) -> Option<&F> {
        let entry = self.entries.get(id.index())?;
        let store: &dyn Any = self.stores[entry.store as usize].as_ref();
        Some(&store.downcast_ref::<Instances<F>>()?.0[entry.index as usize])
    }
}
