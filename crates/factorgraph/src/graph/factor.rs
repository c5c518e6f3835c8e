//! The trait that every factor implements, the library's own included.

use std::cell::Cell;

use super::check::Check;
use super::decomposition::Decomposition;
use super::handles::Value;
use super::notation::Notation;
use super::ports::Wire;
use super::scope::Scope;
use crate::Error;
use crate::families::Reals;
use crate::numerics::{Mask, Number};

/// A function of some variables, with the rules for its messages and its evidence.
///
/// The rules are generic over the [`Number`] type, so one rule serves a single run and sixteen copies.
/// Mark them `#[inline(always)]` so that they use the processor's vector instructions.
///
/// ```
/// use factorgraph::numerics::Number;
/// use factorgraph::{Context, Factor, FactorGraph, Gaussian, Ports, Real, factors::Prior};
///
/// /// y = x + offset
/// #[derive(Clone)]
/// struct Shift(f64);
///
/// impl Factor for Shift {
///     type Scope = (Real, Real);
///     const EXACT: bool = true;
///
///     #[inline(always)]
///     fn send<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) {
///         let offset = Gaussian::point(N::from(self.0));
///         y.send(x.cavity().plus(offset));
///         x.send(y.cavity().minus(offset));
///     }
///
///     fn log_evidence<N: Number>(&self, (x, y): Ports<Self, N>, _: &Context<N>) -> N {
///         x.cavity().plus(Gaussian::point(N::from(self.0))).log_overlap(y.cavity())
///     }
/// }
///
/// let mut graph = FactorGraph::new();
/// let (x, y) = (graph.real("x"), graph.real("y"));
/// graph.add(Prior::from_mean_variance(1.0, 2.0), x)?;
/// graph.add(Shift(10.0), (x, y))?;
/// assert_eq!(graph.infer()?.marginal(y)?.mean(), 11.0);
/// # Ok::<(), factorgraph::Error>(())
/// ```
pub trait Factor: Clone + Send + Sync + 'static {
    /// The families of the factor's variables, such as `(Real, Real)` or `Vec<Discrete>`.
    type Scope: Scope;

    /// Whether each message is exact, and so does not depend on the cavity of its own port. A factor that
    /// matches moments is not exact, and is revisited until it settles.
    const EXACT: bool = false;

    /// Whether `send` takes maxima in place of sums when the context [asks](Context::is_maximising).
    /// Otherwise max-product uses the factor's full table.
    const MAX_PRODUCT: bool = false;

    /// Sends a message on each wanted port.
    fn send<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>);

    /// The log of the integral of the factor times all of its cavities.
    fn log_evidence<N: Number>(&self, ports: Ports<'_, Self, N>, context: &Context<'_, N>) -> N;

    /// Validates the factor against its variables as it is added, and reserves scratch space.
    fn check(&self, _check: &mut Check<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Writes a discrete factor as a product of small tables, for exact inference. If it adds none, its
    /// full table is worked out from [`log_evidence`](Self::log_evidence), one joint state at a time.
    fn decompose<'a>(&'a self, _parts: &mut Decomposition<'_, 'a>) {}

    /// Whether a discrete factor has a value, besides zero, below 1e-120 or above 1e30. Its rules are
    /// then always run on numbers with a wider exponent, and not only when the cavities need that.
    #[inline(always)]
    fn has_extreme_weights(&self) -> bool {
        false
    }

    /// A short name for errors and pictures; by default, the type's.
    fn name(&self) -> &str {
        let path = std::any::type_name::<Self>();
        let path = path.split('<').next().unwrap_or(path);
        path.rsplit(':').next().unwrap_or(path)
    }

    /// The function, for traces: `δ(y − (x + 10))`.
    fn formula(&self, _notation: &dyn Notation) -> Option<String> {
        None
    }

    /// The message to a port in closed form, for traces: `N(μ[x] + 10, σ²[x])`.
    fn rule(&self, _port: usize, _notation: &dyn Notation) -> Option<String> {
        None
    }
}

/// The ports that the rules of factor `F` receive, in the shape of its [`Scope`].
pub type Ports<'a, F, N> = <<F as Factor>::Scope as Scope>::Ports<'a, N>;

/// What a rule can reach besides its ports.
pub struct Context<'a, N: Number> {
    pub(crate) memory: Reals<'a, N>,
    pub(crate) wires: &'a [Wire],
    pub(crate) scratch: Reals<'a, N>,
    pub(crate) alarms: &'a Alarms<N>,
    /// How many parameters there are, at the start of the memory.
    pub(crate) parameters: usize,
    pub(crate) maximising: bool,
}

impl<'a, N: Number> Context<'a, N> {
    /// The current value of a fixed number or parameter.
    #[inline(always)]
    pub fn value(&self, value: Value) -> N {
        match value {
            Value::Fixed(value) => value.into(),
            Value::Parameter(parameter) => self.memory.get(parameter.index as usize),
        }
    }

    /// Whether the run is max-product, which only factors that [support it](Factor::MAX_PRODUCT) see.
    #[inline(always)]
    pub fn is_maximising(&self) -> bool {
        self.maximising
    }

    /// Working space, at least as long as the factor [reserved](Check::reserve), with arbitrary contents.
    #[inline(always)]
    pub fn scratch(&self) -> Reals<'a, N> {
        self.scratch
    }

    /// Reports cavities that the factor may rule out entirely, where its messages cannot say so. The run
    /// then checks the evidence before it succeeds.
    #[inline(always)]
    pub fn doubt(&self, lanes: N::Mask) {
        self.alarms.doubt.set(self.alarms.doubt.get() | lanes);
    }

    /// Reports cavities that may belong to a poor fixed point. If the last sweep has such a report, the
    /// run tries a [second start](Self::is_second_start), and keeps the result with the higher evidence.
    #[inline(always)]
    pub fn ask_second_start(&self, lanes: N::Mask) {
        self.alarms.second_start.set(self.alarms.second_start.get() | lanes);
    }

    /// Whether this is the first sweep of a second start, in which a factor may send any messages that
    /// lead somewhere else.
    #[inline(always)]
    pub fn is_second_start(&self) -> bool {
        self.alarms.is_second_start.get()
    }
}

/// What the rules have reported since a run began.
pub struct Alarms<N: Number> {
    /// A single run checks its evidence; a copy on lanes is solved again alone.
    pub(crate) doubt: Cell<N::Mask>,
    /// Whether the latest sweep asked for a second start, and whether this is the first sweep of one.
    pub(crate) second_start: Cell<N::Mask>,
    pub(crate) is_second_start: Cell<bool>,
    /// Updates left out because a cavity was divergent.
    pub(crate) skipped: Cell<usize>,
    /// Whether messages with negative precision are being replaced, and how many were.
    pub(crate) restraining: bool,
    pub(crate) restrained: Cell<usize>,
}

impl<N: Number> Alarms<N> {
    #[inline]
    pub(crate) fn new(restraining: bool) -> Self {
        let [doubt, second_start] = [(); 2].map(|()| Cell::new(Mask::splat(false)));
        Self {
            doubt,
            second_start,
            is_second_start: Cell::new(false),
            skipped: Cell::new(0),
            restraining,
            restrained: Cell::new(0),
        }
    }

    pub(crate) fn count_skip(&self) {
        self.skipped.set(self.skipped.get() + 1);
    }
}
