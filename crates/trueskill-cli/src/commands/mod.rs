//! The subcommands.

pub mod rate;
pub mod report;
