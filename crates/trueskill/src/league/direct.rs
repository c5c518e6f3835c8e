//! The usual single match, rated without first making a log of it.

use std::hash::Hash;

use smallvec::SmallVec;

use super::League;
use super::roster::{Entry, prior};
use crate::Match;
use crate::matchup::{EvenGame, Referee};

const FEW: usize = 16;

impl<K: Hash + Eq> League<K> {
    /// Rates a plain match between even teams of known players. For any other, and for one with a fault,
    /// it returns false and changes nothing.
    pub(super) fn rate_directly(&mut self, game: &Match<K>) -> bool {
        let (size, players) = (game.team_sizes.first().copied().unwrap_or(0), &game.players[..]);
        let time = game.time.unwrap_or((self.matches + 1) as f64);
        let is_plain = game.weights.is_empty() && game.scores.is_empty() && game.home_teams.is_empty();
        let is_even = size > 0 && game.team_sizes.iter().all(|&other| other == size);
        let is_ranked = game.ranks.len() == game.team_sizes.len() && game.ranks.len() >= 2;
        if !(is_plain && is_even && is_ranked && time.is_finite() && players.len() <= FEW)
            || self.model.has_terms()
            || !self.takes(game.time.is_some())
        {
            return false;
        }
        let mut seats = SmallVec::<[usize; FEW]>::new();
        for key in players {
            match self.players.get_index_of(key) {
                Some(index) if !seats.contains(&index) => seats.push(index),
                _ => return false,
            }
        }
        let before =
            |player: usize| prior(&self.model, &[Entry::new(&self.players[seats[player]])], &[0], time);
        let (even, mut rated) =
            (EvenGame::new(&game.ranks, size as usize, before), [self.model.newcomer(); FEW]);
        if Referee::with(|referee| {
            referee.rate(&self.model, &even, false, |player, rating| rated[player] = rating)
        })
        .is_err()
        {
            return false;
        }
        for (index, rating) in seats.into_iter().zip(rated) {
            let mut entry = Entry::new(&self.players[index]);
            entry.record(time, rating);
            entry.update(&mut self.players[index]);
        }
        self.advance(1, time, game.time.is_some());
        true
    }
}
