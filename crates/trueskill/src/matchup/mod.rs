//! Rating one match on the engine.

mod cache;
mod even;
mod graph;
mod lineup;
mod logged;
mod solver;

use std::cell::RefCell;
use std::ops::Range;

use factorgraph::Gaussian;
use factorgraph::numerics::Lanes;

pub(crate) use cache::Solvers;
pub(crate) use even::EvenGame;
pub(crate) use graph::{Finish, MatchGraph, Shape};
pub(crate) use lineup::{Game, Lineup, Member};
pub(crate) use logged::Logged;
pub(crate) use solver::Solver;

use crate::{Error, Rating, TrueSkill};

/// A thread's compiled graphs and working memory.
#[derive(Default)]
pub(crate) struct Referee {
    pub lineup: Lineup,
    pub singles: Solvers<f64>,
    pub batches: Solvers<Lanes>,
}

impl Referee {
    /// Lends this thread's referee, or a new one if that is busy or the thread is ending.
    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local! {
            static REFEREE: RefCell<Option<Box<Referee>>> = const { RefCell::new(None) };
        }
        let mut referee = REFEREE.try_with(RefCell::take).ok().flatten().unwrap_or_default();
        let result = work(&mut referee);
        // A thread that is ending has no more use for it.
        let _ = REFEREE.try_with(|kept| kept.replace(Some(referee)));
        result
    }

    /// The solved graph of a game.
    #[inline(always)]
    pub fn solve(
        &mut self,
        model: &TrueSkill,
        game: &impl Game,
        finish: Finish,
    ) -> Result<&mut Solver<f64>, Error> {
        self.lineup.arrange(game, model)?;
        let solver = self.singles.get(game, &self.lineup, finish)?;
        solver.load(game, &self.lineup, model)?;
        solver.run.solve()?;
        Ok(solver)
    }

    /// Rates a game, and gives each player's number and new rating to `store`: the last call for a player
    /// counts. Returns the log evidence if that is `scored`, and otherwise 0.
    #[inline(always)]
    pub fn rate(
        &mut self,
        model: &TrueSkill,
        game: &impl Game,
        scored: bool,
        mut store: impl FnMut(usize, Rating),
    ) -> Result<f64, Error> {
        self.solve(model, game, Finish::Ranked)?;
        let solver = self.singles.latest();
        let evidence = if scored { solver.run.log_evidence()? } else { 0.0 };
        solver.unload(game, &self.lineup, &mut store)?;
        if !self.lineup.equals.is_empty() {
            self.share_among_equals(model, game, &mut store)?;
        }
        Ok(evidence)
    }

    /// The chain of differences treats tied teams unequally, by their place in it. Teams that cannot be
    /// told apart therefore share the mean of their updates, which is then passed up to their players.
    #[cold]
    pub fn share_among_equals(
        &mut self,
        model: &TrueSkill,
        game: &impl Game,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<(), Error> {
        let Solver { graph, run, .. } = self.singles.latest();
        let mut updates = Vec::new();
        for places in &self.lineup.equals {
            let mut total = Gaussian::point(0.0);
            for team in &graph.teams[places.clone()] {
                total = total.plus(run.marginal(team.variable)?);
            }
            let (count, first) = (places.len() as f64, graph.teams[places.start]);
            let shared = Gaussian::from_mean_variance(total.mean() / count, total.variance() / count);
            let update = shared / run.message(first.source, first.variable)?;
            updates.extend(places.clone().map(|place| (self.lineup.team(game, place), update)));
        }
        for (team, update) in updates {
            let team = OneTeam { game, team };
            self.lineup.arrange(&team, model)?;
            let solver = self.singles.get(&team, &self.lineup, Finish::Open)?;
            solver.load(&team, &self.lineup, model)?;
            solver.run.write_input(solver.graph.teams[0].variable, update)?;
            solver.run.solve()?;
            solver.unload(&team, &self.lineup, store)?;
        }
        Ok(())
    }
}

/// One team of a game, by itself.
struct OneTeam<'a, G> {
    game: &'a G,
    team: usize,
}

impl<G: Game> Game for OneTeam<'_, G> {
    fn team_count(&self) -> usize {
        1
    }

    fn rank(&self, _: usize) -> u32 {
        1
    }

    fn players(&self, _: usize) -> Range<usize> {
        self.game.players(self.team)
    }

    fn members(&self, _: usize) -> impl Iterator<Item = Member> {
        self.game.members(self.team)
    }

    fn is_weighted(&self) -> bool {
        self.game.is_weighted()
    }
}
