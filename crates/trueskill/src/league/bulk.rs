//! Rates a log level by level, sixteen matches of one shape at a time.

use factorgraph::numerics::{Lanes, Number};

use super::fixtures::Fixtures;
use super::levels::Levels;
use super::roster::Roster;
use super::seating::Seating;
use crate::matchup::{Finish, Game, Referee};
use crate::{Error, Rating};

/// With fewer matches than this, single runs are quicker than lanes.
const FEWEST_FOR_LANES: usize = 3;

/// Matches of mixed shapes need large levels, if many are to be alike.
const MIXED_LEVEL: usize = 512;

pub(super) struct Bulk<F, T> {
    fixtures: F,
    time: T,
    pub roster: Roster,
    /// The log evidence so far, if it is wanted.
    pub evidence: Option<f64>,
    seating: Seating,
    rated: Vec<Rating>,
}

impl<'a, F: Fixtures<'a>, T: Fn(usize) -> f64> Bulk<F, T> {
    pub fn new(fixtures: F, time: T, roster: Roster, scored: bool) -> Self {
        Self {
            fixtures,
            time,
            roster,
            evidence: scored.then_some(0.0),
            seating: Seating::default(),
            rated: Vec::new(),
        }
    }

    /// Rates the first `matches` matches.
    pub fn rate(&mut self, referee: &mut Referee, matches: usize) -> Result<(), Error> {
        if matches < FEWEST_FOR_LANES {
            return (0..matches).try_for_each(|index| self.rate_alone(referee, index));
        }
        let mut levels = Levels::with_capacity(if F::HAVE_ONE_SHAPE { Lanes::LANES } else { MIXED_LEVEL });
        let fixtures = self.fixtures;
        for index in 0..matches {
            let (players, entries) = (fixtures.players(index), &mut self.roster.entries[..]);
            let earliest = players.iter().fold(0, |level, &id| entries[id as usize].free_from.max(level));
            let level = levels.place(index as u32, earliest);
            players.iter().for_each(|&id| entries[id as usize].free_from = level + 1);
            while levels.is_due() {
                self.rate_level(referee, levels.pop())?;
            }
        }
        while !levels.is_empty() {
            self.rate_level(referee, levels.pop())?;
        }
        Ok(())
    }

    fn rate_level(&mut self, referee: &mut Referee, level: &[u32]) -> Result<(), Error> {
        if F::HAVE_ONE_SHAPE || level.len() < FEWEST_FOR_LANES {
            self.rate_alike(referee, level)
        } else {
            self.rate_by_shape(referee, level)
        }
    }

    fn rate_by_shape(&mut self, referee: &mut Referee, level: &[u32]) -> Result<(), Error> {
        let mut keyed = Vec::with_capacity(level.len());
        for &index in level {
            let game = game(self.fixtures, &self.roster, index as usize, (self.time)(index as usize));
            referee.lineup.arrange(&game, &self.roster.model).map_err(Error::in_match(index as usize))?;
            // Different shapes may share a key, at some cost in speed alone.
            let add_team = |key: u32, size: u32| key.wrapping_mul(31).wrapping_add(size);
            let key = referee.lineup.sizes(&game).fold(u32::from(game.is_weighted()), add_team);
            keyed.push(u64::from(key) << 32 | u64::from(index));
        }
        keyed.sort_unstable();
        let sorted: Vec<u32> = keyed.iter().map(|&keyed| keyed as u32).collect();
        let mut rest = &sorted[..];
        for alike in keyed.chunk_by(|a, b| a >> 32 == b >> 32) {
            self.rate_alike(referee, rest.split_off(..alike.len()).unwrap_or_default())?;
        }
        Ok(())
    }

    /// Rates matches that share no player, and most likely have one shape.
    fn rate_alike(&mut self, referee: &mut Referee, matches: &[u32]) -> Result<(), Error> {
        for chunk in matches.chunks(Lanes::LANES) {
            let taken = if chunk.len() < FEWEST_FOR_LANES {
                0
            } else {
                self.rate_on_lanes(referee, chunk).unwrap_or(0)
            };
            if taken.count_ones() as usize == chunk.len() {
                continue;
            }
            for (_, &index) in chunk.iter().enumerate().filter(|(position, _)| taken >> position & 1 == 0) {
                self.rate_alone(referee, index as usize)?;
            }
        }
        Ok(())
    }

    /// Rates the matches that can share the lanes, and returns a bit for each that did. An error rates
    /// none; rating them alone then finds the one at fault.
    fn rate_on_lanes(
        &mut self,
        Referee { lineup, batches, .. }: &mut Referee,
        chunk: &[u32],
    ) -> Result<u32, Error> {
        let model = &{ self.roster.model };
        let solver = {
            let first = game(self.fixtures, &self.roster, chunk[0] as usize, (self.time)(chunk[0] as usize));
            lineup.arrange(&first, model)?;
            batches.get(&first, lineup, Finish::Ranked)?
        };
        let (fixtures, seating, mut taken) = (self.fixtures, &mut self.seating, 0);
        seating.clear(solver);
        for (position, index) in chunk.iter().map(|&index| index as usize).enumerate() {
            let time = (self.time)(index);
            let game = game(fixtures, &self.roster, index, time);
            lineup.arrange(&game, model)?;
            if lineup.equals.is_empty()
                && (F::HAVE_ONE_SHAPE || lineup.has_shape(&game, Finish::Ranked, &solver.shape))
            {
                seating.add(&game, lineup, fixtures.players(index), time);
                taken |= 1 << position;
            }
        }
        if seating.used < FEWEST_FOR_LANES {
            return Ok(0);
        }
        self.evidence = seating.rate(solver, &mut self.roster, self.evidence)?;
        Ok(taken)
    }

    fn rate_alone(&mut self, referee: &mut Referee, index: usize) -> Result<(), Error> {
        let (time, players, model) = ((self.time)(index), self.fixtures.players(index), &self.roster.model);
        self.rated.resize(players.len(), model.newcomer());
        let (game, rated) = (game(self.fixtures, &self.roster, index, time), &mut self.rated[..]);
        let evidence =
            referee.rate(model, &game, self.evidence.is_some(), |player, rating| rated[player] = rating);
        let evidence = evidence.map_err(Error::in_match(index))?;
        self.evidence = self.evidence.map(|total| total + evidence);
        players
            .iter()
            .zip(&self.rated)
            .for_each(|(&id, &rating)| self.roster.record(&[id], time, rating.mu, rating.sigma));
        Ok(())
    }
}

#[inline(always)]
fn game<'a: 'b, 'b>(
    fixtures: impl Fixtures<'a> + 'b,
    roster: &'b Roster,
    index: usize,
    time: f64,
) -> impl Game + 'b {
    fixtures.game(
        index,
        #[inline(always)]
        move |id| roster.prior(&[id], time),
    )
}
