//! Finds a log's player by a name from elsewhere, under the same rule that merges spellings in the log.

use std::collections::HashMap;

use trueskill::MatchLog;
use trueskill_logs::name_key;

pub struct Roster {
    ids: HashMap<String, u32>,
    key: fn(&str) -> String,
}

impl Roster {
    pub fn new(log: &MatchLog<String>, exact_names: bool) -> Self {
        let key: fn(&str) -> String = if exact_names { str::to_owned } else { name_key };
        Self { ids: log.keys().map(|name| key(name)).zip(0..).collect(), key }
    }

    /// The player's id in the log.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.ids.get(&(self.key)(name)).copied()
    }
}
