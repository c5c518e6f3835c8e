//! Packs a stream of matches into levels. No two matches of a level share a player, and each player's
//! matches keep their order, so rating level by level gives what rating match by match would.
//!
//! Only a few levels are open at a time, and the oldest is rated as soon as it is full. A match's players
//! are then still in cache from when it was placed.

const OPEN_LEVELS: usize = 64;

pub(super) struct Levels {
    capacity: usize,
    /// The open levels, counted from the start of the log.
    oldest: u32,
    end: u32,
    /// Both are rings of `OPEN_LEVELS` levels.
    sizes: [usize; OPEN_LEVELS],
    matches: Vec<u32>,
}

#[inline(always)]
fn ring(level: u32) -> usize {
    level as usize % OPEN_LEVELS
}

impl Levels {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            capacity,
            oldest: 0,
            end: 0,
            sizes: [0; OPEN_LEVELS],
            matches: vec![0; OPEN_LEVELS * capacity],
        }
    }

    /// Puts a match in the first level from `earliest` on that has room, and returns that level. No level
    /// may be [due](Self::is_due).
    #[inline(always)]
    pub fn place(&mut self, index: u32, earliest: u32) -> u32 {
        let mut level = self.oldest;
        // As a branch, the usual case need not wait for `earliest`, which comes from far in memory.
        if earliest > level {
            std::hint::cold_path();
            level = earliest;
            while self.sizes[ring(level)] == self.capacity {
                level += 1;
            }
        }
        self.matches[ring(level) * self.capacity + self.sizes[ring(level)]] = index;
        self.sizes[ring(level)] += 1;
        self.end = self.end.max(level + 1);
        level
    }

    /// Whether the oldest level is full, or holds up a new one.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.sizes[ring(self.oldest)] == self.capacity || (self.end - self.oldest) as usize == OPEN_LEVELS
    }

    pub fn is_empty(&self) -> bool {
        self.oldest == self.end
    }

    /// Closes the oldest level, and returns its matches.
    #[inline(always)]
    pub fn pop(&mut self) -> &[u32] {
        let slot = ring(self.oldest);
        self.oldest += 1;
        &self.matches[slot * self.capacity..][..std::mem::take(&mut self.sizes[slot])]
    }
}
