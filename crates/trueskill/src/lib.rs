//! TrueSkill ratings (Herbrich, Minka and Graepel, 2006), as a model on the [`factorgraph`] engine.
//!
//! ```
//! use trueskill::{League, Match, Outcome, TrueSkill};
//!
//! // One match, on ratings that you keep.
//! let model = TrueSkill::default();
//! let (winner, loser) = model.rate_1v1(model.newcomer(), model.newcomer(), Outcome::Win)?;
//! assert_eq!(format!("{winner} and {loser}"), "29.396 ± 7.171 and 20.604 ± 7.171");
//!
//! // Or a league that keeps them, under your own keys.
//! let mut league = League::new(model);
//! league.rate(Match::win("Ana", "Ben"))?;
//! league.rate(Match::ranked([vec!["Ana"], vec!["Ben", "Cy"]], [2, 1]))?;
//! assert_eq!(league.player("Ben").unwrap().matches, 2);
//! # Ok::<(), trueskill::Error>(())
//! ```
//!
//! The order in which teams or players are listed never changes a result.
//!
//! With the feature `serde`, ratings, models and leagues can be stored.

mod balance;
mod elo;
mod error;
mod filter;
mod first_place;
mod fit;
mod history;
mod league;
mod log;
mod matchup;
mod model;
mod parameters;
mod rating;
mod teams;
mod terms;

pub use elo::Elo;
pub use error::Error;
pub use fit::{Backtest, Bin, Fit, Fitted, Score};
pub use history::{Curves, History, Point};
pub use league::{Balanced, Forecast, League, Occasion, Player, Preview};
pub use log::{Duels, Match, MatchIds, MatchLog, MatchView, TeamView};
pub use model::TrueSkill;
pub use parameters::{Parameter, Parameters};
pub use rating::{Outcome, Participant, Rating};
pub use teams::{Chances, Rated};
