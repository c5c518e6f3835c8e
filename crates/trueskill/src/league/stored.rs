//! A league as serde stores it.

use std::hash::Hash;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::League;
use crate::error::Allowed;
use crate::{Rating, TrueSkill};

const VERSION: u32 = 1;

/// Players are a list of pairs, since many formats allow only text as the key of a map.
#[derive(Serialize, Deserialize)]
struct Stored<K, P> {
    version: u32,
    model: TrueSkill,
    matches: u64,
    has_times: bool,
    players: Vec<(K, P)>,
    newcomer_mu: f64,
    draw_scale: f64,
    /// A position in `players`, a context, and the player's offset in it.
    offsets: Vec<(usize, String, Rating)>,
}

impl<K: Serialize> Serialize for League<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let players = self.players().collect();
        let offsets = (self.offsets.iter())
            .map(|(&(player, context), &offset)| (player, self.contexts[context].clone(), offset))
            .collect();
        let &Self { model, matches, has_times, start: newcomer_mu, draw_scale, .. } = self;
        Stored { version: VERSION, model, matches, has_times, players, newcomer_mu, draw_scale, offsets }
            .serialize(serializer)
    }
}

impl<'de, K: Deserialize<'de> + Hash + Eq> Deserialize<'de> for League<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { version, model, matches, has_times, players, newcomer_mu, draw_scale, offsets } =
            Stored::<K, super::Player>::deserialize(deserializer)?;
        if version != VERSION {
            return Err(D::Error::custom(format!(
                "the league has format version {version}; this release reads {VERSION}"
            )));
        }
        players.iter().try_for_each(|(_, player)| player.rating.check()).map_err(D::Error::custom)?;
        let listed = players.len();
        Allowed::Location.check("a newcomer's mu", newcomer_mu).map_err(D::Error::custom)?;
        Allowed::Deviation.check("the draw scale", draw_scale).map_err(D::Error::custom)?;
        let now = players.iter().filter_map(|(_, player)| player.last_played).reduce(f64::max);
        let players = players.into_iter().collect();
        let mut league =
            Self { matches, players, now, has_times, start: newcomer_mu, draw_scale, ..Self::new(model) };
        for (player, context, offset) in offsets {
            offset.check().map_err(D::Error::custom)?;
            if player >= listed {
                return Err(D::Error::custom("an offset belongs to no player"));
            }
            league.offsets.insert((player, league.contexts.insert_full(context).0), offset);
        }
        if league.players.len() == listed {
            Ok(league)
        } else {
            Err(D::Error::custom("a player is listed twice"))
        }
    }
}
