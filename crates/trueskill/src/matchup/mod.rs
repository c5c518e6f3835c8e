//! Rating one match on the engine.

mod cache;
mod even;
mod graph;
mod lineup;
mod listed;
mod logged;
mod parts;
mod solver;

use std::cell::RefCell;

use factorgraph::numerics::Lanes;

pub(crate) use cache::Solvers;
pub(crate) use even::EvenGame;
pub(crate) use graph::{Finish, MatchGraph, Shape};
pub(crate) use lineup::{Game, Lineup, Member};
pub(crate) use listed::Listed;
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
        if parts::has_rare_shape(game) {
            return self.rate_in_parts(model, *game, scored, &mut store);
        }
        self.solve(model, game, Finish::Ranked)?;
        let solver = self.singles.latest();
        let evidence = if scored { solver.run.log_evidence()? } else { 0.0 };
        solver.unload(game, &self.lineup, &mut store)?;
        if game.team_count() > 2 && !self.lineup.equals.is_empty() {
            self.share_among_equals(model, *game, &mut store)?;
        }
        Ok(evidence)
    }
}
