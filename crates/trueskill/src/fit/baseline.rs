//! Elo at its best, as the baseline of a backtest: with a tuned K-factor, home advantage and draw margin.
//!
//! A team's rating is the mean of its players', who all gain alike. More than two teams play in pairs.

use factorgraph::Gaussian;
use factorgraph::numerics::{ExactSum, Number, normal_central_quantile};

use super::forecaster::{Forecaster, Pairs};
use super::prior::Prior;
use super::survey::Survey;
use crate::matchup::Referee;
use crate::{Elo, Error, MatchView};

/// Ratings are in units of beta.
pub(super) struct Baseline<N> {
    alpha: N,
    home_advantage: N,
    draw_margin: N,
    ratings: Vec<N>,
    /// Each team's rating in the match at hand, and what it gains.
    teams: Vec<(N, N)>,
}

impl<N: Number> Baseline<N> {
    /// One point of the search in each lane. Spare lanes repeat the first.
    pub fn new(survey: &Survey, players: usize, points: &[Vec<f64>]) -> Self {
        let value = |axis: usize, of: &dyn Fn(f64) -> f64| {
            N::from_fn(|lane| of(points.get(lane).unwrap_or(&points[0])[axis]))
        };
        let home = Prior::normal(0.0, if survey.has_home { 0.5 } else { 0.0 });
        let draws = |z| survey.draw_prior().map_or(survey.unseen_draws(), |prior| prior.value(z));
        Self {
            alpha: value(0, &|z| Prior::log_normal(Elo::default().alpha, 1.5).value(z)),
            home_advantage: value(1, &|z| home.value(z)),
            draw_margin: value(2, &|z| normal_central_quantile(draws(z)) * std::f64::consts::SQRT_2),
            ratings: vec![N::zero(); players],
            teams: Vec::new(),
        }
    }
}

/// The number of coordinates in a point.
pub(super) const AXES: usize = 3;

impl<N: Number> Forecaster<N> for Baseline<N> {
    #[inline(always)]
    fn forecast(&mut self, game: MatchView<'_>, performances: &mut Vec<Gaussian<N>>) {
        self.teams.clear();
        for team in game.teams() {
            let (mut total, mut weights) = (ExactSum::<N>::zero(), 0.0);
            for (id, weight) in team.members() {
                (total, weights) = (total.plus(self.ratings[id as usize] * weight), weights + weight);
            }
            let mean = total.without(N::zero()) / weights.max(f64::MIN_POSITIVE);
            let rating = if team.is_home() { mean + self.home_advantage } else { mean };
            self.teams.push((rating, N::zero()));
            performances.push(Gaussian::from_mean_variance(rating, N::one()));
        }
    }

    #[inline(always)]
    fn draw_margin(&self, _: usize) -> N {
        self.draw_margin
    }

    #[inline(always)]
    fn learn(&mut self, _: &mut Referee, game: MatchView<'_>, pairs: &Pairs) -> Result<(), Error> {
        for pair in &pairs.list {
            let lead = self.teams[pair.first].0 - self.teams[pair.second].0;
            let gain = Elo::gain(self.alpha, lead, pair.score) * pairs.weight;
            self.teams[pair.first].1 += gain;
            self.teams[pair.second].1 -= gain;
        }
        for (team, &(_, gain)) in game.teams().zip(&self.teams) {
            for (id, weight) in team.members() {
                self.ratings[id as usize] += gain * weight.min(1.0);
            }
        }
        Ok(())
    }
}
