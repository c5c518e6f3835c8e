//! The match graph cut at the teams' performances: each team below the cut, and the ranking above it.
//! The parts pass the same messages as the whole, so they give the same bits.

use std::ops::Range;

use factorgraph::Gaussian;

use super::{EvenGame, Finish, Game, Lineup, Member, Referee, Solver};
use crate::{Error, Rating, TrueSkill};

/// Whether the game's own graph would take longer to compile than it is ever likely to save.
#[inline(always)]
pub(super) fn has_rare_shape(game: &impl Game) -> bool {
    let size = |team| game.players(team).len();
    game.team_count() > 3 && (1..game.team_count()).any(|team| size(team) != size(0))
}

impl Referee {
    /// [`rate`](Self::rate) with one graph for each size of team, and one for the number of teams.
    #[inline(never)]
    pub(super) fn rate_in_parts(
        &mut self,
        model: &TrueSkill,
        game: impl Game,
        scored: bool,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<f64, Error> {
        self.lineup.arrange(&game, model)?;
        let mut messages = Vec::with_capacity(game.team_count());
        for place in 0..game.team_count() {
            let team = OneTeam { game, team: self.lineup.team(&game, place) };
            let Solver { graph, run, .. } = self.solve_team(model, &team, Gaussian::flat())?;
            messages.push(run.message(graph.teams[0].source, graph.teams[0].variable)?);
        }

        // In the ranking, each team is one player who performs without noise.
        let ranks = vec![0; game.team_count()];
        let singles = EvenGame::new(&ranks, 1, |_| Gaussian::flat());
        let ranking = self.singles.get(&singles, &self.lineup, Finish::Ranked)?;
        ranking.run.set(ranking.graph.noise, 0.0)?;
        (0..).zip(&messages).try_for_each(|(seat, &message)| ranking.set_prior(seat, message))?;
        (0..game.team_count() - 1)
            .try_for_each(|place| ranking.load_outcome(&game, &self.lineup, place, model))?;
        ranking.run.solve()?;
        let evidence = if scored { ranking.run.log_evidence()? } else { 0.0 };
        for (place, message) in messages.iter_mut().enumerate() {
            *message = ranking.run.message(ranking.graph.teams[place].source, ranking.graph.skills[place])?;
        }

        self.shared_updates()?.into_iter().for_each(|(place, update)| messages[place] = update);
        self.update_teams(model, game, messages.into_iter().enumerate(), store)?;
        Ok(evidence)
    }

    /// Rates again the tied teams that cannot be told apart, once the whole graph has been solved.
    #[cold]
    pub fn share_among_equals(
        &mut self,
        model: &TrueSkill,
        game: impl Game,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<(), Error> {
        let updates = self.shared_updates()?;
        self.update_teams(model, game, updates, store)
    }

    /// The chain of differences treats tied teams unequally, by their place in it. Teams that cannot be
    /// told apart therefore share the mean of their updates. This gives it for each of their places.
    fn shared_updates(&mut self) -> Result<Vec<(usize, Gaussian)>, Error> {
        let Solver { graph, run, .. } = self.singles.latest();
        let mut updates = Vec::new();
        for places in &self.lineup.equals {
            let mut total = Gaussian::point(0.0);
            for team in &graph.teams[places.clone()] {
                total = total.plus(run.marginal(team.variable)?);
            }
            let (count, first) = (places.len() as f64, graph.teams[places.start]);
            let shared = Gaussian::from_mean_variance(total.mean() / count, total.variance() / count);
            let update = shared / run.message(first.source, first.variable)?;
            updates.extend(places.clone().map(|place| (place, update)));
        }
        Ok(updates)
    }

    /// Passes messages about the performances in some places on to the players.
    fn update_teams(
        &mut self,
        model: &TrueSkill,
        game: impl Game,
        updates: impl IntoIterator<Item = (usize, Gaussian)>,
        store: &mut impl FnMut(usize, Rating),
    ) -> Result<(), Error> {
        updates.into_iter().try_for_each(|(place, update)| {
            let team = OneTeam { game, team: self.lineup.team(&game, place) };
            self.solve_team(model, &team, update)?.unload(&team, &Lineup::default(), store)
        })
    }

    fn solve_team(
        &mut self,
        model: &TrueSkill,
        team: &impl Game,
        update: Gaussian,
    ) -> Result<&mut Solver<f64>, Error> {
        let alone = Lineup::default();
        let solver = self.singles.get(team, &alone, Finish::Open)?;
        solver.load(team, &alone, model)?;
        solver.run.write_input(solver.graph.teams[0].variable, update)?;
        solver.run.solve()?;
        Ok(solver)
    }
}

/// One team of a game, by itself.
#[derive(Clone, Copy)]
struct OneTeam<G> {
    game: G,
    team: usize,
}

impl<G: Game> Game for OneTeam<G> {
    fn team_count(&self) -> usize {
        1
    }

    fn rank(&self, _: usize) -> u32 {
        1
    }

    fn players(&self, _: usize) -> Range<usize> {
        self.game.players(self.team)
    }

    fn members(&self, _: usize) -> impl Iterator<Item = Member> {
        self.game.members(self.team)
    }

    fn is_weighted(&self) -> bool {
        self.game.is_weighted()
    }
}
