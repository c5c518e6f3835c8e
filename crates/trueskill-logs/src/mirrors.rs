//! A log of players and their opponents often has each match twice, once from each side.

use foldhash::{HashMap, HashSet};
use trueskill::{MatchIds, MatchLog, MatchView};

/// A log is two-sided if this share of the rows that could have a mirror image do. The rest may be slips.
const LEAST_SHARE: f64 = 0.9;

/// The log with each match once, and the number of draws left out, unless it is not two-sided.
pub(crate) fn without_mirrors(log: &MatchLog<String>) -> Option<(MatchLog<String>, usize)> {
    let is_mirror = find_mirrors(log);
    let chosen =
        |wanted: bool| log.matches().zip(&is_mirror).filter(move |pair| *pair.1 == wanted).map(|pair| pair.0);
    // An opponent who has no rows of their own cannot mirror any.
    let listed: HashSet<_> = log.matches().map(|game| sides(game)[0]).collect();
    let possible = log.matches().filter(|&game| listed.contains(sides(game)[1])).count();
    let mirrors = chosen(true).count();
    let is_two_sided = mirrors >= 2 && 2.0 * mirrors as f64 >= LEAST_SHARE * possible as f64;
    let draws = || chosen(true).filter(|game| game.ranks()[0] == game.ranks()[1]).count();
    is_two_sided.then(|| (copy(log, chosen(false)), draws()))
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

fn copy<'a>(log: &MatchLog<String>, matches: impl Iterator<Item = MatchView<'a>>) -> MatchLog<String> {
    let mut copy = MatchLog::new();
    log.keys().for_each(|key| _ = copy.intern(key.clone()));
    log.contexts().for_each(|label| _ = copy.intern_context(label));
    for game in matches {
        let home = [0, 1].map(|side| game.team(side).is_home());
        copy.push_ids(&MatchIds {
            players: game.players(),
            team_sizes: &sides(game).map(|side| side.len() as u32),
            ranks: game.ranks(),
            weights: game.weights().unwrap_or_default(),
            scores: game.scores().unwrap_or_default(),
            home: if log.has_home() { &home } else { &[] },
            time: log.has_times().then(|| game.time()),
            context: game.context(),
        })
        .expect("the match was valid in the first log");
    }
    copy
}
