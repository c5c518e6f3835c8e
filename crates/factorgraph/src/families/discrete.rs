//! Variables with a finite set of named states.

use std::collections::HashSet;
use std::fmt;
use std::ops::Index;
use std::sync::Arc;

use super::weights::{self, total, visible};
use super::{Defect, Family, Observation, Reals};
use crate::numerics::Number;
use crate::tables::fold_rows;

/// Up to here, comparing all pairs of names is quicker than hashing them.
const FEW_STATES: usize = 12;

/// The family of variables with named states. A message is one weight per state, and a belief is a
/// [`Categorical`]. An observation is a state's name or index; `false` and `true` are states 0 and 1.
///
/// The distance between two marginals is the largest change in a state's probability.
///
/// Weights never underflow. A rule is run on numbers with a wider exponent where they could, and in a
/// message that is read from a [`Run`](crate::Run) a negative number stands for a weight below 1e-280:
/// it is roughly the weight's binary logarithm.
#[derive(Clone, Debug, PartialEq)]
pub struct Discrete {
    states: Arc<[String]>,
    /// A state whose name came before. Finding it here spares each variable that shares the domain.
    repeated: Option<u32>,
}

impl Discrete {
    /// A domain with these states. Clones share the names.
    pub fn with_states(states: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::with_names(states.into_iter().map(|state| state.to_string()).collect())
    }

    pub(crate) fn with_names(states: Vec<String>) -> Self {
        let repeated = if states.len() <= FEW_STATES {
            (0..states.len()).find(|&state| states[..state].contains(&states[state]))
        } else {
            let mut seen = HashSet::with_capacity(states.len());
            states.iter().position(|state| !seen.insert(state))
        };
        Self { states: states.into(), repeated: repeated.map(|state| state as u32) }
    }

    /// The names of the states, in order.
    pub fn states(&self) -> &[String] {
        &self.states
    }

    fn position(&self, state: &str) -> Option<usize> {
        self.states.iter().position(|name| name == state)
    }
}

/// Damping leaves a weight at most this many times what it would be, so that an old message cannot
/// bring back a state that is ruled out, or drown out one that is very nearly so.
const MOST_DAMPED_RISE: f64 = 1e6;

impl Family for Discrete {
    type Message<'a, N: Number> = Reals<'a, N>;
    type Belief = Categorical;

    const WIDTH: Option<usize> = None;
    const HOLDS_WEIGHTS: bool = true;

    fn width(&self) -> usize {
        self.states.len()
    }

    fn check(&self) -> Result<(), String> {
        match self.repeated {
            _ if self.states.is_empty() => Err("it needs at least one state".into()),
            Some(state) => Err(format!("the state {:?} is listed twice", self.states[state as usize])),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn read<N: Number>(reals: Reals<'_, N>) -> Reals<'_, N> {
        reals
    }

    #[inline(always)]
    fn write<N: Number>(message: Reals<'_, N>, out: Reals<'_, N>) {
        weights::write(message, out);
    }

    fn write_flat(out: Reals<'_>) {
        out.fill(1.0);
    }

    #[inline(always)]
    fn multiply<N: Number>(a: Reals<'_, N>, b: Reals<'_, N>, out: Reals<'_, N>) {
        weights::multiply([a, b], out);
    }

    #[inline(always)]
    fn squared_distance<N: Number>(old: Reals<'_, N>, new: Reals<'_, N>) -> N {
        let change = std::convert::identity(
            #[inline(always)]
            |old: N, new: N| (visible(new) - visible(old)).abs().max(0.0),
        );
        let most = fold_rows(old.cells(), new.cells(), change, N::max);
        most * most
    }

    fn log_height<N: Number>(message: Reals<'_, N>, marginal: Reals<'_, N>) -> N {
        let (mut height, mut mode) = (N::zero(), N::zero());
        for (weight, probability) in message.iter().zip(marginal.iter()) {
            height = N::select(probability.above(mode), weight, height);
            mode = probability.max(mode);
        }
        weights::ln(height)
    }

    fn log_mass<N: Number>(marginal: Reals<'_, N>) -> N {
        total(marginal).ln()
    }

    #[inline(always)]
    fn is_proper<N: Number>(marginal: Reals<'_, N>) -> N::Mask {
        let total = total(marginal);
        total.above(0.0) & total.below(f64::INFINITY)
    }

    fn belief(&self, marginal: Reals<'_>) -> Result<Categorical, Defect> {
        let total = total(marginal);
        if !total.is_finite() {
            return Err(Defect::NotANumber);
        } else if total == 0.0 {
            return Err(Defect::Zero);
        }
        let probabilities = marginal.iter().map(|weight| visible(weight) / total).collect();
        Ok(Categorical { domain: self.clone(), probabilities })
    }

    fn write_belief(&self, belief: &Categorical, out: Reals<'_>) -> Result<(), String> {
        let weights = &belief.probabilities;
        if weights.len() != self.width() {
            return Err(format!("it has {} states, but got {} weights", self.width(), weights.len()));
        }
        if let Some(weight) = weights.iter().find(|weight| !(0.0..f64::INFINITY).contains(*weight)) {
            return Err(format!("a weight must be finite and not negative, not {weight}"));
        }
        out.assign(weights.iter().copied());
        Ok(())
    }

    #[inline(always)]
    fn to_coordinates(message: Reals<'_>, _frame: Reals<'_>, out: Reals<'_>) {
        out.assign(message.iter().map(visible));
    }

    fn from_coordinates(coordinates: Reals<'_>, _frame: Reals<'_>, message: Reals<'_>) {
        let is_usable = |(mixed, plain): (f64, f64)| mixed > 0.0 || mixed == 0.0 && plain <= 0.0;
        if coordinates.iter().zip(message.iter()).all(is_usable) {
            let mixed = coordinates.iter().zip(message.iter());
            message.assign(
                mixed.map(
                    |(mixed, plain)| if plain > 0.0 { mixed.min(plain * MOST_DAMPED_RISE) } else { plain },
                ),
            );
            weights::write(message, message);
        }
    }
}

impl Observation<Discrete> for usize {
    fn write_point(&self, family: &Discrete, out: Reals<'_>) -> Result<(), String> {
        if *self >= family.width() {
            return Err(format!("it has no state {self}; its {} states count from 0", family.width()));
        }
        out.fill(0.0);
        out.set(*self, 1.0);
        Ok(())
    }
}

impl Observation<Discrete> for bool {
    fn write_point(&self, family: &Discrete, out: Reals<'_>) -> Result<(), String> {
        if family.width() != 2 {
            return Err(format!("it has {} states, so it cannot be {self}", family.width()));
        }
        // States that are named "true" and "false" mean what they say, in either order.
        let name = if *self { "true" } else { "false" };
        let named = family.states.iter().position(|state| state.eq_ignore_ascii_case(name));
        named.unwrap_or(usize::from(*self)).write_point(family, out)
    }
}

impl Observation<Discrete> for &str {
    fn write_point(&self, family: &Discrete, out: Reals<'_>) -> Result<(), String> {
        const LISTED: usize = 12;
        let unknown = || {
            let listed: Vec<_> =
                family.states.iter().take(LISTED).map(|state| format!("{state:?}")).collect();
            let more = if family.width() > LISTED { ", ..." } else { "" };
            format!("it has no state {self:?}; its states are {}{more}", listed.join(", "))
        };
        family.position(self).ok_or_else(unknown)?.write_point(family, out)
    }
}

/// A probability for each state of a discrete variable. Index it by position, or ask by name.
#[derive(Clone, Debug, PartialEq)]
pub struct Categorical {
    domain: Discrete,
    probabilities: Vec<f64>,
}

impl Categorical {
    /// One weight per state, to give to a run as a prior or as soft evidence. They are not rescaled.
    pub fn from_weights(weights: impl IntoIterator<Item = f64>) -> Self {
        let probabilities: Vec<f64> = weights.into_iter().collect();
        Self { domain: Discrete::with_states(0..probabilities.len()), probabilities }
    }

    /// The probabilities, in the order of the states.
    pub fn probabilities(&self) -> &[f64] {
        &self.probabilities
    }

    /// The probability of the state with this name, if there is one.
    pub fn probability(&self, state: &str) -> Option<f64> {
        self.domain.position(state).map(|index| self.probabilities[index])
    }

    /// Each state's name with its probability.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, f64)> {
        self.domain.states.iter().map(String::as_str).zip(self.probabilities.iter().copied())
    }

    /// The index of the most probable state; the first, if several tie.
    pub fn mode(&self) -> usize {
        let states = 0..self.probabilities.len();
        states.reduce(|best, state| if self[state] > self[best] { state } else { best }).unwrap_or(0)
    }
}

impl Index<usize> for Categorical {
    type Output = f64;

    fn index(&self, state: usize) -> &f64 {
        &self.probabilities[state]
    }
}

impl fmt::Display for Categorical {
    /// Writes each state and its probability, to the formatter's precision or four decimals.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(4);
        for (index, (state, probability)) in self.iter().enumerate() {
            write!(f, "{}{state} {probability:.digits$}", if index == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}
