//! Rates a log match by match under every term of the model, for one model or for sixteen side by side.
//!
//! A player's *form* is what the match graph takes as their skill: the skill with its drift, their offset
//! in the match's context, and the boost for being at home and for being one more head.

use factorgraph::numerics::{ExactSum, Lanes, Number};
use factorgraph::{Gaussian, Width};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use crate::Parameter::{ContextSigma, DrawRate, Mu, NewcomerOffset, NewcomerRate, Sigma};
use crate::matchup::{Game, Lineup, Logged, Referee, Solvers};
use crate::terms::Terms;
use crate::{Error, MatchView, Rating};

/// A number type that the referee keeps solvers for.
pub(crate) trait Refereed: Width {
    fn solvers(referee: &mut Referee) -> (&Lineup, &mut Solvers<Self>);
}

impl Refereed for f64 {
    #[inline(always)]
    fn solvers(referee: &mut Referee) -> (&Lineup, &mut Solvers<Self>) {
        (&referee.lineup, &mut referee.singles)
    }
}

impl Refereed for Lanes {
    #[inline(always)]
    fn solvers(referee: &mut Referee) -> (&Lineup, &mut Solvers<Self>) {
        (&referee.lineup, &mut referee.batches)
    }
}

/// A [`Rating`] in each lane. It has a deviation rather than a variance so that storing it between
/// matches changes no bit.
#[derive(Clone, Copy)]
pub(crate) struct Estimate<N> {
    pub mu: N,
    pub sigma: N,
}

impl<N: Number> Estimate<N> {
    #[inline(always)]
    fn of(belief: Gaussian<N>) -> Self {
        Self { mu: belief.mean(), sigma: belief.deviation() }
    }

    #[inline(always)]
    fn belief(self) -> Gaussian<N> {
        Gaussian::from_mean_deviation(self.mu, self.sigma)
    }
}

impl<N: Number> From<Rating> for Estimate<N> {
    fn from(rating: Rating) -> Self {
        Self { mu: rating.mu.into(), sigma: rating.sigma.into() }
    }
}

impl From<Estimate<f64>> for Rating {
    fn from(Estimate { mu, sigma }: Estimate<f64>) -> Self {
        Self { mu, sigma }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Career<N> {
    /// `None` for a newcomer, whose start depends on when they come.
    pub skill: Option<Estimate<N>>,
    /// NaN before the first match.
    pub last_played: f64,
    pub matches: u64,
}

impl<N> Career<N> {
    pub const NEW: Self = Self { skill: None, last_played: f64::NAN, matches: 0 };
}

pub(crate) struct Filter<N> {
    pub terms: Terms<N>,
    /// By player id.
    pub careers: Vec<Career<N>>,
    /// By the ids of a player and a context.
    pub offsets: IndexMap<(u32, u32), Estimate<N>, RandomState>,
    /// The mean skill of the next newcomer.
    pub start: N,
    /// What multiplies the draw margin, as recent draws have been more or fewer.
    pub draw_scale: N,
    /// The beliefs about the players of the match that was entered, as they are listed.
    skills: Vec<Gaussian<N>>,
    forms: Vec<Gaussian<N>>,
    rated: Vec<Gaussian<N>>,
    /// The match's teams, best first, once it is arranged.
    pub order: Vec<usize>,
}

impl<N: Refereed> Filter<N> {
    /// Everyone is a newcomer but the players in `priors`.
    pub fn new(terms: Terms<N>, players: usize, priors: &[(u32, Rating)]) -> Self {
        let mut careers = vec![Career::NEW; players];
        priors.iter().for_each(|&(id, rating)| careers[id as usize].skill = Some(rating.into()));
        let (skills, forms, rated, order) = Default::default();
        Self {
            start: terms[Mu],
            draw_scale: N::one(),
            terms,
            careers,
            offsets: IndexMap::default(),
            skills,
            forms,
            rated,
            order,
        }
    }

    /// A player's skill after their last match.
    #[inline(always)]
    pub fn rating(&self, id: u32) -> Gaussian<N> {
        match &self.careers[id as usize].skill {
            Some(skill) => skill.belief(),
            None => Gaussian::from_mean_deviation(self.start, self.terms[Sigma]),
        }
    }

    /// A player's skill as a match at this time begins.
    #[inline(always)]
    pub fn skill(&self, id: u32, time: f64) -> Gaussian<N> {
        let career = &self.careers[id as usize];
        // `max` drops the NaN of a newcomer.
        self.rating(id).plus(self.terms.drift(career.matches, (time - career.last_played).max(0.0)))
    }

    #[inline(always)]
    fn offset(&self, id: u32, context: u32) -> Gaussian<N> {
        match self.offsets.get(&(id, context)) {
            Some(offset) => offset.belief(),
            None => Gaussian::from_mean_deviation(N::zero(), self.terms[ContextSigma]),
        }
    }

    /// A player's form, given their skill.
    #[inline(always)]
    pub fn form(&self, id: u32, skill: Gaussian<N>, context: Option<u32>, is_home: bool) -> Gaussian<N> {
        let form = skill.plus(Gaussian::point(self.terms.boost(is_home)));
        match context {
            Some(context) => form.plus(self.offset(id, context)),
            None => form,
        }
    }

    /// The draw margin between two teams with this many players in all.
    #[inline(always)]
    pub fn draw_margin(&self, players: usize) -> N {
        self.terms.draw_margin(players) * self.draw_scale
    }

    /// Takes up a match, without looking at its result.
    #[inline(always)]
    pub fn enter(&mut self, game: MatchView<'_>, time: f64) {
        self.skills.clear();
        self.forms.clear();
        let context = self.terms.context(game);
        for team in game.teams() {
            for &id in team.players() {
                let skill = self.skill(id, time);
                self.skills.push(skill);
                self.forms.push(self.form(id, skill, context, team.is_home()));
            }
        }
    }

    /// The performance of a team in the match that was entered.
    #[inline(always)]
    pub fn performance(&self, game: MatchView<'_>, team: usize) -> Gaussian<N> {
        let (players, weights) = (entered(game, &self.forms).players(team), game.partial_weights());
        let mut total = Gaussian::point(N::zero());
        for player in players {
            let performance = self.forms[player].widened(self.terms.noise());
            total = total.plus(match weights {
                Some(weights) => performance.scaled(weights[player].into()),
                None => performance,
            });
        }
        total
    }

    /// Puts the teams of the match that was entered in order.
    #[inline(always)]
    pub fn arrange(&mut self, lineup: &mut Lineup, game: MatchView<'_>) -> Result<(), Error> {
        let entered = entered(game, &self.forms);
        lineup.arrange(&entered, &self.terms.first)?;
        self.order.clear();
        self.order.extend((0..game.team_count()).map(|place| lineup.team(&entered, place)));
        Ok(())
    }

    /// Learns the result of the match that was entered. Returns the log evidence if that is `scored`, and
    /// otherwise 0.
    #[inline(always)]
    pub fn learn(
        &mut self,
        referee: &mut Referee,
        game: MatchView<'_>,
        time: f64,
        scored: bool,
    ) -> Result<N, Error> {
        self.arrange(&mut referee.lineup, game)?;
        let evidence = self.solve(referee, game, scored)?;
        let context = self.terms.context(game);
        let (mut player, mut total) = (0, ExactSum::<N>::zero());
        for team in game.teams() {
            let boost = Gaussian::point(self.terms.boost(team.is_home()));
            for &id in team.players() {
                let mut skill = self.rated[player].minus(boost);
                if let Some(context) = context {
                    // The match's message about the sum of skill and offset passes to each of them.
                    let message = (self.rated[player] / self.forms[player]).minus(boost);
                    let (before, offset) = (self.skills[player], self.offset(id, context));
                    skill = before * message.minus(offset);
                    self.offsets.insert((id, context), Estimate::of(offset * message.minus(before)));
                }
                let career = &mut self.careers[id as usize];
                career.skill = Some(Estimate::of(skill));
                career.last_played = career.last_played.max(time);
                career.matches += 1;
                (player, total) = (player + 1, total.plus(skill.mean()));
            }
        }
        if self.terms.is_on(NewcomerRate) {
            let target = total.without(N::zero()) / player as f64 + self.terms[NewcomerOffset];
            self.start += (target - self.start) * self.terms[NewcomerRate];
        }
        if self.terms.is_on(DrawRate) {
            self.draw_scale = self.terms.next_draw_scale(self.draw_scale, game, &self.order);
        }
        Ok(evidence)
    }

    /// Runs the match graph on the forms, and leaves their posteriors in `rated`.
    #[inline(always)]
    fn solve(&mut self, referee: &mut Referee, game: MatchView<'_>, scored: bool) -> Result<N, Error> {
        let Self { terms, forms, rated, order, draw_scale, .. } = self;
        let entered = entered(game, forms);
        let (lineup, solvers) = N::solvers(referee);
        let solver = solvers.get(&entered, lineup, terms.finish(game))?;
        let (graph, run) = (&solver.graph, &mut solver.run);
        let seated = || order.iter().flat_map(|&team| entered.players(team));

        run.set(graph.noise, terms.noise())?;
        for (player, &skill) in seated().zip(&graph.skills) {
            run.write_input(skill, forms[player])?;
        }
        for (member, &weight) in order.iter().flat_map(|&team| entered.members(team)).zip(&graph.weights) {
            run.set(weight, member.weight.into())?;
        }
        for (place, &[lower, upper]) in graph.bounds.iter().enumerate() {
            let gap = terms.gap(game, order, place, *draw_scale);
            run.set(lower, gap.lower)?;
            run.set(upper, gap.upper)?;
            if let Some(&[reading, variance]) = graph.readings.get(place) {
                run.set(reading, gap.reading)?;
                run.set(variance, terms.reading_variance())?;
            }
        }
        run.solve()?;

        rated.resize(forms.len(), Gaussian::flat());
        for (player, &skill) in seated().zip(&graph.skills) {
            rated[player] = run.read_marginal(skill)?;
        }
        let evidence = if scored { run.log_evidence()? } else { N::zero() };
        // Models side by side only score forecasts, which can do without this small correction.
        if N::LANES == 1 && !referee.lineup.equals.is_empty() {
            let mut store = |player: usize, rating| rated[player] = Estimate::from(rating).belief();
            referee.share_among_equals(&terms.first, entered, &mut store)?;
        }
        Ok(evidence)
    }
}

/// A match between its players' forms. The first lane orders ties for all.
#[inline(always)]
fn entered<N: Number>(game: MatchView<'_>, forms: &[Gaussian<N>]) -> impl Game {
    Logged::new(
        game,
        #[inline(always)]
        move |player| forms[player].lane(0),
    )
}
