//! A player's rating, and the outcome of a match between two sides.

use std::fmt;

use factorgraph::Gaussian;

use crate::Error;
use crate::error::Allowed;

/// A Gaussian belief about a player's skill.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rating {
    /// The mean.
    pub mu: f64,
    /// The standard deviation. It must be positive.
    pub sigma: f64,
}

impl Rating {
    /// `mu - 3 sigma`: a skill that the player almost surely has, and the usual order of a leaderboard.
    pub fn conservative(self) -> f64 {
        self.mu - 3.0 * self.sigma
    }

    #[inline(always)]
    pub(crate) fn check(self) -> Result<(), Error> {
        Allowed::Location.check("mu", self.mu)?;
        Allowed::Deviation.check("sigma", self.sigma)
    }
}

impl From<Rating> for Gaussian {
    fn from(rating: Rating) -> Self {
        Self::from_mean_deviation(rating.mu, rating.sigma)
    }
}

impl From<Gaussian> for Rating {
    fn from(belief: Gaussian) -> Self {
        Self { mu: belief.mean(), sigma: belief.deviation() }
    }
}

impl fmt::Display for Rating {
    /// Writes `mu ± sigma`, to the formatter's precision or three decimals.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(3);
        write!(f, "{:.digits$} ± {:.digits$}", self.mu, self.sigma)
    }
}

/// A member of a team: a [`Rating`], or `(rating, weight)` for partial play.
///
/// A team performs the weighted sum of its players, so a weight of 0.5 suits someone who played half the
/// match, and with 0 the result says nothing about them.
pub trait Participant: Copy {
    /// The rating before the match.
    fn rating(self) -> Rating;

    /// The share of the match played.
    #[inline(always)]
    fn weight(self) -> f64 {
        1.0
    }
}

impl Participant for Rating {
    #[inline(always)]
    fn rating(self) -> Rating {
        self
    }
}

impl Participant for (Rating, f64) {
    #[inline(always)]
    fn rating(self) -> Rating {
        self.0
    }

    #[inline(always)]
    fn weight(self) -> f64 {
        self.1
    }
}

/// How a match between two sides ended for the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Outcome {
    /// The first side won.
    Win,
    /// Neither won.
    Draw,
    /// The second side won.
    Loss,
}

impl Outcome {
    /// The ranks of the two sides.
    #[inline]
    pub fn ranks(self) -> [u32; 2] {
        [1 + u32::from(self == Self::Loss), 1 + u32::from(self == Self::Win)]
    }
}
