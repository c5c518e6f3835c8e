//! One pass over a log, which gives the log probability of its forecasts with the gradient and curvature.
//!
//! The first lane holds the model at a point, and each other lane the model a small step along one axis.
//! The curvature is the sum over forecasts of their gradients' outer products (Berndt, Hall, Hall and
//! Hausman, 1974), so it needs no further pass.

use std::ops::Range;

use factorgraph::numerics::{Lanes, Number, vectorised};

use super::forecaster::{Forecaster, Pairs};
use crate::matchup::Referee;
use crate::{Error, MatchLog, MatchView};

const STEP: f64 = 1e-5;
const AXES_AT_ONCE: usize = Lanes::LANES - 1;

pub(super) struct Slope {
    pub log_likelihood: f64,
    /// The total weight of the forecasts.
    pub comparisons: f64,
    pub gradient: Vec<f64>,
    pub information: Vec<Vec<f64>>,
}

impl Slope {
    /// `make` builds a forecaster with one of these points in each lane.
    pub fn at<K, F: Forecaster<Lanes>>(
        point: &[f64],
        log: &MatchLog<K>,
        matches: Range<usize>,
        make: impl Fn(&[Vec<f64>]) -> Result<F, Error>,
    ) -> Result<Self, Error> {
        let stepped = |axis: usize| {
            let mut point = point.to_vec();
            point[axis] += STEP;
            point
        };
        let group = |first: usize| {
            let axes = first..point.len().min(first + AXES_AT_ONCE);
            make(&[point.to_vec()].into_iter().chain(axes.map(stepped)).collect::<Vec<_>>())
        };
        let groups = (0..point.len().max(1)).step_by(AXES_AT_ONCE).map(group).collect::<Result<_, _>>()?;
        let mut pass = Pass::new(groups, point.len());
        Referee::with(|referee| {
            log.range(matches)
                .try_for_each(|game| pass.take(referee, game).map_err(Error::in_match(game.index())))
        })?;

        let by_axis = |groups: &[Lanes], unit: f64| -> Vec<f64> {
            groups.iter().flat_map(|lanes| &lanes.0[1..]).take(point.len()).map(|sum| sum / unit).collect()
        };
        let rows = pass.products.chunks(pass.groups.len());
        Ok(Self {
            log_likelihood: pass.log_likelihood,
            comparisons: pass.comparisons,
            gradient: by_axis(&pass.changes, STEP),
            information: rows.map(|row| by_axis(row, STEP * STEP)).collect(),
        })
    }
}

struct Pass<F> {
    groups: Vec<F>,
    pairs: Pairs,
    performances: Vec<factorgraph::Gaussian<Lanes>>,
    log_likelihood: f64,
    comparisons: f64,
    /// For each group, how each step changes the log probability: of the pair at hand, and of all so far.
    latest: Vec<Lanes>,
    changes: Vec<Lanes>,
    /// For each axis and group, the sum of the products of the changes.
    products: Vec<Lanes>,
}

impl<F: Forecaster<Lanes>> Pass<F> {
    fn new(groups: Vec<F>, axes: usize) -> Self {
        let zeros = |rows: usize| vec![Lanes::from(0.0); rows * groups.len()];
        let (latest, changes, products) = (zeros(1), zeros(1), zeros(axes));
        let (pairs, performances, log_likelihood, comparisons) = Default::default();
        Self { groups, pairs, performances, log_likelihood, comparisons, latest, changes, products }
    }

    fn take(&mut self, referee: &mut Referee, game: MatchView<'_>) -> Result<(), Error> {
        self.pairs.fill(game);
        vectorised(
            #[inline(always)]
            || {
                self.performances.clear();
                for group in &mut self.groups {
                    group.forecast(game, &mut self.performances);
                }
                self.tally(game.team_count());
                for group in &mut self.groups {
                    group.learn(referee, game, &self.pairs)?;
                }
                Ok(())
            },
        )
    }

    #[inline(always)]
    fn tally(&mut self, teams: usize) {
        let (weight, groups) = (self.pairs.weight, self.groups.len());
        for pair in &self.pairs.list {
            for (index, group) in self.groups.iter().enumerate() {
                let log_chance = group.log_chance(&self.performances[index * teams..], pair, pair.score);
                self.latest[index] = log_chance - log_chance.lane(0);
                self.changes[index] += self.latest[index] * weight;
                if index == 0 {
                    self.log_likelihood += weight * log_chance.lane(0);
                }
            }
            self.comparisons += weight;
            for (axis, row) in self.products.chunks_exact_mut(groups).enumerate() {
                let change = weight * self.latest[axis / AXES_AT_ONCE].lane(1 + axis % AXES_AT_ONCE);
                for (product, &other) in row.iter_mut().zip(&self.latest) {
                    *product += other * change;
                }
            }
        }
    }
}
