//! The subcommands.

pub mod balance;
pub mod evaluate;
pub mod fit;
pub mod history;
pub mod predict;
pub mod rate;
pub mod report;
