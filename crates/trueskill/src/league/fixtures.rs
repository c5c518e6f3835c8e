//! The matches of a log, as games between the players' current ratings.

use std::ops::Range;

use factorgraph::Gaussian;

use crate::matchup::{Game, Member};
use crate::teams::Duel;
use crate::{MatchLog, MatchView};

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
    fn players(&self, team: usize) -> Range<usize> {
        let appearances = self.view.team(team).appearances();
        appearances.start - self.first..appearances.end - self.first
    }

    #[inline(always)]
    fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    #[inline(always)]
    fn members(&self, team: usize) -> impl Iterator<Item = Member> {
        self.players(team).map(
            #[inline(always)]
            |player| Member {
                prior: (self.priors)(self.players[player]),
                weight: self.weights.map_or(1.0, |weights| weights[player]),
            },
        )
    }
}
