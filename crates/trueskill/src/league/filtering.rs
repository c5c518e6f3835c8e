//! Rates a log one match at a time, as the model's terms and previews of matches need.

use std::fmt::Debug;
use std::hash::Hash;

use super::{League, Player};
use crate::filter::{Career, Filter};
use crate::matchup::Referee;
use crate::terms::Terms;
use crate::{Chances, Error, MatchLog, MatchView};

/// A match of a log as the model sees it before learning the result.
pub struct Preview<'a> {
    filter: &'a Filter<f64>,
    game: MatchView<'a>,
}

impl<'a> Preview<'a> {
    /// The match, with its result.
    pub fn game(&self) -> MatchView<'a> {
        self.game
    }

    /// The chances that one team finishes ahead of another, level with it, or behind it.
    ///
    /// # Panics
    /// If the match has no team at either index.
    pub fn chances(&self, first: usize, second: usize) -> Chances {
        let performance = |team| self.filter.performance(self.game, team);
        let players = self.game.team(first).players().len() + self.game.team(second).players().len();
        Chances::of_lead(performance(first).minus(performance(second)), self.filter.draw_margin(players))
    }
}

impl From<Player> for Career<f64> {
    fn from(Player { rating, matches, last_played }: Player) -> Self {
        Self { skill: Some(rating.into()), matches, last_played: last_played.unwrap_or(f64::NAN) }
    }
}

impl<K> League<K> {
    /// A filter that knows the players at these positions, under the ids 0, 1 and so on. `None` is a newcomer.
    pub(super) fn filter_of(&self, known: &[Option<usize>]) -> Filter<f64> {
        let mut filter = Filter::new(Terms::new(&[self.model]), 0, &[]);
        filter
            .careers
            .extend(known.iter().map(|index| index.map_or(Career::NEW, |index| self.players[index].into())));
        (filter.start, filter.draw_scale) = (self.start, self.draw_scale);
        filter
    }
}

impl<K: Hash + Eq + Clone + Debug> League<K> {
    /// [`rate_log`](Self::rate_log), which shows each match to `watch` before learning it.
    pub fn rate_log_with_previews(
        &mut self,
        log: &MatchLog<K>,
        mut watch: impl FnMut(&Preview<'_>),
    ) -> Result<(), Error> {
        self.filter(log, false, Some(&mut watch)).map(|_| ())
    }

    pub(super) fn filter(
        &mut self,
        log: &MatchLog<K>,
        scored: bool,
        mut watch: Option<&mut dyn FnMut(&Preview<'_>)>,
    ) -> Result<f64, Error> {
        self.check_times(log)?;
        let known: Vec<_> = log.keys().map(|key| self.players.get_index_of(key)).collect();
        let mut filter = self.filter_of(&known);
        if !self.offsets.is_empty() {
            self.lend_offsets(&mut filter, log, &known);
        }
        let (earlier, mut evidence) = (self.clock_offset(log), 0.0);
        Referee::with(|referee| {
            log.matches().try_for_each(|game| {
                let time = earlier + game.time();
                filter.enter(game, time);
                if let Some(watch) = &mut watch {
                    watch(&Preview { filter: &filter, game });
                }
                evidence +=
                    filter.learn(referee, game, time, scored).map_err(Error::in_match(game.index()))?;
                Ok::<_, Error>(())
            })
        })?;
        self.take_back(filter, log);
        Ok(evidence)
    }

    fn lend_offsets(&self, filter: &mut Filter<f64>, log: &MatchLog<K>, known: &[Option<usize>]) {
        let contexts: Vec<_> = log.contexts().map(|label| self.contexts.get_index_of(label)).collect();
        for (game, context) in log.matches().filter_map(|game| Some((game, game.context()?))) {
            for &id in game.players() {
                let stored = known[id as usize].zip(contexts[context as usize]);
                if let Some(&offset) = stored.and_then(|key| self.offsets.get(&key)) {
                    filter.offsets.insert((id, context), offset.into());
                }
            }
        }
    }

    fn take_back(&mut self, filter: Filter<f64>, log: &MatchLog<K>) {
        (self.start, self.draw_scale) = (filter.start, filter.draw_scale);
        let mut positions = Vec::with_capacity(log.player_count());
        for (key, Career { skill, last_played, matches }) in log.keys().zip(filter.careers) {
            let rating = skill.map_or(self.newcomer().rating, Into::into);
            let player =
                Player { rating, matches, last_played: (!last_played.is_nan()).then_some(last_played) };
            positions.push(self.players.insert_full(key.clone(), player).0);
        }
        if !filter.offsets.is_empty() {
            let contexts: Vec<_> =
                log.contexts().map(|label| self.contexts.insert_full(label.into()).0).collect();
            for ((id, context), offset) in filter.offsets {
                self.offsets.insert((positions[id as usize], contexts[context as usize]), offset.into());
            }
        }
        self.count_matches(log);
    }
}
