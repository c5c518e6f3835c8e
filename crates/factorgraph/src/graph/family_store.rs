//! The domains of one kind of variable, and its family's operations as loops over batches.

use std::any::Any;

use super::dispatch::Dispatch;
use crate::families::{Defect, Family, Reals, weights};
use crate::numerics::{Lanes, Mask, Number, vectorised};

/// Multiply the messages at two slots into a third.
#[derive(Clone, Copy, Debug, Default)]
pub struct Product {
    pub(crate) left: u32,
    pub(crate) right: u32,
    pub(crate) out: u32,
}

impl Product {
    /// In place of `out`, for weights: the two messages go into the next product along with its own.
    pub(crate) const CONTINUED: u32 = u32::MAX;
}

/// Messages of one kind, with a frame and room for coordinates for each.
#[derive(Clone, Copy)]
pub struct Framed<'a> {
    pub(crate) memory: Reals<'a>,
    pub(crate) width: usize,
    pub(crate) slots: &'a [u32],
    pub(crate) frames: Reals<'a>,
    pub(crate) coordinates: Reals<'a>,
}

impl<'a> Framed<'a> {
    /// Each message with its frame and its coordinates.
    #[inline(always)]
    fn iter<F: Family>(self) -> impl Iterator<Item = [Reals<'a>; 3]> {
        let width = F::WIDTH.unwrap_or(self.width);
        self.slots.iter().enumerate().map(move |(index, &slot)| {
            let own = |all: Reals<'a>| all.window(index * width, width);
            [self.memory.window(slot as usize, width), own(self.frames), own(self.coordinates)]
        })
    }
}

/// A family's operations on messages of `width` reals, which are addressed by where they start.
pub trait FamilyKernel<N: Number> {
    fn multiply(&self, memory: Reals<'_, N>, width: usize, products: &[Product]);
    /// The largest squared distance of the messages at `slots` from `previous`, which they replace.
    fn advance(&self, memory: Reals<'_, N>, width: usize, slots: &[u32], previous: Reals<'_, N>) -> N;
    fn all_proper(&self, memory: Reals<'_, N>, width: usize, slots: &[u32]) -> N::Mask;
    fn log_height(&self, message: Reals<'_, N>, marginal: Reals<'_, N>) -> N;
    fn log_mass(&self, marginal: Reals<'_, N>) -> N;
}

pub trait FamilyStore: Any + Send + Sync + FamilyKernel<f64> + FamilyKernel<Lanes> {
    fn boxed_clone(&self) -> Box<dyn FamilyStore>;
    fn accelerates(&self) -> bool;
    fn holds_weights(&self) -> bool;
    fn write_flat(&self, out: Reals<'_>);
    fn defect(&self, domain: usize, marginal: Reals<'_>) -> Option<Defect>;
    fn display(&self, domain: usize, message: Reals<'_>) -> String;
    /// Writes a marginal's frame, and returns its rounding.
    fn frame(&self, marginal: Reals<'_>, out: Reals<'_>) -> f64;
    fn distance(&self, old: Reals<'_>, new: Reals<'_>) -> f64;
    fn read_coordinates(&self, messages: Framed<'_>);
    /// Moves the messages to their coordinates as far as the family allows, and reads those back.
    fn write_coordinates(&self, messages: Framed<'_>);
    /// Moves the messages, or else their frames, by a distance in units of the first frame's scale.
    fn translate(&self, messages: Framed<'_>, frames: bool, distance: f64);
}

impl Clone for Box<dyn FamilyStore> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}

#[derive(Clone)]
pub(crate) struct Domains<F>(pub Vec<F>);

/// Evaluates `$body` with `$width` a constant where it can be, so that short loops unroll.
macro_rules! with_known_width {
    ($family:ty, $width:ident => $body:expr) => {
        match <$family>::WIDTH {
            Some($width) => $body,
            None if N::LANES == 1 && $width == 2 => {
                let $width = 2;
                $body
            }
            None if <$family>::HOLDS_WEIGHTS && N::LANES == 1 && $width >= 8 => vectorised(
                #[inline(always)]
                || $body,
            ),
            None => $body,
        }
    };
}

#[inline(always)]
fn multiply<F: Family, N: Number>(memory: Reals<'_, N>, width: usize, products: &[Product]) {
    let mut products = products.iter();
    while let Some(product) = products.next() {
        let (left, right) =
            (memory.window(product.left as usize, width), memory.window(product.right as usize, width));
        if !F::HOLDS_WEIGHTS || product.out != Product::CONTINUED {
            F::multiply(F::read(left), F::read(right), memory.window(product.out as usize, width));
        } else if let Some(next) = products.next() {
            let (third, fourth) =
                (memory.window(next.left as usize, width), memory.window(next.right as usize, width));
            weights::multiply([left, right, third, fourth], memory.window(next.out as usize, width));
        }
    }
}

impl<F: Family, N: Dispatch> FamilyKernel<N> for Domains<F> {
    fn multiply(&self, memory: Reals<'_, N>, width: usize, products: &[Product]) {
        // Even on one number at a time, the newer instructions choose between two values in fewer steps.
        if N::LANES == 1 && F::WIDTH.unwrap_or(width) == 2 && products.len() >= 8 {
            return vectorised(
                #[inline(always)]
                || multiply::<F, N>(memory, 2, products),
            );
        }
        N::enter(
            #[inline(always)]
            || with_known_width!(F, width => multiply::<F, N>(memory, width, products)),
        );
    }

    fn advance(&self, memory: Reals<'_, N>, width: usize, slots: &[u32], previous: Reals<'_, N>) -> N {
        N::enter(
            #[inline(always)]
            || {
                let mut farthest = N::zero();
                with_known_width!(F, width => for (index, &slot) in slots.iter().enumerate() {
                    let (old, new) = (previous.window(index * width, width), memory.window(slot as usize, width));
                    farthest = F::squared_distance(F::read(old), F::read(new)).max(farthest);
                    for real in 0..width {
                        old.set(real, new.get(real));
                    }
                });
                farthest
            },
        )
    }

    fn all_proper(&self, memory: Reals<'_, N>, width: usize, slots: &[u32]) -> N::Mask {
        N::enter(
            #[inline(always)]
            || {
                let (width, mut proper) = (F::WIDTH.unwrap_or(width), N::Mask::splat(true));
                for &slot in slots {
                    proper = proper & F::is_proper(F::read(memory.window(slot as usize, width)));
                }
                proper
            },
        )
    }

    fn log_height(&self, message: Reals<'_, N>, marginal: Reals<'_, N>) -> N {
        N::enter(
            #[inline(always)]
            || F::log_height(F::read(message), F::read(marginal)),
        )
    }

    fn log_mass(&self, marginal: Reals<'_, N>) -> N {
        F::log_mass(F::read(marginal))
    }
}

impl<F: Family> FamilyStore for Domains<F> {
    fn boxed_clone(&self) -> Box<dyn FamilyStore> {
        Box::new(self.clone())
    }

    fn accelerates(&self) -> bool {
        F::ACCELERATE
    }

    fn holds_weights(&self) -> bool {
        F::HOLDS_WEIGHTS
    }

    fn write_flat(&self, out: Reals<'_>) {
        F::write_flat(out);
    }

    fn defect(&self, domain: usize, marginal: Reals<'_>) -> Option<Defect> {
        self.0[domain].belief(F::read(marginal)).err()
    }

    fn display(&self, domain: usize, message: Reals<'_>) -> String {
        self.0[domain].display(F::read(message))
    }

    fn frame(&self, marginal: Reals<'_>, out: Reals<'_>) -> f64 {
        F::frame(F::read(marginal), out);
        F::rounding(out)
    }

    fn distance(&self, old: Reals<'_>, new: Reals<'_>) -> f64 {
        F::squared_distance(F::read(old), F::read(new)).sqrt()
    }

    fn read_coordinates(&self, messages: Framed<'_>) {
        messages.iter::<F>().for_each(|[message, frame, out]| F::to_coordinates(message, frame, out));
    }

    fn write_coordinates(&self, messages: Framed<'_>) {
        for [message, frame, coordinates] in messages.iter::<F>() {
            F::from_coordinates(coordinates, frame, message);
            F::to_coordinates(message, frame, coordinates);
        }
    }

    fn translate(&self, messages: Framed<'_>, frames: bool, distance: f64) {
        let unit = messages.frames.window(0, messages.width);
        for [message, frame, _] in messages.iter::<F>() {
            F::translate(if frames { frame } else { message }, unit, distance);
        }
    }
}
