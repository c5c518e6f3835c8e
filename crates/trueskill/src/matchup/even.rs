//! The simplest kind of game.

use std::ops::Range;

use factorgraph::Gaussian;

use super::{Game, Member};

/// Teams of one size, without weights. Where its sizes are constants, every loop over them unrolls.
#[derive(Clone, Copy)]
pub(crate) struct EvenGame<'a, P> {
    ranks: &'a [u32],
    size: usize,
    prior: P,
}

impl<'a, P: Fn(usize) -> Gaussian> EvenGame<'a, P> {
    #[inline(always)]
    pub fn new(ranks: &'a [u32], size: usize, prior: P) -> Self {
        Self { ranks, size, prior }
    }
}

impl<P: Fn(usize) -> Gaussian + Copy> Game for EvenGame<'_, P> {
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
        team * self.size..team * self.size + self.size
    }

    #[inline(always)]
    fn members(&self, team: usize) -> impl Iterator<Item = Member> {
        (0..self.size)
            .map(move |member| Member { prior: (self.prior)(team * self.size + member), weight: 1.0 })
    }

    #[inline(always)]
    fn is_weighted(&self) -> bool {
        false
    }
}
