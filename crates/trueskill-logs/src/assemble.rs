//! Turns grouped and sorted entries into a match log.

use std::ops::Range;

use trueskill::{MatchIds, MatchLog};

use crate::entries::{Entries, NO_CONTEXT, UNREADABLE, team};
use crate::error::{Faults, quoted};
use crate::lineup::{Flaw, Lineup};
use crate::names::Names;
use crate::summary::Summary;

/// Entries are given back in steps of this many, so that they and the log are never both in memory whole.
const RELEASED_ENTRIES: usize = 1 << 22;
const UNSEEN: u32 = u32::MAX;

pub struct Assembler<'a> {
    names: &'a Names,
    summary: &'a mut Summary,
    faults: &'a mut Faults,
    log: MatchLog<String>,
    /// Each spelling's id in the log, as a player and as a context.
    player_ids: Vec<u32>,
    context_ids: foldhash::HashMap<u32, u32>,
    lineup: Lineup,
    players: Vec<u32>,
    weights: Vec<f64>,
}

/// Where one match lies among the entries.
struct Place<'a> {
    all: &'a Entries,
    runs: Range<usize>,
    entries: Range<usize>,
}

impl<'a> Assembler<'a> {
    pub fn new(names: &'a Names, summary: &'a mut Summary, faults: &'a mut Faults) -> Self {
        Self {
            names,
            summary,
            faults,
            log: MatchLog::new(),
            player_ids: vec![UNSEEN; names.spelling_count()],
            context_ids: foldhash::HashMap::default(),
            lineup: Lineup::default(),
            players: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn assemble(mut self, mut all: Entries) -> MatchLog<String> {
        let (mut run, mut entry) = (0, 0);
        while run < all.run_count() && !self.faults.is_full() {
            let runs = run..all.end_of_match(run);
            let size: usize = all.sizes[runs.clone()].iter().map(|&size| usize::from(size)).sum();
            let place = Place { all: &all, runs, entries: entry..entry + size };
            (run, entry) = (place.runs.end, place.entries.end);
            if let Err((entry, message)) = self.add_match(&place) {
                self.faults.add(self.line_of(&place, entry), message);
            }
            if entry > RELEASED_ENTRIES.max(all.players.len() / 8) {
                all.release(run, entry);
                (run, entry) = (0, 0);
            }
        }
        self.log
    }

    /// An error gives the entry at fault.
    fn add_match(&mut self, place: &Place<'_>) -> Result<(), (usize, String)> {
        let Place { all, runs, entries } = place;
        if entries.is_empty() {
            self.summary.skip(all.lines[runs.start]);
            return Ok(());
        }
        if all.players[entries.clone()].contains(&UNREADABLE) {
            return Ok(());
        }
        if let Err(flaw) = self.lineup.arrange(all, entries.clone(), self.names) {
            let (entry, cause) = match flaw {
                Flaw::NoResult => {
                    self.summary.skip(all.lines[runs.start]);
                    return Ok(());
                }
                Flaw::OneTeam => (
                    entries.start,
                    "has no opponent in this match (--column match= reads each row as a match)",
                ),
                Flaw::Unranked(entry) => {
                    (entry, "has no rank or score, but others in the match have; DNF means last")
                }
                Flaw::TeammateRank(entry) => {
                    (entry, "has another rank than a teammate; if players compete alone, give --column team=")
                }
                Flaw::TeammateScore(entry) => (
                    entry,
                    "has another score than a teammate: give each row the team's score, or if players compete alone, \
                     give --column team=",
                ),
            };
            return Err((entry, format!("{} {cause}", self.name_of(all, entry)?)));
        }

        self.players.clear();
        for &entry in &self.lineup.members {
            let spelling = all.players[entry];
            let id = &mut self.player_ids[spelling as usize];
            if *id == UNSEEN {
                *id = self.log.intern(self.names.shown(spelling).map_err(|message| (entry, message))?);
            }
            self.players.push(*id);
        }
        self.weights.clear();
        if !all.weights.is_empty() {
            self.weights.extend(self.lineup.members.iter().map(|&entry| all.weights[entry]));
        }
        let context = if all.contexts.is_empty() { None } else { self.context(place)? };
        let Lineup { team_sizes, ranks, scores, home, .. } = &self.lineup;
        let time = all.times.get(runs.start).copied();
        let game = MatchIds {
            players: &self.players,
            team_sizes,
            ranks,
            weights: &self.weights,
            scores,
            home,
            time,
            context,
        };
        match self.log.push_ids(&game) {
            Ok(()) => {
                self.summary.count_match(team_sizes, self.lineup.has_tie());
                self.summary.matches_with_own_scores += usize::from(self.lineup.dropped_scores);
                Ok(())
            }
            Err(trueskill::Error::RepeatedPlayer { .. }) => Err(self.repeated_player(all)?),
            Err(error) => Err((entries.start, error.to_string())),
        }
    }

    fn context(&mut self, Place { all, runs, entries }: &Place<'_>) -> Result<Option<u32>, (usize, String)> {
        let names = self.names;
        let shown = |spelling| names.shown(spelling).map_err(|message| (entries.start, message));
        let mut labels =
            all.contexts[runs.clone()].iter().filter(|&&id| id != NO_CONTEXT).map(|&id| names.canonical(id));
        let Some(label) = labels.next() else { return Ok(None) };
        if let Some(other) = labels.find(|&other| other != label) {
            let message = format!(
                "the match has two contexts, {} and {}",
                quoted(shown(label)?),
                quoted(shown(other)?)
            );
            return Err((entries.start, message));
        }
        if !self.context_ids.contains_key(&label) {
            self.context_ids.insert(label, self.log.intern_context(&shown(label)?));
        }
        Ok(self.context_ids.get(&label).copied())
    }

    fn name_of(&self, all: &Entries, entry: usize) -> Result<String, (usize, String)> {
        self.names.shown(all.players[entry]).map(quoted).map_err(|message| (entry, message))
    }

    #[cold]
    fn repeated_player(&self, all: &Entries) -> Result<(usize, String), (usize, String)> {
        let Lineup { members, team_sizes, .. } = &self.lineup;
        let teams =
            team_sizes.iter().enumerate().flat_map(|(team, &size)| std::iter::repeat_n(team, size as usize));
        let mut team_of_player = foldhash::HashMap::default();
        let mut places = self.players.iter().zip(members).zip(teams);
        let repeat =
            places.find_map(|((id, &entry), team)| Some((entry, team_of_player.insert(id, team)? == team)));
        let (entry, is_same_team) = repeat.unwrap_or((members[0], true));
        let cause =
            if !is_same_team && team_sizes.len() == 2 { "is on both teams" } else { "is in the match twice" };
        Ok((entry, format!("{} {cause}", self.name_of(all, entry)?)))
    }

    #[cold]
    fn line_of(&self, Place { all, runs, entries }: &Place<'_>, entry: usize) -> u32 {
        let (mut run, mut start) = (runs.start, entries.start);
        while start + usize::from(all.sizes[run]) <= entry && run + 1 < runs.end {
            (start, run) = (start + usize::from(all.sizes[run]), run + 1);
        }
        let line = all.lines[run];
        if !self.summary.source_of(line).has_row_per_player {
            return line;
        }
        line + (start + 1..=entry).filter(|&entry| all.teams.get(entry) != Some(&team::SAME_ROW)).count()
            as u32
    }
}
