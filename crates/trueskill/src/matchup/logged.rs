//! A match of a log, as a game.

use std::ops::Range;

use factorgraph::Gaussian;

use super::{Game, Member};
use crate::MatchView;

/// `priors` takes a player's number in the match.
#[derive(Clone, Copy)]
pub(crate) struct Logged<'a, P> {
    view: MatchView<'a>,
    first: usize,
    ranks: &'a [u32],
    weights: Option<&'a [f64]>,
    priors: P,
}

impl<'a, P: Fn(usize) -> Gaussian> Logged<'a, P> {
    #[inline(always)]
    pub fn new(view: MatchView<'a>, priors: P) -> Self {
        Self {
            view,
            first: view.appearances().start,
            ranks: view.ranks(),
            weights: view.partial_weights(),
            priors,
        }
    }
}

impl<P: Fn(usize) -> Gaussian + Copy> Game for Logged<'_, P> {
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
                prior: (self.priors)(player),
                weight: self.weights.map_or(1.0, |weights| weights[player]),
            },
        )
    }
}
