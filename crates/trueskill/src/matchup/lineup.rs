//! Puts a match's teams in the order of its graph, which owes nothing to the order they were listed in.

use std::cmp::Ordering;
use std::ops::Range;

use factorgraph::Gaussian;
use factorgraph::numerics::ExactSum;

use super::graph::{Finish, Shape};
use crate::{Error, TrueSkill};

/// A match that is about to be rated. Its players are numbered through the teams as listed.
///
/// Code that is not inlined gets a copy, so that the compiler can keep the original in registers.
pub(crate) trait Game: Copy {
    fn team_count(&self) -> usize;
    fn rank(&self, team: usize) -> u32;
    /// The numbers of a team's players.
    fn players(&self, team: usize) -> Range<usize>;
    fn members(&self, team: usize) -> impl Iterator<Item = Member>;
    /// Whether any weight differs from 1.
    fn is_weighted(&self) -> bool;
}

/// A player as a match begins.
pub(crate) struct Member {
    pub prior: Gaussian,
    pub weight: f64,
}

/// The order of a game's teams. It is reused from match to match.
#[derive(Default)]
pub(crate) struct Lineup {
    /// The usual two teams need no list, only whether the second comes first.
    swapped: bool,
    order: Vec<usize>,
    /// Runs of places whose teams are tied and cannot be told apart.
    pub equals: Vec<Range<usize>>,
    standings: Vec<(Standing, usize)>,
}

/// Among tied teams: the higher mean performance first, then the lower variance, then fewer players.
#[derive(PartialEq, PartialOrd)]
struct Standing(ExactSum, ExactSum, usize);

impl Standing {
    fn of(game: &impl Game, team: usize, model: &TrueSkill) -> Self {
        let (mut mean, mut variance) = (ExactSum::zero(), ExactSum::zero());
        for Member { prior, weight } in game.members(team) {
            let performance = prior.widened(model.noise()).scaled(weight);
            (mean, variance) = (mean.plus(-performance.mean()), variance.plus(performance.variance()));
        }
        Self(mean.settled(), variance.settled(), game.players(team).len())
    }
}

impl Lineup {
    #[inline(always)]
    pub fn arrange(&mut self, game: &impl Game, model: &TrueSkill) -> Result<(), Error> {
        self.equals.clear();
        let has_tie = if game.team_count() == 2 {
            // The graph of a draw between two teams is symmetric to the last bit.
            self.swapped = game.rank(1) < game.rank(0);
            game.rank(0) == game.rank(1)
        } else {
            self.sort(*game, model)
        };
        if model.parameters().draw_probability == 0.0 && has_tie {
            Err(Error::DrawImpossible)
        } else {
            Ok(())
        }
    }

    /// Returns whether there is a tie.
    fn sort(&mut self, game: impl Game, model: &TrueSkill) -> bool {
        let game = &game;
        self.order.resize(game.team_count(), 0);
        if self.place_by_counting(game) {
            return false;
        }
        self.order.iter_mut().enumerate().for_each(|(team, slot)| *slot = team);
        self.order.sort_unstable_by_key(|&team| game.rank(team));
        let (mut place, mut has_tie) = (0, false);
        for tied in self.order.chunk_by_mut(|&a, &b| game.rank(a) == game.rank(b)) {
            if tied.len() == 1 {
                place += 1;
                continue;
            }
            has_tie = true;
            self.standings.clear();
            self.standings.extend(tied.iter().map(|&team| (Standing::of(game, team, model), team)));
            self.standings.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(Ordering::Equal));
            tied.iter_mut().zip(&self.standings).for_each(|(slot, &(_, team))| *slot = team);
            for equals in self.standings.chunk_by(|a, b| a.0 == b.0) {
                place += equals.len();
                self.equals.extend((equals.len() > 1).then(|| place - equals.len()..place));
            }
        }
        has_tie
    }

    /// Orders a few teams without branching on their ranks. Returns false if there are more, or a tie.
    #[inline(always)]
    fn place_by_counting(&mut self, game: &impl Game) -> bool {
        const FEW: usize = 16;
        let teams = game.team_count();
        if teams > FEW {
            return false;
        }
        let mut ranks = [u32::MAX; FEW];
        ranks.iter_mut().take(teams).enumerate().for_each(|(team, rank)| *rank = game.rank(team));
        let mut places = [0_u32; FEW];
        for &rank in &ranks[..teams] {
            places.iter_mut().zip(ranks).for_each(|(place, other)| *place += u32::from(rank < other));
        }
        let mut filled = 0_u32;
        for (team, &place) in places[..teams].iter().enumerate() {
            self.order[place as usize] = team;
            filled |= 1 << place;
        }
        filled + 1 == 1 << teams
    }

    /// Whether the team in a place beat the next one, rather than tied with it.
    #[inline(always)]
    pub fn beats_next(&self, game: &impl Game, place: usize) -> bool {
        let [better, worse] =
            if game.team_count() == 2 { [0, 1] } else { [self.order[place], self.order[place + 1]] };
        game.rank(better) != game.rank(worse)
    }

    /// The team in a place, from 0.
    #[inline(always)]
    pub fn team(&self, game: &impl Game, place: usize) -> usize {
        if game.team_count() <= 2 { place ^ usize::from(self.swapped) } else { self.order[place] }
    }

    /// The size of each team, best first.
    #[inline(always)]
    pub fn sizes(&self, game: &impl Game) -> impl ExactSizeIterator<Item = u32> {
        (0..game.team_count()).map(move |place| game.players(self.team(game, place)).len() as u32)
    }

    pub fn shape(&self, game: impl Game, finish: Finish) -> Shape {
        Shape { sizes: self.sizes(&game).collect(), weighted: game.is_weighted(), finish }
    }

    #[inline(always)]
    pub fn has_shape(&self, game: &impl Game, finish: Finish, shape: &Shape) -> bool {
        let sizes = &shape.sizes[..];
        (shape.finish, shape.weighted, sizes.len()) == (finish, game.is_weighted(), game.team_count())
            && self.sizes(game).zip(sizes).all(|(size, &expected)| size == expected)
    }
}
