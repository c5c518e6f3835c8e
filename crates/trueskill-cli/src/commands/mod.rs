//! The subcommands.

pub mod rate;
