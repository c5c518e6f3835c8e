//! The library of factors. Each implements the same [`Factor`](crate::Factor) trait that yours would.

mod alternatives;
mod bounds;
mod difference;
mod inner_product;
mod likelihood;
mod linear_map;
mod mixture;
mod noise;
mod noisy_or;
mod ordinal;
mod parity;
mod potts;
mod prior;
mod probit;
mod sum;
mod table;
mod vector_prior;

pub use bounds::{GreaterThan, Within};
pub use difference::Difference;
pub use inner_product::InnerProduct;
pub use likelihood::Likelihood;
pub use linear_map::LinearMap;
pub use mixture::{Component, Mixture};
pub use noise::Noise;
pub use noisy_or::NoisyOr;
pub use ordinal::Ordinal;
pub use parity::Parity;
pub use potts::Potts;
pub use prior::Prior;
pub use probit::Probit;
pub use sum::{NoisySum, Sum, WeightedSum};
pub use table::Table;
pub use vector_prior::VectorPrior;
