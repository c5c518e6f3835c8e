//! The factor graph of a whole log. Each match is one factor, which takes its players' skills as their
//! last matches left them, and hands them on.
//!
//! ```text
//! prior ─ skill ─┐       ┌─ skill ─┐       ┌─ skill
//!                ├ match ┤         ├ match ┤
//! prior ─ skill ─┘       └─ skill  │       └─ skill
//! prior ─ skill ───────────────────┘
//! ```
//!
//! Every variable thus has at most two factors, and all arithmetic is done inside the matches, sixteen at
//! a time. A player's offset in a context is a second such strand, without drift.
//!
//! The terms that add a known amount to a skill or a performance stay out of the graph: they move the
//! bounds of each match instead, and are added to the results.

use std::collections::HashMap;
use std::fmt::Debug;

use factorgraph::factors::Prior;
use factorgraph::numerics::ExactSum;
use factorgraph::{FactorGraph, FactorId, Gaussian, Real, Run, Step, Variable};
use foldhash::fast::RandomState;

use super::turn::Turns;
use super::{Curves, Point};
use crate::Parameter::{ContextSigma, DrawRate, NewcomerRate};
use crate::filter::Filter;
use crate::matchup::{Finish, Referee, Shape};
use crate::terms::Terms;
use crate::{Error, MatchLog, MatchView, Rating, TrueSkill};

/// The number of strands that pass through each appearance of a player: the skill, and perhaps an offset.
pub(super) fn strands(model: &TrueSkill) -> usize {
    if model.parameters().context_sigma > 0.0 { 2 } else { 1 }
}

pub(super) struct HistoryGraph {
    pub graph: FactorGraph,
    /// For each appearance, its strands. A match without a context has no offsets.
    links: Vec<Option<Link>>,
    strands: usize,
    /// For each appearance, the known part of the skill, which the variable leaves out.
    gains: Vec<f64>,
    /// The largest variance that a skill would have if no result were known.
    pub widest_variance: f64,
}

/// A skill or offset in one match, and the next match to take it up.
#[derive(Clone, Copy)]
struct Link {
    variable: Variable<Real>,
    next: Option<FactorId>,
}

impl HistoryGraph {
    pub fn new<K: Debug>(
        model: &TrueSkill,
        log: &MatchLog<K>,
        priors: &[(u32, Rating)],
    ) -> Result<Self, Error> {
        let (appearances, strands) = (log.appearances_before(log.len()), strands(model));
        let (links, gains) = (vec![None; appearances * strands], vec![0.0; appearances]);
        let mut builder = Builder {
            built: Self {
                graph: FactorGraph::new(),
                links,
                strands,
                gains,
                widest_variance: model.parameters().sigma.powi(2),
            },
            filter: Filter::new(Terms::new(&[*model]), log.player_count(), priors),
            turns: Turns::new(model.noise()),
            tips: vec![None; log.player_count()],
            offset_tips: HashMap::default(),
            taken_up: Vec::new(),
            scope: Vec::new(),
            values: Vec::new(),
        };
        let must_filter = [NewcomerRate, DrawRate].iter().any(|&switch| builder.filter.terms.is_on(switch))
            || log.matches().any(|game| game.team_count() > 2);
        Referee::with(|referee| {
            log.matches().try_for_each(|game| {
                builder.add(referee, log, game, must_filter).map_err(Error::in_match(game.index()))
            })
        })?;
        Ok(builder.built)
    }

    /// One pass forward through time, and one back.
    pub fn sweep(&self) -> Vec<Step> {
        self.graph.factors().chain(self.graph.factors().rev()).map(Step::all).collect()
    }

    /// The message from later matches on each link. A sweep derives all others from these.
    pub fn hindsight(&self, run: &mut Run) -> Result<Vec<Gaussian>, Error> {
        let mut messages = vec![Gaussian::flat(); self.links.len()];
        for (link, message) in self.links.iter().zip(&mut messages) {
            if let Some(Link { variable, next: Some(next) }) = *link {
                *message = run.message(next, variable)?;
            }
        }
        Ok(messages)
    }

    pub fn restore(&self, run: &mut Run, hindsight: &[Gaussian]) -> Result<(), Error> {
        for (link, &message) in self.links.iter().zip(hindsight) {
            if let Some(Link { variable, next: Some(next) }) = *link {
                run.set_message(next, variable, message)?;
            }
        }
        Ok(())
    }

    /// Each player's last skill at each time.
    pub fn curves<K>(&self, run: Run, log: &MatchLog<K>) -> Result<Curves, Error> {
        let posterior = run.into_posterior()?;
        let mut curves = vec![Vec::<Point>::new(); log.player_count()];
        let players = log.matches().flat_map(|game| game.players().iter().map(move |&id| (id, game.time())));
        let skills = self.links.iter().step_by(self.strands).flatten();
        for (((id, time), link), gain) in players.zip(skills).zip(&self.gains) {
            let (curve, skill) = (&mut curves[id as usize], posterior.marginal(link.variable)?);
            curve.pop_if(|last| last.time == time);
            curve.push(Point { time, rating: Rating { mu: skill.mean() + gain, sigma: skill.deviation() } });
        }
        Ok(Curves { curves, sweeps: posterior.ending().sweeps, log_evidence: posterior.log_evidence() })
    }
}

/// A player's last appearance so far.
#[derive(Clone, Copy)]
struct Tip {
    appearance: usize,
    time: f64,
    matches: u64,
    prior_variance: f64,
}

struct Builder {
    built: HistoryGraph,
    /// The first pass. It orders tied teams once and for all, and gives the newcomers' starts and the
    /// draw margins.
    filter: Filter<f64>,
    turns: Turns,
    tips: Vec<Option<Tip>>,
    /// The last link of each player's offset in each context.
    offset_tips: HashMap<(u32, u32), usize, RandomState>,
    /// For the match at hand: the links that it takes up, its variables and its parameters' values.
    taken_up: Vec<usize>,
    scope: Vec<Variable<Real>>,
    values: Vec<f64>,
}

impl Builder {
    fn add<K: Debug>(
        &mut self,
        referee: &mut Referee,
        log: &MatchLog<K>,
        game: MatchView<'_>,
        must_filter: bool,
    ) -> Result<(), Error> {
        self.filter.enter(game, game.time());
        self.filter.arrange(&mut referee.lineup, game)?;
        let mut order = std::mem::take(&mut self.filter.order);
        // Only their keys tell equal teams apart, whatever the order they were listed in.
        for equals in &referee.lineup.equals {
            let keys = |&team: &usize| game.team(team).players().iter().map(|&id| log.key(id));
            order[equals.clone()].sort_by_cached_key(|team| keys(team).map(|key| format!("{key:?}")).min());
        }
        self.embed(game, &order)?;
        self.filter.order = order;
        if must_filter {
            self.filter.learn(referee, game, game.time(), false)?;
        }
        Ok(())
    }

    /// Adds the match as a factor, with variables and values in the order that [`Turns`] gives.
    fn embed(&mut self, game: MatchView<'_>, order: &[usize]) -> Result<(), Error> {
        let (teams, context) = (order.iter().map(|&team| game.team(team)), self.filter.terms.context(game));
        let shape = Shape {
            sizes: teams.clone().map(|team| team.players().len() as u32).collect(),
            weighted: game.partial_weights().is_some(),
            finish: self.filter.terms.finish(game),
        };
        self.scope.clear();
        self.values.clear();
        for (appearance, &id) in teams.clone().flat_map(|team| team.appearances().zip(team.players())) {
            self.add_skill(appearance, id, game.time())?;
            if let Some(context) = context {
                let (link, prior) =
                    (2 * appearance + 1, Gaussian::from_mean_deviation(0.0, self.filter.terms[ContextSigma]));
                let last = self.offset_tips.insert((id, context), link);
                self.extend_strand("offset", link, last, prior)?;
            }
        }
        if shape.weighted {
            self.values.extend(teams.flat_map(|team| team.members()).map(|(_, weight)| weight));
        }
        self.add_gaps(game, order, shape.finish);

        let turn = self.turns.get(shape, context.is_some())?;
        let factor = self.built.graph.embed(turn, &self.scope, &self.values)?;
        for index in self.taken_up.drain(..) {
            self.built.links[index].iter_mut().for_each(|link| link.next = Some(factor));
        }
        Ok(())
    }

    fn add_skill(&mut self, appearance: usize, id: u32, time: f64) -> Result<(), Error> {
        let (tip, strands) = (self.tips[id as usize], self.built.strands);
        let drift =
            tip.map_or(Gaussian::point(0.0), |tip| self.filter.terms.drift(tip.matches, time - tip.time));
        let gain = tip.map_or(0.0, |tip| self.built.gains[tip.appearance]) + drift.mean();
        // Most models have no gains, and pages that are never written take no memory.
        if gain != 0.0 {
            self.built.gains[appearance] = gain;
        }
        let start = self.filter.skill(id, time);
        let (matches, prior_variance) =
            tip.map_or((1, start.variance()), |tip| (tip.matches + 1, tip.prior_variance + drift.variance()));
        self.tips[id as usize] = Some(Tip { appearance, time, matches, prior_variance });
        self.built.widest_variance = self.built.widest_variance.max(prior_variance);
        self.values.push(drift.variance());
        let last = tip.map(|tip| strands * tip.appearance);
        self.extend_strand("skill", strands * appearance, last, start)
    }

    /// Makes a link, and puts its variable in the scope after the last link's, or else after a prior's.
    fn extend_strand(
        &mut self,
        name: &str,
        link: usize,
        last: Option<usize>,
        prior: Gaussian,
    ) -> Result<(), Error> {
        let HistoryGraph { graph, links, .. } = &mut self.built;
        let before = match last.and_then(|last| links[last]) {
            Some(last) => last.variable,
            None => {
                let start = graph.real(name);
                graph.add(Prior::from_mean_variance(prior.mean(), prior.variance()), start)?;
                start
            }
        };
        let variable = graph.real(name);
        links[link] = Some(Link { variable, next: None });
        self.taken_up.extend(last);
        self.scope.extend([before, variable]);
        Ok(())
    }

    fn add_gaps(&mut self, game: MatchView<'_>, order: &[usize], finish: Finish) {
        let terms = &self.filter.terms;
        let known_part = |place: usize| {
            let team = game.team(order[place]);
            let parts = team.members().zip(&self.built.gains[team.appearances()]);
            let parts = parts.map(|((_, weight), gain)| weight * (gain + terms.boost(team.is_home())));
            parts.fold(ExactSum::zero(), ExactSum::plus).without(0.0)
        };
        for place in 0..order.len() - 1 {
            let gap = terms.gap(game, order, place, self.filter.draw_scale);
            let shift = known_part(place) - known_part(place + 1);
            // A tiny draw margin must not vanish in the rounding.
            let lower = gap.lower - shift;
            self.values.extend([lower, (gap.upper - shift).max(lower.next_up())]);
            if finish == Finish::Scored {
                self.values.extend([gap.reading - shift, terms.reading_variance()]);
            }
        }
    }
}
