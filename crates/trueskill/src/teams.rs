//! Single matches between ratings that the caller keeps.

use std::hint::select_unpredictable;
use std::ops::Index;

use factorgraph::Gaussian;
use factorgraph::numerics::truncation;
use smallvec::{SmallVec, smallvec};

use crate::matchup::{EvenGame, Finish, Game, Listed, Referee};
use crate::{Error, Outcome, Participant, Rating, TrueSkill};

/// The ratings after a match, as the teams were listed: `rated[team][player]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Rated {
    ratings: Vec<Rating>,
    ends: Ends,
}

/// Where each team ends among all players.
type Ends = SmallVec<[u32; 4]>;

impl Rated {
    /// Each team's ratings.
    pub fn teams(&self) -> impl ExactSizeIterator<Item = &[Rating]> {
        (0..self.ends.len()).map(|team| &self[team])
    }

    /// All ratings, team after team.
    pub fn ratings(&self) -> &[Rating] {
        &self.ratings
    }
}

impl Index<usize> for Rated {
    type Output = [Rating];

    fn index(&self, team: usize) -> &[Rating] {
        let start = team.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.ratings[start as usize..self.ends[team] as usize]
    }
}

/// The chances of each outcome for the first of two sides. They sum to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Chances {
    /// The first side wins.
    pub win: f64,
    /// Neither wins.
    pub draw: f64,
    /// The second side wins.
    pub loss: f64,
}

impl TrueSkill {
    /// Both ratings after a match between two players. The outcome is the first player's.
    pub fn rate_1v1(
        &self,
        first: Rating,
        second: Rating,
        outcome: Outcome,
    ) -> Result<(Rating, Rating), Error> {
        first.check()?;
        second.check()?;
        let priors = [self.prior(first, 0.0), self.prior(second, 0.0)];
        let ranks = outcome.ranks();
        let duel = EvenGame::new(&ranks, 1, |player| priors[player]);
        // An array, indexed by player, would take the results through memory.
        let mut rated = (first, second);
        let store = |player, rating| {
            let is_first = player == 0;
            rated = (
                select_unpredictable(is_first, rating, rated.0),
                select_unpredictable(is_first, rated.1, rating),
            );
        };
        Referee::with(|referee| referee.rate(self, &duel, false, store))?;
        Ok(rated)
    }

    /// The ratings after a match between any teams. The lowest rank is best, and equal ranks are a tie.
    ///
    /// ```
    /// let model = trueskill::TrueSkill::default();
    /// let new = model.newcomer();
    /// let rated = model.rate(&[vec![new], vec![new, new], vec![new]], &[1, 2, 2])?;
    /// assert_eq!(rated[0][0].to_string(), "32.755 ± 6.614");
    ///
    /// // The second player on the winning team left at half time.
    /// let rated = model.rate(&[[(new, 1.0), (new, 0.5)], [(new, 1.0), (new, 1.0)]], &[1, 2])?;
    /// assert!(rated[0][0].mu > rated[0][1].mu);
    /// # Ok::<(), trueskill::Error>(())
    /// ```
    pub fn rate<P: Participant>(&self, teams: &[impl AsRef<[P]>], ranks: &[u32]) -> Result<Rated, Error> {
        // For the usual two teams, a copy of the code in which the loops over teams unroll.
        if let ([first, second], &[first_rank, second_rank]) = (teams, ranks) {
            let mut ends = [0; 4];
            let ratings =
                self.rate_listed(&[first.as_ref(), second.as_ref()], &[first_rank, second_rank], &mut ends)?;
            return Ok(Rated { ratings, ends: Ends::from_buf_and_len(ends, 2) });
        }
        let mut ends: Ends = smallvec![0; teams.len()];
        Ok(Rated { ratings: self.rate_listed(teams, ranks, &mut ends)?, ends })
    }

    #[inline(always)]
    fn rate_listed<P: Participant>(
        &self,
        teams: &[impl AsRef<[P]>],
        ranks: &[u32],
        ends: &mut [u32],
    ) -> Result<Vec<Rating>, Error> {
        let game = Listed::new(teams, ranks, ends, self.form_change(self.drift(0.0)))?;
        let mut ratings = vec![self.newcomer(); game.players(teams.len() - 1).end];
        let head_count = self.parameters().head_count;
        let seats = &mut ratings[..];
        let store =
            move |player, rating: Rating| seats[player] = Rating { mu: rating.mu - head_count, ..rating };
        Referee::with(
            #[inline(always)]
            |referee| referee.rate(self, &game, false, store),
        )?;
        Ok(ratings)
    }

    /// The log of the probability that the model gave this result before the match. For more than two
    /// teams it is the estimate of expectation propagation.
    pub fn log_evidence<P: Participant>(
        &self,
        teams: &[impl AsRef<[P]>],
        ranks: &[u32],
    ) -> Result<f64, Error> {
        let mut ends: Ends = smallvec![0; teams.len()];
        let game = Listed::new(teams, ranks, &mut ends, self.form_change(self.drift(0.0)))?;
        Referee::with(|referee| referee.rate(self, &game, true, |_, _| ()))
    }

    /// How even a match would be, from 0 to 1: the density of an exact tie among all teams, relative to
    /// that for teams known to be equal. Drift plays no part.
    pub fn quality<P: Participant>(&self, teams: &[impl AsRef<[P]>]) -> Result<f64, Error> {
        if let [first, second] = teams {
            let (first, second) = (first.as_ref(), second.as_ref());
            let lead = self.lead(first, second, 0.0)?;
            let shares: f64 = first.iter().chain(second).map(|player| player.weight().powi(2)).sum();
            let ideal = Gaussian::from_mean_variance(0.0, shares * self.noise());
            return Ok((lead.log_density(0.0) - ideal.log_density(0.0)).exp().min(1.0));
        }
        let ranks: SmallVec<[u32; 8]> = (0..teams.len() as u32).collect();
        let mut ends: Ends = smallvec![0; teams.len()];
        let game = Listed::new(teams, &ranks, &mut ends, self.form_change(0.0))?;
        Referee::with(|referee| {
            let solver = referee.solve(self, &game, Finish::Level)?;
            let actual = solver.run.log_evidence()?;
            (0..solver.graph.skills.len())
                .try_for_each(|seat| solver.set_prior(seat, Gaussian::point(0.0)))?;
            solver.run.solve()?;
            let ideal = solver.run.log_evidence()?;
            Ok((actual - ideal).exp().min(1.0))
        })
    }

    /// The chances that the first team wins, draws or loses its next match against the second.
    pub fn chances<P: Participant>(&self, first: &[P], second: &[P]) -> Result<Chances, Error> {
        let lead = self.lead(first, second, self.drift(0.0))?;
        Ok(Chances::of_lead(lead, self.draw_margin(first.len() + second.len())))
    }

    /// How much better the first team will perform than the second.
    fn lead<P: Participant>(&self, first: &[P], second: &[P], drift: f64) -> Result<Gaussian, Error> {
        let (teams, mut ends) = ([first, second], [0; 2]);
        let game = Listed::new(&teams, &[1, 2], &mut ends, self.form_change(drift))?;
        Referee::with(|referee| {
            let solver = referee.solve(self, &game, Finish::Open)?;
            let lead = solver.graph.differences[0];
            Ok(solver.run.message(lead.source, lead.variable)?)
        })
    }

    /// From a rating to the form that a match of teams sees.
    #[inline(always)]
    fn form_change(&self, drift: f64) -> Gaussian {
        Gaussian::from_mean_variance(self.parameters().head_count, drift)
    }
}

impl Chances {
    /// From the distribution of the first side's lead in performance.
    pub(crate) fn of_lead(lead: Gaussian, margin: f64) -> Self {
        if lead.is_point() {
            // Nobody on either side has any weight.
            return Self { win: 0.0, draw: 1.0, loss: 0.0 };
        }
        let mass =
            |lower: f64, upper: f64| truncation::log_mass(lead.mean(), lead.variance(), lower, upper).exp();
        let draw = if margin > 0.0 { mass(-margin, margin) } else { 0.0 };
        Self { win: mass(margin, f64::INFINITY), draw, loss: mass(f64::NEG_INFINITY, -margin) }
    }
}
