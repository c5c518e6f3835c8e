//! Brings each match's rows together, and the matches into time order.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use rayon::prelude::*;

use crate::entries::{Entries, NO_KEY};
use crate::error::Faults;

/// Below this many runs, starting threads costs more than they save.
const PARALLEL_RUNS: usize = 1 << 17;

/// Makes the runs of each match neighbours, in order of first appearance, and sets `continues`.
pub fn group(entries: &mut Entries, key_includes_time: bool, faults: &mut Faults) {
    let mut keys = std::mem::take(&mut entries.match_keys);
    let (mut key_above, mut time_above) = (NO_KEY, f64::NAN);
    for (run, key) in keys.iter_mut().enumerate() {
        if *key != NO_KEY {
            key_above = *key;
        } else if key_above == NO_KEY && entries.sizes[run] > 0 {
            faults.add(entries.lines[run], "the row has no match, and no row above has one");
        }
        *key = key_above;
        if key_includes_time && let Some(&time) = entries.times.get(run) {
            time_above = if time.is_nan() { time_above } else { time };
            *key = FixedState::default().hash_one((key_above, time_above.to_bits()));
        }
    }
    if has_scattered_keys(&keys) {
        let mut first_runs = foldhash::HashMap::default();
        let firsts: Vec<u32> =
            (0..).zip(&keys).map(|(run, &key)| *first_runs.entry(key).or_insert(run)).collect();
        drop(first_runs);
        let order = runs_sorted_by(firsts, keys.len());
        entries.reorder(&order);
        keys = order.iter().map(|&run| keys[run as usize]).collect();
    }
    if keys.windows(2).any(|pair| pair[0] == pair[1]) {
        entries.continues =
            std::iter::once(false).chain(keys.windows(2).map(|pair| pair[0] == pair[1])).collect();
    }
}

/// Whether some key comes back after another.
fn has_scattered_keys(keys: &[u64]) -> bool {
    if keys.is_sorted() || keys.iter().rev().is_sorted() {
        return false;
    }
    // A share of the keys at a time, so that a huge log needs no second copy of them.
    let shares = (keys.len() as u64 >> 22).next_power_of_two();
    (0..shares).any(|share| {
        let distinct = keys.chunk_by(|a, b| a == b).map(|same| same[0]);
        let mut sorted: Vec<u64> = distinct.filter(|key| key & (shares - 1) == share).collect();
        sort(&mut sorted, u64::cmp);
        sorted.windows(2).any(|pair| pair[0] == pair[1])
    })
}

/// Gives every run its match's time, or the time of the match above. Returns how many matches took that.
pub fn fill_times(
    entries: &mut Entries,
    lines_before: u32,
    headers: [&str; 2],
    faults: &mut Faults,
) -> usize {
    let (mut start, mut time_above, mut filled) = (0, f64::NAN, 0);
    while start < entries.times.len() {
        let runs = start..entries.end_of_match(start);
        start = runs.end;
        if runs.len() == 1 && !entries.times[runs.start].is_nan() {
            time_above = entries.times[runs.start];
            continue;
        }
        let mut dated = runs.clone().filter(|&run| !entries.times[run].is_nan());
        if let Some(first) = dated.next() {
            time_above = entries.times[first];
            if let Some(other) = dated.find(|&run| entries.times[run] != time_above) {
                let [time, id] = headers.map(crate::error::quoted);
                faults.add(
                    entries.lines[other],
                    format!(
                        "this match has another time on line {}. If matches are numbered anew each day, give \
                     --column match={time} --column match={id}",
                        entries.lines[first] - lines_before
                    ),
                );
            }
        } else if runs.clone().any(|run| entries.sizes[run] > 0) {
            filled += 1;
            if time_above.is_nan() {
                faults.add(entries.lines[runs.start], "the match has no time, and no row above has one");
            }
        }
        entries.times[runs].fill(time_above);
    }
    // Only what has no result, or is already reported, is still without a time.
    let first = entries.times.iter().position(|time| !time.is_nan()).unwrap_or(0);
    if let Some(&time) = entries.times.get(first) {
        entries.times[..first].fill(time);
    }
    filled
}

/// Adds the time of day to each date. A match without one keeps its place after the one above.
pub fn add_clocks(entries: &mut Entries) {
    let (mut date_above, mut clock_above) = (f64::NAN, 0.0);
    for (time, clock) in entries.times.iter_mut().zip(std::mem::take(&mut entries.clocks)) {
        if !clock.is_nan() {
            clock_above = clock;
        } else if *time != date_above {
            clock_above = 0.0;
        }
        date_above = *time;
        *time += clock_above;
    }
}

/// The times of the runs that have entries.
fn played_times(entries: &Entries) -> impl DoubleEndedIterator<Item = f64> {
    entries.times.iter().zip(&entries.sizes).filter(|(_, size)| **size > 0).map(|(&time, _)| time)
}

/// Reverses the matches of a table that runs from newest to oldest throughout, and says whether it does.
pub fn reverse_if_newest_first(entries: &mut Entries) -> bool {
    if played_times(entries).next() <= played_times(entries).next_back()
        || !played_times(entries).rev().is_sorted()
    {
        return false;
    }
    entries.reverse_matches();
    true
}

/// Sorts by time, keeping the order within one time, and says whether that moved anything.
pub fn sort_by_time(entries: &mut Entries) -> bool {
    if played_times(entries).is_sorted() {
        return false;
    }
    let mut distinct = entries.times.clone();
    sort(&mut distinct, f64::total_cmp);
    distinct.dedup();
    distinct.shrink_to_fit();
    let positions =
        entries.times.iter().map(|time| distinct.partition_point(|other| other < time) as u32).collect();
    let key_count = { distinct }.len();
    entries.reorder(&runs_sorted_by(positions, key_count));
    true
}

/// A stable sort of the runs' indices by keys below `key_count`, by counting.
fn runs_sorted_by(keys: Vec<u32>, key_count: usize) -> Vec<u32> {
    let mut next = vec![0_u32; key_count + 1];
    keys.iter().for_each(|&key| next[key as usize + 1] += 1);
    (1..key_count).for_each(|key| next[key] += next[key - 1]);
    let mut order = vec![0; keys.len()];
    for (run, key) in (0..).zip(keys) {
        order[next[key as usize] as usize] = run;
        next[key as usize] += 1;
    }
    order
}

fn sort<T: Send>(items: &mut [T], compare: impl Fn(&T, &T) -> std::cmp::Ordering + Sync) {
    if items.len() < PARALLEL_RUNS {
        items.sort_unstable_by(compare)
    } else {
        items.par_sort_unstable_by(compare)
    }
}
