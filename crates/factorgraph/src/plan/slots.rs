//! Where one variable's messages live, and which products turn them into cavities.
//!
//! A cavity is the product of all incoming messages but one. It is built from a prefix and a suffix
//! product, never by division, which would lose zeros and digits. The messages are numbered in the order
//! in which a sweep visits them, so that each visit extends a prefix or suffix by one product.

use crate::graph::Role;
use crate::graph::family_store::Product;

/// A variable's block of memory: its messages, then cavities, marginal, prefixes and suffixes. A product
/// of a single message has no slot of its own. An input or observation is message 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slots {
    pub base: u32,
    pub width: u32,
    pub incoming: u32,
    /// The slot of the flat message for this kind of variable.
    pub flat: u32,
    pub kind: u32,
    pub stamp: u32,
    pub role: Role,
    /// Whether cavities must stay put while messages change, even if they are single messages.
    pub buffered: bool,
    pub queried: bool,
}

impl Slots {
    #[inline]
    pub fn has_input(&self) -> bool {
        self.role != Role::Hidden
    }

    #[inline]
    fn has_cavity_slots(&self) -> bool {
        self.role != Role::Observed && (self.incoming > 2 || self.incoming == 2 && self.buffered)
    }

    /// The number of slots.
    pub fn len(&self) -> u64 {
        let incoming = u64::from(self.incoming);
        match incoming {
            // The second slot takes any message that is sent to it regardless.
            _ if self.role == Role::Observed => 2,
            _ if self.has_cavity_slots() => 2 * incoming + 1 + 2 * incoming.saturating_sub(3),
            2 => 3,
            _ => incoming,
        }
    }

    #[inline(always)]
    pub fn message(&self, position: u32) -> u32 {
        self.base + position * self.width
    }

    #[inline]
    pub fn cavity(&self, position: u32) -> u32 {
        match self.incoming {
            _ if self.role == Role::Observed => self.base,
            _ if self.has_cavity_slots() => self.message(self.incoming + position),
            2 => self.message(1 - position),
            _ => self.flat,
        }
    }

    #[inline(always)]
    pub fn marginal(&self) -> u32 {
        match self.incoming {
            _ if self.has_cavity_slots() => self.message(2 * self.incoming),
            2 if self.role != Role::Observed => self.message(2),
            _ => self.base,
        }
    }

    /// The product of the messages before `position`, which is from 1 to the last.
    fn prefix(&self, position: u32) -> u32 {
        match position {
            1 => self.base,
            _ if position == self.incoming - 1 => self.cavity(position),
            _ => self.message(2 * self.incoming + position - 1),
        }
    }

    /// The product of the messages after `position`, which is from 0 to the last but one.
    fn suffix(&self, position: u32) -> u32 {
        match position {
            _ if position == self.incoming - 2 => self.message(position + 1),
            0 => self.cavity(0),
            _ => self.message(3 * self.incoming + position - 3),
        }
    }
}

/// Which of a variable's products are up to date.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Freshness {
    prefixes_to: u32,
    suffixes_from: u32,
    /// The last cavity computed, until another position's message changes.
    cavity: Option<u32>,
    marginal: bool,
}

impl Freshness {
    pub fn stale(slots: &Slots) -> Self {
        Self {
            prefixes_to: 1,
            suffixes_from: slots.incoming.saturating_sub(2),
            cavity: None,
            marginal: false,
        }
    }

    /// Notes that the message at `position` has changed.
    #[inline]
    pub fn invalidate(&mut self, slots: &Slots, position: u32) {
        self.prefixes_to = self.prefixes_to.min(position.max(1));
        self.suffixes_from = self.suffixes_from.max(position.min(slots.incoming.saturating_sub(2)));
        self.cavity = self.cavity.filter(|&fresh| fresh == position);
        self.marginal = false;
    }

    /// Emits the products that bring the prefix before `position` up to date.
    #[inline]
    pub fn refresh_prefix(&mut self, slots: &Slots, position: u32, emit: &mut impl FnMut(Product)) {
        while self.prefixes_to < position {
            let done = self.prefixes_to;
            emit(Product {
                left: slots.prefix(done),
                right: slots.message(done),
                out: slots.prefix(done + 1),
            });
            self.prefixes_to += 1;
        }
    }

    /// Emits the products that bring a cavity up to date.
    #[inline]
    pub fn refresh_cavity(&mut self, slots: &Slots, position: u32, emit: &mut impl FnMut(Product)) {
        if !slots.has_cavity_slots() || self.cavity.replace(position) == Some(position) {
            return;
        }
        let out = slots.cavity(position);
        if slots.incoming == 2 {
            return emit(Product { left: slots.message(1 - position), right: slots.flat, out });
        }
        self.refresh_prefix(slots, position, emit);
        while self.suffixes_from > position {
            let done = self.suffixes_from;
            emit(Product {
                left: slots.message(done),
                right: slots.suffix(done),
                out: slots.suffix(done - 1),
            });
            self.suffixes_from -= 1;
        }
        if 0 < position && position < slots.incoming - 1 {
            emit(Product { left: slots.prefix(position), right: slots.suffix(position), out });
        }
    }

    /// Emits the products that bring the marginal up to date.
    #[inline]
    pub fn refresh_marginal(&mut self, slots: &Slots, emit: &mut impl FnMut(Product)) {
        if slots.marginal() == slots.base || std::mem::replace(&mut self.marginal, true) {
            return;
        }
        let last = slots.incoming - 1;
        let nearer_end = if last - self.prefixes_to <= self.suffixes_from { last } else { 0 };
        let position = self.cavity.unwrap_or(nearer_end);
        self.refresh_cavity(slots, position, emit);
        emit(Product { left: slots.cavity(position), right: slots.message(position), out: slots.marginal() });
    }
}
