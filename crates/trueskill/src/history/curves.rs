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
    points: Vec<Point>,
    /// Where each player's points start, and where the last player's end.
    bounds: Vec<usize>,
    pub(super) sweeps: usize,
    log_evidence: f64,
}

impl Curves {
    /// From points in time order, each with its player's id.
    pub(super) fn new(
        players: usize,
        mut points: Vec<(u32, Point)>,
        sweeps: usize,
        log_evidence: f64,
    ) -> Self {
        points.sort_by_key(|&(id, _)| id);
        let bounds =
            (0..=players).map(|id| points.partition_point(|point| (point.0 as usize) < id)).collect();
        Self { points: points.into_iter().map(|(_, point)| point).collect(), bounds, sweeps, log_evidence }
    }

    /// The curve of the player with this id in the [log](crate::History::log), oldest first. It is empty for
    /// a player with no matches.
    pub fn of(&self, id: u32) -> &[Point] {
        self.bounds.get(id as usize..id as usize + 2).map_or(&[], |ends| &self.points[ends[0]..ends[1]])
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

    pub(super) fn widest(&self) -> f64 {
        self.points.iter().map(|point| point.rating.sigma).fold(0.0, f64::max)
    }
}
