//! The matches of a log, as games between the players' current ratings.

use std::ops::Range;

use factorgraph::Gaussian;

use super::Player;
use crate::matchup::Game;
use crate::teams::Duel;
use crate::{MatchLog, MatchView, Rating, TrueSkill};

/// A way to read a log's matches. The commonest kind of log has its own, with nothing to look up.
pub(super) trait Fixtures<'a>: Copy + 'a {
    /// The number of players in a match, if every match is sure to have the same shape.
    const SEATS: Option<usize> = None;

    fn players(self, index: usize) -> &'a [u32];
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + 'b) -> impl Game + 'b
    where
        'a: 'b;
}

/// A log in which every match is between two players of full weight.
#[derive(Clone, Copy)]
pub(super) struct AllDuels<'a> {
    players: &'a [[u32; 2]],
    ranks: &'a [[u32; 2]],
}

impl<'a> AllDuels<'a> {
    pub fn of<K>(log: &'a MatchLog<K>) -> Option<Self> {
        let (players, ranks) = log.players_and_ranks();
        let duels = Self { players: players.as_chunks().0, ranks: ranks.as_chunks().0 };
        (log.uniform_shape() == Some((2, 1)) && !log.has_weights()).then_some(duels)
    }
}

impl<'a> Fixtures<'a> for AllDuels<'a> {
    const SEATS: Option<usize> = Some(2);

    #[inline(always)]
    fn players(self, index: usize) -> &'a [u32] {
        &self.players[index]
    }

    #[inline(always)]
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + 'b) -> impl Game + 'b
    where
        'a: 'b,
    {
        let [first, second] = self.players[index];
        Duel { priors: [priors(first), priors(second)], ranks: self.ranks[index] }
    }
}

impl<'a, K> Fixtures<'a> for &'a MatchLog<K> {
    #[inline(always)]
    fn players(self, index: usize) -> &'a [u32] {
        self.view(index).players()
    }

    #[inline(always)]
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + 'b) -> impl Game + 'b
    where
        'a: 'b,
    {
        let view = self.view(index);
        let weights = view.weights().filter(|weights| weights.iter().any(|&weight| weight != 1.0));
        Logged {
            view,
            first: view.appearances().start,
            players: view.players(),
            ranks: view.ranks(),
            weights,
            priors,
        }
    }
}

struct Logged<'a, P> {
    view: MatchView<'a>,
    first: usize,
    players: &'a [u32],
    ranks: &'a [u32],
    weights: Option<&'a [f64]>,
    priors: P,
}

impl<P: Fn(u32) -> Gaussian> Game for Logged<'_, P> {
    #[inline(always)]
    fn team_count(&self) -> usize {
        self.ranks.len()
    }

    #[inline(always)]
    fn rank(&self, team: usize) -> u32 {
        self.ranks[team]
    }

    #[inline(always)]
    fn members(&self, team: usize) -> Range<usize> {
        let appearances = self.view.team(team).appearances();
        appearances.start - self.first..appearances.end - self.first
    }

    #[inline(always)]
    fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    #[inline(always)]
    fn weight(&self, player: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[player])
    }

    #[inline(always)]
    fn prior(&self, player: usize) -> Gaussian {
        (self.priors)(self.players[player])
    }
}

/// The players of a log while it is rated, by id.
pub(super) struct Roster {
    pub model: TrueSkill,
    pub entries: Vec<Entry>,
}

/// A [`Player`] in 32 bytes.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    rating: Rating,
    /// NaN before the first match.
    last_played: f64,
    matches: u64,
}

impl Roster {
    #[inline(always)]
    pub fn prior(&self, id: u32, time: f64) -> Gaussian {
        let entry = &self.entries[id as usize];
        // `max` drops the NaN of a newcomer.
        self.model.prior(entry.rating, (time - entry.last_played).max(0.0))
    }

    #[inline(always)]
    pub fn record(&mut self, id: u32, time: f64, rating: Rating) {
        let entry = &mut self.entries[id as usize];
        let last_played = if entry.last_played > time { entry.last_played } else { time };
        *entry = Entry { rating, last_played, matches: entry.matches + 1 };
    }
}

impl From<Player> for Entry {
    fn from(Player { rating, matches, last_played }: Player) -> Self {
        Self { rating, matches, last_played: last_played.unwrap_or(f64::NAN) }
    }
}

impl From<Entry> for Player {
    fn from(Entry { rating, matches, last_played }: Entry) -> Self {
        Self { rating, matches, last_played: (!last_played.is_nan()).then_some(last_played) }
    }
}
