//! Up to sixteen matches of one shape, turned sideways: for each seat, who has it in each match.

use factorgraph::numerics::{Lanes, Number, vectorised};

use super::roster::Roster;
use crate::Error;
use crate::matchup::{Game, Lineup, Solver};

const LANES: usize = Lanes::LANES;

#[derive(Default)]
pub(super) struct Seating {
    pub used: usize,
    times: [f64; LANES],
    ids: Vec<[u32; LANES]>,
    weights: Vec<[f64; LANES]>,
    /// For each place but the last, 1 if it beat the next and 0 if they tied.
    wins: Vec<[u32; LANES]>,
}

impl Seating {
    #[inline(always)]
    pub fn clear(&mut self, solver: &Solver<Lanes>) {
        self.used = 0;
        self.ids.resize(solver.graph.skills.len(), [0; LANES]);
        self.weights.resize(solver.graph.weights.len(), [0.0; LANES]);
        self.wins.resize(solver.graph.bounds.len(), [0; LANES]);
    }

    /// Puts a game in the next lane. `ids` are its players as listed.
    #[inline(always)]
    pub fn add(&mut self, game: &impl Game, lineup: &Lineup, ids: &[u32], time: f64) {
        let (lane, mut first) = (self.used % LANES, 0);
        let (seats, wins) = (&mut self.ids[..ids.len()], &mut self.wins[..game.team_count() - 1]);
        for place in 0..game.team_count() {
            let team = lineup.team(game, place);
            let ids = &ids[game.players(team)];
            seats[first..][..ids.len()].iter_mut().zip(ids).for_each(|(seat, &id)| seat[lane] = id);
            if game.is_weighted() {
                self.weights[first..]
                    .iter_mut()
                    .zip(game.members(team))
                    .for_each(|(seat, member)| seat[lane] = member.weight);
            }
            if let Some(wins) = wins.get_mut(place) {
                wins[lane] = u32::from(lineup.beats_next(game, place));
            }
            first += ids.len();
        }
        self.times[lane] = time;
        self.used += 1;
    }

    /// Rates the games, and adds their log evidence to `evidence`. The roster is unchanged after an error.
    pub fn rate(
        &mut self,
        solver: &mut Solver<Lanes>,
        roster: &mut Roster,
        evidence: Option<f64>,
    ) -> Result<Option<f64>, Error> {
        if self.used < LANES {
            self.repeat_first_in_spare_lanes();
        }
        vectorised(
            #[inline(always)]
            || {
                let times = Lanes(self.times);
                solver.set_noise(&roster.model)?;
                for (seat, ids) in self.ids.iter().enumerate() {
                    solver.set_prior(seat, roster.prior(ids, times))?;
                }
                for (seat, &weights) in self.weights.iter().enumerate() {
                    solver.set_weight(seat, Lanes(weights))?;
                }
                for (place, &wins) in self.wins.iter().enumerate() {
                    let sizes = &solver.shape.sizes;
                    solver.set_outcome(
                        place,
                        (sizes[place] + sizes[place + 1]) as usize,
                        Lanes::from_fn(|lane| wins[lane].into()).above(0.0),
                        &roster.model,
                    )?;
                }
                solver.run.solve()?;
                let evidence = match evidence {
                    Some(total) => {
                        Some(total + solver.run.log_evidence()?.0[..self.used].iter().sum::<f64>())
                    }
                    None => None,
                };
                for (seat, ids) in self.ids.iter().enumerate() {
                    let (mu, sigma) = solver.posterior(seat)?;
                    roster.record(&ids[..self.used], times, mu, sigma);
                }
                Ok(evidence)
            },
        )
    }

    fn repeat_first_in_spare_lanes(&mut self) {
        fn repeat<T: Copy>(lanes: &mut [T; LANES], used: usize) {
            *lanes = std::array::from_fn(|lane| if lane < used { lanes[lane] } else { lanes[0] });
        }
        self.weights.iter_mut().chain([&mut self.times]).for_each(|lanes| repeat(lanes, self.used));
        self.ids.iter_mut().chain(&mut self.wins).for_each(|lanes| repeat(lanes, self.used));
    }
}
