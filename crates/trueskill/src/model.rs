//! A model whose parameters are known to be valid.

use factorgraph::Gaussian;
use factorgraph::numerics::{Mask, Number, normal_central_quantile};

use crate::{Error, Parameters, Rating};

/// The TrueSkill model, with valid parameters.
///
/// Its own methods rate single matches, of which they know only the teams and ranks. The terms that need
/// times, scores, venues or a player's past take effect in a [`League`](crate::League) or a
/// [`History`](crate::History).
///
/// ```
/// use trueskill::{Parameters, TrueSkill};
///
/// let tennis = TrueSkill::new(Parameters { draw_probability: 0.0, ..Parameters::default() })?;
/// # Ok::<(), trueskill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Parameters", into = "Parameters")
)]
pub struct TrueSkill {
    parameters: Parameters,
    /// The draw margin, divided by the square root of the number of players on both teams.
    unit_margin: f64,
    has_terms: bool,
}

impl TrueSkill {
    /// The model with these parameters, if they are valid.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        parameters.check()?;
        Ok(Self::unchecked(parameters))
    }

    fn unchecked(parameters: Parameters) -> Self {
        Self {
            parameters,
            unit_margin: normal_central_quantile(parameters.draw_probability) * parameters.beta,
            has_terms: parameters.in_use().any(|(parameter, _)| parameter.switch().is_some()),
        }
    }

    /// The parameters.
    #[inline]
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Whether any term is on that the published model lacks, other than drift by time.
    #[inline]
    pub fn has_terms(&self) -> bool {
        self.has_terms
    }

    /// The rating of a new player.
    #[inline]
    pub fn newcomer(&self) -> Rating {
        Rating { mu: self.parameters.mu, sigma: self.parameters.sigma }
    }

    /// How close two teams' performances must be for a draw, given the number of players on both.
    #[inline]
    pub fn draw_margin(&self, players: usize) -> f64 {
        self.unit_margin * (players as f64).sqrt()
    }

    /// What multiplies the draw margin between neighbours in a match of this many teams.
    #[inline(always)]
    pub(crate) fn crowding(&self, teams: usize) -> f64 {
        crowding(self.parameters.draw_crowding, teams)
    }

    /// The variance of a performance about the skill.
    #[inline(always)]
    pub(crate) fn noise(&self) -> f64 {
        self.parameters.beta * self.parameters.beta
    }

    /// The variance of the drift before a match that comes this many days after the player's last.
    #[inline(always)]
    pub(crate) fn drift<N: Number>(&self, days: N) -> N {
        let Parameters { tau, gamma, .. } = self.parameters;
        days * (gamma * gamma) + tau * tau
    }

    /// The belief about a skill as a match begins.
    #[inline(always)]
    pub(crate) fn prior(&self, rating: Rating, days: f64) -> Gaussian {
        Gaussian::from_mean_deviation(rating.mu, rating.sigma).widened(self.drift(days))
    }
}

/// (2 / teams) to a power.
#[inline(always)]
pub(crate) fn crowding<N: Number>(power: N, teams: usize) -> N {
    if teams == 2 || power.equals(0.0).all() {
        N::one()
    } else {
        (power * Number::ln(2.0 / teams as f64)).exp()
    }
}

impl Default for TrueSkill {
    fn default() -> Self {
        Self::unchecked(Parameters::default())
    }
}

impl TryFrom<Parameters> for TrueSkill {
    type Error = Error;

    fn try_from(parameters: Parameters) -> Result<Self, Error> {
        Self::new(parameters)
    }
}

impl From<TrueSkill> for Parameters {
    fn from(model: TrueSkill) -> Self {
        model.parameters
    }
}
