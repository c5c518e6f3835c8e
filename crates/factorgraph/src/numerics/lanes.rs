//! Sixteen reals side by side, in a form that the compiler turns into vector instructions.

use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Rem, Sub, SubAssign};

use num_traits::{One, Zero};

use super::{Mask, Number};

const WIDTH: usize = 16;

/// Sixteen independent reals. Each lane gets exactly the result that an `f64` would.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; WIDTH]);

/// The outcome of comparing two [`Lanes`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LaneMask([bool; WIDTH]);

/// Runs `work` with the widest vector instructions that this processor has.
///
/// Only code that is inlined into `work` gains, so mark the closure, and every function on the way
/// down to the arithmetic, `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    // Three copies of `work`, where `fearless_simd::dispatch!` would compile four.
    // A debug build makes do with one, and compiles in far less time.
    #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), not(debug_assertions)))]
    {
        use fearless_simd::{Level, Simd};
        let level = Level::new();
        if let Some(avx512) = level.as_avx512() {
            return avx512.vectorize(work);
        }
        if let Some(avx2) = level.as_avx2() {
            return avx2.vectorize(work);
        }
    }
    work()
}

/// An array with `$value` in each `$lane`. Unlike `array::from_fn`, it is certain to be inlined.
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        each_lane!($lane => $value; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($lane:ident => $value:expr; $($index:literal)*) => {
        [$({ let $lane: usize = $index; $value }),*]
    };
}

impl Number for Lanes {
    type Mask = LaneMask;

    const LANES: usize = WIDTH;

    #[inline(always)]
    fn from_fn(mut lane_value: impl FnMut(usize) -> f64) -> Self {
        // A loop, unlike the operators: the compiler vectorises a long body better that way.
        let (mut values, mut lane) = ([0.0; WIDTH], 0);
        while lane < WIDTH {
            values[lane] = lane_value(lane);
            lane += 1;
        }
        Self(values)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0[lane]
    }

    #[inline(always)]
    fn set_lane(&mut self, lane: usize, value: f64) {
        self.0[lane] = value;
    }

    #[inline(always)]
    fn select(mask: LaneMask, yes: Self, no: Self) -> Self {
        Self(each_lane!(lane => f64::select(mask.lane(lane), yes.0[lane], no.0[lane])))
    }

    #[inline(always)]
    fn below(self, other: impl Into<Self>) -> LaneMask {
        let other = other.into();
        LaneMask(each_lane!(lane => self.0[lane] < other.0[lane]))
    }

    #[inline(always)]
    fn at_most(self, other: impl Into<Self>) -> LaneMask {
        let other = other.into();
        LaneMask(each_lane!(lane => self.0[lane] <= other.0[lane]))
    }

    #[inline(always)]
    fn equals(self, other: impl Into<Self>) -> LaneMask {
        let other = other.into();
        LaneMask(each_lane!(lane => self.0[lane] == other.0[lane]))
    }
}

impl Mask for LaneMask {
    #[inline(always)]
    fn splat(value: bool) -> Self {
        Self([value; WIDTH])
    }

    #[inline(always)]
    fn any(self) -> bool {
        let mut union = false;
        for lane in self.0 {
            union |= lane;
        }
        union
    }

    #[inline(always)]
    fn all(self) -> bool {
        let mut intersection = true;
        for lane in self.0 {
            intersection &= lane;
        }
        intersection
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> bool {
        self.0[lane]
    }
}

macro_rules! lane_by_lane {
    ($type:ident: $($trait:ident $method:ident),*) => {$(
        impl $trait for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(each_lane!(lane => $trait::$method(self.0[lane], other.0[lane])))
            }
        }
    )*};
}

macro_rules! with_scalar {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait<f64> for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                $trait::$method(self, Self::from(other))
            }
        }
    )*};
}

macro_rules! in_place {
    ($($trait:ident $method:ident $operator:tt),*) => {$(
        impl $trait for Lanes {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = *self $operator other;
            }
        }
    )*};
}

lane_by_lane!(Lanes: Add add, Sub sub, Mul mul, Div div, Rem rem);
lane_by_lane!(LaneMask: BitAnd bitand, BitOr bitor);
with_scalar!(Add add, Sub sub, Mul mul, Div div, Rem rem);
in_place!(AddAssign add_assign +, SubAssign sub_assign -, MulAssign mul_assign *);

impl Neg for Lanes {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(each_lane!(lane => -self.0[lane]))
    }
}

impl Not for LaneMask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(each_lane!(lane => !self.0[lane]))
    }
}

impl From<f64> for Lanes {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self([value; WIDTH])
    }
}

impl Zero for Lanes {
    #[inline(always)]
    fn zero() -> Self {
        Self::from(0.0)
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.equals(0.0).all()
    }
}

impl One for Lanes {
    #[inline(always)]
    fn one() -> Self {
        Self::from(1.0)
    }
}
