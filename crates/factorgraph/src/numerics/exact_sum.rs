//! Summation that keeps its rounding errors.

use super::Number;

/// A sum with twice the usual digits (Knuth's two-sum). Taking a term out again loses nothing, and the
/// order of the terms does not show in the result unless their sizes span more than about 10¹⁴.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct ExactSum<N = f64> {
    rounded: N,
    remainder: N,
}

impl<N: Number> ExactSum<N> {
    /// The sum of no terms.
    #[inline(always)]
    pub fn zero() -> Self {
        Self { rounded: N::zero(), remainder: N::zero() }
    }

    /// The sum with one more term.
    #[inline(always)]
    pub fn plus(self, term: N) -> Self {
        let rounded = self.rounded + term;
        let taken = rounded - self.rounded;
        Self { rounded, remainder: self.remainder + ((self.rounded - (rounded - taken)) + (term - taken)) }
    }

    /// The same sum in its one standard form, in which sums compare by value.
    #[inline(always)]
    pub fn settled(self) -> Self {
        Self { rounded: self.rounded, remainder: N::zero() }.plus(self.remainder)
    }

    /// The value of the sum less `term`.
    #[inline(always)]
    pub fn without(self, term: N) -> N {
        (self.rounded - term) + self.remainder
    }
}
