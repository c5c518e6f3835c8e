//! Rating systems as fitting and backtests see them: each forecasts a match and then learns it.

use std::hash::BuildHasher;

use factorgraph::Gaussian;
use factorgraph::numerics::{Number, truncation};
use foldhash::fast::FixedState;

use crate::filter::{Filter, Refereed};
use crate::matchup::Referee;
use crate::{Error, MatchView};

pub(super) trait Forecaster<N: Number> {
    /// Appends each team's performance, without looking at the result.
    fn forecast(&mut self, game: MatchView<'_>, performances: &mut Vec<Gaussian<N>>);

    /// The draw margin between two teams with this many players in all.
    fn draw_margin(&self, players: usize) -> N;

    /// Learns the result of the match that was forecast last.
    fn learn(&mut self, referee: &mut Referee, game: MatchView<'_>, pairs: &Pairs) -> Result<(), Error>;

    /// The log probability that the first team of a pair scores this: 1, 0.5 or 0. Ask before the match is
    /// learned, which can move the draw margin.
    #[inline(always)]
    fn log_chance(&self, performances: &[Gaussian<N>], pair: &Pair, score: f64) -> N {
        let lead = performances[pair.first].minus(performances[pair.second]);
        let margin = self.draw_margin(pair.players);
        let (lower, upper) = if score == 0.5 { (-margin, margin) } else { (margin, f64::INFINITY.into()) };
        let mean = if score == 0.0 { -lead.mean() } else { lead.mean() };
        // Two teams without any weight are certain to draw.
        truncation::log_mass(mean, lead.variance().max(1e-280), lower, upper)
    }
}

impl<N: Refereed> Forecaster<N> for Filter<N> {
    #[inline(always)]
    fn forecast(&mut self, game: MatchView<'_>, performances: &mut Vec<Gaussian<N>>) {
        self.enter(game, game.time());
        for team in 0..game.team_count() {
            performances.push(self.performance(game, team));
        }
    }

    #[inline(always)]
    fn draw_margin(&self, players: usize) -> N {
        Filter::draw_margin(self, players)
    }

    #[inline(always)]
    fn learn(&mut self, referee: &mut Referee, game: MatchView<'_>, _: &Pairs) -> Result<(), Error> {
        Filter::learn(self, referee, game, game.time(), false).map(|_| ())
    }
}

/// Two teams of a match.
pub(super) struct Pair {
    pub first: usize,
    pub second: usize,
    /// The number of players on both.
    pub players: usize,
    /// What the first scored against the second: 1, 0.5 or 0.
    pub score: f64,
}

/// The pairs of teams by which a match is scored.
#[derive(Default)]
pub(super) struct Pairs {
    pub list: Vec<Pair>,
    /// The weight of each, such that a match of n teams counts as n − 1 comparisons.
    pub weight: f64,
}

impl Pairs {
    /// Up to this many teams, every pair counts. Beyond, each team meets a sample of as many others.
    const MOST_TEAMS: usize = 40;

    pub fn fill(&mut self, game: MatchView<'_>) {
        let (teams, ranks) = (game.team_count(), game.ranks());
        let pair = |first: usize, second: usize| Pair {
            first,
            second,
            players: game.team(first).players().len() + game.team(second).players().len(),
            score: 0.5 + 0.5 * f64::from(ranks[second].cmp(&ranks[first]) as i8),
        };
        self.list.clear();
        if teams <= Self::MOST_TEAMS {
            (1..teams).for_each(|second| self.list.extend((0..second).map(|first| pair(first, second))));
        } else {
            // Neighbours in a shuffled ring: the listing may follow the result, and so must not choose.
            let mut ring: Vec<usize> = (0..teams).collect();
            let lot = |&team: &usize| (game.index(), game.team(team).players().iter().min());
            ring.sort_by_cached_key(|team| FixedState::default().hash_one(lot(team)));
            for step in 1..=Self::MOST_TEAMS / 2 {
                self.list.extend((0..teams).map(|seat| pair(ring[seat], ring[(seat + step) % teams])));
            }
        }
        self.weight = (teams - 1) as f64 / self.list.len() as f64;
    }
}
