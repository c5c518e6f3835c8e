//! Choices about message passing.

use crate::Error;
use crate::graph::{Handle, Variable};
use crate::schedule::Schedule;

/// How messages are passed. The defaults suit most graphs.
///
/// ```
/// use factorgraph::{Schedule, Settings};
///
/// let settings = Settings::new().schedule(Schedule::Flooding).damping(0.5).max_sweeps(200);
/// ```
#[derive(Clone, Debug)]
pub struct Settings {
    pub(crate) schedule: Schedule,
    pub(crate) tolerance: f64,
    pub(crate) max_sweeps: usize,
    pub(crate) damping: Option<f64>,
    pub(crate) accelerate: bool,
    pub(crate) query: Option<Vec<Handle>>,
    /// Max-product in place of sum-product.
    pub(crate) maximising: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        let schedule = Schedule::Automatic;
        Self {
            schedule,
            tolerance: 1e-9,
            max_sweeps: 1000,
            damping: None,
            accelerate: true,
            query: None,
            maximising: false,
        }
    }

    /// The order of messages; [`Schedule::Automatic`] by default.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// How far from the fixed point any marginal may be estimated to be when a run stops: in standard
    /// deviations for a real variable, and in probability for a discrete one. 1e-9 by default.
    ///
    /// A run also stops once a sweep changes nothing beyond rounding, since it can get no closer.
    /// [`Ending::error`](crate::Ending::error) then says how close that is. If it is 0.1 or more, the run
    /// has not converged.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The number of sweeps after which a run fails as not converged; 1,000 by default.
    pub fn max_sweeps(self, max_sweeps: usize) -> Self {
        Self { max_sweeps, ..self }
    }

    /// Fixes the share of the old messages that each sweep keeps, from 0 up to but not including 1. By
    /// default it starts at 0 and rises when the run oscillates.
    pub fn damping(self, damping: f64) -> Self {
        Self { damping: Some(damping), ..self }
    }

    /// Whether Gaussian messages that converge slowly are extrapolated (Anderson acceleration); on by
    /// default.
    pub fn accelerate(self, accelerate: bool) -> Self {
        Self { accelerate, ..self }
    }

    /// Adds to the variables whose marginals each solve computes and checks, which by default are all.
    /// Other marginals are then computed when asked for.
    pub fn query<F>(mut self, variables: impl IntoIterator<Item = Variable<F>>) -> Self {
        self.query.get_or_insert_default().extend(variables.into_iter().map(|variable| variable.handle));
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let reason = if !(0.0..f64::INFINITY).contains(&self.tolerance) {
            format!("the tolerance must be finite and not negative, not {}", self.tolerance)
        } else if let Some(damping) = self.damping.filter(|damping| !(0.0..1.0).contains(damping)) {
            format!("the damping must be at least 0 and below 1, not {damping}")
        } else if self.max_sweeps == 0 {
            "at least one sweep must be allowed".into()
        } else {
            return Ok(());
        };
        Err(Error::InvalidSettings(reason))
    }
}
