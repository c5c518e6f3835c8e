//! The factor graph of a whole log: a chain of skills for each player, with the matches hung on them.
//!
//! ```text
//! prior ─ skill ─ drift ─ skill ─ drift ─ skill        one player
//!           │               │               │
//!         match           match           match        the match graph, as a factor
//!           │               │               │
//! ```
//!
//! The terms that add a known amount to a skill or a performance stay out of the graph: they move the
//! bounds of each match instead, and are added to the results.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt::Debug;

use factorgraph::factors::{Noise, Prior, Sum};
use factorgraph::numerics::ExactSum;
use factorgraph::{FactorGraph, FactorId, Gaussian, Real, Run, Settings, Step, Subgraph, Variable};
use foldhash::fast::RandomState;

use super::Point;
use crate::Parameter::{ContextSigma, NewcomerRate};
use crate::filter::Filter;
use crate::matchup::{Finish, MatchGraph, Referee, Shape};
use crate::terms::Terms;
use crate::{Error, MatchLog, MatchView, Rating, TrueSkill};

/// A match's messages to one player's skill and offset.
pub(super) type Sites = [Gaussian; 2];

pub(super) struct HistoryGraph {
    pub graph: FactorGraph,
    appearances: Vec<Appearance>,
}

/// One player in one match.
#[derive(Clone, Copy)]
struct Appearance {
    skill: Variable<Real>,
    offset: Option<Variable<Real>>,
    /// The factor that sends the match's messages to the two.
    sender: Option<FactorId>,
    /// The known part of the skill, which the variable leaves out.
    gain: f64,
    /// Whether the player plays again at the same time.
    is_superseded: bool,
}

/// Where a player's chain ends so far.
#[derive(Clone, Copy)]
struct Tip {
    appearance: usize,
    time: f64,
    matches: u64,
}

struct Builder {
    graph: FactorGraph,
    appearances: Vec<Appearance>,
    /// The first pass. It orders tied teams once and for all, and tells where newcomers start.
    filter: Filter<f64>,
    tips: Vec<Option<Tip>>,
    offsets: HashMap<(u32, u32), Variable<Real>, RandomState>,
    subgraphs: HashMap<Shape, Subgraph<Vec<Real>>, RandomState>,
    /// The steps that bring later matches' messages up the chains, and the two passes of a sweep. The
    /// backward lists are reversed at the end.
    recall: Vec<Step>,
    forward: Vec<Step>,
    backward: Vec<Step>,
    forms: Vec<Variable<Real>>,
    values: Vec<f64>,
}

impl HistoryGraph {
    /// The graph, and the steps of one sweep.
    pub fn new<K: Debug>(
        model: &TrueSkill,
        log: &MatchLog<K>,
        priors: &[(u32, Rating)],
    ) -> Result<(Self, Vec<Step>), Error> {
        let mut builder = Builder {
            graph: FactorGraph::new(),
            appearances: Vec::with_capacity(log.appearances_before(log.len())),
            filter: Filter::new(Terms::new(&[*model]), log.player_count(), priors),
            tips: vec![None; log.player_count()],
            offsets: HashMap::default(),
            subgraphs: HashMap::default(),
            recall: Vec::new(),
            forward: Vec::new(),
            backward: Vec::new(),
            forms: Vec::new(),
            values: Vec::new(),
        };
        let must_filter = builder.filter.terms.is_on(NewcomerRate)
            || log.has_weights()
            || log.matches().any(|game| game.team_count() > 2);
        Referee::with(|referee| {
            log.matches().try_for_each(|game| {
                builder.add(referee, log, game, must_filter).map_err(Error::in_match(game.index()))
            })
        })?;
        let Builder { graph, appearances, recall: mut steps, forward, backward, .. } = builder;
        steps.reverse();
        steps.extend(forward.into_iter().chain(backward.into_iter().rev()));
        Ok((Self { graph, appearances }, steps))
    }

    /// Every match's messages. The sweep derives all others from these.
    pub fn sites(&self, run: &mut Run) -> Result<Vec<Sites>, Error> {
        let mut sites = vec![[Gaussian::flat(); 2]; self.appearances.len()];
        for (appearance, sites) in self.appearances.iter().zip(&mut sites) {
            for ((sender, variable), site) in appearance.edges().zip(sites) {
                *site = run.message(sender, variable)?;
            }
        }
        Ok(sites)
    }

    pub fn restore(&self, run: &mut Run, sites: &[Sites]) -> Result<(), Error> {
        for (appearance, sites) in self.appearances.iter().zip(sites) {
            for ((sender, variable), &site) in appearance.edges().zip(sites) {
                run.set_message(sender, variable, site)?;
            }
        }
        Ok(())
    }

    /// Each player's last skill at each time, in time order.
    pub fn points<K>(&self, run: &Run, log: &MatchLog<K>) -> Result<Vec<(u32, Point)>, Error> {
        let players = log.matches().flat_map(|game| game.players().iter().map(move |&id| (id, game.time())));
        let shown = players.zip(&self.appearances).filter(|(_, appearance)| !appearance.is_superseded);
        let point = |((id, time), appearance): ((u32, f64), &Appearance)| {
            let skill = run.marginal(appearance.skill)?;
            let rating = Rating { mu: skill.mean() + appearance.gain, sigma: skill.deviation() };
            Ok((id, Point { time, rating }))
        };
        shown.map(point).collect()
    }
}

impl Appearance {
    fn edges(&self) -> impl Iterator<Item = (FactorId, Variable<Real>)> {
        [Some(self.skill), self.offset].into_iter().filter_map(|variable| self.sender.zip(variable))
    }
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
        // Only their keys tell equal teams apart, whatever the order they were listed in.
        for equals in &referee.lineup.equals {
            let keys = |&team: &usize| game.team(team).players().iter().map(|&id| log.key(id));
            self.filter.order[equals.clone()]
                .sort_by_cached_key(|team| keys(team).map(|key| format!("{key:?}")).min());
        }
        game.players().iter().try_for_each(|&id| self.extend_chain(id, game.time()))?;
        self.hang(game)?;
        if must_filter {
            self.filter.learn(referee, game, game.time(), false)?;
        }
        Ok(())
    }

    /// Gives a player a skill for a match at this time: their last one, if there is no drift in between.
    fn extend_chain(&mut self, id: u32, time: f64) -> Result<(), Error> {
        let tip = self.tips[id as usize];
        let (skill, gain) = if let Some(tip) = tip {
            let drift = self.filter.terms.drift(tip.matches, time - tip.time);
            let last = &mut self.appearances[tip.appearance];
            last.is_superseded = tip.time == time;
            let mut skill = last.skill;
            if drift.variance() > 0.0 {
                skill = self.graph.real("skill");
                let link = self.graph.add(Noise::with_variance(drift.variance()), (last.skill, skill))?;
                self.recall.push(Step::only(link, 0));
                self.forward.push(Step::only(link, 1));
                self.backward.push(Step::only(link, 0));
            }
            (skill, last.gain + drift.mean())
        } else {
            (self.start("skill", self.filter.skill(id, time))?, 0.0)
        };
        let matches = tip.map_or(1, |tip| tip.matches + 1);
        self.tips[id as usize] = Some(Tip { appearance: self.appearances.len(), time, matches });
        self.appearances.push(Appearance { skill, offset: None, sender: None, gain, is_superseded: false });
        Ok(())
    }

    /// A new variable with a prior.
    fn start(&mut self, name: &str, prior: Gaussian) -> Result<Variable<Real>, Error> {
        let variable = self.graph.real(name);
        self.graph.add(Prior::from_mean_variance(prior.mean(), prior.variance()), variable)?;
        Ok(variable)
    }

    /// Adds the match graph on its players' forms.
    fn hang(&mut self, game: MatchView<'_>) -> Result<(), Error> {
        let (order, context) = (std::mem::take(&mut self.filter.order), self.filter.terms.context(game));
        let mut sums = Vec::new();
        self.forms.clear();
        for team in order.iter().map(|&team| game.team(team)) {
            for (index, &id) in team.appearances().zip(team.players()) {
                let mut form = self.appearances[index].skill;
                if let Some(context) = context {
                    let (skill, offset) = (form, self.offset(id, context)?);
                    form = self.graph.real("form");
                    let sum = self.graph.add(Sum, ([skill, offset], form))?;
                    let appearance = &mut self.appearances[index];
                    (appearance.offset, appearance.sender) = (Some(offset), Some(sum));
                    sums.push(sum);
                }
                self.forms.push(form);
            }
        }

        let shape = Shape {
            sizes: order.iter().map(|&team| game.team(team).players().len() as u32).collect(),
            weighted: game.partial_weights().is_some(),
            finish: self.filter.terms.finish(game),
        };
        self.list_values(game, &order, &shape);
        let subgraph = match self.subgraphs.entry(shape) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let subgraph = subgraph(new.key())?;
                new.insert(subgraph)
            }
        };
        let factor = self.graph.embed(subgraph, &self.forms, &self.values)?;
        self.appearances[game.appearances()]
            .iter_mut()
            .for_each(|each| _ = each.sender.get_or_insert(factor));

        let down = sums.iter().map(|&sum| Step::only(sum, 2));
        let turn = down.chain([Step::all(factor)]).chain(sums.iter().map(|&sum| Step::all_but(sum, 2)));
        self.forward.extend(turn.clone());
        self.backward.extend(turn.rev());
        self.filter.order = order;
        Ok(())
    }

    fn offset(&mut self, id: u32, context: u32) -> Result<Variable<Real>, Error> {
        if let Some(&known) = self.offsets.get(&(id, context)) {
            return Ok(known);
        }
        let offset =
            self.start("offset", Gaussian::from_mean_deviation(0.0, self.filter.terms[ContextSigma]))?;
        self.offsets.insert((id, context), offset);
        Ok(offset)
    }

    /// The values of the match's parameters, in the order that [`subgraph`] lists them.
    fn list_values(&mut self, game: MatchView<'_>, order: &[usize], shape: &Shape) {
        let Self { filter: Filter { terms, .. }, values, appearances, .. } = self;
        let known_part = |place: usize| {
            let team = game.team(order[place]);
            let boost = terms.boost(team.is_home());
            let parts = team.members().zip(&appearances[team.appearances()]);
            let parts = parts.map(|((_, weight), appearance)| weight * (appearance.gain + boost));
            parts.fold(ExactSum::zero(), ExactSum::plus).without(0.0)
        };
        values.clear();
        values.push(terms.noise());
        if shape.weighted {
            values.extend(order.iter().flat_map(|&team| game.team(team).members()).map(|(_, weight)| weight));
        }
        for place in 0..order.len() - 1 {
            let (gap, shift) = (terms.gap(game, order, place), known_part(place) - known_part(place + 1));
            // A tiny draw margin must not vanish in the rounding.
            let lower = gap.lower - shift;
            values.extend([lower, (gap.upper - shift).max(lower.next_up())]);
            if shape.finish == Finish::Scored {
                values.extend([gap.reading - shift, terms.reading_variance()]);
            }
        }
    }
}

/// The match graph, as a factor on its skills.
fn subgraph(shape: &Shape) -> Result<Subgraph<Vec<Real>>, Error> {
    let MatchGraph { graph, noise, skills, weights, bounds, readings, .. } = MatchGraph::new(shape)?;
    let gap =
        |place: usize| bounds[place].into_iter().chain(readings.get(place).into_iter().flatten().copied());
    let parameters: Vec<_> =
        [noise].into_iter().chain(weights).chain((0..bounds.len()).flat_map(gap)).collect();
    Ok(Subgraph::new(&graph, skills, &parameters, Settings::new())?)
}
