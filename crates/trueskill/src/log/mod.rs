//! Matches in time order, stored compactly.

mod columns;
mod duels;
mod edit;
mod offsets;
mod record;
#[cfg(test)]
mod tests;
mod view;

use std::borrow::Borrow;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use smallvec::SmallVec;

use crate::Error;
use columns::Columns;
pub use duels::Duels;
pub(crate) use record::check_count;
pub use record::{Match, MatchIds};
pub use view::{MatchView, TeamView};

/// Matches in time order, between players of the key type `K`.
///
/// Each key is stored once and gets a dense `u32` id, in order of first appearance. A match between two
/// players takes 16 bytes; times, weights, scores, home flags and contexts cost nothing until one is given.
///
/// ```
/// use trueskill::{Match, MatchLog};
///
/// let mut log = MatchLog::new();
/// log.push(Match::win("Ana", "Ben"))?;
/// log.push(Match::ranked([vec!["Ana"], vec!["Ben", "Cy"]], [2, 1]))?;
///
/// let winners = log.get(1).unwrap().team(1).players();
/// assert_eq!(*log.key(winners[1]), "Cy");
/// assert!(log.push(Match::win("Di", "Di")).is_err());
/// assert_eq!((log.len(), log.player_count()), (2, 3));
/// # Ok::<(), trueskill::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct MatchLog<K> {
    keys: IndexSet<K, RandomState>,
    contexts: IndexSet<String, RandomState>,
    columns: Columns,
}

impl<K> Default for MatchLog<K> {
    fn default() -> Self {
        Self { keys: IndexSet::default(), contexts: IndexSet::default(), columns: Columns::default() }
    }
}

impl<K> MatchLog<K> {
    /// An empty log.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of matches.
    #[inline]
    pub fn len(&self) -> usize {
        self.columns.teams_of_match.len()
    }

    /// Whether there are no matches.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The match at this position, from 0.
    #[inline]
    pub fn get(&self, index: usize) -> Option<MatchView<'_>> {
        (index < self.len()).then(|| MatchView::new(&self.columns, index))
    }

    /// The match at a position that is known to be in the log.
    #[inline]
    pub(crate) fn view(&self, index: usize) -> MatchView<'_> {
        MatchView::new(&self.columns, index)
    }

    /// Every appearance of a player, and every team's rank.
    pub(crate) fn players_and_ranks(&self) -> (&[u32], &[u32]) {
        (&self.columns.players, &self.columns.ranks)
    }

    /// All matches, oldest first.
    #[inline]
    pub fn matches(&self) -> impl ExactSizeIterator<Item = MatchView<'_>> + DoubleEndedIterator + Clone {
        self.range(0..self.len())
    }

    /// The matches at these positions, as far as the log reaches.
    #[inline]
    pub fn range(
        &self,
        positions: Range<usize>,
    ) -> impl ExactSizeIterator<Item = MatchView<'_>> + DoubleEndedIterator + Clone {
        let columns = &self.columns;
        (positions.start..positions.end.min(self.len())).map(move |index| MatchView::new(columns, index))
    }

    /// The number of players. Ids run from 0 up to it.
    #[inline]
    pub fn player_count(&self) -> usize {
        self.keys.len()
    }

    /// The players' keys, in order of id.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> + Clone {
        self.keys.iter()
    }

    /// The key of a player.
    ///
    /// # Panics
    /// If the id is not from this log.
    #[inline]
    pub fn key(&self, id: u32) -> &K {
        &self.keys[id as usize]
    }

    /// The labels of the contexts, in order of id.
    pub fn contexts(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.contexts.iter().map(String::as_str)
    }

    /// The id of a context, which is added if it is new.
    pub fn intern_context(&mut self, label: &str) -> u32 {
        let known = self.contexts.get_index_of(label);
        known.unwrap_or_else(|| self.contexts.insert_full(label.to_owned()).0) as u32
    }

    /// The number of teams and the players in each, if all matches and teams have the same.
    #[inline]
    pub(crate) fn uniform_shape(&self) -> Option<(usize, usize)> {
        let teams = self.columns.teams_of_match.uniform_size().filter(|_| !self.is_empty())?;
        Some((teams, self.columns.players_of_team.uniform_size()?))
    }

    /// Whether the matches have times.
    #[inline]
    pub fn has_times(&self) -> bool {
        !self.columns.times.is_empty()
    }

    /// Whether any player has a weight other than 1.
    #[inline]
    pub(crate) fn has_weights(&self) -> bool {
        !self.columns.weights.is_empty()
    }

    /// Whether any team plays at home.
    #[inline]
    pub fn has_home(&self) -> bool {
        !self.columns.home.is_empty()
    }
}

impl<K: Hash + Eq + Debug> MatchLog<K> {
    /// A log of these matches, which are in time order.
    ///
    /// # Errors
    /// As for [`push`](Self::push).
    pub fn from_matches(matches: impl IntoIterator<Item = Match<K>>) -> Result<Self, Error> {
        let mut log = Self::new();
        matches.into_iter().try_for_each(|game| log.push(game))?;
        Ok(log)
    }

    /// The id of a player.
    pub fn id<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<u32>
    where
        K: Borrow<Q>,
    {
        self.keys.get_index_of(key).map(|index| index as u32)
    }

    /// The id of a player, who is added if new.
    pub fn intern(&mut self, key: K) -> u32 {
        self.keys.insert_full(key).0 as u32
    }

    /// Appends a match.
    ///
    /// # Errors
    /// Fewer than two teams, an empty team, a player listed twice, a list of the wrong length, a number that
    /// is not finite, a negative weight, a time before the previous match's, or a time on only some matches.
    /// The log is then unchanged.
    pub fn push(&mut self, game: Match<K>) -> Result<(), Error> {
        let home = game.home_flags()?;
        let (known_players, known_contexts) = (self.keys.len(), self.contexts.len());
        let players: SmallVec<[u32; 16]> = game.players.into_iter().map(|key| self.intern(key)).collect();
        let context = game.context.map(|label| self.intern_context(&label));
        self.push_ids(&MatchIds {
            players: &players,
            team_sizes: &game.team_sizes,
            ranks: &game.ranks,
            weights: &game.weights,
            scores: &game.scores,
            home: &home,
            time: game.time,
            context,
        })
        .inspect_err(|_| {
            self.keys.truncate(known_players);
            self.contexts.truncate(known_contexts);
        })
    }

    /// Appends a match between players that [`intern`](Self::intern) has given ids: the fast way in for a reader.
    ///
    /// # Errors
    /// As for [`push`](Self::push), and an id that is not from this log.
    #[inline]
    pub fn push_ids(&mut self, game: &MatchIds<'_>) -> Result<(), Error> {
        game.check()?;
        if let Some(id) = game.players.iter().find(|&&id| id as usize >= self.keys.len()) {
            return Err(Error::UnknownPlayer { player: format!("id {id}") });
        }
        if let Some(id) = game.repeated_player() {
            return Err(Error::RepeatedPlayer { player: format!("{:?}", self.key(id)) });
        }
        if let Some(id) = game.context.filter(|&id| id as usize >= self.contexts.len()) {
            return Err(Error::UnknownContext { id });
        }
        match (self.columns.times.last(), game.time) {
            (Some(&previous), Some(time)) if time < previous => {
                return Err(Error::TimeGoesBackwards { time, previous });
            }
            (previous, time) if previous.is_some() != time.is_some() && !self.is_empty() => {
                return Err(Error::MixedTimes);
            }
            _ => {}
        }
        if self.columns.players.len() + game.players.len() > u32::MAX as usize {
            return Err(Error::LogFull);
        }
        self.columns.push(game);
        Ok(())
    }
}
