//! A short cut for the commonest log, in which every match is between two single players: its entries
//! become the log's columns where they lie. Touching fresh memory would cost more than rating the matches.

use trueskill::{Duels, MatchLog};

use crate::Options;
use crate::entries::{Entries, team};
use crate::names::Names;
use crate::summary::Summary;

const UNSEEN: u32 = u32::MAX;

/// Takes the entries if they are such a log and nothing is wrong with them. Faults are left to the
/// [`Assembler`](crate::assemble::Assembler) to explain.
pub fn take(
    all: &mut Entries,
    names: &Names,
    options: &Options,
    summary: &mut Summary,
) -> Option<MatchLog<String>> {
    // Without ranks, the scores decide.
    let has_standings = match &all.ranks[..] {
        [] => !(0..all.players.len()).any(|entry| all.score(entry).is_nan()),
        ranks => !ranks.iter().any(|rank| rank.is_nan()),
    };
    let are_opponents =
        |&[a, b]: &[u32; 2]| b == team::OWN || (b < team::BLANK && names.canonical(a) != names.canonical(b));
    let is_plain = all.weights.is_empty()
        && all.contexts.is_empty()
        && has_standings
        && all.matches().all(|(_, size)| size == 2 || size == 0)
        && all.teams.as_chunks().0.iter().all(are_opponents);
    if !is_plain {
        return None;
    }
    let (mut log, mut ids) = (MatchLog::new(), vec![UNSEEN; names.spelling_count()]);
    for pair in all.players.as_chunks::<2>().0 {
        for &spelling in pair {
            let id = ids.get_mut(spelling as usize)?;
            if *id == UNSEEN {
                *id = log.intern(names.shown(spelling).ok()?);
            }
        }
        if ids[pair[0] as usize] == ids[pair[1] as usize] {
            return None;
        }
    }

    let mut all = std::mem::take(all);
    let (mut times, mut played) = (std::mem::take(&mut all.times), 0);
    for (runs, size) in all.matches() {
        if size == 0 {
            summary.skip(all.lines[runs.start]);
        } else if let Some(&time) = times.get(runs.start) {
            times[played] = time;
            played += 1;
        }
    }
    times.truncate(played);
    let Entries { mut players, ranks, home, score_heads, score_tails, .. } = { all };
    let mut scored = Entries { score_heads, score_tails, ..Entries::default() };
    players.iter_mut().for_each(|id| *id = ids[*id as usize]);
    let ranks = if ranks.is_empty() {
        (0..players.len() / 2)
            .flat_map(|pair| ranks_of(scored.score(2 * pair + 1), scored.score(2 * pair)))
            .collect()
    } else {
        // Collecting into numbers of the same size reuses the memory.
        let mut bits: Vec<u32> = ranks.into_iter().map(f32::to_bits).collect();
        bits.as_chunks_mut()
            .0
            .iter_mut()
            .for_each(|pair| *pair = ranks_of(f32::from_bits(pair[0]), f32::from_bits(pair[1])));
        bits
    };
    let mut scores = if options.outcomes_only { Vec::new() } else { scored.take_scores() };
    for pair in
        scores.as_chunks_mut::<2>().0.iter_mut().filter(|pair| pair.iter().any(|score| score.is_nan()))
    {
        *pair = [f64::NAN; 2];
    }
    summary.matches = players.len() / 2;
    summary.draws = ranks.as_chunks().0.iter().filter(|[a, b]| a == b).count();
    (summary.teams_per_match, summary.players_per_team) = ((2, 2), (1, 1));
    log.append_duels(Duels { players, ranks, scores, home, times }).expect("the entries were checked above");
    Some(log)
}

/// The lower standing is the better.
fn ranks_of<T: PartialOrd>(a: T, b: T) -> [u32; 2] {
    [1 + u32::from(b < a), 1 + u32::from(a < b)]
}
