//! Scores forecasts of matches that the models were not fitted on.

use factorgraph::numerics::Number;

use super::Fitted;
use super::baseline::Baseline;
use super::forecaster::{Forecaster, Pairs};
use crate::filter::Filter;
use crate::matchup::Referee;
use crate::{Error, MatchLog};

const BINS: usize = 10;

/// How three models forecast the end of a log. A match of more than two teams is scored by its pairs of
/// teams, and counts as much as any other.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Backtest {
    /// The model that was fitted on the matches before.
    pub fit: Fitted,
    /// The number of matches forecast.
    pub scored: usize,
    /// The forecasts of the fitted model.
    pub fitted: Score,
    /// Those of the published model, which expects no draws if the matches before had none.
    pub published: Score,
    /// Those of Elo, with its K-factor, draw margin and home advantage fitted on the matches before.
    pub elo: Score,
}

/// How good one model's forecasts were.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Score {
    /// The mean of minus the log of the probability given to what happened.
    pub log_loss: f64,
    /// How often the outcome given the highest probability happened. Outcomes that tie for it share the credit.
    pub accuracy: f64,
    /// The mean gap between a forecast probability and how often outcomes in its bin happened.
    pub calibration_error: f64,
    /// The log loss less Elo's: below 0 is better.
    pub versus_elo: f64,
    /// The standard error of that difference, if more than one match was scored.
    pub standard_error: Option<f64>,
    /// The forecasts of all outcomes, in tenths of probability. Empty tenths are left out.
    pub calibration: Vec<Bin>,
}

/// Forecasts of about one probability.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Bin {
    /// Where the bin starts: 0, 0.1 and so on.
    pub from: f64,
    /// Their mean probability.
    pub forecast: f64,
    /// The share that happened.
    pub observed: f64,
    /// Their number.
    pub count: f64,
}

impl Backtest {
    /// Runs the fitted, the published and the Elo model through the log, and scores them from `first` on.
    pub(super) fn run<K>(
        log: &MatchLog<K>,
        first: usize,
        (fitted, published, elo): (Filter<f64>, Filter<f64>, Baseline<f64>),
        fit: Fitted,
    ) -> Result<Self, Error> {
        let elo = Record::of(elo, log, first)?;
        Ok(Self {
            fit,
            scored: elo.losses.len(),
            fitted: Record::of(fitted, log, first)?.score(&elo),
            published: Record::of(published, log, first)?.score(&elo),
            elo: elo.score(&elo),
        })
    }
}

#[derive(Default)]
struct Record {
    /// For each match.
    losses: Vec<f64>,
    hits: f64,
    /// Sums, rather than means.
    bins: [Bin; BINS],
}

impl Record {
    fn of<K>(mut model: impl Forecaster<f64>, log: &MatchLog<K>, first: usize) -> Result<Self, Error> {
        let (mut record, mut pairs, mut performances) = (Self::default(), Pairs::default(), Vec::new());
        Referee::with(|referee| {
            for game in log.matches() {
                pairs.fill(game);
                performances.clear();
                model.forecast(game, &mut performances);
                if game.index() >= first {
                    // A loss, a draw and a win, by twice their score.
                    let outcomes = if model.draw_margin(2) > 0.0 { &[0, 1, 2][..] } else { &[0, 2] };
                    let share = 1.0 / pairs.list.len() as f64;
                    let losses = pairs.list.iter().map(|pair| {
                        let mut log_chances = [f64::NEG_INFINITY; 3];
                        for &outcome in outcomes {
                            log_chances[outcome] =
                                model.log_chance(&performances, pair, outcome as f64 / 2.0);
                        }
                        record.add(log_chances, (2.0 * pair.score) as usize, share)
                    });
                    let loss = losses.sum();
                    record.losses.push(loss);
                }
                model.learn(referee, game, &pairs).map_err(Error::in_match(game.index()))?;
            }
            Ok(record)
        })
    }

    /// Takes in one forecast with this weight, and returns its loss.
    fn add(&mut self, log_chances: [f64; 3], happened: usize, weight: f64) -> f64 {
        let highest = log_chances.into_iter().fold(f64::NEG_INFINITY, f64::max);
        let is_favourite = |log_chance: f64| log_chance > highest - 1e-12;
        if is_favourite(log_chances[happened]) {
            self.hits += weight / log_chances.into_iter().filter(|&each| is_favourite(each)).count() as f64;
        }
        for (outcome, chance) in log_chances.map(Number::exp).into_iter().enumerate() {
            // A draw in a game that has none would fill the first bin with sure things.
            if outcome != 1 || outcome == happened || chance > 1e-3 {
                let bin = &mut self.bins[((chance * BINS as f64) as usize).min(BINS - 1)];
                bin.forecast += weight * chance;
                bin.observed += weight * f64::from(outcome == happened);
                bin.count += weight;
            }
        }
        -weight * log_chances[happened]
    }

    fn score(&self, elo: &Self) -> Score {
        let matches = self.losses.len() as f64;
        let differences = || self.losses.iter().zip(&elo.losses).map(|(ours, theirs)| ours - theirs);
        let versus_elo = differences().sum::<f64>() / matches;
        let squares: f64 = differences().map(|difference| (difference - versus_elo).powi(2)).sum();
        let total = |part: fn(&Bin) -> f64| self.bins.iter().map(part).sum::<f64>();
        let mean = |(index, &Bin { forecast, observed, count, .. }): (usize, &Bin)| {
            let from = index as f64 / BINS as f64;
            (count > 0.0).then(|| Bin { from, forecast: forecast / count, observed: observed / count, count })
        };
        Score {
            log_loss: self.losses.iter().sum::<f64>() / matches,
            accuracy: self.hits / matches,
            calibration_error: total(|bin| (bin.forecast - bin.observed).abs()) / total(|bin| bin.count),
            versus_elo,
            standard_error: (matches > 1.0).then(|| (squares / (matches - 1.0) / matches).sqrt()),
            calibration: self.bins.iter().enumerate().filter_map(mean).collect(),
        }
    }
}
