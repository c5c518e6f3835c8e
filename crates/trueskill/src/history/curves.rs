//! The result of smoothing.

use crate::Rating;

/// A player's skill at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Point {
    /// The time in days, or the match's number in a log without times.
    pub time: f64,
    /// The skill in the player's last match at that time, given all matches.
    pub rating: Rating,
}

/// Each player's skill at each time they played.
#[derive(Clone, Debug, PartialEq)]
pub struct Curves {
    pub(super) curves: Vec<Vec<Point>>,
    pub(super) sweeps: usize,
    pub(super) log_evidence: f64,
}

impl Curves {
    /// The curve of the player with this id in the [log](crate::History::log), oldest first. It is empty for
    /// a player with no matches.
    pub fn of(&self, id: u32) -> &[Point] {
        self.curves.get(id as usize).map_or(&[], Vec::as_slice)
    }

    /// The number of sweeps, each one pass forward through time and one back.
    pub fn sweeps(&self) -> usize {
        self.sweeps
    }

    /// The log of the joint probability of all results, as expectation propagation estimates it. Under a
    /// model with score margins it includes the density of their readings.
    pub fn log_evidence(&self) -> f64 {
        self.log_evidence
    }
}
