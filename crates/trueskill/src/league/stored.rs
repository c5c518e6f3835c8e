//! A league as serde stores it.

use std::hash::Hash;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::League;
use crate::TrueSkill;

const VERSION: u32 = 1;

/// Players are a list of pairs, since many formats allow only text as the key of a map.
#[derive(Serialize, Deserialize)]
struct Stored<K, P> {
    version: u32,
    model: TrueSkill,
    matches: u64,
    players: Vec<(K, P)>,
}

impl<K: Serialize> Serialize for League<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let players = self.players().collect();
        Stored { version: VERSION, model: self.model, matches: self.matches, players }.serialize(serializer)
    }
}

impl<'de, K: Deserialize<'de> + Hash + Eq> Deserialize<'de> for League<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { version, model, matches, players } =
            Stored::<K, super::Player>::deserialize(deserializer)?;
        if version != VERSION {
            return Err(D::Error::custom(format!(
                "the league has format version {version}; this release reads {VERSION}"
            )));
        }
        players.iter().try_for_each(|(_, player)| player.rating.check()).map_err(D::Error::custom)?;
        let listed = players.len();
        let league = Self { model, matches, players: players.into_iter().collect() };
        if league.players.len() == listed {
            Ok(league)
        } else {
            Err(D::Error::custom("a player is listed twice"))
        }
    }
}
