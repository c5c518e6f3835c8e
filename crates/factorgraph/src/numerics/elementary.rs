//! `exp`, `ln` and polynomials without branches, tables or fused multiply-adds, so that they
//! vectorise and round alike everywhere.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use super::Number;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: u64 = 1023;

/// Adding this rounds a small number to an integer, which is left in the low bits of the sum.
const ROUNDER: f64 = (3u64 << (FRACTION_BITS - 1)) as f64;

/// ln 2 in two parts. The first has 21 significant bits, so its product with an exponent is exact.
const LN_2_HEAD: f64 = f64::from_bits(LN_2.to_bits() & !0xffff_ffff);
const LN_2_TAIL: f64 = 4.749_325_039_031_672_6e-7;

/// `c[0] + c[1] x + c[2] x² + ...` for up to 16 coefficients, by Estrin's scheme: its chain of
/// dependent operations is logarithmic in the degree, where Horner's is linear.
#[inline(always)]
pub(super) fn polynomial<N: Number, const TERMS: usize>(x: N, c: &[f64; TERMS]) -> N {
    const { assert!(TERMS >= 1 && TERMS <= 16) };
    // Every condition is a constant, which leaves straight-line code.
    macro_rules! terms {
        ($first:expr, $width:expr;) => {
            N::from(c[$first])
        };
        ($first:expr, $width:expr; $power:ident $($lower:ident)*) => {{
            let low = terms!($first, $width / 2; $($lower)*);
            if const { $first + $width / 2 < TERMS } {
                low + $power * terms!($first + $width / 2, $width / 2; $($lower)*)
            } else {
                low
            }
        }};
    }
    let x2 = x * x;
    let x4 = x2 * x2;
    let x8 = x4 * x4;
    terms!(0, 16; x8 x4 x2 x)
}

/// e^x = 2^k e^r with |r| <= ln(2) / 2.
#[inline(always)]
pub(super) fn exp(x: f64) -> f64 {
    /// (e^r - 1 - r) / r², by Taylor's series.
    const SERIES: [f64; 12] = {
        let mut series = [0.5; 12];
        let mut term = 1;
        while term < series.len() {
            series[term] = series[term - 1] / (term + 2) as f64;
            term += 1;
        }
        series
    };
    // The result is 0 or infinite well inside these bounds. NaN passes through.
    let x = Number::min(800.0, Number::max(-800.0, x));
    let rounded = x * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = (x - k * LN_2_HEAD) - k * LN_2_TAIL;
    let fraction = 1.0 + (r + r * r * polynomial(r, &SERIES));
    // 2^k is applied in two halves, since it may itself be out of range when the result is not.
    let half = rounded.to_bits() >> 1;
    let power_of_two = |k: u64| f64::from_bits(k.wrapping_add(EXPONENT_BIAS) << FRACTION_BITS);
    fraction * power_of_two(half) * power_of_two(rounded.to_bits() - half)
}

/// ln x = k ln 2 + ln(1 + f), with 1 + f within a factor √2 of 1.
#[inline(always)]
pub(super) fn ln(x: f64) -> f64 {
    /// ln(1 + f) = 2 atanh s = 2s + s³ (2/3 + 2/5 s² + ...), where s = f / (2 + f).
    const SERIES: [f64; 10] = {
        let mut series = [0.0; 10];
        let mut term = 0;
        while term < series.len() {
            series[term] = 2.0 / (2 * term + 3) as f64;
            term += 1;
        }
        series
    };
    const SUBNORMAL_SHIFT: u64 = 54;
    let subnormal = x < f64::MIN_POSITIVE;
    let bits = f64::select(subnormal, x * (1u64 << SUBNORMAL_SHIFT) as f64, x).to_bits();
    let bias = f64::select(subnormal, (EXPONENT_BIAS + SUBNORMAL_SHIFT) as f64, EXPONENT_BIAS as f64);

    let shifted = bits.wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let k = f64::from_bits(ROUNDER.to_bits() | (shifted >> FRACTION_BITS)) - (ROUNDER + bias);
    let f = f64::from_bits((shifted & ((1 << FRACTION_BITS) - 1)) + FRAC_1_SQRT_2.to_bits()) - 1.0;
    let s = f / (2.0 + f);
    // 2s = f - s f, and f is exact, so only the correction is rounded.
    let correction = s * (s * s * polynomial(s * s, &SERIES) - f);
    let logarithm = k * LN_2_HEAD + (f + (correction + k * LN_2_TAIL));

    let special = f64::select(x == 0.0, f64::NEG_INFINITY, f64::select(x < 0.0, f64::NAN, x));
    f64::select((x > 0.0) & (x < f64::INFINITY), logarithm, special)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn units_apart(a: f64, b: f64) -> u64 {
        a.to_bits().abs_diff(b.to_bits())
    }

    #[test]
    fn exp_and_ln_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let x = (random.f64() - 0.5) * [1e-6, 2.0, 1600.0][random.usize(..3)];
            assert!(units_apart(exp(x), x.exp()) <= 1, "exp({x})");
            for y in [x.exp(), f64::from_bits(random.u64(..f64::INFINITY.to_bits()))] {
                assert!(units_apart(ln(y), y.ln()) <= 2, "ln({y})");
            }
        }
    }

    #[test]
    fn special_values() {
        assert_eq!([exp(f64::NEG_INFINITY), exp(0.0), exp(f64::INFINITY)], [0.0, 1.0, f64::INFINITY]);
        assert_eq!([ln(0.0), ln(1.0), ln(f64::INFINITY)], [f64::NEG_INFINITY, 0.0, f64::INFINITY]);
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan() && ln(-1.0).is_nan());
    }
}
