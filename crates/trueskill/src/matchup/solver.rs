//! One shape's graph, ready to rate one match or sixteen.

use factorgraph::{Gaussian, Run, Settings, Width};

use super::graph::{MatchGraph, Shape};
use super::lineup::{Game, Lineup};
use crate::{Error, Rating, TrueSkill};

/// A player's place in the graph. Each lane is one match.
#[derive(Clone, Copy)]
struct Seat<N> {
    prior: Gaussian<N>,
    weight: N,
    mu: N,
    sigma: N,
}

pub(crate) struct Solver<N: Width> {
    pub shape: Shape,
    pub graph: MatchGraph,
    pub run: Run<N>,
    seats: Vec<Seat<N>>,
    /// For each place but the last, how many ranks it is ahead of the next: 0 for a tie.
    leads: Vec<N>,
}

impl<N: Width> Solver<N> {
    pub fn new(shape: Shape) -> Result<Self, Error> {
        let graph = MatchGraph::new(&shape)?;
        let plan = graph.graph.compile(Settings::new().query(graph.skills.iter().copied()))?;
        let seat = Seat { prior: Gaussian::flat(), weight: N::one(), mu: N::zero(), sigma: N::zero() };
        let (seats, leads) = (vec![seat; graph.skills.len()], vec![N::one(); graph.bounds.len()]);
        Ok(Self { shape, run: Run::new(&plan), graph, seats, leads })
    }

    /// Seats a game of this shape in one lane, and tells `seated` which seat each player takes.
    #[inline(always)]
    pub fn seat(
        &mut self,
        lane: usize,
        game: &impl Game,
        lineup: &Lineup,
        mut seated: impl FnMut(usize, usize),
    ) {
        let mut next = 0;
        for place in 0..game.team_count() {
            let team = lineup.team(game, place);
            for player in game.members(team) {
                let seat = &mut self.seats[next];
                seat.prior.set_lane(lane, game.prior(player));
                if game.is_weighted() {
                    seat.weight.set_lane(lane, game.weight(player));
                }
                seated(next, player);
                next += 1;
            }
            if place + 1 < game.team_count()
                && let Some(lead) = self.leads.get_mut(place)
            {
                lead.set_lane(lane, f64::from(game.rank(lineup.team(game, place + 1)) - game.rank(team)));
            }
        }
    }

    /// Gives the graph the games in the first `used` lanes. The other lanes repeat the first.
    #[inline(always)]
    pub fn load(&mut self, used: usize, model: &TrueSkill) -> Result<(), Error> {
        let (graph, run) = (&self.graph, &mut self.run);
        let is_used = N::from_fn(|lane| lane as f64).below(used as f64);
        run.set(graph.noise, model.noise().into())?;
        for (seat, &skill) in self.seats.iter().zip(&graph.skills) {
            let prior = Gaussian::from_mean_variance(
                pad(is_used, seat.prior.mean()),
                pad(is_used, seat.prior.variance()),
            );
            run.write_input(skill, prior)?;
        }
        for (seat, &weight) in self.seats.iter().zip(&graph.weights) {
            run.set(weight, pad(is_used, seat.weight))?;
        }
        for ((&lead, &[lower, upper]), pair) in
            self.leads.iter().zip(&graph.bounds).zip(self.shape.sizes.windows(2))
        {
            let margin = N::from(model.draw_margin((pair[0] + pair[1]) as usize));
            let is_win = pad(is_used, lead).above(0.0);
            run.set(lower, N::select(is_win, margin, -margin))?;
            run.set(upper, N::select(is_win, f64::INFINITY.into(), margin))?;
        }
        Ok(())
    }

    #[inline(always)]
    pub fn solve(&mut self) -> Result<(), Error> {
        self.run.solve()?;
        for (seat, &skill) in self.seats.iter_mut().zip(&self.graph.skills) {
            let posterior = self.run.read_marginal(skill)?;
            (seat.mu, seat.sigma) = (posterior.mean(), posterior.deviation());
        }
        Ok(())
    }

    /// The new rating in a seat.
    #[inline(always)]
    pub fn rating(&self, lane: usize, seat: usize) -> Rating {
        let seat = &self.seats[seat];
        Rating { mu: seat.mu.lane(lane), sigma: seat.sigma.lane(lane) }
    }
}

#[inline(always)]
fn pad<N: Width>(is_used: N::Mask, value: N) -> N {
    N::select(is_used, value, value.lane(0).into())
}
