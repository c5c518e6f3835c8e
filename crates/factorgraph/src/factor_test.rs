//! Checks a factor's rules against numerical integration of the function that it stands for.

use std::fmt;

use crate::numerics::quadrature::{finite_or_zero, survey, tilted};
use crate::numerics::{Lanes, Number};
use crate::{
    Categorical, Discrete, Error, Factor, FactorGraph, FactorId, Gaussian, Real, Run, Settings, Variable,
    Wiring,
};

/// Each further variable multiplies the time by some hundreds.
const MOST_INTEGRATED: usize = 3;

/// A test bench for the author of a [`Factor`] on real and discrete variables.
///
/// Declare each variable with a cavity, and [compare](Self::compare) the factor with its own log density.
/// This checks the evidence and the moments that each message leads to, that an
/// [exact](Factor::EXACT) factor's messages to reals ignore their own cavities, and that lanes agree.
///
/// ```
/// use factorgraph::factors::Probit;
/// use factorgraph::{FactorTest, Gaussian};
///
/// let mut test = FactorTest::new();
/// let x = test.real(Gaussian::from_mean_variance(0.5, 2.0));
/// let above = test.discrete([0.2, 0.8]);
/// test.compare(Probit::new(1.0), (x, above), |at| {
///     if (at.real(x) > 1.0) == (at.state(above) == 1) { 0.0 } else { f64::NEG_INFINITY }
/// })?;
/// # Ok::<(), factorgraph::Mismatch>(())
/// ```
pub struct FactorTest {
    graph: FactorGraph,
    cavities: Vec<Cavity>,
    tolerance: f64,
}

type Function = Box<dyn Fn(&Sample) -> f64>;

enum Cavity {
    Real(Variable<Real>, Gaussian, Option<Function>),
    Discrete(Variable<Discrete>, Vec<f64>),
}

/// A value for each variable of a [`FactorTest`]. Asking about any other variable may panic.
#[derive(Clone, Debug)]
pub struct Sample(smallvec::SmallVec<[f64; 8]>);

impl Sample {
    /// The value of a real variable.
    pub fn real(&self, variable: Variable<Real>) -> f64 {
        self.0[variable.id().index()]
    }

    /// The state of a discrete variable, from 0.
    pub fn state(&self, variable: Variable<Discrete>) -> usize {
        self.0[variable.id().index()] as usize
    }
}

/// Why a factor failed a [`FactorTest`].
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// The factor's rules give a wrong number.
    #[error("{quantity} is {actual}, but should be {expected}")]
    Wrong {
        /// Which number. Variables count from 0, in the order declared.
        quantity: String,
        /// What the factor gives.
        actual: f64,
        /// What it should give.
        expected: f64,
    },
    /// The engine refused the factor, or its messages.
    #[error(transparent)]
    Failed(#[from] Error),
    /// The integral has too many dimensions, or a cavity is flat or improper.
    #[error(
        "a test takes up to {MOST_INTEGRATED} free real variables, and each cavity must be a distribution"
    )]
    Unsupported,
}

impl FactorTest {
    /// A test with no variables and a tolerance of 1e-7.
    pub fn new() -> Self {
        Self { graph: FactorGraph::new(), cavities: Vec::new(), tolerance: 1e-7 }
    }

    /// Sets the largest error allowed: in a mean, in standard deviations; in a variance, relative; and in
    /// a probability or the log evidence, absolute.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Declares a real variable. A [point](Gaussian::point) stands for an observation.
    pub fn real(&mut self, cavity: Gaussian) -> Variable<Real> {
        self.push_real(cavity, None)
    }

    /// Declares a real variable that the factor ties to a function of those declared before it. The log
    /// density then leaves that tie out.
    pub fn output(&mut self, cavity: Gaussian, value: impl Fn(&Sample) -> f64 + 'static) -> Variable<Real> {
        self.push_real(cavity, Some(Box::new(value)))
    }

    fn push_real(&mut self, cavity: Gaussian, value: Option<Function>) -> Variable<Real> {
        let variable = self.graph.real(format_args!("variable {}", self.cavities.len()));
        self.cavities.push(Cavity::Real(variable, cavity, value));
        variable
    }

    /// Declares a discrete variable with a weight for each state.
    pub fn discrete(&mut self, cavity: impl IntoIterator<Item = f64>) -> Variable<Discrete> {
        let weights: Vec<f64> = cavity.into_iter().collect();
        let variable =
            self.graph.discrete(format_args!("variable {}", self.cavities.len()), 0..weights.len());
        self.cavities.push(Cavity::Discrete(variable, weights));
        variable
    }

    /// Compares the factor on these variables with the function whose logarithm is `log_density`.
    pub fn compare<F: Factor>(
        &self,
        factor: F,
        variables: impl Wiring<F::Scope>,
        log_density: impl Fn(&Sample) -> f64,
    ) -> Result<(), Mismatch> {
        let mut graph = self.graph.clone();
        let factor = graph.add(factor, variables)?;
        self.compare_in(graph, factor, F::EXACT, &log_density)
    }

    fn compare_in(
        &self,
        mut graph: FactorGraph,
        factor: FactorId,
        is_exact: bool,
        log_density: &dyn Fn(&Sample) -> f64,
    ) -> Result<(), Mismatch> {
        let mut free = 0;
        for cavity in &self.cavities {
            match cavity {
                Cavity::Real(variable, cavity, None) if cavity.is_point() => {
                    graph.observe(*variable, cavity.mean())?
                }
                Cavity::Real(_, cavity, _) if !cavity.is_proper() => return Err(Mismatch::Unsupported),
                Cavity::Real(variable, cavity, value) => {
                    free += usize::from(value.is_none());
                    graph.set_input(*variable, cavity)?;
                }
                Cavity::Discrete(variable, weights) => {
                    graph.set_input(*variable, &Categorical::from_weights(weights.iter().copied()))?;
                }
            }
        }
        if free > MOST_INTEGRATED {
            return Err(Mismatch::Unsupported);
        }
        let plan = graph.compile(Settings::new())?;
        let (mut run, mut lanes) = (Run::<f64>::new(&plan), Run::<Lanes>::new(&plan));
        run.solve()?;
        lanes.solve()?;

        let origin = Sample(smallvec::smallvec![0.0; self.cavities.len()]);
        let integral = |log_weight: &dyn Fn(&Sample) -> f64| {
            self.log_integral(0, origin.clone(), free < MOST_INTEGRATED, &|at| {
                log_density(at) + log_weight(at)
            })
        };
        let log_evidence = integral(&|_| 0.0);
        let expectation =
            |function: &dyn Fn(&Sample) -> f64| (integral(&|at| function(at).ln()) - log_evidence).exp();
        self.expect(format_args!("the log evidence"), run.log_evidence()?, log_evidence, 1.0)?;
        let last = Lanes::LANES - 1;
        self.expect(
            format_args!("on lanes, the log evidence"),
            lanes.log_evidence()?.lane(last),
            log_evidence,
            1.0,
        )?;

        for (index, cavity) in self.cavities.iter().enumerate() {
            match *cavity {
                Cavity::Real(_, cavity, _) if cavity.is_point() => {}
                Cavity::Real(variable, ..) => {
                    let belief = run.marginal(variable)?;
                    // The mean squares about two points give both moments, and are positive.
                    let unit = belief.deviation().max(f64::MIN_POSITIVE.sqrt());
                    let [below, above] = [-1.0, 1.0].map(|side| {
                        expectation(&|at| ((at.real(variable) - belief.mean()) / unit - side).powi(2))
                    });
                    let shift = (below - above) / 4.0;
                    let (mean, variance) = (
                        belief.mean() + unit * shift,
                        unit * unit * ((below + above) / 2.0 - 1.0 - shift * shift),
                    );
                    for (place, belief) in [("", belief), ("on lanes, ", lanes.marginal_in(last, variable)?)]
                    {
                        self.expect(
                            format_args!("{place}the mean of variable {index}"),
                            belief.mean(),
                            mean,
                            unit,
                        )?;
                        self.expect(
                            format_args!("{place}the variance of variable {index}"),
                            belief.variance(),
                            variance,
                            variance,
                        )?;
                    }
                }
                Cavity::Discrete(variable, ref weights) => {
                    let beliefs =
                        [("", run.marginal(variable)?), ("on lanes, ", lanes.marginal_in(last, variable)?)];
                    for state in 0..weights.len() {
                        let expected = expectation(&|at| f64::from(at.state(variable) == state));
                        for (place, belief) in &beliefs {
                            let quantity =
                                format_args!("{place}the probability of state {state} of variable {index}");
                            self.expect(quantity, belief[state], expected, 1.0)?;
                        }
                    }
                }
            }
        }
        if is_exact { self.compare_under_other_cavities(&mut run, factor) } else { Ok(()) }
    }

    /// Requires that each message to a real stays the same when that variable's cavity changes.
    fn compare_under_other_cavities(&self, run: &mut Run, factor: FactorId) -> Result<(), Mismatch> {
        for (index, cavity) in self.cavities.iter().enumerate() {
            let Cavity::Real(variable, cavity, _) = *cavity else { continue };
            if cavity.is_point() {
                continue;
            }
            let other =
                Gaussian::from_mean_variance(cavity.mean() + cavity.deviation(), 2.0 * cavity.variance());
            let mut beliefs = [other, cavity];
            for belief in &mut beliefs {
                run.set_input(variable, belief)?;
                run.solve()?;
                *belief = cavity * run.message(factor, variable)?;
            }
            let [changed, expected] = beliefs;
            let what = format!("of variable {index}, by an EXACT message sent under another cavity,");
            self.expect(
                format_args!("the mean {what}"),
                changed.mean(),
                expected.mean(),
                expected.deviation(),
            )?;
            self.expect(
                format_args!("the variance {what}"),
                changed.variance(),
                expected.variance(),
                expected.variance(),
            )?;
        }
        Ok(())
    }

    /// The log of the integral of e^`function` times the cavities, over the variables from `index` on.
    fn log_integral(
        &self,
        index: usize,
        at: Sample,
        thorough: bool,
        function: &dyn Fn(&Sample) -> f64,
    ) -> f64 {
        let Some(cavity) = self.cavities.get(index) else { return finite_or_zero(function(&at)) };
        let given = |value: f64| {
            let mut at = at.clone();
            at.0[index] = value;
            self.log_integral(index + 1, at, thorough, function)
        };
        match cavity {
            Cavity::Real(_, cavity, Some(value)) => {
                let value = value(&at);
                cavity.log_density(value) + given(value)
            }
            Cavity::Real(_, cavity, None) if cavity.is_point() => given(cavity.mean()),
            Cavity::Real(_, cavity, None) => {
                let landmarks = if thorough { survey(&given, None) } else { Default::default() };
                tilted(cavity.mean(), cavity.variance(), &given, &landmarks).log_mass
            }
            Cavity::Discrete(_, weights) => {
                let terms =
                    weights.iter().enumerate().map(|(state, weight)| weight.ln() + given(state as f64));
                terms
                    .filter(|&term| term != f64::NEG_INFINITY)
                    .fold(f64::NEG_INFINITY, |sum, term| sum.max(term) + (-(sum - term).abs()).exp().ln_1p())
            }
        }
    }

    fn expect(
        &self,
        quantity: fmt::Arguments<'_>,
        actual: f64,
        expected: f64,
        scale: f64,
    ) -> Result<(), Mismatch> {
        if (actual - expected).abs() <= self.tolerance * scale {
            return Ok(());
        }
        Err(Mismatch::Wrong { quantity: quantity.to_string(), actual, expected })
    }
}

impl Default for FactorTest {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for FactorTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FactorTest({} variables)", self.cavities.len())
    }
}
