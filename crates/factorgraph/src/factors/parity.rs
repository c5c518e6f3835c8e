//! f(x₁, ..., xₙ) = 1 if x₁ ⊕ ... ⊕ xₙ is the required parity, and 0 otherwise.
//!
//! The weights (even, odd) of two groups of bits combine to (e₁e₂ + o₁o₂, e₁o₂ + o₁e₂). The message to
//! a bit is that of all the others. Unlike the tanh rule this never subtracts, so certainty is exact.

use crate::numerics::Number;
use crate::tables::{Max, Semiring, Sum, leave_one_out};
use crate::{Check, Context, Decomposition, Discrete, Error, Factor, Notation, Ports};

/// Requires an even or an odd number of two-state variables to be in their second state (`true`).
///
/// Its cost is linear in the number of variables, under exact inference too.
///
/// ```
/// use factorgraph::{FactorGraph, factors::Parity};
///
/// let mut graph = FactorGraph::new();
/// let bits = ["a", "b", "c"].map(|name| graph.boolean(name));
/// graph.add(Parity::even(), bits)?;
/// graph.observe(bits[0], true)?;
/// graph.observe(bits[1], false)?;
/// assert_eq!(graph.infer()?.marginal(bits[2])?.probabilities(), [0.0, 1.0]);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parity {
    odd: bool,
}

impl Parity {
    /// An even number of the variables are true.
    pub fn even() -> Self {
        Self { odd: false }
    }

    /// An odd number of the variables are true.
    pub fn odd() -> Self {
        Self { odd: true }
    }

    /// The parity to start from, so that an even total satisfies the factor.
    #[inline(always)]
    fn start(&self) -> [f64; 2] {
        [f64::from(!self.odd), f64::from(self.odd)]
    }

    /// Returns the weight of all the states that satisfy the factor.
    #[inline(always)]
    fn combine<S: Semiring, N: Number>(&self, bits: Ports<Self, N>, context: &Context<N>, send: bool) -> N {
        let [even, odd] = self.start();
        leave_one_out(
            bits.len(),
            context.scratch().cells(),
            [even.into(), odd.into()],
            #[inline(always)]
            |bit| [bits.get(bit).cavity().get(0), bits.get(bit).cavity().get(1)],
            #[inline(always)]
            |[e1, o1], [e2, o2]| [S::add(e1 * e2, o1 * o2), S::add(e1 * o2, o1 * e2)],
            #[inline(always)]
            |bit, others| {
                if send {
                    bits.get(bit).send_array(others);
                }
            },
        )[0]
    }
}

impl Factor for Parity {
    type Scope = Vec<Discrete>;
    const EXACT: bool = true;
    const MAX_PRODUCT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, bits: Ports<Self, N>, context: &Context<N>) {
        if context.is_maximising() {
            self.combine::<Max, N>(bits, context, true);
        } else {
            self.combine::<Sum, N>(bits, context, true);
        }
    }

    fn log_evidence<N: Number>(&self, bits: Ports<Self, N>, context: &Context<N>) -> N {
        self.combine::<Sum, N>(bits, context, false).ln()
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        check.reserve(2 * check.arity());
        check.two_states(0..check.arity())
    }

    fn decompose<'a>(&'a self, parts: &mut Decomposition<'_, 'a>) {
        const EXCLUSIVE_OR: &[f64] = &[1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
        let mut so_far = parts.hidden(2);
        parts.table(&[so_far], self.start().to_vec());
        for bit in 0..parts.arity() {
            let next = parts.hidden(2);
            parts.table(&[so_far, bit, next], EXCLUSIVE_OR);
            so_far = next;
        }
        parts.table(&[so_far], &[1.0, 0.0]);
    }

    fn formula(&self, of: &dyn Notation) -> Option<String> {
        let bits: Vec<_> = (0..of.arity()).map(|port| of.variable(port)).collect();
        Some(format!("[{} = {}]", bits.join(" ⊕ "), u8::from(self.odd)))
    }
}
