//! Elo ratings in their Gaussian form, as the baseline that TrueSkill is compared with.

use std::f64::consts::{PI, SQRT_2};

use factorgraph::numerics::{Number, normal_cdf};

use crate::error::Allowed;
use crate::{Error, Outcome};

/// The Elo system with Gaussian performances: a rating is one number, and every match moves it by a
/// fixed multiple of the surprise.
///
/// ```
/// use trueskill::{Elo, Outcome};
///
/// let (winner, loser) = Elo::default().rate(1500.0, 1500.0, Outcome::Win)?;
/// assert_eq!((winner.round(), loser.round()), (1512.0, 1488.0));
/// # Ok::<(), trueskill::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Elo {
    /// The weight of a new result against the old rating. The K-factor is `alpha * beta * √π`.
    pub alpha: f64,
    /// The standard deviation of a performance.
    pub beta: f64,
}

impl Default for Elo {
    /// The scale of chess, with a K-factor of about 25.
    fn default() -> Self {
        Self { alpha: 0.07, beta: 200.0 }
    }
}

impl Elo {
    /// The chance that the first player wins, `Φ((first - second) / (√2 beta))`, a draw counting half.
    #[inline]
    pub fn win_probability(&self, first: f64, second: f64) -> Result<f64, Error> {
        Ok(normal_cdf(self.lead(first, second)? / SQRT_2))
    }

    /// Both ratings after a match.
    #[inline]
    pub fn rate(&self, first: f64, second: f64, outcome: Outcome) -> Result<(f64, f64), Error> {
        Allowed::NotNegative.check("alpha", self.alpha)?;
        let score = match outcome {
            Outcome::Win => 1.0,
            Outcome::Draw => 0.5,
            Outcome::Loss => 0.0,
        };
        let gain = self.beta * Self::gain(self.alpha, self.lead(first, second)?, score);
        Ok((first + gain, second - gain))
    }

    /// The first rating less the second, in betas.
    #[inline(always)]
    fn lead(&self, first: f64, second: f64) -> Result<f64, Error> {
        Allowed::Deviation.check("beta", self.beta)?;
        Allowed::Location.check("a rating", first)?;
        Allowed::Location.check("a rating", second)?;
        Ok((first - second) / self.beta)
    }

    /// What a side with this lead gains by this score, both in betas.
    #[inline(always)]
    pub(crate) fn gain<N: Number>(alpha: N, lead: N, score: f64) -> N {
        alpha * PI.sqrt() * (N::from(score) - normal_cdf(lead / SQRT_2))
    }
}
