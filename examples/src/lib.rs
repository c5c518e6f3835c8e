//! Lessons and custom models: `cargo run --example NAME`.
//!
//! This library is what the lessons share, so that each can keep to its own subject: printing, the command
//! line, and slow but sure ways to check an answer.

mod brute_force;
mod check;
mod lesson;
mod operations;
mod story;

pub use brute_force::BruteForce;
pub use check::{check, check_gaussian, largest_gap, sample};
pub use lesson::Lesson;
pub use operations::Operations;
pub use story::{heading, print_block, show_messages};

#[doc(hidden)]
pub use indoc::formatdoc;

#[cfg(doctest)]
#[doc = include_str!("../../docs/modelling.md")]
mod modelling {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/extending.md")]
mod extending {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/discrete.md")]
mod discrete {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/tutorial.md")]
mod tutorial {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/ratings.md")]
mod ratings {}
