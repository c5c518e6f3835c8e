//! The matches of a log, as games between the players' current ratings.

use factorgraph::Gaussian;

use crate::MatchLog;
use crate::matchup::{EvenGame, Game, Logged};

/// A way to read a log's matches. A log of one shape has its own, with nothing to look up.
pub(super) trait Fixtures<'a>: Copy + 'a {
    /// Whether every match is sure to have the same shape.
    const HAVE_ONE_SHAPE: bool = false;

    fn players(self, index: usize) -> &'a [u32];
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + Copy + 'b) -> impl Game + 'b
    where
        'a: 'b;
}

/// A log in which all matches have as many teams, all teams as many players, and nobody a weight. With
/// `DUELS` the compiler knows that these are two and one.
#[derive(Clone, Copy)]
pub(super) struct Even<'a, const DUELS: bool> {
    players: &'a [u32],
    ranks: &'a [u32],
    teams: usize,
    size: usize,
}

impl<'a, const DUELS: bool> Even<'a, DUELS> {
    pub fn new<K>(log: &'a MatchLog<K>, teams: usize, size: usize) -> Self {
        let (players, ranks) = log.players_and_ranks();
        Self { players, ranks, teams, size }
    }

    #[inline(always)]
    fn shape(self) -> (usize, usize) {
        if DUELS { (2, 1) } else { (self.teams, self.size) }
    }
}

impl<'a, const DUELS: bool> Fixtures<'a> for Even<'a, DUELS> {
    const HAVE_ONE_SHAPE: bool = true;

    #[inline(always)]
    fn players(self, index: usize) -> &'a [u32] {
        let (teams, size) = self.shape();
        &self.players[index * teams * size..][..teams * size]
    }

    #[inline(always)]
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + Copy + 'b) -> impl Game + 'b
    where
        'a: 'b,
    {
        let ((teams, size), players) = (self.shape(), self.players(index));
        EvenGame::new(&self.ranks[index * teams..][..teams], size, move |player| priors(players[player]))
    }
}

impl<'a, K> Fixtures<'a> for &'a MatchLog<K> {
    #[inline(always)]
    fn players(self, index: usize) -> &'a [u32] {
        self.view(index).players()
    }

    #[inline(always)]
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + Copy + 'b) -> impl Game + 'b
    where
        'a: 'b,
    {
        let view = self.view(index);
        let players = view.players();
        Logged::new(
            view,
            #[inline(always)]
            move |player| priors(players[player]),
        )
    }
}
