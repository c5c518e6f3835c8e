//! The models that a fit chooses among: which parameters are free, and their priors.
//!
//! Skills are in units of beta, times in units of a player's usual rest, and scores in units of the usual
//! margin. The priors are wide, and decide the result only for a small log.

use factorgraph::numerics::Number;

use super::prior::Prior;
use super::survey::{ScoreScale, Survey};
use crate::Parameter::{self, *};
use crate::{Error, Parameters, TrueSkill};

#[derive(Clone)]
pub(super) struct Space {
    /// The values of the parameters that are not free.
    fixed: Parameters,
    pub axes: Vec<(Parameter, Prior)>,
    /// Gives margins their unit, unless that is held.
    scores: Option<ScoreScale>,
}

/// The terms that stay only if the log supports them, by their switches, in the order they are tested. The
/// head count is not among them: between uneven teams, leaving it out is a claim like any other value.
pub(super) const OPTIONAL: [Parameter; 9] = [
    DrawRate,
    DrawCrowding,
    Decay,
    NewcomerRate,
    Improvement,
    ContextSigma,
    MarginWeight,
    HomeAdvantage,
    Gamma,
];

impl Space {
    /// Every term that the surveyed matches could show.
    pub fn new(survey: &Survey, held: &[(Parameter, f64)]) -> Self {
        let mut fixed = Parameters { draw_probability: survey.unseen_draws(), ..Parameters::default() };
        fixed.draw_share = survey.draw_share().unwrap_or(fixed.draw_share);
        held.iter().for_each(|&(parameter, value)| fixed[parameter] = value);
        let is_held = |parameter| held.iter().any(|held| held.0 == parameter);
        let Parameters { mu, beta, .. } = fixed;
        let (has_rests, has_scores) = (survey.rest > 0.0, survey.scores.is_some());
        // A draw probability that is held is meant to stay as it is.
        let has_draws = survey.draw_share().is_some() && !is_held(DrawProbability);
        let rest = survey.rest.clamp(1e-50, 1e50);
        let candidates = [
            (true, Sigma, Prior::vanishing(beta)),
            (true, Tau, Prior::log_normal(0.02 * beta, 1.2)),
            (has_rests, Gamma, Prior::log_normal(0.04 * beta / rest.sqrt(), 1.2)),
            (survey.has_home, HomeAdvantage, Prior::normal(0.0, 0.5 * beta)),
            (survey.has_uneven_teams, HeadCount, Prior::normal(2.0 * beta - mu, 3.0 * beta)),
            (survey.has_contexts, ContextSigma, Prior::log_normal(0.3 * beta, 1.0)),
            (true, Improvement, Prior::normal(0.0, beta)),
            (true, ImprovementMatches, Prior::log_normal(20.0, 1.0)),
            (has_rests, Decay, Prior::log_normal(0.2 * beta, 1.2)),
            (has_rests, DecayDays, Prior::log_normal(10.0 * rest, 1.2)),
            (true, NewcomerRate, Prior::logit_normal(0.01, 1.0, 1.5)),
            (true, NewcomerOffset, Prior::normal(0.0, beta)),
            (has_draws && survey.has_crowds, DrawCrowding, Prior::logit_normal(1.0, 3.0, 1.5)),
            (has_draws, DrawRate, Prior::logit_normal(0.005, 0.5, 1.5)),
            (has_scores, MarginWeight, Prior::log_normal(0.5, 1.5)),
            (has_scores, MarginSlope, Prior::log_normal(beta, 1.0)),
            // This axis is the slope plus the bonus: the lead that the usual win stands for, which is positive.
            (has_scores, MarginBonus, Prior::log_normal(1.5 * beta, 0.5)),
            (has_scores, MarginPower, Prior::logit_normal(0.75, 1.5, 1.0)),
            (has_scores, MarginRelative, Prior::logit_normal(0.3, 1.0, 2.0)),
        ];
        let offered =
            candidates.into_iter().filter(|axis| axis.0).map(|(_, parameter, prior)| (parameter, prior));
        let mut axes: Vec<_> =
            offered.chain(survey.draw_prior().map(|prior| (DrawProbability, prior))).collect();
        let is_off = |switch| is_held(switch) && fixed[switch] == 0.0;
        axes.retain(|&(parameter, _)| !is_held(parameter) && !parameter.switch().is_some_and(is_off));
        Self { fixed, axes, scores: survey.scores.filter(|_| !is_held(MarginUnit)) }
    }

    /// The model at a point, which has a coordinate for each axis.
    pub fn model(&self, point: &[f64]) -> Result<TrueSkill, Error> {
        let mut parameters = self.fixed;
        self.axes
            .iter()
            .zip(point)
            .for_each(|(&(parameter, prior), &z)| parameters[parameter] = prior.value(z));
        if self.axes.iter().any(|axis| axis.0 == MarginBonus) {
            parameters.margin_bonus -= parameters.margin_slope;
        }
        if let Some(ScoreScale { margin, total }) = self.scores.filter(|_| parameters.margin_weight > 0.0) {
            parameters.margin_unit = margin / Number::exp(parameters.margin_relative * Number::ln(total));
        }
        TrueSkill::new(parameters)
    }

    /// The space without a term, and a point's place in it; `None` if the term's switch is not free.
    pub fn without(&self, switch: Parameter, point: &[f64]) -> Option<(Self, Vec<f64>)> {
        self.axes.iter().find(|axis| axis.0 == switch)?;
        let stays = |parameter: Parameter| parameter != switch && parameter.switch() != Some(switch);
        let (axes, point) = self.axes.iter().zip(point).filter(|(axis, _)| stays(axis.0)).unzip();
        Some((Self { axes, ..self.clone() }, point))
    }
}
