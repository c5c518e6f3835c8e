//! The players of a log while it is rated, by id.

use factorgraph::Gaussian;
use factorgraph::numerics::Number;

use super::Player;
use crate::{Rating, TrueSkill};

pub(super) struct Roster {
    pub model: TrueSkill,
    pub entries: Vec<Entry>,
}

/// All that a match needs to know about a player, in half a cache line.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Entry {
    rating: Rating,
    /// NaN before the first match.
    last_played: f64,
    /// The number of matches in this log.
    matches: u32,
    /// The first level in which the player has no match yet.
    pub free_from: u32,
}

/// The beliefs about one player per lane as their matches begin.
#[inline(always)]
pub(super) fn prior<N: Number>(model: &TrueSkill, entries: &[Entry], ids: &[u32], time: N) -> Gaussian<N> {
    let (ids, mut mu, mut sigma, mut days) = (&ids[..N::LANES], N::zero(), N::zero(), N::zero());
    for (lane, &id) in ids.iter().enumerate() {
        let rating = &entries[id as usize].rating;
        mu.set_lane(lane, rating.mu);
        sigma.set_lane(lane, rating.sigma);
    }
    if model.parameters().gamma > 0.0 {
        // `max` drops the NaN of a newcomer.
        days = (time - N::from_fn(|lane| entries[ids[lane] as usize].last_played)).max(0.0);
    }
    Gaussian::from_mean_deviation(mu, sigma).widened(model.drift(days))
}

impl Roster {
    #[inline(always)]
    pub fn prior<N: Number>(&self, ids: &[u32], time: N) -> Gaussian<N> {
        prior(&self.model, &self.entries, ids, time)
    }

    /// Stores the new ratings of the players in the first lanes.
    #[inline(always)]
    pub fn record<N: Number>(&mut self, ids: &[u32], time: N, mu: N, sigma: N) {
        let entries = &mut self.entries[..];
        for (lane, &id) in ids.iter().enumerate().take(N::LANES) {
            entries[id as usize]
                .record(time.lane(lane), Rating { mu: mu.lane(lane), sigma: sigma.lane(lane) });
        }
    }
}

impl Entry {
    #[inline]
    pub fn new(player: &Player) -> Self {
        Self {
            rating: player.rating,
            last_played: player.last_played.unwrap_or(f64::NAN),
            matches: 0,
            free_from: 0,
        }
    }

    #[inline(always)]
    pub fn record(&mut self, time: f64, rating: Rating) {
        self.rating = rating;
        self.last_played = Number::max(self.last_played, time);
        self.matches += 1;
    }

    #[inline]
    pub fn update(self, player: &mut Player) {
        player.rating = self.rating;
        player.last_played = (!self.last_played.is_nan()).then_some(self.last_played);
        player.matches += u64::from(self.matches);
    }
}
