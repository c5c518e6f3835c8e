//! The number trait, and its implementation for `f64`.

use std::fmt::Debug;
use std::ops::{AddAssign, BitAnd, BitOr, MulAssign, Neg, Not, SubAssign};

use num_traits::{NumOps, One, Zero};

use super::elementary;

/// The outcome of a comparison between two [`Number`]s: one truth value per lane.
pub trait Mask: Copy + Debug + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// The same truth value in every lane.
    fn splat(value: bool) -> Self;
    /// Whether some lane is true.
    fn any(self) -> bool;
    /// Whether every lane is true.
    fn all(self) -> bool;
    /// The truth value of one lane.
    fn lane(&self, lane: usize) -> bool;
}

/// One real number, or several independent ones ("lanes") that are operated on together.
///
/// Lanes cannot take different branches, so a rule compares to get a [`Mask`] and then
/// [`select`](Self::select)s. Every comparison with NaN is false.
pub trait Number:
    Copy
    + Debug
    + Send
    + Sync
    + 'static
    + Zero
    + One
    + NumOps
    + NumOps<f64>
    + From<f64>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// What comparisons return.
    type Mask: Mask;

    /// How many reals one value holds.
    const LANES: usize;

    /// Builds a value lane by lane, in order.
    fn from_fn(lane_value: impl FnMut(usize) -> f64) -> Self;
    /// Reads one lane, which must be below [`LANES`](Self::LANES).
    fn lane(&self, lane: usize) -> f64;
    /// Overwrites one lane, which must be below [`LANES`](Self::LANES).
    fn set_lane(&mut self, lane: usize, value: f64);

    /// `yes` in the lanes where `mask` is true, and `no` in the others.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// `self < other`.
    fn below(self, other: impl Into<Self>) -> Self::Mask;
    /// `self <= other`.
    fn at_most(self, other: impl Into<Self>) -> Self::Mask;
    /// `self == other`.
    fn equals(self, other: impl Into<Self>) -> Self::Mask;

    /// `self > other`.
    #[inline(always)]
    fn above(self, other: impl Into<Self>) -> Self::Mask {
        other.into().below(self)
    }

    /// `self >= other`.
    #[inline(always)]
    fn at_least(self, other: impl Into<Self>) -> Self::Mask {
        other.into().at_most(self)
    }

    /// The smaller of the two; `other` if either is NaN.
    #[inline(always)]
    fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::select(self.below(other), self, other)
    }

    /// The larger of the two; `other` if either is NaN.
    #[inline(always)]
    fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        Self::select(self.above(other), self, other)
    }

    /// Applies a function of one `f64` to each lane.
    #[inline(always)]
    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::from_fn(
            #[inline(always)]
            |lane| function(self.lane(lane)),
        )
    }

    /// The square root.
    #[inline(always)]
    fn sqrt(self) -> Self {
        self.map(f64::sqrt)
    }

    /// The absolute value.
    #[inline(always)]
    fn abs(self) -> Self {
        self.map(f64::abs)
    }

    /// The exponential. Unlike `f64::exp`, it gives the same bits on every platform.
    #[inline(always)]
    fn exp(self) -> Self {
        self.map(elementary::exp)
    }

    /// The natural logarithm. Unlike `f64::ln`, it gives the same bits on every platform.
    #[inline(always)]
    fn ln(self) -> Self {
        self.map(elementary::ln)
    }
}

impl Mask for bool {
    #[inline(always)]
    fn splat(value: bool) -> Self {
        value
    }

    #[inline(always)]
    fn any(self) -> bool {
        self
    }

    #[inline(always)]
    fn all(self) -> bool {
        self
    }

    #[inline(always)]
    fn lane(&self, _lane: usize) -> bool {
        *self
    }
}

impl Number for f64 {
    type Mask = bool;

    const LANES: usize = 1;

    #[inline(always)]
    fn from_fn(mut lane_value: impl FnMut(usize) -> f64) -> Self {
        lane_value(0)
    }

    #[inline(always)]
    fn lane(&self, _lane: usize) -> f64 {
        *self
    }

    #[inline(always)]
    fn set_lane(&mut self, _lane: usize, value: f64) {
        *self = value;
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn below(self, other: impl Into<Self>) -> bool {
        self < other.into()
    }

    #[inline(always)]
    fn at_most(self, other: impl Into<Self>) -> bool {
        self <= other.into()
    }

    #[inline(always)]
    fn equals(self, other: impl Into<Self>) -> bool {
        self == other.into()
    }
}
