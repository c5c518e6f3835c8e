//! Where one variable's messages live, and which products turn them into cavities.
//!
//! A cavity is the product of all incoming messages but one. It is built from a prefix and a suffix
//! product, never by division, which would lose zeros and digits. The messages are numbered in the order
//! in which a sweep visits them, so that each visit extends a prefix or suffix by one product.

use crate::graph::family_store::Product;
use crate::graph::{Role, Wire};

/// What a plan knows about one variable. An input or observation is its message 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slots {
    pub input: u32,
    pub marginal: u32,
    /// The slot of the flat message for this kind of variable.
    pub flat: u32,
    pub width: u32,
    /// The number of messages, and where the layout lists their wires.
    pub incoming: u32,
    pub first: u32,
    pub kind: u32,
    pub stamp: u32,
    pub role: Role,
    /// Whether cavities have slots of their own, rather than being other messages.
    pub has_products: bool,
    /// Whether each cavity is one product of three or four messages, with no prefix or suffix. That suits
    /// weights, whose products cost less than normalising and storing them.
    pub is_direct: bool,
    pub queried: bool,
}

impl Slots {
    #[inline]
    pub fn has_input(&self) -> bool {
        self.role != Role::Hidden
    }

    /// The slots that the products at a position need: the cavity, then a suffix and a prefix unless they
    /// are a single message or the cavity itself.
    pub fn product_slots(&self, position: u32) -> u32 {
        if self.is_direct {
            return 1;
        }
        1 + u32::from(self.has_suffix_slot(position))
            + u32::from(2 <= position && position + 2 <= self.incoming)
    }

    #[inline]
    fn has_suffix_slot(&self, position: u32) -> bool {
        1 <= position && position + 3 <= self.incoming
    }
}

/// A variable's slots, by the position of each message.
#[derive(Clone, Copy)]
pub(crate) struct Inbox<'a> {
    pub slots: &'a Slots,
    pub(super) order: &'a [u32],
    pub(super) wires: &'a [Wire],
}

impl Inbox<'_> {
    #[inline]
    pub fn message(self, position: u32) -> u32 {
        self.wires[self.order[position as usize] as usize].message
    }

    #[inline]
    pub fn cavity(self, position: u32) -> u32 {
        self.wires[self.order[position as usize] as usize].cavity
    }

    /// The product of the messages before `position`, which is from 1 to the last.
    #[inline]
    pub fn prefix(self, position: u32) -> u32 {
        match position {
            1 => self.message(0),
            _ if position == self.slots.incoming - 1 => self.cavity(position),
            _ => {
                self.cavity(position)
                    + self.slots.width * (1 + u32::from(self.slots.has_suffix_slot(position)))
            }
        }
    }

    /// The product of the messages after `position`, which is from 0 to the last but one.
    #[inline]
    fn suffix(self, position: u32) -> u32 {
        match position {
            _ if position == self.slots.incoming - 2 => self.message(position + 1),
            0 => self.cavity(0),
            _ => self.cavity(position) + self.slots.width,
        }
    }
}

/// Which of a variable's products are up to date.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Freshness {
    prefixes_to: u32,
    suffixes_from: u32,
    /// The last cavity computed, until another position's message changes.
    cavity: u32,
    marginal: bool,
}

const NONE: u32 = u32::MAX;

impl Freshness {
    pub fn stale(slots: &Slots) -> Self {
        Self {
            prefixes_to: 1,
            suffixes_from: slots.incoming.saturating_sub(2),
            cavity: NONE,
            marginal: false,
        }
    }

    /// Notes that the message at `position` has changed.
    #[inline]
    pub fn invalidate(&mut self, slots: &Slots, position: u32) {
        self.prefixes_to = self.prefixes_to.min(position.max(1));
        self.suffixes_from = self.suffixes_from.max(position.min(slots.incoming.saturating_sub(2)));
        self.cavity = if self.cavity == position { position } else { NONE };
        self.marginal = false;
    }

    /// Emits the products that bring the prefix before `position` up to date.
    #[inline]
    pub fn refresh_prefix(&mut self, inbox: Inbox, position: u32, emit: &mut impl FnMut(&[Product])) {
        while self.prefixes_to < position && !inbox.slots.is_direct {
            let done = self.prefixes_to;
            emit(&[Product {
                left: inbox.prefix(done),
                right: inbox.message(done),
                out: inbox.prefix(done + 1),
            }]);
            self.prefixes_to += 1;
        }
    }

    /// Emits the products that bring the suffix after `position` up to date.
    #[inline]
    pub fn refresh_suffix(&mut self, inbox: Inbox, position: u32, emit: &mut impl FnMut(&[Product])) {
        while self.suffixes_from > position {
            let done = self.suffixes_from;
            emit(&[Product {
                left: inbox.message(done),
                right: inbox.suffix(done),
                out: inbox.suffix(done - 1),
            }]);
            self.suffixes_from -= 1;
        }
    }

    /// Emits the products that bring a cavity up to date.
    #[inline]
    pub fn refresh_cavity(&mut self, inbox: Inbox, position: u32, emit: &mut impl FnMut(&[Product])) {
        let Slots { has_products, incoming, flat, .. } = *inbox.slots;
        if !has_products || std::mem::replace(&mut self.cavity, position) == position {
            return;
        }
        if incoming == 2 {
            return emit(&[Product {
                left: inbox.message(1 - position),
                right: flat,
                out: inbox.cavity(position),
            }]);
        }
        if inbox.slots.is_direct {
            let [first, second, third, fourth] = [0, 1, 2, 3].map(|index| {
                let other = index + u32::from(index >= position);
                if other < incoming { inbox.message(other) } else { flat }
            });
            return emit(&[
                Product { left: first, right: second, out: Product::CONTINUED },
                Product { left: third, right: fourth, out: inbox.cavity(position) },
            ]);
        }
        self.refresh_prefix(inbox, position, emit);
        self.refresh_suffix(inbox, position, emit);
        if 0 < position && position < incoming - 1 {
            emit(&[Product {
                left: inbox.prefix(position),
                right: inbox.suffix(position),
                out: inbox.cavity(position),
            }]);
        }
    }

    /// Emits the products that bring the marginal up to date.
    #[inline]
    pub fn refresh_marginal(&mut self, inbox: Inbox, emit: &mut impl FnMut(&[Product])) {
        if inbox.slots.incoming == 1 || std::mem::replace(&mut self.marginal, true) {
            return;
        }
        let last = inbox.slots.incoming - 1;
        let nearer_end = if last - self.prefixes_to <= self.suffixes_from { last } else { 0 };
        let position = if self.cavity == NONE { nearer_end } else { self.cavity };
        self.refresh_cavity(inbox, position, emit);
        emit(&[Product {
            left: inbox.cavity(position),
            right: inbox.message(position),
            out: inbox.slots.marginal,
        }]);
    }
}
