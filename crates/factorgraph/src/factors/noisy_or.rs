//! P(effect = false | causes) = (1 - leak) ∏ (1 - pᵢ) over the causes that are true.
//!
//! A cause with cavity (c₀, c₁) is quiet with weight c₀ + c₁(1 - p) and fires with weight c₁p. The
//! weights (quiet, fired) of two groups combine to (q₁q₂, q₁f₂ + f₁(q₂ + f₂)). Nothing is subtracted, so
//! a rare effect keeps its precision.

use crate::numerics::Number;
use crate::tables::{ORDINARY_WEIGHTS, leave_one_out};
use crate::{Check, Context, Decomposition, Discrete, Error, Factor, Ports};

/// An effect that each of several causes can bring about on its own. Wire it as `(causes, effect)`; all
/// have two states, and the second means `true`.
///
/// Marginals and evidence cost time linear in the number of causes, under exact inference too. The most
/// probable state has no such shortcut, and needs the factor's full table.
///
/// ```
/// use factorgraph::{FactorGraph, factors::NoisyOr};
///
/// let mut graph = FactorGraph::new();
/// let [flu, cold, fever] = ["flu", "cold", "fever"].map(|name| graph.boolean(name));
/// graph.add(NoisyOr::from_strengths([0.75, 0.25]).with_leak(0.5), ([flu, cold], fever))?;
/// graph.observe(flu, true)?;
/// graph.observe(cold, false)?;
/// assert_eq!(graph.infer()?.marginal(fever)?.probabilities(), [0.125, 0.875]);
/// # Ok::<(), factorgraph::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NoisyOr {
    strengths: Box<[f64]>,
    leak: f64,
}

impl NoisyOr {
    /// For each cause, the probability that it alone brings the effect about.
    pub fn from_strengths(strengths: impl IntoIterator<Item = f64>) -> Self {
        Self { strengths: strengths.into_iter().collect(), leak: 0.0 }
    }

    /// Sets the probability of the effect when no cause is true, which is otherwise 0.
    pub fn with_leak(self, leak: f64) -> Self {
        Self { leak, ..self }
    }

    /// Returns the weights of the effect's states.
    #[inline(always)]
    fn combine<N: Number>(
        &self,
        (causes, effect): Ports<Self, N>,
        context: &Context<N>,
        send: bool,
    ) -> [N; 2] {
        let (absent, present) = (effect.cavity().get(0), effect.cavity().get(1));
        leave_one_out(
            causes.len(),
            context.scratch().cells(),
            [(1.0 - self.leak).into(), self.leak.into()],
            #[inline(always)]
            |cause| {
                let (cavity, p) = (causes.get(cause).cavity(), self.strengths[cause]);
                [cavity.get(0) + cavity.get(1) * (1.0 - p), cavity.get(1) * p]
            },
            #[inline(always)]
            |[q1, f1], [q2, f2]| [q1 * q2, q1 * f2 + f1 * (q2 + f2)],
            #[inline(always)]
            |cause, [quiet, fired]| {
                let p = self.strengths[cause];
                let if_true = quiet * (absent * (1.0 - p) + present * p) + fired * present;
                if send {
                    causes.get(cause).send_array([quiet * absent + fired * present, if_true]);
                }
            },
        )
    }
}

impl Factor for NoisyOr {
    type Scope = (Vec<Discrete>, Discrete);
    const EXACT: bool = true;

    #[inline(always)]
    fn send<N: Number>(&self, (causes, effect): Ports<Self, N>, context: &Context<N>) {
        effect.send_array(self.combine((causes, effect), context, true));
    }

    fn log_evidence<N: Number>(&self, (causes, effect): Ports<Self, N>, context: &Context<N>) -> N {
        let [quiet, fired] = self.combine((causes, effect), context, false);
        (quiet * effect.cavity().get(0) + fired * effect.cavity().get(1)).ln()
    }

    fn check(&self, check: &mut Check) -> Result<(), Error> {
        let (causes, strengths) = (check.arity() - 1, self.strengths.len());
        if causes != strengths {
            return Err(check.reject(format!("it has {strengths} strengths for {causes} causes")));
        }
        for &strength in &self.strengths {
            check.within("strength", strength, 0.0..=1.0)?;
        }
        check.within("leak", self.leak, 0.0..=1.0)?;
        check.reserve(2 * causes);
        check.two_states(0..check.arity())
    }

    fn has_extreme_weights(&self) -> bool {
        let (mut all_quiet, mut weakest) = (1.0, 1.0f64);
        for &p in self.strengths.iter().chain([&self.leak]).filter(|&&p| 0.0 < p && p < 1.0) {
            (all_quiet, weakest) = (all_quiet * (1.0 - p), weakest.min(p));
        }
        !ORDINARY_WEIGHTS.contains(&(all_quiet * weakest))
    }

    fn decompose<'a>(&'a self, parts: &mut Decomposition<'_, 'a>) {
        // Which cause fired first is not a function of the causes, so it may only be summed over.
        if parts.is_maximising() {
            return;
        }
        let effect = self.strengths.len();
        let mut fired = if effect == 0 { effect } else { parts.hidden(2) };
        parts.table(&[fired], vec![1.0 - self.leak, self.leak]);
        for (cause, &p) in self.strengths.iter().enumerate() {
            let next = if cause + 1 == effect { effect } else { parts.hidden(2) };
            parts.table(&[fired, cause, next], vec![1.0, 0.0, 1.0 - p, p, 0.0, 1.0, 0.0, 1.0]);
            fired = next;
        }
    }
}
