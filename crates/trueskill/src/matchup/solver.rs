//! One shape's graph, ready to rate one match or sixteen. A player's position in it is a seat.

use factorgraph::{Gaussian, Run, Settings, Width};

use super::graph::{MatchGraph, Shape};
use super::lineup::{Game, Lineup};
use crate::{Error, Rating, TrueSkill};

pub(crate) struct Solver<N: Width> {
    pub shape: Shape,
    pub graph: MatchGraph,
    pub run: Run<N>,
}

impl<N: Width> Solver<N> {
    pub fn new(shape: Shape) -> Result<Self, Error> {
        let graph = MatchGraph::new(&shape, 1.0)?;
        let plan = graph.graph.compile(Settings::new().query(graph.skills.iter().copied()))?;
        Ok(Self { shape, run: Run::new(&plan), graph })
    }

    #[inline(always)]
    pub fn set_noise(&mut self, model: &TrueSkill) -> Result<(), Error> {
        Ok(self.run.set(self.graph.noise, model.noise().into())?)
    }

    #[inline(always)]
    pub fn set_prior(&mut self, seat: usize, prior: Gaussian<N>) -> Result<(), Error> {
        Ok(self.run.write_input(self.graph.skills[seat], prior)?)
    }

    #[inline(always)]
    pub fn set_weight(&mut self, seat: usize, weight: N) -> Result<(), Error> {
        Ok(self.run.set(self.graph.weights[seat], weight)?)
    }

    /// Says whether the team in a place beat the next one, or tied with it.
    #[inline(always)]
    pub fn set_outcome(&mut self, place: usize, is_win: N::Mask, model: &TrueSkill) -> Result<(), Error> {
        let ([lower, upper], sizes) = (self.graph.bounds[place], &self.shape.sizes[place..place + 2]);
        let margin = N::from(
            model.draw_margin((sizes[0] + sizes[1]) as usize) * model.crowding(self.shape.sizes.len()),
        );
        self.run.set(lower, N::select(is_win, margin, -margin))?;
        Ok(self.run.set(upper, N::select(is_win, f64::INFINITY.into(), margin))?)
    }

    /// The new mu and sigma in a seat.
    #[inline(always)]
    pub fn posterior(&mut self, seat: usize) -> Result<(N, N), Error> {
        let posterior = self.run.read_marginal(self.graph.skills[seat])?;
        Ok((posterior.mean(), posterior.deviation()))
    }
}

impl Solver<f64> {
    /// Gives the graph a game of its shape.
    #[inline(always)]
    pub fn load(&mut self, game: &impl Game, lineup: &Lineup, model: &TrueSkill) -> Result<(), Error> {
        self.set_noise(model)?;
        let mut seat = 0;
        for place in 0..game.team_count() {
            let team = lineup.team(game, place);
            self.run
                .write_inputs(&self.graph.skills[seat..], game.members(team).map(|member| member.prior))?;
            if game.is_weighted() {
                (seat..)
                    .zip(game.members(team))
                    .try_for_each(|(seat, member)| self.set_weight(seat, member.weight))?;
            }
            seat += game.players(team).len();
            if place < self.graph.bounds.len() {
                self.set_outcome(place, lineup.beats_next(game, place), model)?;
            }
        }
        Ok(())
    }

    /// Gives each player's number and new rating to `store`.
    #[inline(always)]
    pub fn unload(
        &mut self,
        game: &impl Game,
        lineup: &Lineup,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<(), Error> {
        let (marginals, mut skills) = (self.run.marginal_reader()?, self.graph.skills.iter());
        for place in 0..game.team_count() {
            for (player, &skill) in game.players(lineup.team(game, place)).zip(&mut skills) {
                let posterior = marginals.read(skill)?;
                store(player, Rating { mu: posterior.mean(), sigma: posterior.deviation() });
            }
        }
        Ok(())
    }
}
