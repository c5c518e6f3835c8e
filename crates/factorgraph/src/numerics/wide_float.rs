//! A floating-point number whose exponent does not run out.

use std::f64::consts::LN_2;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Rem, Sub, SubAssign};

use num_traits::{One, Zero};

use super::Number;

const MANTISSA_BITS: u32 = 52;
const EXPONENT_FIELD: u64 = 0x7ff << MANTISSA_BITS;
const BIAS: i64 = 1023;
/// Exponents saturate here, so that a positive number stays positive however often it is squared.
const EXPONENT_LIMIT: i64 = 1 << 60;
/// Below every other exponent, so that zero vanishes from a sum without a branch.
const EXPONENT_OF_ZERO: i64 = -2 * EXPONENT_LIMIT;

/// A real number with the precision of an `f64` and a 64-bit exponent.
///
/// Discrete inference turns to it when a product of probabilities could underflow. Unlike a
/// logarithm, it keeps all 53 bits however small it gets, and adds without calling `exp`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Wide {
    /// Of magnitude in `[1, 2)`, or else zero, infinite or NaN.
    mantissa: f64,
    exponent: i64,
}

/// `2^exponent`, flushed to zero below the normal range. The exponent is at most 1023.
#[inline(always)]
pub(crate) fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + BIAS).max(0) as u64) << MANTISSA_BITS)
}

/// The floor of the binary logarithm of a normal number's magnitude.
#[inline(always)]
pub(crate) fn binary_exponent(value: f64) -> i64 {
    ((value.to_bits() & EXPONENT_FIELD) >> MANTISSA_BITS) as i64 - BIAS
}

impl Wide {
    /// `value * 2^exponent`, for a value that is not subnormal.
    #[inline(always)]
    pub(crate) fn new(value: f64, exponent: i64) -> Self {
        let scaled = f64::from_bits(value.to_bits() & !EXPONENT_FIELD | 1f64.to_bits());
        let exponent = (exponent + binary_exponent(value)).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT);
        Self {
            mantissa: if value != 0.0 && value.is_finite() { scaled } else { value },
            exponent: if value == 0.0 { EXPONENT_OF_ZERO } else { exponent },
        }
    }

    /// The mantissa and the exponent.
    pub(crate) fn parts(self) -> (f64, i64) {
        (self.mantissa, self.exponent)
    }

    /// The nearest `f64`: zero or infinite outside its range.
    #[inline(always)]
    pub(crate) fn to_f64(self) -> f64 {
        // Two steps reach the subnormal numbers and infinity.
        let exponent = self.exponent.clamp(-1100, 1100);
        self.mantissa * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)
    }

    /// Both mantissas on the scale of the larger exponent, and that exponent.
    #[inline(always)]
    fn aligned(self, other: Self) -> (f64, f64, i64) {
        let exponent = self.exponent.max(other.exponent);
        // A shift by 100 already leaves nothing of the smaller number in a sum.
        let shift = |number: Self| number.mantissa * power_of_two((number.exponent - exponent).max(-100));
        (shift(self), shift(other), exponent)
    }
}

impl From<f64> for Wide {
    #[inline(always)]
    fn from(value: f64) -> Self {
        let lift = if value.abs() < f64::MIN_POSITIVE { 64 } else { 0 };
        Self::new(value * power_of_two(lift), -lift)
    }
}

impl Add for Wide {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let (left, right, exponent) = self.aligned(other);
        Self::new(left + right, exponent)
    }
}

impl Sub for Wide {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for Wide {
    type Output = Self;

    #[inline(always)]
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl Rem for Wide {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        (self.to_f64() % other.to_f64()).into()
    }
}

impl Neg for Wide {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { mantissa: -self.mantissa, ..self }
    }
}

macro_rules! derived_operators {
    ($($operator:ident $method:ident $(, $assigning:ident $assign:ident)?;)*) => {$(
        impl $operator<f64> for Wide {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(Self::from(other))
            }
        }

        $(impl $assigning for Wide {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    )*};
}

derived_operators! {
    Add add, AddAssign add_assign;
    Sub sub, SubAssign sub_assign;
    Mul mul, MulAssign mul_assign;
    Div div;
    Rem rem;
}

impl Zero for Wide {
    #[inline(always)]
    fn zero() -> Self {
        Self { mantissa: 0.0, exponent: EXPONENT_OF_ZERO }
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.mantissa == 0.0
    }
}

impl One for Wide {
    #[inline(always)]
    fn one() -> Self {
        Self { mantissa: 1.0, exponent: 0 }
    }
}

impl Number for Wide {
    type Mask = bool;

    const LANES: usize = 1;

    #[inline(always)]
    fn from_fn(mut lane_value: impl FnMut(usize) -> f64) -> Self {
        lane_value(0).into()
    }

    #[inline(always)]
    fn lane(&self, _lane: usize) -> f64 {
        self.to_f64()
    }

    #[inline(always)]
    fn set_lane(&mut self, _lane: usize, value: f64) {
        *self = value.into();
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn below(self, other: impl Into<Self>) -> bool {
        let (left, right, _) = self.aligned(other.into());
        left < right
    }

    #[inline(always)]
    fn at_most(self, other: impl Into<Self>) -> bool {
        let (left, right, _) = self.aligned(other.into());
        left <= right
    }

    #[inline(always)]
    fn equals(self, other: impl Into<Self>) -> bool {
        let (left, right, _) = self.aligned(other.into());
        left == right
    }

    fn sqrt(self) -> Self {
        Self::new((self.mantissa * power_of_two(self.exponent & 1)).sqrt(), self.exponent >> 1)
    }

    fn abs(self) -> Self {
        Self { mantissa: self.mantissa.abs(), ..self }
    }

    fn exp(self) -> Self {
        let power = self.to_f64();
        if power.abs() < 700.0 || !power.is_finite() {
            return Number::exp(power).into();
        }
        let doublings = (power / LN_2).round();
        let rest = (power - doublings * LN_2).clamp(-1.0, 1.0);
        Self::new(Number::exp(rest), (doublings as i64).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT))
    }

    fn ln(self) -> Self {
        if self.exponent.abs() < 1000 {
            return Number::ln(self.to_f64()).into();
        }
        (Number::ln(self.mantissa) + self.exponent as f64 * LN_2).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_has_the_bits_of_f64_within_its_range() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut draw = || match random.u8(..8) {
            0 => 0.0,
            _ => (random.f64() - 0.5) * power_of_two(random.i64(-80..80)),
        };
        for _ in 0..10_000 {
            let (a, b) = (draw(), draw());
            let (x, y) = (Wide::from(a), Wide::from(b));
            assert_eq!([x + y, x - y, x * y].map(Wide::to_f64), [a + b, a - b, a * b]);
            assert_eq!([x.below(y), x.at_most(y), x.equals(y)], [a < b, a <= b, a == b]);
            assert_eq!(x.abs().sqrt().to_f64(), a.abs().sqrt());
            assert!(b == 0.0 || (x / y).to_f64() == a / b);
        }
        for edge in [5e-324, 1e-310, f64::MAX, f64::INFINITY] {
            assert_eq!(Wide::from(edge).to_f64(), edge);
        }
    }

    #[test]
    fn products_do_not_underflow() {
        let tiny = (0..1000).fold(Wide::one(), |product, _| product * 1e-300);
        assert!((tiny.ln().to_f64() / 1e-300f64.ln() - 1000.0).abs() < 1e-11);
        assert!(((tiny.ln().exp() / tiny).to_f64() - 1.0).abs() < 1e-9);
        assert_eq!(((tiny + tiny) / tiny).to_f64(), 2.0);
        assert!((0..200).fold(tiny, |power, _| power * power).above(0.0));
    }
}
