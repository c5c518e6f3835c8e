//! One match, described by player keys or by ids.

use smallvec::{SmallVec, smallvec};

use crate::Error;

/// One match between players of the key type `K`. It is checked when it is used.
///
/// ```
/// use trueskill::Match;
///
/// let duel = Match::win("Ana", "Ben");
/// let derby = Match::draw("North", "South").at(19_783.0).scores([2.0, 2.0]).home(0);
/// let doubles = Match::ranked([["Ana", "Ben"], ["Cy", "Di"]], [2, 1])
///     .weights([1.0, 0.5, 1.0, 1.0])
///     .context("clay");
/// let race = Match::finishing_order(["Cy", "Ana", "Ben"]);
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Match<K> {
    pub(crate) players: SmallVec<[K; 4]>,
    pub(crate) team_sizes: SmallVec<[u32; 4]>,
    pub(crate) ranks: SmallVec<[u32; 4]>,
    pub(crate) weights: Vec<f64>,
    pub(crate) scores: SmallVec<[f64; 2]>,
    pub(crate) home_teams: SmallVec<[usize; 2]>,
    pub(crate) time: Option<f64>,
    pub(crate) context: Option<String>,
}

impl<K> Match<K> {
    /// One player beat another.
    pub fn win(winner: K, loser: K) -> Self {
        Self::ranked([[winner], [loser]], [1, 2])
    }

    /// Two players drew.
    pub fn draw(first: K, second: K) -> Self {
        Self::ranked([[first], [second]], [1, 1])
    }

    /// Single players, best first, with no ties.
    pub fn finishing_order(players: impl IntoIterator<Item = K>) -> Self {
        let mut game = Self::ranked(players.into_iter().map(|player| [player]), []);
        game.ranks.extend((1..).take(game.team_sizes.len()));
        game
    }

    /// Any teams, with one rank each. The lowest rank is best, and equal ranks are a tie.
    pub fn ranked<T: IntoIterator<Item = K>>(
        teams: impl IntoIterator<Item = T>,
        ranks: impl IntoIterator<Item = u32>,
    ) -> Self {
        let mut players = SmallVec::new();
        let mut team_sizes = SmallVec::new();
        for team in teams {
            let before = players.len();
            players.extend(team);
            team_sizes.push((players.len() - before) as u32);
        }
        Self {
            players,
            team_sizes,
            ranks: ranks.into_iter().collect(),
            weights: Vec::new(),
            scores: SmallVec::new(),
            home_teams: SmallVec::new(),
            time: None,
            context: None,
        }
    }

    /// Sets the time, in days from any fixed origin.
    #[must_use]
    pub fn at(mut self, days: f64) -> Self {
        self.time = Some(days);
        self
    }

    /// Sets the share of the match that each player took part in, in the order the players were listed.
    #[must_use]
    pub fn weights(mut self, weights: impl IntoIterator<Item = f64>) -> Self {
        self.weights = weights.into_iter().collect();
        self
    }

    /// Sets each team's score. Ranks decide the outcome; scores only inform a model of the margin.
    #[must_use]
    pub fn scores(mut self, scores: impl IntoIterator<Item = f64>) -> Self {
        self.scores = scores.into_iter().collect();
        self
    }

    /// Marks the team at this index, counted from 0, as playing at home.
    #[must_use]
    pub fn home(mut self, team: usize) -> Self {
        self.home_teams.push(team);
        self
    }

    /// Sets the surface, map or mode that the match was played on.
    #[must_use]
    pub fn context(mut self, label: impl Into<String>) -> Self {
        self.context = Some(label.into());
        self
    }

    /// One flag per team, or none if no team is at home.
    pub(crate) fn home_flags(&self) -> Result<SmallVec<[bool; 8]>, Error> {
        let teams = self.team_sizes.len();
        let mut flags = smallvec![false; if self.home_teams.is_empty() { 0 } else { teams }];
        for &index in &self.home_teams {
            *flags.get_mut(index).ok_or(Error::NoSuchTeam { index, teams })? = true;
        }
        Ok(flags)
    }
}

/// One match as borrowed columns of ids, for [`MatchLog::push_ids`](crate::MatchLog::push_ids).
///
/// An optional list is left empty when the match does not have it.
#[derive(Debug, Clone, Copy, Default)]
pub struct MatchIds<'a> {
    /// The players' ids, team after team.
    pub players: &'a [u32],
    /// The number of players in each team.
    pub team_sizes: &'a [u32],
    /// Each team's rank: the lowest is best, and equal ranks are a tie.
    pub ranks: &'a [u32],
    /// Each player's weight. Optional.
    pub weights: &'a [f64],
    /// Each team's score. Optional.
    pub scores: &'a [f64],
    /// Whether each team is at home. Optional.
    pub home: &'a [bool],
    /// The time in days.
    pub time: Option<f64>,
    /// An id from [`MatchLog::intern_context`](crate::MatchLog::intern_context).
    pub context: Option<u32>,
}

/// Several times the largest marathon. Each takes about 2 kB to rate.
const MOST_PLAYERS: usize = 200_000;

impl MatchIds<'_> {
    /// Checks all that can be checked without a log, apart from repeated players.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        let teams = self.team_sizes.len();
        if teams < 2 {
            return Err(Error::TooFewTeams { teams });
        }
        if let Some(index) = self.team_sizes.iter().position(|&size| size == 0) {
            return Err(Error::EmptyTeam { team: index + 1 });
        }
        let players = self.team_sizes.iter().map(|&size| size as usize).sum();
        check_count("players", players, self.players.len())?;
        if players > MOST_PLAYERS {
            return Err(Error::MatchTooLarge { players, most: MOST_PLAYERS });
        }
        check_count("ranks", teams, self.ranks.len())?;
        if !self.home.is_empty() {
            check_count("home flags", teams, self.home.len())?;
        }
        if !self.weights.is_empty() {
            check_count("weights", players, self.weights.len())?;
            if let Some(&value) = self.weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
                return Err(Error::InvalidNumber {
                    what: "a weight",
                    expected: "finite and not negative",
                    value,
                });
            }
        }
        if !self.scores.is_empty() {
            check_count("scores", teams, self.scores.len())?;
            check_finite("a score", self.scores)?;
        }
        check_finite("a time", self.time.as_slice())
    }

    /// A player who is listed more than once.
    #[inline]
    pub(crate) fn repeated_player(&self) -> Option<u32> {
        const FEW: usize = 32;
        let players = self.players;
        if players.len() <= FEW {
            return (1..players.len()).find(|&i| players[..i].contains(&players[i])).map(|i| players[i]);
        }
        let mut sorted = players.to_vec();
        sorted.sort_unstable();
        sorted.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
    }
}

#[inline]
pub(crate) fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::WrongCount { what, expected, found }) }
}

#[inline]
fn check_finite(what: &'static str, values: &[f64]) -> Result<(), Error> {
    match values.iter().find(|value| !value.is_finite()) {
        Some(&value) => Err(Error::InvalidNumber { what, expected: "finite", value }),
        None => Ok(()),
    }
}
