//! The library of factors. Each implements the same [`Factor`](crate::Factor) trait that yours would.

mod bounds;
mod difference;
mod noise;
mod prior;
mod sum;
mod table;

pub use bounds::{GreaterThan, Within};
pub use difference::Difference;
pub use noise::Noise;
pub use prior::Prior;
pub use sum::{Sum, WeightedSum};
pub use table::Table;
