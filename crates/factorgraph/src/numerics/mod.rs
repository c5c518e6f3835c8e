//! The numbers that message rules are written over, and the special functions they need.
//!
//! A rule that is generic over [`Number`] runs on one `f64` or on sixteen at once ([`Lanes`]), and
//! gives the same bits either way, on every processor.
//!
//! ```
//! use factorgraph::numerics::{Lanes, Number};
//!
//! #[inline(always)]
//! fn softplus<N: Number>(x: N) -> N {
//!     N::select(x.above(40.0), x, (x.exp() + 1.0).ln())
//! }
//!
//! let many = softplus(Lanes::from_fn(|lane| lane as f64));
//! assert_eq!(many.lane(3), softplus(3.0));
//! ```

mod coefficients;
mod elementary;
mod exact_sum;
mod lanes;
mod narrow;
pub(crate) mod normal;
mod number;
pub(crate) mod quadrature;
pub mod truncation;
mod wide;
mod wide_float;

pub use exact_sum::ExactSum;
pub use lanes::{LaneMask, Lanes, vectorised};
pub use normal::{normal_cdf, normal_central_quantile, normal_quantile};
pub use number::{Mask, Number};
pub(crate) use wide_float::{Wide, binary_exponent, power_of_two};

#[cfg(test)]
mod tests;
