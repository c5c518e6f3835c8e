//! The matches of a log, as games between the players' current ratings.

use factorgraph::Gaussian;

use crate::MatchLog;
use crate::matchup::{Game, Logged};
use crate::teams::Duel;

/// A way to read a log's matches. The commonest kind of log has its own, with nothing to look up.
pub(super) trait Fixtures<'a>: Copy + 'a {
    /// Whether every match is sure to have the same shape.
    const HAVE_ONE_SHAPE: bool = false;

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
    const HAVE_ONE_SHAPE: bool = true;

    #[inline(always)]
    fn players(self, index: usize) -> &'a [u32] {
        &self.players[index]
    }

    #[inline(always)]
    fn game<'b>(self, index: usize, priors: impl Fn(u32) -> Gaussian + 'b) -> impl Game + 'b
    where
        'a: 'b,
    {
        let players = self.players[index];
        Duel { prior: move |player: usize| priors(players[player]), ranks: self.ranks[index] }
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
        let players = view.players();
        Logged::new(
            view,
            #[inline(always)]
            move |player| priors(players[player]),
        )
    }
}
