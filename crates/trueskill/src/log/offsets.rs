//! Where each group starts in a flat column.

use std::ops::Range;

/// The bounds of consecutive groups. Nothing is stored while all groups have one size, as in most logs.
#[derive(Debug, Clone, Default)]
pub(super) struct Offsets {
    groups: usize,
    stride: usize,
    /// `groups + 1` bounds, or empty while every group has `stride` items.
    bounds: Vec<u32>,
}

impl Offsets {
    pub fn uniform(groups: usize, size: usize) -> Self {
        Self { groups, stride: size, bounds: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.groups
    }

    /// The size that all groups share, if they do.
    #[inline]
    pub fn uniform_size(&self) -> Option<usize> {
        self.bounds.is_empty().then_some(self.stride)
    }

    /// The number of items before `group`, which may be one past the last.
    #[inline]
    pub fn start(&self, group: usize) -> usize {
        if self.bounds.is_empty() { group * self.stride } else { self.bounds[group] as usize }
    }

    /// The items of a run of groups.
    #[inline]
    pub fn items(&self, groups: Range<usize>) -> Range<usize> {
        self.start(groups.start)..self.start(groups.end)
    }

    /// Adds a group. The caller keeps the total number of items within `u32`.
    #[inline]
    pub fn push(&mut self, size: usize) {
        if self.groups == 0 {
            self.stride = size;
        } else if size != self.stride || !self.bounds.is_empty() {
            self.push_bound(size);
        }
        self.groups += 1;
    }

    fn push_bound(&mut self, size: usize) {
        if self.bounds.is_empty() {
            self.bounds.extend((0..=self.groups).map(|group| (group * self.stride) as u32));
        }
        self.bounds.push(self.bounds[self.groups] + size as u32);
    }
}
