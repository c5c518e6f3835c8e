//! Picks the copy of a batch loop that was compiled for a number type.

use super::factor_store::{FactorKernel, FactorStore};
use super::family_store::{FamilyKernel, FamilyStore};
use crate::numerics::{Lanes, Number, vectorised};

/// A number type that every factor and family has been compiled for.
pub trait Dispatch: Number {
    fn factor_kernel(store: &dyn FactorStore) -> &dyn FactorKernel<Self>;
    fn family_kernel(store: &dyn FamilyStore) -> &dyn FamilyKernel<Self>;

    /// Runs an inlined loop with the instruction set that suits this type.
    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
}

macro_rules! select_kernels {
    () => {
        #[inline(always)]
        fn factor_kernel(store: &dyn FactorStore) -> &dyn FactorKernel<Self> {
            store
        }

        #[inline(always)]
        fn family_kernel(store: &dyn FamilyStore) -> &dyn FamilyKernel<Self> {
            store
        }
    };
}

impl Dispatch for f64 {
    select_kernels!();
}

impl Dispatch for Lanes {
    select_kernels!();

    #[inline(always)]
    fn enter<R>(work: impl FnOnce() -> R) -> R {
        vectorised(work)
    }
}
