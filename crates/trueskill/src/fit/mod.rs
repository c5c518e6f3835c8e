//! Learning a model from a log, and testing it on matches that it has not seen.

mod backtest;
mod baseline;
mod forecaster;
mod prior;
mod search;
mod slope;
mod space;
mod survey;

use std::borrow::Borrow;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Range, RangeInclusive};

use factorgraph::numerics::Lanes;

pub use backtest::{Backtest, Bin, Score};
use baseline::Baseline;
use search::Summit;
use slope::Slope;
use space::{OPTIONAL, Space};
use survey::Survey;

use crate::filter::{Filter, Refereed};
use crate::terms::Terms;
use crate::{Error, MatchLog, Parameter, Parameters, Rating, TrueSkill};

/// A longer log is fitted on its latest matches, as many as have this many appearances of players.
const MOST_APPEARANCES: usize = 600_000;

/// A term stays if it raises the log evidence by this much.
const LEAST_SUPPORT: f64 = 1.0;

/// Learns the parameters of a model, and which terms it should have, from a log.
///
/// The result is the model whose forecast of each match, from the matches before it, is most probable under
/// wide priors. Mu and beta only set the scale of ratings, and keep their values.
///
/// ```
/// use trueskill::{Fit, Match, MatchLog};
///
/// // Four teams of equal skill, and the one at home wins four times in five.
/// let game = |round: u32| Match::win(round % 4, (round + 1 + round / 4 % 3) % 4).home(usize::from(round % 5 == 0));
/// let log = MatchLog::from_matches((0..300).map(game))?;
/// assert!(Fit::new(&log).run()?.model.parameters().home_advantage > 3.0);
///
/// let backtest = Fit::new(&log).backtest(0.3)?;
/// assert!(backtest.fitted.log_loss < backtest.published.log_loss);
/// # Ok::<(), trueskill::Error>(())
/// ```
pub struct Fit<'a, K> {
    log: &'a MatchLog<K>,
    priors: Vec<(u32, Rating)>,
    held: Vec<(Parameter, f64)>,
    progress: Box<dyn FnMut(usize, f64) + 'a>,
}

/// A model that was learned from a log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted {
    /// The model.
    pub model: TrueSkill,
    /// The number of matches that it was fitted on.
    pub matches: usize,
    /// The mean log loss of its forecasts of those matches.
    pub log_loss: f64,
    /// The terms that were tried and left out, by the parameter that would turn each on.
    pub unsupported: Vec<Parameter>,
    intervals: Vec<(Parameter, RangeInclusive<f64>)>,
}

impl Fitted {
    /// A 95% interval for a parameter, if it was learned. The margin's bonus and unit follow from other
    /// values, and have none.
    pub fn interval(&self, parameter: Parameter) -> Option<RangeInclusive<f64>> {
        self.intervals.iter().find(|known| known.0 == parameter).map(|known| known.1.clone())
    }
}

impl<'a, K> Fit<'a, K> {
    /// A fit of everything to a log.
    pub fn new(log: &'a MatchLog<K>) -> Self {
        Self { log, priors: Vec::new(), held: Vec::new(), progress: Box::new(|_, _| ()) }
    }

    /// Keeps a parameter at a value.
    #[must_use]
    pub fn hold(mut self, parameter: Parameter, value: f64) -> Self {
        self.held.push((parameter, value));
        self
    }

    /// Gives a player a rating before their first match. A player who is not in the log changes nothing.
    #[must_use]
    pub fn prior<Q: Hash + Eq + ?Sized>(mut self, key: &Q, rating: Rating) -> Self
    where
        K: Borrow<Q> + Hash + Eq + Debug,
    {
        self.priors.extend(self.log.id(key).map(|id| (id, rating)));
        self
    }

    /// After each pass over the log, tells `progress` the pass's number and the lowest log loss so far.
    #[must_use]
    pub fn on_progress(mut self, progress: impl FnMut(usize, f64) + 'a) -> Self {
        self.progress = Box::new(progress);
        self
    }

    /// Fits the whole log. That takes a few dozen passes over it, or over its latest 600,000 appearances
    /// of players.
    pub fn run(mut self) -> Result<Fitted, Error> {
        let matches = self.latest(self.log.len());
        self.learn(&Survey::new(self.log, matches.clone()), matches)
    }

    /// Fits the log but for a share at its end, and then forecasts each of those matches before learning it.
    /// The published model and a tuned Elo do the same.
    pub fn backtest(mut self, holdout: f64) -> Result<Backtest, Error> {
        if !(holdout > 0.0 && holdout < 1.0) {
            return Err(Error::InvalidNumber {
                what: "the holdout",
                expected: "between 0 and 1",
                value: holdout,
            });
        }
        let (log, scored) = (self.log, (self.log.len() as f64 * holdout).round() as usize);
        if scored == 0 || scored == log.len() {
            return Err(Error::TooFewMatches { matches: log.len() });
        }
        let matches = self.latest(log.len() - scored);
        let survey = Survey::new(log, matches.clone());
        let fitted = self.learn(&survey, matches.clone())?;

        let elo = |points: &[Vec<f64>]| Ok(Baseline::<Lanes>::new(&survey, log.player_count(), points));
        let slope_at = &mut |point: &[f64]| Slope::at(point, log, matches.clone(), elo);
        let tuned = Summit::climb(vec![0.0; baseline::AXES], f64::NEG_INFINITY, slope_at)?.point;
        let elo = Baseline::new(&survey, log.player_count(), &[tuned]);
        let published = self.filter(&[published_like(&fitted.model, &survey)?]);
        Backtest::run(log, matches.end, (self.filter(&[fitted.model]), published, elo), fitted)
    }

    /// The matches before `end` that are fitted.
    fn latest(&self, end: usize) -> Range<usize> {
        let cut = self.log.appearances_before(end).saturating_sub(MOST_APPEARANCES);
        (0..end).rev().take_while(|&index| self.log.appearances_before(index + 1) > cut).last().unwrap_or(0)
            ..end
    }

    fn filter<N: Refereed>(&self, models: &[TrueSkill]) -> Filter<N> {
        Filter::new(Terms::new(models), self.log.player_count(), &self.priors)
    }

    /// Fits every term, and then tries to do without each in turn.
    fn learn(&mut self, survey: &Survey, matches: Range<usize>) -> Result<Fitted, Error> {
        self.priors.iter().try_for_each(|(_, rating)| rating.check())?;
        let log_loss = |slope: &Slope| -slope.log_likelihood / slope.comparisons.max(1.0);
        let (mut passes, mut lowest) = (0, f64::INFINITY);
        let mut space = Space::new(survey, &self.held);
        let mut climb = |space: &Space, start: Vec<f64>, hopeless: f64| {
            Summit::climb(start, hopeless, &mut |point| {
                let slope = Slope::at(point, self.log, matches.clone(), |points| {
                    let models = points.iter().map(|point| space.model(point));
                    Ok(self.filter::<Lanes>(&models.collect::<Result<Vec<_>, _>>()?))
                })?;
                (passes, lowest) = (passes + 1, lowest.min(log_loss(&slope)));
                (self.progress)(passes, lowest);
                Ok(slope)
            })
        };

        let mut best = climb(&space, vec![0.0; space.axes.len()], f64::NEG_INFINITY)?;
        let mut unsupported = Vec::new();
        for switch in OPTIONAL {
            let Some((smaller, start)) = space.without(switch, &best.point) else { continue };
            let enough = best.log_evidence() - LEAST_SUPPORT;
            if let Some(summit) =
                climb(&smaller, start, enough).ok().filter(|summit| summit.log_evidence() > enough)
            {
                (space, best) = (smaller, summit);
                unsupported.push(switch);
            }
        }

        let intervals =
            space.axes.iter().zip(&best.point).enumerate().map(|(axis, (&(parameter, prior), z))| {
                let reach = 1.96 * best.deviation(axis);
                (parameter, prior.value(z - reach)..=prior.value(z + reach))
            });
        Ok(Fitted {
            model: space.model(&best.point)?,
            matches: matches.len(),
            log_loss: log_loss(&best.slope),
            unsupported,
            intervals: intervals.filter(|(parameter, _)| *parameter != Parameter::MarginBonus).collect(),
        })
    }
}

/// The published model on the scale of another, so that both can share starting ratings. It expects no
/// draws if the fitted matches had none.
fn published_like(model: &TrueSkill, survey: &Survey) -> Result<TrueSkill, Error> {
    let (published, &Parameters { mu, beta, .. }) = (Parameters::default(), model.parameters());
    let scale = beta / published.beta;
    let draw_probability = survey.draw_prior().map_or(survey.unseen_draws(), |_| published.draw_probability);
    let (sigma, tau) = (published.sigma * scale, published.tau * scale);
    TrueSkill::new(Parameters { mu, sigma, beta, tau, draw_probability, ..published })
}
