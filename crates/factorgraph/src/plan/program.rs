//! The list of batches that a run executes, and the sorting of operations into it.

use std::ops::Range;

use crate::graph::VariableId;
use crate::graph::factor_store::Call;
use crate::graph::family_store::Product;

/// What a batch does: the products of one kind of variable, or the calls of one store of factors.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Operation {
    Multiply { kind: u32 },
    Send { store: u32 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Batch {
    pub operation: Operation,
    start: u32,
    end: u32,
}

impl Batch {
    /// Its entries in the program's products or calls.
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(crate) struct Program {
    pub batches: Vec<Batch>,
    pub products: Vec<Product>,
    pub calls: Vec<Call>,
}

/// Puts each operation in the earliest batch of its own sort that comes no earlier than the last
/// operation on any of its variables. A batch runs in order, so the result equals the order given.
pub(crate) struct Batcher {
    /// Until `finish`, each batch's `end` is its length.
    batches: Vec<Batch>,
    by_kind: Vec<Vec<u32>>,
    by_store: Vec<Vec<u32>>,
    /// For each variable, how many batches there are up to the last that touches it.
    touched: Vec<u32>,
    /// Batches before this one are closed.
    floor: u32,
    phase_start: u32,
    products: Vec<Product>,
    product_batches: Vec<u32>,
    calls: Vec<Call>,
    call_batches: Vec<u32>,
}

impl Batcher {
    pub fn new(variables: usize, kinds: usize, stores: usize, edges: usize) -> Self {
        // Room that is never used costs nothing, and growing these would copy them several times.
        Self {
            batches: Vec::with_capacity(edges),
            by_kind: vec![Vec::new(); kinds],
            by_store: vec![Vec::new(); stores],
            touched: vec![0; variables],
            floor: 0,
            phase_start: 0,
            products: Vec::with_capacity(2 * edges),
            product_batches: Vec::with_capacity(2 * edges),
            calls: Vec::with_capacity(edges),
            call_batches: Vec::with_capacity(edges),
        }
    }

    #[inline]
    pub fn multiply(&mut self, variable: VariableId, kind: u32, product: Product) {
        let batch =
            self.place(Operation::Multiply { kind }, self.touched[variable.index()].saturating_sub(1));
        self.touched[variable.index()] = batch + 1;
        self.products.push(product);
        self.product_batches.push(batch);
    }

    /// A `simultaneous` call never joins a batch that touches one of its variables.
    #[inline]
    pub fn send(
        &mut self,
        variables: impl Iterator<Item = VariableId> + Clone,
        store: u32,
        simultaneous: bool,
        call: Call,
    ) {
        let after = variables.clone().map(|variable| self.touched[variable.index()]).max().unwrap_or(0);
        let batch = self.place(Operation::Send { store }, after.saturating_sub(u32::from(!simultaneous)));
        variables.for_each(|variable| self.touched[variable.index()] = batch + 1);
        self.calls.push(call);
        self.call_batches.push(batch);
    }

    #[inline(always)]
    fn place(&mut self, operation: Operation, earliest: u32) -> u32 {
        let earliest = earliest.max(self.floor);
        let alike = match operation {
            Operation::Multiply { kind } => &mut self.by_kind[kind as usize],
            Operation::Send { store } => &mut self.by_store[store as usize],
        };
        let batch = match alike[..] {
            [.., before, _] if before >= earliest => alike[alike.partition_point(|&batch| batch < earliest)],
            [.., last] if last >= earliest => last,
            _ => {
                alike.push(self.batches.len() as u32);
                self.batches.push(Batch { operation, start: 0, end: 0 });
                self.batches.len() as u32 - 1
            }
        };
        self.batches[batch as usize].end += 1;
        batch
    }

    /// Keeps later operations out of the batches so far.
    pub fn fence(&mut self) {
        self.floor = self.batches.len() as u32;
    }

    /// Closes a phase, and returns its batches.
    pub fn end_phase(&mut self) -> Range<usize> {
        self.fence();
        let start = std::mem::replace(&mut self.phase_start, self.floor);
        start as usize..self.batches.len()
    }

    pub fn finish(mut self) -> Program {
        let (mut products, mut calls) = (0, 0);
        for batch in &mut self.batches {
            let total = if matches!(batch.operation, Operation::Multiply { .. }) {
                &mut products
            } else {
                &mut calls
            };
            (batch.start, batch.end, *total) = (*total, *total, *total + batch.end);
        }
        let products = sort_into(&mut self.batches, self.products, self.product_batches);
        let calls = sort_into(&mut self.batches, self.calls, self.call_batches);
        self.batches.shrink_to_fit();
        Program { batches: self.batches, products, calls }
    }
}

/// Moves each entry to the end of its batch, which starts out empty.
fn sort_into<T: Copy>(batches: &mut [Batch], mut entries: Vec<T>, mut homes: Vec<u32>) -> Vec<T> {
    for home in &mut homes {
        let batch = &mut batches[*home as usize];
        (*home, batch.end) = (batch.end, batch.end + 1);
    }
    // In a chain nearly all are in place already, and fresh memory would cost more than moving the rest.
    let strays = entries.iter().zip(homes).zip(0..).filter(|&((_, home), index)| home != index);
    let strays: Vec<_> = strays.map(|((&entry, home), _)| (entry, home)).collect();
    strays.into_iter().for_each(|(entry, home)| entries[home as usize] = entry);
    entries.shrink_to_fit();
    entries
}
