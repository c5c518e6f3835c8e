//! What the rows of a log say, before they are grouped, sorted and checked as matches.

use std::ops::Range;

/// The player of a row that could not be read. Its match is passed over, since the row is already reported.
pub const UNREADABLE: u32 = u32::MAX;
pub const NO_CONTEXT: u32 = u32::MAX;
/// The match key of a run that leaves it to the row above.
pub const NO_KEY: u64 = 0;
const NO_SCORE: u32 = (f64::NAN.to_bits() >> 32) as u32;

/// Codes in the `teams` column. Anything lower is the id of a label's spelling.
pub mod team {
    /// The entry starts a team that has no label.
    pub const OWN: u32 = u32::MAX;
    /// The entry is in the team of the one before, and on the same line.
    pub const SAME_ROW: u32 = u32::MAX - 1;
    /// The team's cell is blank.
    pub const BLANK: u32 = u32::MAX - 2;
    /// Added to a label that is a small number, which saves looking it up.
    pub const NUMBERED: u32 = 1 << 31;
}

/// What a run's time is, until the whole column has been seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimeForm {
    Blank,
    Number,
    Date,
    /// Read day first, but month first is possible too.
    DateEitherWay,
}

/// An *entry* is one player in one match. A *run* is the entries of neighbouring rows that agree on their
/// match; most matches are one run, and a row with no result is a run of no entries.
///
/// A column is empty if no row has it. Narrow types keep 20 million matches under 1 GB.
#[derive(Debug, Default)]
pub struct Entries {
    // Per run.
    pub sizes: Vec<u16>,
    pub lines: Vec<u32>,
    /// NaN if blank.
    pub times: Vec<f64>,
    pub time_forms: Vec<TimeForm>,
    /// The time of day, if it has its own column, until it is added to `times`. NaN if blank.
    pub clocks: Vec<f64>,
    pub match_keys: Vec<u64>,
    /// The run belongs to the match of the one before. Replaces `match_keys` once rows are grouped.
    pub continues: Vec<bool>,
    pub contexts: Vec<u32>,
    // Per entry.
    pub players: Vec<u32>,
    pub teams: Vec<u32>,
    /// NaN if blank.
    pub ranks: Vec<f32>,
    /// The high half of each score's bits, which is all that a whole number below two million needs.
    pub score_heads: Vec<u32>,
    pub score_tails: Vec<u32>,
    pub weights: Vec<f64>,
    pub home: Vec<bool>,
}

/// Calls a macro with each column's name and the value that stands for "absent" in it.
macro_rules! for_columns {
    (runs, $apply:ident) => {
        $apply!(sizes, 0);
        $apply!(lines, 0);
        $apply!(times, f64::NAN);
        $apply!(time_forms, TimeForm::Blank);
        $apply!(clocks, f64::NAN);
        $apply!(match_keys, NO_KEY);
        $apply!(continues, false);
        $apply!(contexts, NO_CONTEXT);
    };
    (entries, $apply:ident) => {
        $apply!(players, UNREADABLE);
        $apply!(teams, team::OWN);
        $apply!(ranks, f32::NAN);
        $apply!(score_heads, NO_SCORE);
        $apply!(score_tails, 0);
        $apply!(weights, 1.0);
        $apply!(home, false);
    };
}

/// Sets an entry at or past the end of a column, filling any gap with `absent`.
#[inline(always)]
pub fn put<T: Copy>(column: &mut Vec<T>, index: usize, value: T, absent: T) {
    if column.len() != index {
        column.resize(index, absent);
    }
    column.push(value);
}

impl Entries {
    pub fn run_count(&self) -> usize {
        self.sizes.len()
    }

    /// An entry's score, or NaN if it is blank.
    #[inline(always)]
    pub fn score(&self, entry: usize) -> f64 {
        let Some(&head) = self.score_heads.get(entry) else { return f64::NAN };
        f64::from_bits(u64::from(head) << 32 | u64::from(self.score_tails.get(entry).copied().unwrap_or(0)))
    }

    /// Sets the score of an entry after the last that has one.
    #[inline(always)]
    pub fn put_score(&mut self, entry: usize, score: f64) {
        let bits = score.to_bits();
        put(&mut self.score_heads, entry, (bits >> 32) as u32, NO_SCORE);
        if bits as u32 != 0 {
            put(&mut self.score_tails, entry, bits as u32, 0);
        }
    }

    /// Drops the scores from this entry on, and gives back their memory.
    pub fn truncate_scores(&mut self, length: usize) {
        for half in [&mut self.score_heads, &mut self.score_tails] {
            half.truncate(length);
            half.shrink_to_fit();
        }
    }

    /// Takes the scores from the end backwards, so that they are never in memory twice.
    pub fn take_scores(&mut self) -> Vec<f64> {
        const STEP: usize = 1 << 20;
        let mut scores = vec![0.0; self.score_heads.len()];
        for (step, part) in scores.chunks_mut(STEP).enumerate().rev() {
            (step * STEP..).zip(part).for_each(|(entry, score)| *score = self.score(entry));
            self.truncate_scores(step * STEP);
        }
        scores
    }

    /// The run after the last one of the match that starts at `run`.
    #[inline(always)]
    pub fn end_of_match(&self, run: usize) -> usize {
        let mut end = run + 1;
        while self.continues.get(end) == Some(&true) {
            end += 1;
        }
        end
    }

    /// Each match's runs and number of entries.
    pub fn matches(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        let mut next = 0;
        std::iter::from_fn(move || {
            let (run, mut size) = (next, usize::from(*self.sizes.get(next)?));
            next = self.end_of_match(run);
            for later in run + 1..next {
                size += usize::from(self.sizes[later]);
            }
            Some((run..next, size))
        })
    }

    /// Moves `other` to the end, leaving it empty. Its optional columns may stop short.
    pub fn append(&mut self, other: &mut Self) {
        fn join<T: Copy>(
            column: &mut Vec<T>,
            other: &mut Vec<T>,
            (before, after): (usize, usize),
            absent: T,
        ) {
            if column.is_empty() && other.is_empty() {
                return;
            }
            if before == 0 {
                std::mem::swap(column, other);
            } else {
                column.resize(before, absent);
                column.append(other);
            }
            column.resize(after, absent);
        }
        let runs = (self.sizes.len(), self.sizes.len() + other.sizes.len());
        let entries = (self.players.len(), self.players.len() + other.players.len());
        macro_rules! join_runs {
            ($column:ident, $absent:expr) => {
                join(&mut self.$column, &mut other.$column, runs, $absent)
            };
        }
        macro_rules! join_entries {
            ($column:ident, $absent:expr) => {
                join(&mut self.$column, &mut other.$column, entries, $absent)
            };
        }
        for_columns!(runs, join_runs);
        for_columns!(entries, join_entries);
    }

    /// Puts the runs in this order, a column at a time so that little extra memory is needed.
    pub fn reorder(&mut self, order: &[u32]) {
        let mut starts = Vec::with_capacity(self.sizes.len() + 1);
        starts.push(0);
        starts.extend(self.sizes.iter().scan(0, |end, &size| {
            *end += u32::from(size);
            Some(*end)
        }));
        macro_rules! gather_entries {
            ($column:ident, $absent:expr) => {
                if !self.$column.is_empty() {
                    let mut gathered = Vec::with_capacity(self.$column.len());
                    for &run in order {
                        let (start, end) = (starts[run as usize], starts[run as usize + 1]);
                        gathered.extend_from_slice(&self.$column[start as usize..end as usize]);
                    }
                    self.$column = gathered;
                }
            };
        }
        for_columns!(entries, gather_entries);
        drop(starts);
        macro_rules! gather_runs {
            ($column:ident, $absent:expr) => {
                if !self.$column.is_empty() {
                    self.$column = order.iter().map(|&run| self.$column[run as usize]).collect();
                }
            };
        }
        for_columns!(runs, gather_runs);
    }

    /// Puts the matches in the opposite order, in place. Each keeps the order of its own runs and entries.
    pub fn reverse_matches(&mut self) {
        fn reverse<T>(column: &mut [T], lengths: impl Iterator<Item = usize>) {
            if column.is_empty() {
                return;
            }
            let mut rest = &mut *column;
            for length in lengths {
                let own;
                (own, rest) = rest.split_at_mut(length);
                own.reverse();
            }
            column.reverse();
        }
        let shape = Self { sizes: self.sizes.clone(), continues: self.continues.clone(), ..Self::default() };
        macro_rules! reverse_runs {
            ($column:ident, $absent:expr) => {
                reverse(&mut self.$column, shape.matches().map(|(runs, _)| runs.len()))
            };
        }
        macro_rules! reverse_entries {
            ($column:ident, $absent:expr) => {
                reverse(&mut self.$column, shape.matches().map(|(_, size)| size))
            };
        }
        for_columns!(runs, reverse_runs);
        for_columns!(entries, reverse_entries);
    }

    /// Drops the entries from this one on, but no run.
    pub fn truncate_entries(&mut self, length: usize) {
        macro_rules! truncate {
            ($column:ident, $absent:expr) => {
                self.$column.truncate(length)
            };
        }
        for_columns!(entries, truncate);
    }

    /// Gives back the memory of the first runs and their entries.
    pub fn release(&mut self, runs: usize, entries: usize) {
        fn drop_first<T>(column: &mut Vec<T>, count: usize) {
            column.drain(..count.min(column.len()));
            column.shrink_to_fit();
        }
        macro_rules! drop_runs {
            ($column:ident, $absent:expr) => {
                drop_first(&mut self.$column, runs)
            };
        }
        macro_rules! drop_entries {
            ($column:ident, $absent:expr) => {
                drop_first(&mut self.$column, entries)
            };
        }
        for_columns!(runs, drop_runs);
        for_columns!(entries, drop_entries);
    }
}
