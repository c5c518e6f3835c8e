//! f(x, y) = `same` if x = y, and `different` otherwise.
//!
//! The message to y is m(k) = same · c(k) + different · Σ c(j) over j ≠ k, for the cavity c of x.

use crate::families::normalise;
use crate::numerics::Number;
use crate::tables::{Max, ORDINARY_WEIGHTS, Semiring, Sum};
use crate::{Check, Context, Decomposition, Discrete, Error, Factor, Notation, Port, Ports, Reals};

/// Favours or discourages two variables being in the same state, as neighbouring pixels are.
///
/// A message costs time linear in the number of states.
///
/// ```
/// use factorgraph::{FactorGraph, factors::Potts};
///
/// let mut graph = FactorGraph::new();
/// let [left, right] = ["left", "right"].map(|name| graph.discrete(name, ["sky", "sea", "sand"]));
/// graph.add(Potts::from_weights(6.0, 1.0), (left, right))?;
/// graph.observe(left, "sea")?;
/// assert!((graph.infer()?.marginal(right)?[1] - 0.75).abs() < 1e-15);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Potts {
    same: f64,
    different: f64,
}

impl Potts {
    /// The factor's value where the states are the same, and where they differ. Either may be 0.
    pub fn from_weights(same: f64, different: f64) -> Self {
        Self { same, different }
    }

    /// The factor `exp(coupling)` where the states are the same, and 1 where they differ.
    pub fn from_coupling(coupling: f64) -> Self {
        Self::from_weights(Number::exp(coupling), 1.0)
    }

    /// Writes the message for a cavity. The other states are added up from both ends, since taking one
    /// off the total would cancel.
    #[inline(always)]
    fn convolve<S: Semiring, N: Number>(&self, cavity: Reals<N>, message: Reals<N>) {
        let states = cavity.cells().iter().zip(message.cells());
        let (mut before, mut after) = (N::zero(), N::zero());
        for (weight, out) in states.clone() {
            out.set(before);
            before = S::add(before, weight.get());
        }
        for (weight, out) in states.rev() {
            out.set(S::add(weight.get() * self.same, S::add(out.get(), after) * self.different));
            after = S::add(after, weight.get());
        }
    }

    #[inline(always)]
    fn send_across<N: Number>(&self, from: Port<Discrete, N>, to: Port<Discrete, N>, context: &Context<N>) {
        if to.is_wanted() {
            if context.is_maximising() {
                self.convolve::<Max, N>(from.cavity(), to.outbox());
            } else {
                self.convolve::<Sum, N>(from.cavity(), to.outbox());
            }
            normalise(to.outbox());
        }
    }
}

impl Factor for Potts {
    type Scope = (Discrete, Discrete);
    const EXACT: bool = true;
    const MAX_PRODUCT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (x, y): Ports<Self, N>, context: &Context<N>) {
        self.send_across(x, y, context);
        self.send_across(y, x, context);
    }

    fn log_evidence<N: Number>(&self, (x, y): Ports<Self, N>, context: &Context<N>) -> N {
        let message = context.scratch().window(0, y.width());
        self.convolve::<Sum, N>(x.cavity(), message);
        message.iter().zip(y.cavity().iter()).fold(N::zero(), |sum, (sent, cavity)| sum + sent * cavity).ln()
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        let (first, second) = (check.width(0), check.width(1));
        if first != second {
            return Err(
                check.reject(format!("they have {first} and {second} states, and need the same number"))
            );
        }
        check.reserve(first);
        check.non_negative("weight of equal states", self.same)?;
        check.non_negative("weight of different states", self.different).map(drop)
    }

    #[inline(always)]
    fn has_extreme_weights(&self) -> bool {
        [self.same, self.different].iter().any(|weight| *weight != 0.0 && !ORDINARY_WEIGHTS.contains(weight))
    }

    fn decompose<'a>(&'a self, parts: &mut Decomposition<'_, 'a>) {
        parts.add_diagonal(self.same, self.different);
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        let [same, different] = [self.same, self.different].map(|weight| of.number(weight.into()));
        Some(format!("({same} if {} = {}, else {different})", of.variable(0), of.variable(1)))
    }
}
