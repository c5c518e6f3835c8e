//! Ratings kept by the user's own keys.

mod bulk;
mod direct;
mod filtering;
mod fixtures;
mod forecast;
mod levels;
mod roster;
mod seating;
#[cfg(feature = "serde")]
mod stored;

use std::borrow::Borrow;
use std::fmt::Debug;
use std::hash::Hash;

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use crate::matchup::Referee;
use crate::{Error, Match, MatchLog, Rating, TrueSkill};
use bulk::Bulk;
pub use filtering::Preview;
use fixtures::{Even, Fixtures};
pub use forecast::{Balanced, Forecast, Occasion};
use roster::{Entry, Roster};

/// What a league knows about one player.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Player {
    /// The rating after the last match.
    pub rating: Rating,
    /// The number of matches rated.
    pub matches: u64,
    /// The time of the last match, in days.
    pub last_played: Option<f64>,
}

/// Everyone's ratings, by a key of your choice. A player who has not been seen starts as a newcomer.
///
/// Either every match has a time, or each counts as one day after the last. A player's skill does not drift
/// before a match that is dated earlier than their latest. After an error the league is unchanged.
#[derive(Clone, Debug)]
pub struct League<K> {
    model: TrueSkill,
    players: IndexMap<K, Player, RandomState>,
    matches: u64,
    /// The time of the latest match.
    now: Option<f64>,
    has_times: bool,
    /// The mean skill of the next newcomer.
    start: f64,
    /// What multiplies the model's draw margin.
    draw_scale: f64,
    contexts: IndexSet<String, RandomState>,
    /// By the positions of a player and a context.
    offsets: IndexMap<(usize, usize), Rating, RandomState>,
}

impl<K> League<K> {
    /// An empty league.
    pub fn new(model: TrueSkill) -> Self {
        let (players, contexts, offsets) = Default::default();
        Self {
            model,
            players,
            matches: 0,
            now: None,
            has_times: false,
            start: model.parameters().mu,
            draw_scale: 1.0,
            contexts,
            offsets,
        }
    }

    /// The model.
    pub fn model(&self) -> &TrueSkill {
        &self.model
    }

    /// The number of matches rated.
    pub fn matches(&self) -> u64 {
        self.matches
    }

    /// The [draw margin](TrueSkill::draw_margin) in the next match. Under a model with a draw rate it
    /// follows how often recent matches were drawn.
    pub fn draw_margin(&self, players: usize) -> f64 {
        self.model.draw_margin(players) * self.draw_scale
    }

    /// All players, in the order they joined.
    pub fn players(&self) -> impl ExactSizeIterator<Item = (&K, &Player)> {
        self.players.iter()
    }

    /// All players, by [conservative](Rating::conservative) rating from the highest.
    pub fn leaderboard(&self) -> Vec<(&K, &Player)> {
        let mut players: Vec<_> = self.players().collect();
        players.sort_by(|a, b| b.1.rating.conservative().total_cmp(&a.1.rating.conservative()));
        players
    }

    fn newcomer(&self) -> Player {
        Player { rating: Rating { mu: self.start, ..self.model.newcomer() }, matches: 0, last_played: None }
    }

    /// What is added to the times of a log's matches: without times, their numbers go on from the league's.
    fn clock_offset(&self, log: &MatchLog<K>) -> f64 {
        if log.has_times() { 0.0 } else { self.matches as f64 }
    }

    fn count_matches(&mut self, log: &MatchLog<K>) {
        if let Some(last) = log.matches().next_back() {
            self.advance(log.len(), self.clock_offset(log) + last.time(), log.has_times());
        }
    }

    /// Whether matches with times, or without, can follow those so far.
    fn takes(&self, has_times: bool) -> bool {
        self.matches == 0 || self.has_times == has_times
    }

    fn check_times(&self, log: &MatchLog<K>) -> Result<(), Error> {
        if log.is_empty() || self.takes(log.has_times()) { Ok(()) } else { Err(Error::MixedTimes) }
    }

    fn advance(&mut self, matches: usize, time: f64, has_times: bool) {
        self.has_times = has_times;
        self.now = Some(self.now.map_or(time, |now| now.max(time)));
        self.matches += matches as u64;
    }
}

impl<K: Hash + Eq> League<K> {
    /// One player, if known.
    pub fn player<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&Player>
    where
        K: Borrow<Q>,
    {
        self.players.get(key)
    }

    /// A player's rating: a newcomer's if the player is not known.
    pub fn rating<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Rating
    where
        K: Borrow<Q>,
    {
        self.player(key).map_or(self.newcomer().rating, |player| player.rating)
    }

    /// What a player adds to their skill in a context, if they have played in it under a model with offsets.
    pub fn offset<Q: Hash + Eq + ?Sized>(&self, key: &Q, context: &str) -> Option<Rating>
    where
        K: Borrow<Q>,
    {
        self.offsets.get(&(self.players.get_index_of(key)?, self.contexts.get_index_of(context)?)).copied()
    }

    /// Sets a player's rating, adding the player if new.
    pub fn set_rating(&mut self, key: K, rating: Rating) -> Result<(), Error> {
        rating.check()?;
        let newcomer = self.newcomer();
        self.players.entry(key).or_insert(newcomer).rating = rating;
        Ok(())
    }
}

impl<K: Hash + Eq + Clone + Debug> League<K> {
    /// Rates one match.
    pub fn rate(&mut self, game: Match<K>) -> Result<(), Error> {
        if self.rate_directly(&game) {
            return Ok(());
        }
        self.rate_log(&MatchLog::from_matches([game])?).map_err(|error| match error {
            Error::InMatch { source, .. } => *source,
            error => error,
        })
    }

    /// Rates all matches of a log, many at a time, with the same bits as rating them one by one.
    pub fn rate_log(&mut self, log: &MatchLog<K>) -> Result<(), Error> {
        self.learn(log, false).map(|_| ())
    }

    /// [`rate_log`](Self::rate_log), which also returns the log evidence: the sum of the log probabilities
    /// that the model gave each result beforehand. Under a model with score margins it includes the density
    /// of their readings.
    pub fn rate_log_with_evidence(&mut self, log: &MatchLog<K>) -> Result<f64, Error> {
        self.learn(log, true)
    }

    fn learn(&mut self, log: &MatchLog<K>, scored: bool) -> Result<f64, Error> {
        if self.model.has_terms() {
            return self.filter(log, scored, None);
        }
        self.check_times(log)?;
        match log.uniform_shape().filter(|_| !log.has_weights()) {
            Some((2, 1)) => self.learn_from(Even::<true>::new(log, 2, 1), log, scored),
            Some((teams, size)) => self.learn_from(Even::<false>::new(log, teams, size), log, scored),
            None => self.learn_from(log, log, scored),
        }
    }

    fn learn_from<'a>(
        &mut self,
        fixtures: impl Fixtures<'a>,
        log: &MatchLog<K>,
        scored: bool,
    ) -> Result<f64, Error> {
        let known: Vec<_> = log.keys().map(|key| self.players.get_index_of(key)).collect();
        let newcomer = self.newcomer();
        let entries =
            known.iter().map(|index| Entry::new(index.map_or(&newcomer, |index| &self.players[index])));
        let earlier = self.clock_offset(log);
        let time = |index| earlier + log.view(index).time();
        let mut bulk =
            Bulk::new(fixtures, time, Roster { model: self.model, entries: entries.collect() }, scored);
        Referee::with(|referee| bulk.rate(referee, log.len()))?;

        self.players.reserve(known.iter().filter(|index| index.is_none()).count());
        for ((key, index), entry) in log.keys().zip(known).zip(bulk.roster.entries) {
            let index = index.unwrap_or_else(|| self.players.insert_full(key.clone(), newcomer).0);
            entry.update(&mut self.players[index]);
        }
        self.count_matches(log);
        Ok(bulk.evidence.unwrap_or(0.0))
    }
}
