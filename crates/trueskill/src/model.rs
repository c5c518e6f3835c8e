//! The model's parameters.

use factorgraph::Gaussian;
use factorgraph::numerics::{Number, normal_central_quantile};

use crate::error::Allowed;
use crate::{Error, Rating};

/// The numbers that define a model. The default has the published values.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
pub struct Parameters {
    /// The mean of a new player's skill.
    pub mu: f64,
    /// The standard deviation of a new player's skill.
    pub sigma: f64,
    /// The standard deviation of a performance about the skill.
    pub beta: f64,
    /// The standard deviation of the drift in skill before each of a player's matches, the first too.
    pub tau: f64,
    /// The standard deviation of the drift per square root of a day since the player's last match.
    pub gamma: f64,
    /// The chance of a draw between players known to be equal.
    pub draw_probability: f64,
}

impl Default for Parameters {
    fn default() -> Self {
        Self {
            mu: 25.0,
            sigma: 25.0 / 3.0,
            beta: 25.0 / 6.0,
            tau: 25.0 / 300.0,
            gamma: 0.0,
            draw_probability: 0.1,
        }
    }
}

/// The TrueSkill model, with valid parameters.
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
}

impl TrueSkill {
    /// The model with these parameters, if they are valid.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        Rating { mu: parameters.mu, sigma: parameters.sigma }.check()?;
        Allowed::Deviation.check("beta", parameters.beta)?;
        Allowed::NotNegative.check("tau", parameters.tau)?;
        Allowed::NotNegative.check("gamma", parameters.gamma)?;
        Allowed::BelowOne.check("the draw probability", parameters.draw_probability)?;
        Ok(Self::unchecked(parameters))
    }

    fn unchecked(parameters: Parameters) -> Self {
        Self {
            parameters,
            unit_margin: normal_central_quantile(parameters.draw_probability) * parameters.beta,
        }
    }

    /// The parameters.
    #[inline]
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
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
