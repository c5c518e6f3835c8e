//! Message families: what a variable's messages look like, and how they combine.

mod discrete;
mod gaussian;
mod real;
mod reals;
pub(crate) mod vector;
pub(crate) mod weights;

use std::fmt::{Debug, Display};

pub use discrete::{Categorical, Discrete};
pub use gaussian::Gaussian;
pub use real::Real;
pub use reals::Reals;
pub use vector::{Vector, VectorGaussian, VectorMessage};
pub(crate) use weights::normalise;

use crate::numerics::{Mask, Number};

/// The kind of a variable. A value of the type describes one variable's domain, such as its states.
///
/// A message is a non-negative function of the variable, stored as a fixed number of reals. Its scale
/// is up to the family, provided that [`log_height`](Self::log_height) and the factors' evidence agree
/// on it, and that the flat message is the constant 1.
///
/// Mark the generic methods `#[inline(always)]` so that they use the processor's vector instructions.
pub trait Family: Clone + Send + Sync + 'static {
    /// A message as rules see it: a small value, or a view of the reals.
    type Message<'a, N: Number>: Copy;

    /// A distribution as users see it.
    type Belief: Clone + Debug + Display;

    /// The number of reals in a message, if it is the same for every variable.
    const WIDTH: Option<usize>;

    /// Whether loopy runs may extrapolate these messages to converge sooner. That suits families whose
    /// updates are close to linear in their [coordinates](Self::to_coordinates).
    const ACCELERATE: bool = false;

    /// Whether messages are the weights of states, which the engine keeps from underflowing.
    #[doc(hidden)]
    const HOLDS_WEIGHTS: bool = false;

    /// The number of reals in this variable's messages. Required where [`WIDTH`](Self::WIDTH) is `None`.
    fn width(&self) -> usize {
        Self::WIDTH.unwrap_or(0)
    }

    /// Says what is wrong with this domain, if anything.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// Reads a message.
    fn read<N: Number>(reals: Reals<'_, N>) -> Self::Message<'_, N>;

    /// Writes a message.
    fn write<N: Number>(message: Self::Message<'_, N>, out: Reals<'_, N>);

    /// Writes the message that says nothing.
    fn write_flat(out: Reals<'_>);

    /// Writes the product of two messages, at any scale. `out` overlaps neither.
    fn multiply<N: Number>(a: Self::Message<'_, N>, b: Self::Message<'_, N>, out: Reals<'_, N>);

    /// The square of how far a marginal has moved, free of units. Tolerances are in these terms.
    /// NaN counts as no movement.
    fn squared_distance<N: Number>(old: Self::Message<'_, N>, new: Self::Message<'_, N>) -> N;

    /// The log of `message` at a typical point of `marginal`, such as its mean or mode. The point must
    /// depend on `marginal` alone.
    fn log_height<N: Number>(message: Self::Message<'_, N>, marginal: Self::Message<'_, N>) -> N;

    /// The log of a marginal's integral, for families that do not keep messages normalised.
    #[inline(always)]
    fn log_mass<N: Number>(_marginal: Self::Message<'_, N>) -> N {
        N::zero()
    }

    /// Whether a marginal is plainly a distribution. Where it is not, [`belief`](Self::belief) and the
    /// evidence decide whether the run failed.
    fn is_proper<N: Number>(marginal: Self::Message<'_, N>) -> N::Mask;

    /// The distribution that a marginal stands for, or why it is none.
    fn belief(&self, marginal: Self::Message<'_, f64>) -> Result<Self::Belief, Defect>;

    /// Writes a distribution as a message, or says why it does not fit this variable.
    fn write_belief(&self, belief: &Self::Belief, out: Reals<'_>) -> Result<(), String>;

    /// A message in a few words and numbers, for traces.
    fn display(&self, message: Self::Message<'_, f64>) -> String {
        self.belief(message).map_or_else(|defect| defect.to_string(), |belief| belief.to_string())
    }

    /// Whether a cavity grows without bound, so that no moments can be matched under it.
    #[inline(always)]
    fn is_divergent<N: Number>(_cavity: Self::Message<'_, N>) -> N::Mask {
        Mask::splat(false)
    }

    /// If `message` could make another cavity [divergent](Self::is_divergent), replaces it with the
    /// closest that cannot, and returns true.
    fn restrain<N: Number>(_cavity: Self::Message<'_, N>, _message: Reals<'_, N>) -> bool {
        false
    }

    /// Writes an origin and a scale for a variable's [coordinates](Self::to_coordinates), given a recent
    /// marginal, which may be flat. Acceleration works best when they do not depend on the user's units.
    fn frame(_marginal: Self::Message<'_, f64>, _out: Reals<'_>) {}

    /// How far rounding alone can move the marginal that a frame was made from, as a
    /// [distance](Self::squared_distance). A run that gets no closer than this stops.
    fn rounding(_frame: Reals<'_>) -> f64 {
        0.0
    }

    /// Moves a message, or a frame, along its variable by `distance` times the scale of `unit`, which is a
    /// frame, if that has a meaning. A slow run does so to all at once, to find its slowest error.
    fn translate(_moved: Reals<'_>, _unit: Reals<'_>, _distance: f64) {}

    /// Writes a message in the coordinates in which damping and acceleration average it: as many as its
    /// reals, and best the natural parameters.
    #[inline(always)]
    fn to_coordinates(message: Reals<'_>, _frame: Reals<'_>, out: Reals<'_>) {
        out.assign(message.iter());
    }

    /// Replaces `message` with the one at `coordinates`, unless that one is unsafe to use.
    #[inline(always)]
    fn from_coordinates(coordinates: Reals<'_>, _frame: Reals<'_>, message: Reals<'_>) {
        message.assign(coordinates.iter());
    }
}

/// A value that a variable of family `F` can be observed to have.
pub trait Observation<F: Family> {
    /// Writes the message that allows this value alone, or says why the variable cannot take it.
    fn write_point(&self, family: &F, out: Reals<'_>) -> Result<(), String>;
}

/// Why a marginal is not a distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Defect {
    /// Nothing pins the variable down.
    #[error("flat")]
    Flat,
    /// Every value is ruled out.
    #[error("zero everywhere")]
    Zero,
    /// It grows without bound, as with a negative variance.
    #[error("improper")]
    Divergent,
    /// It holds NaN or has overflowed.
    #[error("not a number")]
    NotANumber,
}
