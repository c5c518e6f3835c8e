//! TrueSkill ratings.

mod error;
mod log;

pub use error::Error;
pub use log::{Duels, Match, MatchIds, MatchLog, MatchView, TeamView};
