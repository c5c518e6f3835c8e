//! Sorts the entries of one match into teams, and ranks them.

use std::ops::Range;

use crate::entries::{Entries, team};
use crate::names::Names;

/// Up to this many, comparing all pairs beats hashing or sorting.
const FEW: usize = 24;

/// Why entries are not a match. The number is the entry at fault.
pub enum Flaw {
    /// Nobody has a rank or a score: a fixture.
    NoResult,
    OneTeam,
    Unranked(usize),
    TeammateRank(usize),
    TeammateScore(usize),
}

struct Team {
    label: u32,
    first_entry: usize,
    rank: f32,
    score: f64,
    is_home: bool,
}

/// One match, as [`trueskill::MatchIds`] wants it. Its memory serves match after match.
#[derive(Default)]
pub struct Lineup {
    /// The entries, team after team.
    pub members: Vec<usize>,
    pub team_sizes: Vec<u32>,
    /// One more than the number of better teams.
    pub ranks: Vec<u32>,
    pub scores: Vec<f64>,
    pub home: Vec<bool>,
    /// Teammates had scores of their own, so the match is taken without scores.
    pub dropped_scores: bool,
    teams: Vec<Team>,
    team_of_entry: Vec<usize>,
    team_of_label: foldhash::HashMap<u32, usize>,
    /// What decides each team's place; lowest is best.
    standings: Vec<f64>,
    sorted_standings: Vec<f64>,
}

impl Lineup {
    pub fn arrange(&mut self, entries: &Entries, range: Range<usize>, names: &Names) -> Result<(), Flaw> {
        let score_conflict = self.form_teams(entries, range, names)?;
        let unranked = self.teams.iter().find(|team| team.rank.is_nan());
        let unscored = self.teams.iter().find(|team| team.score.is_nan());
        self.standings.clear();
        match (unranked, unscored, score_conflict) {
            (None, ..) => self.standings.extend(self.teams.iter().map(|team| f64::from(team.rank))),
            (Some(team), ..) if self.teams.iter().any(|team| !team.rank.is_nan()) => {
                return Err(Flaw::Unranked(team.first_entry));
            }
            (_, _, Some(entry)) => return Err(Flaw::TeammateScore(entry)),
            (_, None, _) => self.standings.extend(self.teams.iter().map(|team| -team.score)),
            _ if self.teams.iter().all(|team| team.score.is_nan()) => return Err(Flaw::NoResult),
            (_, Some(team), _) => return Err(Flaw::Unranked(team.first_entry)),
        }
        if self.teams.len() < 2 {
            return Err(Flaw::OneTeam);
        }
        self.dropped_scores = score_conflict.is_some();
        self.scores.clear();
        if unscored.is_none() && !self.dropped_scores {
            self.scores.extend(self.teams.iter().map(|team| team.score));
        }
        self.home.clear();
        if !entries.home.is_empty() {
            self.home.extend(self.teams.iter().map(|team| team.is_home));
        }
        self.rank_standings();
        Ok(())
    }

    /// Returns an entry whose score differs from a teammate's.
    fn form_teams(
        &mut self,
        entries: &Entries,
        range: Range<usize>,
        names: &Names,
    ) -> Result<Option<usize>, Flaw> {
        self.teams.clear();
        self.team_sizes.clear();
        self.team_of_entry.clear();
        if !self.team_of_label.is_empty() {
            self.team_of_label = foldhash::HashMap::default();
        }
        let (mut score_conflict, mut above) = (None, None);
        for entry in range.clone() {
            let label = entries.teams.get(entry).map_or(team::OWN, |&label| names.canonical(label));
            let rank = entries.ranks.get(entry).copied().unwrap_or(f32::NAN);
            let score = entries.score(entry);
            let is_home = entries.home.get(entry) == Some(&true);
            let known = match label {
                team::OWN => None,
                team::SAME_ROW => above,
                // The team is typed only on its first row, unless this player finished elsewhere and so played alone.
                team::BLANK => above.filter(|&above: &usize| {
                    let team = &self.teams[above];
                    team.label < team::BLANK && !differ(team.rank.into(), rank.into())
                }),
                _ if range.len() <= FEW => self.teams.iter().position(|team| team.label == label),
                _ => Some(*self.team_of_label.entry(label).or_insert(self.teams.len()))
                    .filter(|&i| i < self.teams.len()),
            };
            if let Some(index) = known {
                let team = &mut self.teams[index];
                if differ(team.rank.into(), rank.into()) {
                    return Err(Flaw::TeammateRank(entry));
                }
                if differ(team.score, score) {
                    score_conflict = score_conflict.or(Some(entry));
                }
                // `max` passes over NaN.
                (team.rank, team.score) = (team.rank.max(rank), team.score.max(score));
                team.is_home |= is_home;
                self.team_sizes[index] += 1;
            } else {
                self.teams.push(Team { label, first_entry: entry, rank, score, is_home });
                self.team_sizes.push(1);
            }
            let index = known.unwrap_or(self.teams.len() - 1);
            self.team_of_entry.push(index);
            above = Some(index);
        }
        self.members.clear();
        self.members.extend(range.clone());
        if !self.team_of_entry.is_sorted() {
            self.members.sort_by_key(|entry| self.team_of_entry[entry - range.start]);
        }
        Ok(score_conflict)
    }

    fn rank_standings(&mut self) {
        let standings = &self.standings;
        self.ranks.clear();
        if standings.len() <= FEW {
            self.ranks.extend(
                standings.iter().map(|own| 1 + standings.iter().filter(|&other| other < own).count() as u32),
            );
        } else {
            let sorted = &mut self.sorted_standings;
            sorted.clone_from(standings);
            sorted.sort_unstable_by(f64::total_cmp);
            self.ranks
                .extend(standings.iter().map(|own| 1 + sorted.partition_point(|other| other < own) as u32));
        }
    }

    pub fn has_tie(&self) -> bool {
        // Without ties the ranks are 1 to n; each tie lowers one of them.
        let teams = self.ranks.len() as u64;
        self.ranks.iter().map(|&rank| u64::from(rank)).sum::<u64>() < teams * (teams + 1) / 2
    }
}

/// Whether both are given, and unequal.
fn differ(a: f64, b: f64) -> bool {
    a.partial_cmp(&b).is_some_and(std::cmp::Ordering::is_ne)
}
