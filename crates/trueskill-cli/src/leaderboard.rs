//! Players in order of rating, with their records.

use clap::Args;
use factorgraph_terminal::Failure;
use trueskill::{MatchLog, Rating};
use trueskill_logs::{DateOrder, LoadedLog};

/// Which players a leaderboard shows.
#[derive(Args)]
#[command(next_help_heading = "Leaderboard")]
pub struct Filters {
    /// Show only the best N players
    #[arg(long, value_name = "N")]
    top: Option<usize>,

    /// Show only players with at least N matches
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    min_matches: u32,

    /// Show only players who have played on or after this date
    #[arg(long, value_name = "DATE", allow_negative_numbers = true)]
    active_since: Option<String>,
}

/// A win is first place alone, a draw is first place shared, and any other place is a loss.
#[derive(Clone, Copy, Default)]
pub struct Record {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    last_match: u32,
}

impl Record {
    pub fn matches(self) -> u32 {
        self.wins + self.draws + self.losses
    }
}

pub struct Standing<'a> {
    /// From 1 among the players shown. Equal ratings share a rank.
    pub rank: usize,
    pub player: &'a str,
    pub rating: Rating,
    pub record: Record,
    pub last_played: Option<f64>,
}

/// Each player's record, by id.
pub fn records(log: &MatchLog<String>) -> Vec<Record> {
    let mut records = vec![Record::default(); log.player_count()];
    for game in log.matches() {
        // The reader ranks the best teams 1.
        let is_shared = game.ranks().iter().filter(|&&rank| rank == 1).count() > 1;
        for team in game.teams() {
            let is_first = team.rank() == 1;
            for &id in team.players() {
                let record = &mut records[id as usize];
                record.wins += u32::from(is_first & !is_shared);
                record.draws += u32::from(is_first & is_shared);
                record.losses += u32::from(!is_first);
                record.last_match = game.index() as u32;
            }
        }
    }
    records
}

impl Filters {
    /// The players who pass, best conservative rating first. `ratings` and `records` are in order of id.
    pub fn standings<'a>(
        &self,
        loaded: &'a LoadedLog,
        ratings: impl IntoIterator<Item = Rating>,
        records: &[Record],
        date_order: Option<DateOrder>,
    ) -> Result<Vec<Standing<'a>>, Failure> {
        let since = self.active_since.as_ref().map(|text| loaded.time_scale.parse(text, date_order));
        let since = since.transpose().map_err(|cause| Failure::usage(format!("--active-since: {cause}")))?;
        let standing = |((id, rating), &record): ((u32, Rating), &Record)| {
            let last_match = loaded.log.get(record.last_match as usize).filter(|_| record.matches() > 0);
            let last_played = last_match.map(|game| game.time());
            Standing { rank: 0, player: loaded.log.key(id), rating, record, last_played }
        };
        let mut standings: Vec<Standing<'_>> = ((0..).zip(ratings).zip(records).map(standing))
            .filter(|standing| standing.record.matches() >= self.min_matches && standing.last_played >= since)
            .collect();
        standings.sort_unstable_by(|a, b| {
            b.rating.conservative().total_cmp(&a.rating.conservative()).then_with(|| a.player.cmp(b.player))
        });
        standings.truncate(self.top.unwrap_or(usize::MAX));
        let mut above = (0, f64::NAN);
        for (position, standing) in (1..).zip(&mut standings) {
            if standing.rating.conservative() != above.1 {
                above = (position, standing.rating.conservative());
            }
            standing.rank = above.0;
        }
        Ok(standings)
    }
}

/// The decimals that show ratings to about a hundredth of the performance noise.
pub fn decimals(beta: f64) -> usize {
    (2.0 - beta.log10().floor()).clamp(0.0, 12.0) as usize
}
