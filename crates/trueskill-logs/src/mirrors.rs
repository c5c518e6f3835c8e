//! A log of players and their opponents often has each match twice, once from each side.

use foldhash::{HashMap, HashSet};
use trueskill::{MatchLog, MatchView};

use crate::summary::Summary;

/// A log is two-sided if this share of the rows that could have a mirror image do. The rest may be slips.
const LEAST_SHARE: f64 = 0.9;

/// Leaves each match in the log once, if the log is two-sided.
pub(crate) fn drop_mirrors(log: &mut MatchLog<String>, summary: &mut Summary) {
    let is_mirror = find_mirrors(log);
    let mirrors = log.matches().filter(|game| is_mirror[game.index()]);
    // An opponent who has no rows of their own cannot mirror any.
    let listed: HashSet<_> = log.matches().map(|game| sides(game)[0]).collect();
    let possible = log.matches().filter(|&game| listed.contains(sides(game)[1])).count();
    let count = mirrors.clone().count();
    if count >= 2 && 2.0 * count as f64 >= LEAST_SHARE * possible as f64 {
        summary.draws -= mirrors.filter(|game| game.ranks()[0] == game.ranks()[1]).count();
        (summary.matches, summary.mirrored) = (log.len() - count, count);
        log.retain(|index| !is_mirror[index]);
    }
}

/// For each match, whether it repeats an earlier one of the same time from the other side.
fn find_mirrors<'a>(log: &'a MatchLog<String>) -> Vec<bool> {
    let (mut unpaired, mut now) = (HashMap::<_, usize>::default(), f64::NAN);
    let is_mirror = |game: MatchView<'a>| {
        if log.has_times() && std::mem::replace(&mut now, game.time()) != game.time() {
            unpaired = HashMap::default();
        }
        let ([own, other], outcome) = (sides(game), game.ranks()[0].cmp(&game.ranks()[1]));
        let waiting = unpaired.get_mut(&(other, own, outcome.reverse())).filter(|count| **count > 0);
        let is_mirror = waiting.map(|count| *count -= 1).is_some();
        if !is_mirror {
            *unpaired.entry((own, other, outcome)).or_default() += 1;
        }
        is_mirror
    };
    log.matches().map(is_mirror).collect()
}

fn sides(game: MatchView<'_>) -> [&[u32]; 2] {
    [0, 1].map(|side| game.team(side).players())
}
