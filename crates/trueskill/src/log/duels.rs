//! A whole log of one-against-one matches, handed over without copying.

use std::fmt::Debug;
use std::hash::Hash;

use super::columns::Columns;
use super::offsets::Offsets;
use super::{MatchIds, MatchLog};
use crate::Error;

/// Matches between two single players as columns, for [`MatchLog::append_duels`].
///
/// Each column has two entries per match, except `times`. An optional column is left empty.
#[derive(Debug, Clone, Default)]
pub struct Duels {
    /// The players' ids.
    pub players: Vec<u32>,
    /// Each player's rank: the lower wins, and equal ranks are a draw.
    pub ranks: Vec<u32>,
    /// Each player's score, or NaN for both in a match without scores. Optional.
    pub scores: Vec<f64>,
    /// Whether each player is at home. Optional.
    pub home: Vec<bool>,
    /// Each match's time in days. Optional.
    pub times: Vec<f64>,
}

impl Duels {
    fn get(&self, index: usize) -> MatchIds<'_> {
        let pair = 2 * index..2 * index + 2;
        MatchIds {
            players: &self.players[pair.clone()],
            team_sizes: &[1, 1],
            ranks: &self.ranks[pair.clone()],
            scores: self
                .scores
                .get(pair.clone())
                .filter(|s| !(s[0].is_nan() && s[1].is_nan()))
                .unwrap_or_default(),
            home: self.home.get(pair).unwrap_or_default(),
            time: self.times.get(index).copied(),
            ..MatchIds::default()
        }
    }

    /// Whether every match would pass [`MatchLog::push_ids`].
    fn are_valid(&self, player_count: usize) -> bool {
        let is_pair = |&[a, b]: &[u32; 2]| a != b && (a.max(b) as usize) < player_count;
        let are_scores = |&[a, b]: &[f64; 2]| (a.is_finite() && b.is_finite()) || (a.is_nan() && b.is_nan());
        self.players.len() <= u32::MAX as usize
            && self.players.as_chunks().0.iter().all(is_pair)
            && self.scores.as_chunks().0.iter().all(are_scores)
            && self.times.is_sorted()
            && [self.times.first(), self.times.last()].into_iter().flatten().all(|time| time.is_finite())
    }
}

impl<K: Hash + Eq + Debug> MatchLog<K> {
    /// Appends matches between players that [`intern`](Self::intern) has given ids. A log with no matches
    /// yet takes over the columns without copying them.
    ///
    /// # Errors
    /// As for [`push_ids`](Self::push_ids). The matches before the bad one stay in the log.
    pub fn append_duels(&mut self, duels: Duels) -> Result<(), Error> {
        let count = duels.players.len().div_ceil(2);
        for (what, expected, found, is_optional) in [
            ("players", 2 * count, duels.players.len(), false),
            ("ranks", 2 * count, duels.ranks.len(), false),
            ("scores", 2 * count, duels.scores.len(), true),
            ("home flags", 2 * count, duels.home.len(), true),
            ("times", count, duels.times.len(), true),
        ] {
            if found != expected && !(is_optional && found == 0) {
                return Err(Error::WrongCount { what, expected, found });
            }
        }
        if !self.is_empty() || !duels.are_valid(self.player_count()) {
            return (0..count).try_for_each(|index| self.push_ids(&duels.get(index)));
        }
        let Duels { players, ranks, scores, home, times } = duels;
        self.columns = Columns {
            teams_of_match: Offsets::uniform(count, 2),
            players_of_team: Offsets::uniform(2 * count, 1),
            players,
            ranks,
            scores: if scores.iter().all(|score| score.is_nan()) { Vec::new() } else { scores },
            home: if home.contains(&true) { home } else { Vec::new() },
            times,
            ..Columns::default()
        };
        Ok(())
    }
}
