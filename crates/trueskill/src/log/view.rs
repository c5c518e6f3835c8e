//! Borrowed views of one match and one team of a log.

use std::fmt;
use std::ops::Range;

use super::columns::{Columns, NO_CONTEXT};

/// One match of a [`MatchLog`](crate::MatchLog). Teams and players are in the order they were listed.
#[derive(Clone, Copy)]
pub struct MatchView<'a> {
    columns: &'a Columns,
    index: usize,
}

impl<'a> MatchView<'a> {
    #[inline]
    pub(super) fn new(columns: &'a Columns, index: usize) -> Self {
        Self { columns, index }
    }

    #[inline]
    fn team_range(self) -> Range<usize> {
        self.columns.teams_of_match.items(self.index..self.index + 1)
    }

    /// Where this match's players lie among all appearances of players in the log.
    #[inline]
    pub(crate) fn appearances(self) -> Range<usize> {
        self.columns.players_of_team.items(self.team_range())
    }

    /// The match's position in the log, from 0.
    #[inline]
    pub fn index(self) -> usize {
        self.index
    }

    /// The time in days. In a log without times it is the match's number, from 1.
    #[inline]
    pub fn time(self) -> f64 {
        self.columns.times.get(self.index).copied().unwrap_or((self.index + 1) as f64)
    }

    /// The context, as an index into [`MatchLog::contexts`](crate::MatchLog::contexts).
    #[inline]
    pub fn context(self) -> Option<u32> {
        self.columns.contexts.get(self.index).copied().filter(|&id| id != NO_CONTEXT)
    }

    /// The number of teams, at least 2.
    #[inline]
    pub fn team_count(self) -> usize {
        self.team_range().len()
    }

    /// The team at this index.
    ///
    /// # Panics
    /// If the match has no such team.
    #[inline]
    pub fn team(self, index: usize) -> TeamView<'a> {
        let teams = self.team_range();
        assert!(index < teams.len(), "no team at index {index}");
        TeamView { columns: self.columns, index: teams.start + index }
    }

    /// The teams.
    #[inline]
    pub fn teams(self) -> impl ExactSizeIterator<Item = TeamView<'a>> + DoubleEndedIterator + Clone {
        self.team_range().map(move |index| TeamView { columns: self.columns, index })
    }

    /// Each team's rank: the lowest is best, and equal ranks are a tie.
    #[inline]
    pub fn ranks(self) -> &'a [u32] {
        &self.columns.ranks[self.team_range()]
    }

    /// The ids of all players, team after team.
    #[inline]
    pub fn players(self) -> &'a [u32] {
        &self.columns.players[self.appearances()]
    }

    /// The weights of [`players`](Self::players), or `None` if every weight in the log is 1.
    #[inline]
    pub fn weights(self) -> Option<&'a [f64]> {
        self.columns.weights.get(self.appearances())
    }

    /// The weights, if any in this match differs from 1.
    #[inline]
    pub(crate) fn partial_weights(self) -> Option<&'a [f64]> {
        self.weights().filter(|weights| weights.iter().any(|&weight| weight != 1.0))
    }

    /// Each team's score, if the match has scores.
    #[inline]
    pub fn scores(self) -> Option<&'a [f64]> {
        self.columns.scores.get(self.team_range()).filter(|scores| !scores[0].is_nan())
    }
}

/// One team in one match of a [`MatchLog`](crate::MatchLog).
#[derive(Clone, Copy)]
pub struct TeamView<'a> {
    columns: &'a Columns,
    index: usize,
}

impl<'a> TeamView<'a> {
    #[inline]
    pub(crate) fn appearances(self) -> Range<usize> {
        self.columns.players_of_team.items(self.index..self.index + 1)
    }

    /// The players' ids.
    #[inline]
    pub fn players(self) -> &'a [u32] {
        &self.columns.players[self.appearances()]
    }

    /// The players' weights, or `None` if every weight in the log is 1.
    #[inline]
    pub fn weights(self) -> Option<&'a [f64]> {
        self.columns.weights.get(self.appearances())
    }

    /// Each player's id and weight.
    #[inline]
    pub fn members(self) -> impl ExactSizeIterator<Item = (u32, f64)> + Clone {
        let Columns { players, weights, .. } = self.columns;
        self.appearances().map(move |at| (players[at], weights.get(at).copied().unwrap_or(1.0)))
    }

    /// The rank: the lowest is best, and equal ranks are a tie.
    #[inline]
    pub fn rank(self) -> u32 {
        self.columns.ranks[self.index]
    }

    /// The score, if the match has scores.
    #[inline]
    pub fn score(self) -> Option<f64> {
        self.columns.scores.get(self.index).copied().filter(|score| !score.is_nan())
    }

    /// Whether the team plays at home.
    #[inline]
    pub fn is_home(self) -> bool {
        self.columns.home.get(self.index).copied().unwrap_or(false)
    }
}

impl fmt::Debug for MatchView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Match")
            .field("time", &self.time())
            .field("context", &self.context())
            .field("teams", &self.teams().collect::<Vec<_>>())
            .finish()
    }
}

impl fmt::Debug for TeamView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Team")
            .field("members", &self.members().collect::<Vec<_>>())
            .field("rank", &self.rank())
            .field("score", &self.score())
            .field("home", &self.is_home())
            .finish()
    }
}
