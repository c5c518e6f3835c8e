//! One shape's graph, ready to rate one match or sixteen. A player's position in it is a seat.

use factorgraph::{Family, Gaussian, Real, Run, Selection, Settings, Width};

use super::graph::{MatchGraph, Shape};
use super::lineup::{Game, Lineup};
use crate::{Error, Rating, TrueSkill};

pub(crate) struct Solver<N: Width> {
    pub shape: Shape,
    pub graph: MatchGraph,
    pub run: Run<N>,
    pub skills: Selection<Real>,
}

impl<N: Width> Solver<N> {
    pub fn new(shape: Shape) -> Result<Self, Error> {
        let graph = MatchGraph::new(&shape, 1.0)?;
        let plan = graph.graph.compile(Settings::new().query(graph.skills.iter().copied()))?;
        Ok(Self { shape, run: Run::new(&plan), skills: plan.select(&graph.skills)?, graph })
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

    /// Says whether the team in a place beat the next one, or tied with it. They have `players` together.
    #[inline(always)]
    pub fn set_outcome(
        &mut self,
        place: usize,
        players: usize,
        is_win: N::Mask,
        model: &TrueSkill,
    ) -> Result<(), Error> {
        let [lower, upper] = self.graph.bounds[place];
        let margin = N::from(model.draw_margin(players) * model.crowding(self.graph.teams.len()));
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
        // The bounds come first, since their square root then overlaps the rest.
        if !self.graph.bounds.is_empty() {
            for place in 0..game.team_count() - 1 {
                self.load_outcome(game, lineup, place, model)?;
            }
        }
        if game.is_weighted() {
            let members = (0..game.team_count()).flat_map(|place| game.members(lineup.team(game, place)));
            members.enumerate().try_for_each(|(seat, member)| self.set_weight(seat, member.weight))?;
        }
        let mut inputs = self.run.inputs(&self.skills)?;
        for place in 0..game.team_count() {
            for (member, input) in game.members(lineup.team(game, place)).zip(&mut inputs) {
                Real::write(member.prior, input);
            }
        }
        Ok(())
    }

    /// Gives the graph the result between the team in a place and the next.
    #[inline(always)]
    pub fn load_outcome(
        &mut self,
        game: &impl Game,
        lineup: &Lineup,
        place: usize,
        model: &TrueSkill,
    ) -> Result<(), Error> {
        let size = |place| game.players(lineup.team(game, place)).len();
        self.set_outcome(place, size(place) + size(place + 1), lineup.beats_next(game, place), model)
    }

    /// Gives each player's number and new rating to `store`.
    #[inline(always)]
    pub fn unload(
        &mut self,
        game: &impl Game,
        lineup: &Lineup,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<(), Error> {
        let mut marginals = self.run.marginals(&self.skills)?;
        for place in 0..game.team_count() {
            for (player, posterior) in game.players(lineup.team(game, place)).zip(&mut marginals) {
                store(player, Rating { mu: posterior.mean(), sigma: posterior.deviation() });
            }
        }
        Ok(())
    }
}
