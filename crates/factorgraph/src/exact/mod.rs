//! Exact inference on discrete models, by junction tree.

mod elimination;
mod linking;
mod lists;
mod model;
mod ordering;
mod propagation;
mod solver;
mod tree;

pub(crate) use lists::Lists;
pub(crate) use model::{Entries, Finding, Model};
pub(crate) use solver::{Failure, Solver};
pub(crate) use tree::{Goal, Tree};
