//! The least likely wins.

use trueskill::{Preview, TeamView};
use trueskill_logs::{LoadedLog, TimeScale};

use super::page::UpsetText;

const SHOWN: usize = 10;
const NAMES_PER_TEAM: usize = 4;

/// A match's winner against the strongest team that it beat. Teams are indices into the match.
struct Upset {
    chance: f64,
    game: usize,
    winner: usize,
    loser: usize,
}

/// The biggest so far, least likely first.
#[derive(Default)]
pub struct Upsets(Vec<Upset>);

impl Upsets {
    pub fn consider(&mut self, preview: &Preview<'_>) {
        let game = preview.game();
        let Some(winner) = game.ranks().iter().position(|&rank| rank == 1) else { return };
        let beaten = (0..game.team_count()).filter(|&team| game.ranks()[team] > 1);
        let hardest = beaten
            .map(|loser| (preview.chances(winner, loser), loser))
            .min_by(|a, b| a.0.win.total_cmp(&b.0.win));
        let Some((chances, loser)) = hardest.filter(|(chances, _)| chances.win < chances.loss) else {
            return;
        };
        let place = self.0.partition_point(|bigger| bigger.chance <= chances.win);
        self.0.insert(place, Upset { chance: chances.win, game: game.index(), winner, loser });
        self.0.truncate(SHOWN);
    }

    pub fn describe(&self, LoadedLog { log, time_scale, .. }: &LoadedLog) -> Vec<UpsetText> {
        let names = |team: TeamView<'_>| {
            let names: Vec<&str> =
                team.players().iter().take(NAMES_PER_TEAM).map(|&id| log.key(id).as_str()).collect();
            match team.players().len() - names.len() {
                0 => names.join(" & "),
                others => format!("{} & {others} more", names.join(", ")),
            }
        };
        let describe = |upset: &Upset| {
            let game = log.get(upset.game)?;
            let (winner, loser) = (game.team(upset.winner), game.team(upset.loser));
            Some(UpsetText {
                chance: odds(upset.chance),
                winner: names(winner),
                verb: if game.team_count() == 2 { "beat" } else { "won, ahead of" },
                loser: names(loser),
                score: winner
                    .score()
                    .zip(loser.score())
                    .map(|(won, lost)| format!("{won}–{lost}"))
                    .unwrap_or_default(),
                time: time_label(*time_scale, game.time()),
            })
        };
        self.0.iter().filter_map(describe).collect()
    }
}

/// A time with its unit, where it is not a date.
pub fn time_label(scale: TimeScale, time: f64) -> String {
    let unit = match scale {
        TimeScale::Dates => "",
        TimeScale::Days => "day ",
        TimeScale::MatchNumbers => "match ",
    };
    format!("{unit}{}", scale.format(time))
}

fn odds(chance: f64) -> String {
    match chance {
        0.1.. => format!("{:.0}%", 100.0 * chance),
        0.01.. => format!("{:.1}%", 100.0 * chance),
        1e-4.. => format!("{:.2}%", 100.0 * chance),
        _ => "<0.01%".to_owned(),
    }
}
