//! Kernels on dense, row-major tables of non-negative weights.
//!
//! Each is generic over a [`Semiring`], so sum-product and max-product are the same code, and over
//! the number type, so the same code runs again on a wider one when an `f64` could underflow.

mod contraction;
mod leave_one_out;
mod messages;
mod projection;
mod rows;
mod scaling;
mod semiring;
mod tiling;

pub(crate) use contraction::{Input, Output, Scratch, contract};
pub(crate) use leave_one_out::leave_one_out;
pub(crate) use messages::{Axis, messages, scratch_len};
pub(crate) use projection::{Axes, axes_of, entries};
pub(crate) use rows::{BLOCK, fold_rows, map_rows};
pub(crate) use scaling::{ORDINARY_WEIGHTS, SAFE_DEPTH, Scaling, Weight};
pub(crate) use semiring::{Max, Semiring, Sum};
