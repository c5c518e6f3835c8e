//! Any function of one real variable, given as a closure.
//!
//! The message is the Gaussian with the moments of cavity times likelihood, over the cavity. The moments
//! come from quadrature.

use std::f64::consts::PI;
use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::numerics::quadrature::{self, Moments, Peak};
use crate::numerics::{Mask, Number};
use crate::{Check, Context, Error, Factor, Gaussian, Ports, Real};

/// A likelihood of one real variable, given by its logarithm. The variable needs a prior.
///
/// The function may have steps, kinks and a few peaks, and may be far narrower than the prior or far from
/// it. Where it returns NaN the likelihood is zero. Compute it in logarithms throughout: a narrow peak
/// is found by the slopes that lead to it, and one that has none needs a [hint](Self::near).
///
/// ```
/// use factorgraph::FactorGraph;
/// use factorgraph::factors::{Likelihood, Prior};
///
/// let mut graph = FactorGraph::new();
/// let log_rate = graph.real("log rate");
/// graph.add(Prior::from_mean_variance(0.0, 100.0), log_rate)?;
/// graph.add(Likelihood::poisson(20), log_rate)?;
/// // The next event came after 0.05 units of time.
/// graph.add(Likelihood::new(|x| x - 0.05 * x.exp()), log_rate)?;
/// assert!((graph.infer()?.marginal(log_rate)?.mean().exp() - 20.0).abs() < 1.0);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone)]
pub struct Likelihood {
    log_density: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
    landmarks: SmallVec<[Peak; 1]>,
    flaw: Option<&'static str>,
}

impl Likelihood {
    /// The likelihood whose logarithm is `log_density`. Constant terms matter only to the evidence.
    ///
    /// The function is called at once on numbers from -10¹⁰ to 10¹⁰ and beyond, and must not panic.
    pub fn new(log_density: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self {
            landmarks: quadrature::survey(&log_density, None),
            log_density: Arc::new(log_density),
            flaw: None,
        }
    }

    /// Names a point on a narrow peak that stands on level ground, such as the middle of a narrow box.
    #[must_use]
    pub fn near(self, x: f64) -> Self {
        Self { landmarks: quadrature::survey(&*self.log_density, Some(x)), ..self }
    }

    /// A label that is true with probability 1 / (1 + e⁻ˣ).
    pub fn logistic(label: bool) -> Self {
        let sign = if label { 1.0 } else { -1.0 };
        // It has no peak to survey.
        let log_density = move |x: f64| (sign * x).min(0.0) - Number::ln(1.0 + Number::exp(-x.abs()));
        Self { log_density: Arc::new(log_density), landmarks: SmallVec::new(), flaw: None }
    }

    /// A count from the Poisson distribution with rate eˣ.
    pub fn poisson(count: u64) -> Self {
        let count = count as f64;
        // Measured from the peak, so that large counts do not cancel.
        let peak = libm::log(count.max(1.0));
        let height = count * peak - count.max(1.0) - libm::lgamma(count + 1.0);
        Self::new(move |x| height + count * (x - peak) - count.max(1.0) * libm::expm1(x - peak))
    }

    /// A reading of x with Student's t noise, which an outlier cannot drag far.
    pub fn student_t(reading: f64, scale: f64, degrees_of_freedom: f64) -> Self {
        let (power, spread) = (0.5 * (degrees_of_freedom + 1.0), scale * scale * degrees_of_freedom);
        let height = libm::lgamma(power) - libm::lgamma(power - 0.5) - 0.5 * libm::log(PI * spread);
        let valid = reading.is_finite() && scale > 0.0 && degrees_of_freedom > 0.0 && height.is_finite();
        Self {
            flaw: (!valid).then_some(
                "the reading must be finite, and the scale and degrees of freedom positive and finite",
            ),
            ..Self::new(move |x| height - power * libm::log1p((x - reading) * (x - reading) / spread))
        }
    }

    fn tilt(&self, cavity: Gaussian) -> Moments {
        let (mean, variance) = (cavity.mean(), cavity.variance());
        if cavity.is_proper() {
            return quadrature::tilted(mean, variance, &*self.log_density, &self.landmarks);
        }
        let log_mass =
            if cavity.is_point() { quadrature::finite_or_zero((self.log_density)(mean)) } else { 0.0 };
        Moments { log_mass, mean, variance }
    }
}

impl fmt::Debug for Likelihood {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Likelihood").finish_non_exhaustive()
    }
}

impl Factor for Likelihood {
    type Scope = Real;

    fn send<N: Number>(&self, x: Ports<'_, Self, N>, context: &Context<'_, N>) {
        let mut message = Gaussian::flat();
        for lane in 0..N::LANES {
            let cavity = x.cavity().lane(lane);
            let Moments { log_mass, mean, variance } = self.tilt(cavity);
            if log_mass == f64::NEG_INFINITY {
                context.doubt(Mask::splat(true));
            } else {
                message.set_lane(lane, Gaussian::from_mean_variance(mean, variance) / cavity);
            }
        }
        x.send(message);
    }

    fn log_evidence<N: Number>(&self, x: Ports<'_, Self, N>, _: &Context<'_, N>) -> N {
        N::from_fn(|lane| self.tilt(x.cavity().lane(lane)).log_mass)
    }

    fn check(&self, check: &mut Check<'_>) -> Result<(), Error> {
        self.flaw.map_or(Ok(()), |flaw| Err(check.reject(flaw)))
    }
}
