//! Finds a log's player by a name from elsewhere, under the same rule that merges spellings in the log.

use std::collections::{HashMap, HashSet};

use factorgraph_terminal::{Failure, did_you_mean};
use trueskill::MatchLog;
use trueskill_logs::name_key;

use crate::log_options::LogOptions;

pub struct Roster {
    ids: HashMap<String, u32>,
    key: fn(&str) -> String,
    team_separator: Option<String>,
}

impl Roster {
    pub fn new(log: &MatchLog<String>, logs: &LogOptions) -> Self {
        let key: fn(&str) -> String = if logs.exact_names { str::to_owned } else { name_key };
        Self {
            ids: log.keys().map(|name| key(name)).zip(0..).collect(),
            key,
            team_separator: logs.team_separator.clone(),
        }
    }

    /// The player's id in the log.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.ids.get(&(self.key)(name)).copied()
    }

    /// The players that a flag's value names: one, if it is a player's whole name, and otherwise those of a
    /// CSV record, whose cells are split as the log's are.
    pub fn find_list(&self, log: &MatchLog<String>, text: &str) -> Result<Vec<u32>, Failure> {
        if let Some(id) = self.find(text) {
            return Ok(vec![id]);
        }
        // The reader takes a quote as such only at the very start of a field.
        let record = text.trim().replace(", \"", ",\"");
        let mut reader =
            csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(record.as_bytes());
        let records = reader.records().collect::<Result<Vec<_>, _>>()?;
        let mut names: Vec<&str> = records.iter().flatten().collect();
        if let Some(separator) = &self.team_separator {
            names = names.iter().flat_map(|cell| cell.split(separator)).collect();
        }
        let names: Vec<&str> = names.into_iter().map(str::trim).filter(|name| !name.is_empty()).collect();
        if names.is_empty() {
            return Err(Failure::usage(format!("{text:?} names no player")));
        }
        let find = |name: &&str| {
            // A name with a comma in it may have been mistyped.
            let hints =
                [*name, text].into_iter().map(|typed| did_you_mean(typed, log.keys().map(String::as_str)));
            let hint = || hints.into_iter().find(|hint| !hint.is_empty()).unwrap_or_default();
            self.find(name).ok_or_else(|| Failure::input(format!("unknown player {name:?}{}", hint())))
        };
        names.iter().map(find).collect()
    }

    pub fn find_lists(&self, log: &MatchLog<String>, texts: &[String]) -> Result<Vec<Vec<u32>>, Failure> {
        texts.iter().map(|text| self.find_list(log, text)).collect()
    }
}

pub fn require_distinct(log: &MatchLog<String>, ids: &[u32]) -> Result<(), Failure> {
    let mut seen = HashSet::new();
    let repeated = ids.iter().find(|&id| !seen.insert(id));
    repeated.map_or(Ok(()), |&id| Err(Failure::input(format!("{:?} is listed twice", log.key(id)))))
}
