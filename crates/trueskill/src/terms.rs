//! What the model's terms mean, for one model or for sixteen side by side. The filter and the history
//! both take their numbers from here.

use std::ops::Index;

use factorgraph::Gaussian;
use factorgraph::numerics::Number;

use crate::Parameter::{self, *};
use crate::matchup::Finish;
use crate::model::crowding;
use crate::{MatchView, TrueSkill};

/// Margins count up to this many units, so that a rout or a typing error cannot wreck a rating.
const WIDEST_MARGIN: f64 = 8.0;

/// However long there is no draw, the draw margin keeps this share of its width.
const LEAST_DRAW_SCALE: f64 = 0.05;

#[derive(Clone)]
pub(crate) struct Terms<N> {
    /// The model in the first lane. It orders tied teams for all.
    pub first: TrueSkill,
    values: [N; Parameter::ALL.len()],
    /// Whether each value differs from 0 in some lane.
    is_set: [bool; Parameter::ALL.len()],
    unit_margin: N,
    log_unit: N,
}

impl<N> Index<Parameter> for Terms<N> {
    type Output = N;

    #[inline(always)]
    fn index(&self, parameter: Parameter) -> &N {
        &self.values[parameter as usize]
    }
}

impl<N: Number> Terms<N> {
    /// One model in each lane. Spare lanes repeat the first.
    pub fn new(models: &[TrueSkill]) -> Self {
        let each = |value: &dyn Fn(&TrueSkill) -> f64| {
            N::from_fn(|lane| value(models.get(lane).unwrap_or(&models[0])))
        };
        Self {
            first: models[0],
            values: std::array::from_fn(|index| each(&|model| model.parameters()[Parameter::ALL[index]])),
            is_set: std::array::from_fn(|index| {
                models.iter().any(|model| model.parameters()[Parameter::ALL[index]] != 0.0)
            }),
            unit_margin: each(&|model| model.draw_margin(1)),
            log_unit: each(&|model| model.parameters().margin_unit.abs()).ln(),
        }
    }

    #[inline(always)]
    pub fn is_on(&self, switch: Parameter) -> bool {
        self.is_set[switch as usize]
    }

    /// The variance of a performance about the skill.
    #[inline(always)]
    pub fn noise(&self) -> N {
        self[Beta] * self[Beta]
    }

    /// The draw margin between two teams with this many players in all.
    #[inline(always)]
    pub fn draw_margin(&self, players: usize) -> N {
        self.unit_margin * (players as f64).sqrt()
    }

    /// What multiplies the draw margin after a match, given what did before it.
    #[inline(always)]
    pub fn next_draw_scale(&self, scale: N, game: MatchView<'_>, order: &[usize]) -> N {
        let (ranks, pairs) = (game.ranks(), |teams: usize| (teams * (teams - 1)) as f64);
        let tied: f64 = order.chunk_by(|&a, &b| ranks[a] == ranks[b]).map(|group| pairs(group.len())).sum();
        let called_for = N::from((1.0 - LEAST_DRAW_SCALE) * tied / pairs(order.len())) / self[DrawShare]
            + LEAST_DRAW_SCALE;
        scale + (called_for - scale) * self[DrawRate]
    }

    /// The change in a skill since the player's last match, which was their `played`th.
    #[inline(always)]
    pub fn drift(&self, played: u64, days: f64) -> Gaussian<N> {
        let mut gain = N::zero();
        if self.is_on(Improvement) && played > 0 {
            // The step of n / (n + half) from n − 1 to n.
            let (half, played) = (self[ImprovementMatches], played as f64);
            gain = self[Improvement] * half / ((half + played) * (half + (played - 1.0)));
        }
        if self.is_on(Decay) && days > 0.0 {
            gain -= self[Decay] * days / (self[DecayDays] + days);
        }
        Gaussian::from_mean_variance(gain, self[Tau] * self[Tau] + self[Gamma] * self[Gamma] * days)
    }

    /// What a player adds to their performance in one match, besides skill and the context's offset.
    #[inline(always)]
    pub fn boost(&self, is_home: bool) -> N {
        if is_home { self[HeadCount] + self[HomeAdvantage] } else { self[HeadCount] }
    }

    /// The match's context, if players have offsets in it.
    #[inline(always)]
    pub fn context(&self, game: MatchView<'_>) -> Option<u32> {
        game.context().filter(|_| self.is_on(ContextSigma))
    }

    /// The kind of graph that rates the match.
    #[inline(always)]
    pub fn finish(&self, game: MatchView<'_>) -> Finish {
        if self.is_on(MarginWeight) && game.scores().is_some() { Finish::Scored } else { Finish::Ranked }
    }

    /// What the result says about the lead in performance of the team in `place` over the next. `order`
    /// has the teams, best first.
    #[inline(always)]
    pub fn gap(&self, game: MatchView<'_>, order: &[usize], place: usize, draw_scale: N) -> Gap<N> {
        let (ahead, behind) = (game.team(order[place]), game.team(order[place + 1]));
        let margin = self.draw_margin(ahead.players().len() + behind.players().len())
            * draw_scale
            * crowding(self[DrawCrowding], order.len());
        let mut gap = Gap { lower: -margin, upper: margin, reading: N::zero() };
        if ahead.rank() != behind.rank() {
            (gap.lower, gap.upper) = (margin, f64::INFINITY.into());
            if self.finish(game) == Finish::Scored {
                let ahead = shared_score(game, order[..=place].iter().rev());
                gap.reading = self.reading(ahead, shared_score(game, order[place + 1..].iter()));
            }
        }
        gap
    }

    /// The lead in performance that a win by these scores stands for. It never falls as the winner's
    /// score gets better or the loser's worse.
    #[inline(always)]
    fn reading(&self, winner: f64, loser: f64) -> N {
        // Halves cannot overflow.
        let (half_margin, half_total) = (winner / 2.0 - loser / 2.0, winner.abs() / 2.0 + loser.abs() / 2.0);
        if half_margin == 0.0 {
            return self[MarginBonus];
        }
        let log_twice = |half: f64| Number::ln(half) + std::f64::consts::LN_2;
        let log_size = N::from(log_twice(half_margin.abs()))
            - self[MarginRelative] * log_twice(half_total)
            - self.log_unit;
        let size = (log_size.min(Number::ln(WIDEST_MARGIN)) * self[MarginPower]).exp();
        let sign = half_margin.signum() * self[MarginUnit].lane(0).signum();
        self[MarginBonus] + self[MarginSlope] * size * sign
    }

    /// The variance of a reading about the lead in performance.
    #[inline(always)]
    pub fn reading_variance(&self) -> N {
        (self.noise() / self[MarginWeight]).min(f64::MAX)
    }
}

/// What a result says about one team's lead in performance over the next.
#[derive(Clone, Copy)]
pub(crate) struct Gap<N> {
    pub lower: N,
    pub upper: N,
    /// The score margin as a noisy reading of the lead, if the finish is scored.
    pub reading: N,
}

/// The middle of the scores of the first teams in `teams`, as far as they are tied.
#[inline]
fn shared_score<'a>(game: MatchView<'_>, teams: impl Iterator<Item = &'a usize>) -> f64 {
    let (scores, ranks) = (game.scores().unwrap_or_default(), game.ranks());
    let (mut lowest, mut highest, mut rank) = (f64::INFINITY, f64::NEG_INFINITY, None);
    for &team in teams.take_while(|&&team| *rank.get_or_insert(ranks[team]) == ranks[team]) {
        (lowest, highest) = (lowest.min(scores[team]), highest.max(scores[team]));
    }
    lowest / 2.0 + highest / 2.0
}
