//! What the matches to be fitted have to offer, and on what scales. It decides which terms are tried, and
//! makes their priors independent of the units of time and score.

use std::ops::Range;

use super::forecaster::Pairs;
use super::prior::Prior;
use crate::{MatchLog, MatchView, TeamView};

#[derive(Default)]
pub(super) struct Survey {
    /// Comparisons between two teams, and how many were draws.
    comparisons: f64,
    draws: f64,
    pub has_home: bool,
    pub has_uneven_teams: bool,
    pub has_crowds: bool,
    pub has_contexts: bool,
    /// The mean time between two matches of a player; 0 if nobody has played on two days.
    pub rest: f64,
    pub scores: Option<ScoreScale>,
}

#[derive(Clone, Copy)]
pub(super) struct ScoreScale {
    /// The median margin of a win, negative if winners mostly score less.
    pub margin: f64,
    /// The median total of the two scores.
    pub total: f64,
}

impl Survey {
    pub fn new<K>(log: &MatchLog<K>, matches: Range<usize>) -> Self {
        let (mut survey, mut pairs) = (Self::default(), Pairs::default());
        let (mut last_played, mut rests, mut first_context) = (vec![None; log.player_count()], 0.0, None);
        let mut wins = Vec::new();
        for game in log.range(matches) {
            pairs.fill(game);
            survey.comparisons += pairs.weight * pairs.list.len() as f64;
            survey.draws += pairs.weight * pairs.list.iter().filter(|pair| pair.score == 0.5).count() as f64;
            let weight = |team: TeamView<'_>| team.members().map(|(_, weight)| weight).sum::<f64>();
            let (first, first_weight) = (game.team(0), weight(game.team(0)));
            survey.has_home |= game.teams().any(|team| team.is_home() != first.is_home());
            survey.has_uneven_teams |= game.teams().any(|team| (weight(team) - first_weight).abs() > 1e-9);
            survey.has_crowds |= game.team_count() > 2;
            survey.has_contexts |= *first_context.get_or_insert(game.context()) != game.context();
            for &id in game.players() {
                if let Some(last) = last_played[id as usize].replace(game.time()) {
                    (survey.rest, rests) = (survey.rest + (game.time() - last), rests + 1.0);
                }
            }
            add_wins(game, &mut wins);
        }
        survey.rest /= f64::max(rests, 1.0);
        survey.scores = ScoreScale::of(&wins);
        survey
    }

    /// The share of comparisons that were draws, if any was.
    pub fn draw_share(&self) -> Option<f64> {
        (self.draws > 0.0).then(|| (self.draws + 0.5) / (self.comparisons + 1.0))
    }

    /// The prior of the draw probability, if there was any draw.
    pub fn draw_prior(&self) -> Option<Prior> {
        self.draw_share().map(|share| Prior::logit_normal(share, 1.0, 1.0))
    }

    /// The chance of a draw if there has been none: Laplace's rule of succession, times the chance, from
    /// even odds, that the game has draws at all. One draw to come is then a surprise and not an error.
    pub fn unseen_draws(&self) -> f64 {
        (self.comparisons + 2.0).powi(-2)
    }
}

/// Appends the scores of each team and the next behind it.
fn add_wins(game: MatchView<'_>, wins: &mut Vec<[f64; 2]>) {
    let Some(scores) = game.scores() else { return };
    let mut teams: Vec<(u32, f64)> = game.ranks().iter().copied().zip(scores.iter().copied()).collect();
    teams.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let apart = teams.windows(2).filter(|pair| pair[0].0 != pair[1].0 && pair[0].1 != pair[1].1);
    wins.extend(apart.map(|pair| [pair[0].1, pair[1].1]));
}

impl ScoreScale {
    /// `None` if all wins have the same scores, which then say nothing.
    fn of(wins: &[[f64; 2]]) -> Option<Self> {
        wins.iter().find(|&win| win != &wins[0])?;
        let median = |value: fn(&[f64; 2]) -> f64| {
            let mut values: Vec<f64> = wins.iter().map(value).collect();
            values.select_nth_unstable_by(wins.len() / 2, f64::total_cmp).1.clamp(1e-140, 1e140)
        };
        let is_lower_better = 2 * wins.iter().filter(|[winner, loser]| winner < loser).count() > wins.len();
        let margin = median(|[winner, loser]| (winner - loser).abs());
        let total = median(|[winner, loser]| winner.abs() + loser.abs());
        Some(Self { margin: if is_lower_better { -margin } else { margin }, total })
    }
}
