//! Cuts a run of matches into levels. No two matches of a level share a player, and each player's matches
//! keep their order, so rating level by level gives what rating match by match would.

use std::ops::Range;

/// Matches are levelled this many at a time, which bounds the memory and keeps them in cache.
pub(super) const WINDOW: usize = 8192;

pub(super) struct Levels {
    /// For each player, the first level that is free, counted through all windows.
    free: Vec<u32>,
    floor: u32,
    level_of: Vec<u32>,
    ends: Vec<u32>,
    sorted: Vec<u32>,
}

impl Levels {
    pub fn new(players: usize) -> Self {
        Self { free: vec![0; players], floor: 0, level_of: Vec::new(), ends: Vec::new(), sorted: Vec::new() }
    }

    /// The matches of the next window, level by level.
    #[inline(always)]
    pub fn cut<'a>(
        &mut self,
        window: Range<usize>,
        players: impl Fn(usize) -> &'a [u32],
    ) -> impl Iterator<Item = &[u32]> {
        self.level_of.resize(window.len(), 0);
        self.ends.clear();
        self.ends.resize(window.len(), 0);
        let mut depth = 0;
        for (index, level_of) in window.clone().zip(&mut self.level_of) {
            let players = players(index);
            let level = players.iter().fold(self.floor, |level, &id| level.max(self.free[id as usize]));
            players.iter().for_each(|&id| self.free[id as usize] = level + 1);
            *level_of = level - self.floor;
            self.ends[*level_of as usize] += 1;
            depth = depth.max(*level_of + 1);
        }
        self.floor += depth;
        self.ends.truncate(depth as usize);
        let mut start = 0;
        self.ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        self.sorted.resize(window.len(), 0);
        for (index, &level) in window.zip(&self.level_of) {
            self.sorted[self.ends[level as usize] as usize] = index as u32;
            self.ends[level as usize] += 1;
        }
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| std::mem::replace(&mut start, end) as usize..end as usize)
            .map(|level| &self.sorted[level])
    }
}
