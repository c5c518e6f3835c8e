use std::fmt;

use factorgraph::Posterior;

use crate::draw::graph::Scene;
use crate::draw::{convergence, projection};
use crate::trace::{Step, Sweep, Trace};
use crate::{page, text};

/// A recorded run. Printing it gives the text trace: each message with its rule and the numbers put in.
#[derive(Clone, Debug)]
pub struct Explanation {
    pub(crate) trace: Trace,
    pub(crate) posterior: Posterior,
}

impl Explanation {
    /// One self-contained page that steps through the run. `#12` in its address opens it after step 12.
    pub fn html(&self) -> String {
        page::html(&self.trace)
    }

    /// The graph with its final beliefs.
    pub fn svg(&self) -> String {
        Scene::new(&self.trace).picture(usize::MAX, false).standalone()
    }

    /// The graph just after `steps()[index]`, with that step's edges lit.
    pub fn step_svg(&self, index: usize) -> Option<String> {
        (index < self.trace.steps.len())
            .then(|| Scene::new(&self.trace).picture(index + 1, true).standalone())
    }

    /// The cavity, true factor, product, Gaussian fit and message of `steps()[index]`, if it matches moments.
    pub fn moment_matching_svg(&self, index: usize) -> Option<String> {
        Some(projection::picture(&self.trace, self.trace.steps.get(index)?)?.standalone())
    }

    /// The step size and the true error by sweep, if there was more than one.
    pub fn convergence_svg(&self) -> Option<String> {
        Some(convergence::picture(&self.trace.sweeps)?.standalone())
    }

    /// The steps in order, each of which prints on its own.
    pub fn steps(&self) -> &[Step] {
        &self.trace.steps
    }

    /// The sweeps in order; none if each message was sent once.
    pub fn sweeps(&self) -> &[Sweep] {
        &self.trace.sweeps
    }

    /// The beliefs at the end. Its [ending](Posterior::ending) says whether they converged.
    pub fn posterior(&self) -> &Posterior {
        &self.posterior
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        text::write(&self.trace, f)
    }
}
