//! Keeps tables of weights within the range of their number type.

use crate::numerics::{Number, Wide, binary_exponent, power_of_two, vectorised};

/// A product of `f64` weights is safe down to this power of two, which leaves room to scale a sum of
/// `2^60` of them and to divide by the result.
pub(crate) const SAFE_DEPTH: i64 = 900;

/// A table entry in this range, times a product of cavities in it, can be normalised without underflow.
pub(crate) const ORDINARY_WEIGHTS: std::ops::RangeInclusive<f64> = 1e-120..=1e30;

/// What [`Weight::rescale`] did to a table.
#[derive(Clone, Copy)]
pub(crate) struct Scaling {
    /// The table was divided by two to this power, which is exact.
    pub exponent: i64,
    /// Multiplying by the table uses up this many of the [`SAFE_DEPTH`] halvings, at most.
    pub depth: i64,
}

/// A number type for the weights of discrete states.
pub(crate) trait Weight: Number<Mask = bool> {
    /// Brings the largest value to about 1, if this type needs that. `None` if all are zero.
    fn rescale(values: &mut [Self]) -> Option<Scaling>;

    fn widen(self) -> Wide;
}

impl Weight for f64 {
    #[inline]
    fn rescale(values: &mut [f64]) -> Option<Scaling> {
        if values.len() < 32 {
            return rescale(values);
        }
        vectorised(
            #[inline(always)]
            || rescale(values),
        )
    }

    fn widen(self) -> Wide {
        self.into()
    }
}

#[inline(always)]
fn rescale(values: &mut [f64]) -> Option<Scaling> {
    // Magnitudes are ordered as their bits are. Less one, zero wraps around and is never the least.
    let (mut least, mut most) = (u64::MAX, 0);
    for value in values.iter() {
        let bits = value.abs().to_bits();
        least = least.min(bits.wrapping_sub(1));
        most = most.max(bits);
    }
    let exponent = binary_exponent(f64::from_bits(most.checked_sub(1)?)) + 1;
    let lowest = binary_exponent(f64::from_bits(least + 1));
    if lowest < f64::MIN_EXP.into() || exponent > 1000 {
        return Some(Scaling { exponent: 0, depth: SAFE_DEPTH + 1 });
    }
    if exponent != 0 {
        let factor = power_of_two(-exponent);
        for value in values {
            *value *= factor;
        }
    }
    Some(Scaling { exponent, depth: exponent - lowest })
}

impl Weight for Wide {
    fn rescale(values: &mut [Self]) -> Option<Scaling> {
        values.iter().any(|value| value.above(0.0)).then_some(Scaling { exponent: 0, depth: 0 })
    }

    fn widen(self) -> Wide {
        self
    }
}
