//! Changes in the middle of a log. Players and contexts keep their ids.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

use super::columns::Columns;
use super::{Match, MatchIds, MatchLog, MatchView};
use crate::Error;

impl<K> MatchLog<K> {
    /// The number of matches at or before a time.
    pub(crate) fn matches_until(&self, time: f64) -> usize {
        self.columns.times.partition_point(|&earlier| earlier <= time)
    }

    /// The number of appearances of players in the matches before a position.
    pub(crate) fn appearances_before(&self, index: usize) -> usize {
        self.columns.players_of_team.start(self.columns.teams_of_match.start(index))
    }
}

impl<K: Hash + Eq + Debug> MatchLog<K> {
    /// Keeps only the matches at the positions that `keep` accepts. Players and contexts keep their ids.
    pub fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        let (len, old) = (self.len(), std::mem::take(&mut self.columns));
        self.copy(&old, (0..len).filter(|&index| keep(index))).expect("the matches were valid before");
    }

    /// Takes out the matches in `removed`, and puts one in before the match that is now at a position. After
    /// an error the log is unchanged.
    pub(crate) fn splice(
        &mut self,
        removed: Range<usize>,
        inserted: Option<(usize, Match<K>)>,
    ) -> Result<(), Error> {
        let len = self.len();
        let (position, game) = match inserted {
            Some((position, game)) if position == len && removed.is_empty() => return self.push(game),
            Some((position, game)) => (position, Some(game)),
            None => (len, None),
        };
        let (old, players, contexts) =
            (std::mem::take(&mut self.columns), self.keys.len(), self.contexts.len());
        let kept = |positions: Range<usize>| positions.filter(|index| !removed.contains(index));
        let outcome = (self.copy(&old, kept(0..position)))
            .and_then(|()| game.map_or(Ok(()), |game| self.push(game)))
            .and_then(|()| self.copy(&old, kept(position..len)));
        if outcome.is_err() {
            self.columns = old;
            self.keys.truncate(players);
            self.contexts.truncate(contexts);
        }
        outcome
    }

    fn copy(&mut self, from: &Columns, mut indices: impl Iterator<Item = usize>) -> Result<(), Error> {
        let (mut team_sizes, mut home) = (Vec::new(), Vec::new());
        indices.try_for_each(|index| {
            let game = MatchView::new(from, index);
            team_sizes.clear();
            team_sizes.extend(game.teams().map(|team| team.players().len() as u32));
            home.clear();
            home.extend(game.teams().map(|team| team.is_home()));
            self.push_ids(&MatchIds {
                players: game.players(),
                team_sizes: &team_sizes,
                ranks: game.ranks(),
                weights: game.weights().unwrap_or_default(),
                scores: game.scores().unwrap_or_default(),
                home: &home,
                time: from.times.get(index).copied(),
                context: game.context(),
            })
        })
    }
}
