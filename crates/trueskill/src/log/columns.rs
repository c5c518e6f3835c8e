//! The matches of a log, as flat columns of ids.

use super::MatchIds;
use super::offsets::Offsets;

pub(super) const NO_CONTEXT: u32 = u32::MAX;

/// An optional column is empty until a match needs it, and full from then on.
#[derive(Debug, Clone, Default)]
pub(super) struct Columns {
    pub teams_of_match: Offsets,
    pub players_of_team: Offsets,
    // One entry per appearance of a player.
    pub players: Vec<u32>,
    pub weights: Vec<f64>,
    // One entry per team. A missing score is NaN.
    pub ranks: Vec<u32>,
    pub scores: Vec<f64>,
    pub home: Vec<bool>,
    // One entry per match.
    pub times: Vec<f64>,
    pub contexts: Vec<u32>,
}

impl Columns {
    /// Appends a match that has been checked.
    #[inline]
    pub fn push(&mut self, game: &MatchIds<'_>) {
        let (matches, teams, players) = (self.teams_of_match.len(), self.ranks.len(), self.players.len());
        extend_optional(&mut self.weights, players, game.weights, game.players.len(), 1.0);
        extend_optional(&mut self.scores, teams, game.scores, game.ranks.len(), f64::NAN);
        extend_optional(&mut self.home, teams, game.home, game.ranks.len(), false);
        extend_optional(&mut self.contexts, matches, game.context.as_slice(), 1, NO_CONTEXT);
        self.times.extend(game.time);
        self.players.extend_from_slice(game.players);
        self.ranks.extend_from_slice(game.ranks);
        self.teams_of_match.push(game.ranks.len());
        for &size in game.team_sizes {
            self.players_of_team.push(size as usize);
        }
    }
}

/// Adds `count` entries to a column that stands for `before` entries so far.
#[inline]
fn extend_optional<T: Copy + PartialEq>(
    column: &mut Vec<T>,
    before: usize,
    values: &[T],
    count: usize,
    absent: T,
) {
    if values.iter().any(|&value| value != absent) {
        column.resize(before, absent);
        column.extend_from_slice(values);
    } else if !column.is_empty() {
        column.resize(before + count, absent);
    }
}
