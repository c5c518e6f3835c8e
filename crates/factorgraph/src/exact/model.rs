//! A discrete model as plain tables, and what is known of its variables.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use super::lists::Lists;

#[derive(Clone, Default)]
pub(crate) struct Model<'a> {
    /// The number of states of each variable.
    pub sizes: Vec<usize>,
    /// The variables of each table.
    pub scopes: Lists<u32>,
    /// Row-major: the last variable of the scope varies fastest.
    pub tables: Vec<Entries<'a>>,
}

/// A table's entries: a factor's own, or ones that were written out and may serve several factors.
#[derive(Clone)]
pub(crate) enum Entries<'a> {
    Borrowed(&'a [f64]),
    Shared(Arc<[f64]>),
}

impl Deref for Entries<'_> {
    type Target = [f64];

    #[inline]
    fn deref(&self) -> &[f64] {
        match self {
            Self::Borrowed(entries) => entries,
            Self::Shared(entries) => entries,
        }
    }
}

impl<'a> From<Cow<'a, [f64]>> for Entries<'a> {
    fn from(entries: Cow<'a, [f64]>) -> Self {
        match entries {
            Cow::Borrowed(entries) => Self::Borrowed(entries),
            Cow::Owned(entries) => Self::Shared(entries.into()),
        }
    }
}

/// The evidence on one variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Finding {
    #[default]
    Nothing,
    State(u32),
    /// A weight for each state.
    Likelihood(Box<[f64]>),
}

impl Finding {
    /// If `is_observation`, one weight is 1 and the others are 0.
    pub fn from_weights(weights: &[f64], is_observation: bool) -> Self {
        match weights.iter().position(|&weight| weight > 0.0) {
            Some(state) if is_observation => Self::State(state as u32),
            _ => Self::Likelihood(weights.into()),
        }
    }

    pub fn weight(&self, state: usize) -> f64 {
        match self {
            Self::Nothing => 1.0,
            Self::State(observed) => f64::from(*observed as usize == state),
            Self::Likelihood(weights) => weights[state],
        }
    }

    /// The observed state, or 0, which is right for a variable with one state.
    pub fn fixed_state(&self) -> usize {
        if let Self::State(state) = self { *state as usize } else { 0 }
    }
}

impl<'a> Model<'a> {
    pub fn with_capacity(tables: usize, edges: usize) -> Self {
        Self {
            sizes: Vec::new(),
            scopes: Lists::with_capacity(tables, edges),
            tables: Vec::with_capacity(tables),
        }
    }

    pub fn push(&mut self, scope: impl Iterator<Item = u32>, table: Entries<'a>) {
        self.scopes.push(scope);
        self.tables.push(table);
    }

    /// Which tables cannot affect the variables that `matter`, nor the probability of the evidence.
    ///
    /// A variable is barren if it is in just one table, and that table sums to 1 over it: the two can
    /// be dropped together, which may leave further variables barren. Returns the pairs.
    pub(super) fn barren(&self, matters: &[bool]) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        if matters.iter().all(|&matters| matters) {
            return pairs;
        }
        // With a count of 1, the exclusive or of a variable's tables is that table.
        let mut uses = vec![(0, 0); self.sizes.len()];
        for (table, scope) in self.scopes.iter().enumerate() {
            for &variable in scope {
                let (count, tables) = &mut uses[variable as usize];
                (*count, *tables) = (*count + 1, *tables ^ table);
            }
        }
        let mut leaves: Vec<usize> = (0..uses.len()).filter(|&variable| uses[variable].0 == 1).collect();
        while let Some(leaf) = leaves.pop() {
            let (count, table) = uses[leaf];
            if count != 1 || matters[leaf] || !self.is_conditional(table, leaf) {
                continue;
            }
            pairs.push((leaf, table));
            for &variable in &self.scopes[table] {
                let (count, tables) = &mut uses[variable as usize];
                (*count, *tables) = (*count - 1, *tables ^ table);
                if *count == 1 {
                    leaves.push(variable as usize);
                }
            }
        }
        pairs
    }

    /// Whether a table sums to 1 over a variable, to within the rounding of that sum.
    fn is_conditional(&self, table: usize, variable: usize) -> bool {
        let faster = self.scopes[table].iter().rev().take_while(|&&other| other as usize != variable);
        let stride: usize = faster.map(|&other| self.sizes[other as usize]).product();
        let size = self.sizes[variable];
        self.tables[table].chunks(size * stride).all(|block| {
            (0..stride).all(|start| {
                let total: f64 = block[start..].iter().step_by(stride).sum();
                (total - 1.0).abs() <= size as f64 * f64::EPSILON
            })
        })
    }
}
