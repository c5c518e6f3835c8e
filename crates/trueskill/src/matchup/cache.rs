//! Keeps the solvers of recent shapes, so that a match rarely has to compile its graph.

use std::collections::HashMap;

use factorgraph::Width;
use foldhash::fast::RandomState;

use super::graph::{Finish, Shape};
use super::lineup::{Game, Lineup};
use super::solver::Solver;
use crate::Error;

/// The cache is emptied when it holds more seats than this, counting each lane. That is some 30 MB.
const MOST_SEATS: usize = 40_000;

pub(crate) struct Solvers<N: Width> {
    solvers: Vec<Solver<N>>,
    by_shape: HashMap<Shape, usize, RandomState>,
    latest: usize,
    seats: usize,
}

impl<N: Width> Default for Solvers<N> {
    fn default() -> Self {
        Self { solvers: Vec::new(), by_shape: HashMap::default(), latest: 0, seats: 0 }
    }
}

impl<N: Width> Solvers<N> {
    #[inline(always)]
    pub fn get(
        &mut self,
        game: &impl Game,
        lineup: &Lineup,
        finish: Finish,
    ) -> Result<&mut Solver<N>, Error> {
        if !self.solvers.get(self.latest).is_some_and(|solver| lineup.has_shape(game, finish, &solver.shape))
        {
            self.select(lineup.shape(*game, finish))?;
        }
        Ok(self.latest())
    }

    /// The solver that `get` last returned.
    #[inline(always)]
    pub fn latest(&mut self) -> &mut Solver<N> {
        &mut self.solvers[self.latest]
    }

    #[inline(never)]
    fn select(&mut self, shape: Shape) -> Result<(), Error> {
        if let Some(&known) = self.by_shape.get(&shape) {
            self.latest = known;
            return Ok(());
        }
        let solver = Solver::new(shape.clone())?;
        if self.seats > MOST_SEATS {
            *self = Self::default();
        }
        self.seats += N::LANES * solver.graph.skills.len();
        self.latest = self.solvers.len();
        self.by_shape.insert(shape, self.latest);
        self.solvers.push(solver);
        Ok(())
    }
}
