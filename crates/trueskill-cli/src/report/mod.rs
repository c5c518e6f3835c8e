//! Turns ratings, curves and upsets into the page that `trueskill report` writes.

mod curves;
mod page;
mod upsets;

use factorgraph_terminal::Failure;
use trueskill::{Curves, League, Occasion};
use trueskill_logs::{LoadedLog, TimeScale};

use crate::leaderboard::{Standing, decimals};
use crate::model_options::{ChosenModel, rounded};
use curves::{CurveCoder, Point};
use page::{LeagueData, Page, Player, StandingText};
pub use upsets::Upsets;
use upsets::time_label;

/// The players on a page, which keeps the largest page under 10 MB.
const MOST_PLAYERS: usize = 15_000;
/// The rows that show where scripts do not run.
const PREVIEW_ROWS: usize = 50;

pub struct Report<'a> {
    pub loaded: &'a LoadedLog,
    pub chosen: &'a ChosenModel,
    pub league: &'a League<String>,
    pub curves: &'a Curves,
    pub upsets: &'a Upsets,
}

impl Report<'_> {
    pub fn page(&self, title: String, standings: &[Standing<'_>]) -> Result<Page, Failure> {
        let standings = &standings[..standings.len().min(MOST_PLAYERS)];
        let parameters = self.chosen.model.parameters();
        let digits = decimals(parameters.beta);
        let ground = if parameters.home_advantage == 0.0 { "" } else { " on neutral ground" };
        let allows_unseen_draws = parameters.draw_probability > 0.0 && self.loaded.summary.draws == 0;
        let caveat =
            if allows_unseen_draws { " The model allows draws, though there have been none." } else { "" };
        let describe = |(parameter, value): (trueskill::Parameter, f64)| {
            (parameter.name().replace('_', " "), parameter.description(), rounded(value))
        };
        Ok(Page {
            title,
            overview: self.overview(standings.len()),
            preview: standings.iter().take(PREVIEW_ROWS).map(|row| self.standing_text(row, digits)).collect(),
            forecast_note: format!("One against one{ground}, right after the last match.{caveat}"),
            upsets: self.upsets.describe(self.loaded),
            model: self.model_text(),
            parameters: parameters.in_use().map(describe).collect(),
            league: self.league_data(standings, digits)?,
        })
    }

    fn overview(&self, listed: usize) -> String {
        let LoadedLog { log, time_scale, summary, .. } = self.loaded;
        let matches = if log.len() == 1 { "match" } else { "matches" };
        let mut text = format!("{} {matches} · {} players", grouped(log.len()), grouped(log.player_count()));
        if listed < log.player_count() {
            text += &format!(", {} listed", grouped(listed));
        }
        if let Some((first, last)) = &summary.period {
            let unit = if *time_scale == TimeScale::Days { "day " } else { "" };
            text += &if first == last {
                format!(" · {unit}{first}")
            } else {
                format!(" · {unit}{first} to {last}")
            };
        }
        text
    }

    fn model_text(&self) -> String {
        match self.chosen.name {
            "published" => {
                "TrueSkill with its published values, which use neither scores nor home advantage.".to_owned()
            }
            "fitted" => "TrueSkill, fitted to these matches.".to_owned(),
            name => format!("TrueSkill with {name} values."),
        }
    }

    fn standing_text(&self, standing: &Standing<'_>, digits: usize) -> StandingText {
        let Standing { rank, player, rating, record, last_played } = standing;
        StandingText {
            rank: *rank,
            name: (*player).to_owned(),
            rating: format!("{:.digits$}", rating.conservative()),
            mu: format!("{:.digits$}", rating.mu),
            sigma: format!("{:.digits$}", rating.sigma),
            record: format!("{}–{}–{}", record.wins, record.draws, record.losses),
            last: last_played
                .map_or_else(|| "never".to_owned(), |time| time_label(self.loaded.time_scale, time)),
        }
    }

    /// A player's curve, with one point for each date played.
    fn curve(&self, player: &str) -> Vec<Point> {
        let points = self.loaded.log.id(player).map_or(&[][..], |id| self.curves.of(id));
        let time = |time: f64| if self.loaded.time_scale == TimeScale::Dates { time.floor() } else { time };
        let last_of_each = points.chunk_by(|a, b| time(a.time) == time(b.time)).filter_map(<[_]>::last);
        last_of_each.map(|point| [time(point.time), point.rating.mu, point.rating.sigma]).collect()
    }

    fn league_data(&self, standings: &[Standing<'_>], decimals: usize) -> Result<LeagueData, Failure> {
        let curves: Vec<_> = standings.iter().map(|standing| self.curve(standing.player)).collect();
        let coder = CurveCoder::new(&curves, decimals);
        let player = |(standing, curve): (&Standing<'_>, &Vec<Point>)| {
            let Standing { rank, player, rating, record, last_played } = *standing;
            let name = player.to_owned();
            let performance = self.league.performance(&name, &Occasion::default())?;
            Ok(Player {
                rank,
                name,
                mu: rating.mu,
                sigma: rating.sigma,
                rating: rating.conservative(),
                wins: record.wins,
                draws: record.draws,
                losses: record.losses,
                last: last_played,
                performance: [performance.mu, performance.sigma.powi(2)],
                curve: coder.encode(curve),
            })
        };
        Ok(LeagueData {
            time_scale: match self.loaded.time_scale {
                TimeScale::Dates => "dates",
                TimeScale::Days => "days",
                TimeScale::MatchNumbers => "matches",
            },
            decimals,
            curve_units: coder.units,
            draw_margin: self.league.draw_margin(2),
            players: standings.iter().zip(&curves).map(player).collect::<Result<_, Failure>>()?,
        })
    }
}

/// 49520 as "49,520".
fn grouped(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}
