//! Matches that have not been played yet.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::Hash;

use factorgraph::Gaussian;
use factorgraph::numerics::ExactSum;

use super::League;
use crate::balance::fairest_split;
use crate::error::Allowed;
use crate::first_place::first_place_chances;
use crate::{Chances, Error, Rating};

/// When and where a coming match is played. The default is right after the league's latest match, on
/// neutral ground, in no particular context.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Occasion<'a> {
    /// The time in days.
    pub time: Option<f64>,
    /// The index of the team that plays at home.
    pub home: Option<usize>,
    /// The context, such as a surface or a map.
    pub context: Option<&'a str>,
}

/// The chances in a coming match. `win` and `draw` sum to 1.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Forecast {
    /// Each team's chance to win or, among more than two, to perform best.
    pub win: Vec<f64>,
    /// The chance of a draw between two teams. It is 0 for more.
    pub draw: f64,
    /// The [quality](crate::TrueSkill::quality) of the match.
    pub quality: f64,
}

/// Players split into teams whose sizes differ by at most one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Balanced<K> {
    /// The teams, and the players in each, in the order that the players were given.
    pub teams: Vec<Vec<K>>,
    /// The [quality](crate::TrueSkill::quality) of their match.
    pub quality: f64,
    /// Whether every split was tried, so that none has a higher quality.
    pub is_best: bool,
}

/// A player's form in a coming match, and as their rating stands.
#[derive(Clone, Copy)]
struct Prospect {
    coming: Gaussian,
    standing: Rating,
}

impl<K: Hash + Eq + Debug> League<K> {
    /// What a player would perform in a coming match, with every term of the model and the performance
    /// noise. An unknown player is a newcomer. The player counts as team 0 of the occasion.
    pub fn performance(&self, key: &K, occasion: &Occasion<'_>) -> Result<Rating, Error> {
        let prospect = self.prospects(&[std::slice::from_ref(key)], occasion)?[0][0];
        let performance = prospect.coming.widened(self.model.noise());
        Ok(Rating { mu: performance.mean(), sigma: performance.deviation() })
    }

    /// The chances in a coming match between two or more teams. An unknown player is a newcomer.
    ///
    /// ```
    /// use trueskill::{League, Match, Occasion, TrueSkill};
    ///
    /// let mut league = League::new(TrueSkill::default());
    /// league.rate(Match::win("Ana", "Ben"))?;
    /// let forecast = league.predict(&[["Ana"], ["Ben"]], &Occasion::default())?;
    /// assert_eq!(format!("{:.2?}", forecast.win), "[0.75, 0.21]");
    /// # Ok::<(), trueskill::Error>(())
    /// ```
    pub fn predict(&self, teams: &[impl AsRef<[K]>], occasion: &Occasion<'_>) -> Result<Forecast, Error> {
        let teams = self.prospects(teams, occasion)?;
        let quality = self.quality(&teams)?;
        let performance = |team: &Vec<Prospect>| {
            let total = |part: fn(Gaussian) -> f64| {
                let parts = team.iter().map(|player| part(player.coming.widened(self.model.noise())));
                parts.fold(ExactSum::zero(), ExactSum::plus).without(0.0)
            };
            Gaussian::from_mean_variance(total(Gaussian::mean), total(Gaussian::variance))
        };
        let performances: Vec<_> = teams.iter().map(performance).collect();
        Ok(if let [first, second] = performances[..] {
            let margin = self.draw_margin(teams[0].len() + teams[1].len());
            let Chances { win, draw, loss } = Chances::of_lead(first.minus(second), margin);
            Forecast { win: vec![win, loss], draw, quality }
        } else {
            Forecast { win: first_place_chances(&performances), draw: 0.0, quality }
        })
    }

    /// The split of some players into a number of teams that has the highest quality, in a context if one is
    /// given. Every split is tried if there are at most a few million, as for 24 players in two teams; beyond
    /// that, swaps improve a good start.
    ///
    /// ```
    /// use trueskill::{League, Match, TrueSkill};
    ///
    /// let mut league = League::new(TrueSkill::default());
    /// league.rate(Match::finishing_order(["Ana", "Ben", "Cy", "Di"]))?;
    /// let split = league.balance(&["Ana", "Ben", "Cy", "Di"], 2, None)?;
    /// assert_eq!(split.teams, [["Ana", "Di"], ["Ben", "Cy"]]);
    /// # Ok::<(), trueskill::Error>(())
    /// ```
    pub fn balance(&self, players: &[K], teams: usize, context: Option<&str>) -> Result<Balanced<K>, Error>
    where
        K: Clone,
    {
        if teams < 2 {
            return Err(Error::TooFewTeams { teams });
        }
        if players.len() < teams {
            return Err(Error::TooFewPlayers { players: players.len(), teams });
        }
        let prospects = self.prospects(&[players], &Occasion { context, ..Occasion::default() })?.remove(0);
        let performance = |&Prospect { standing: Rating { mu, sigma }, .. }: &Prospect| {
            Gaussian::from_mean_deviation(mu, sigma).widened(self.model.noise())
        };
        let (split, is_best) = fairest_split(&prospects.iter().map(performance).collect::<Vec<_>>(), teams);
        let sides: Vec<Vec<_>> =
            split.iter().map(|team| team.iter().map(|&player| prospects[player]).collect()).collect();
        let teams = split.iter().map(|team| team.iter().map(|&player| players[player].clone()).collect());
        Ok(Balanced { teams: teams.collect(), quality: self.quality(&sides)?, is_best })
    }

    fn quality(&self, teams: &[Vec<Prospect>]) -> Result<f64, Error> {
        // The model adds the head count itself.
        let head_count = self.model.parameters().head_count;
        let rating =
            |&Prospect { standing, .. }: &Prospect| Rating { mu: standing.mu - head_count, ..standing };
        let teams: Vec<Vec<_>> = teams.iter().map(|team| team.iter().map(rating).collect()).collect();
        self.model.quality(&teams)
    }

    fn prospects(
        &self,
        teams: &[impl AsRef<[K]>],
        occasion: &Occasion<'_>,
    ) -> Result<Vec<Vec<Prospect>>, Error> {
        if let Some(index) = occasion.home.filter(|&index| index >= teams.len()) {
            return Err(Error::NoSuchTeam { index, teams: teams.len() });
        }
        let time = occasion.time.or(self.now).unwrap_or(0.0);
        Allowed::Location.check("a time", time)?;
        let (keys, mut seen) = (|| teams.iter().flat_map(AsRef::as_ref), HashSet::new());
        if let Some(key) = keys().find(|&key| !seen.insert(key)) {
            return Err(Error::RepeatedPlayer { player: format!("{key:?}") });
        }

        let known: Vec<_> = keys().map(|key| self.players.get_index_of(key)).collect();
        let mut filter = self.filter_of(&known);
        let stored_context = occasion.context.and_then(|label| self.contexts.get_index_of(label));
        for (id, player) in (0..).zip(&known) {
            if let Some(&offset) = player.zip(stored_context).and_then(|key| self.offsets.get(&key)) {
                filter.offsets.insert((id, 0), offset.into());
            }
        }
        let (context, mut ids) = (occasion.context.map(|_| 0), 0..);
        let side = |(index, team): (usize, &_)| {
            let is_home = occasion.home == Some(index);
            let prospect = |(_, id): (&K, u32)| {
                let standing = filter.form(id, filter.rating(id), context, is_home);
                Prospect {
                    coming: filter.form(id, filter.skill(id, time), context, is_home),
                    standing: Rating { mu: standing.mean(), sigma: standing.deviation() },
                }
            };
            AsRef::<[K]>::as_ref(team).iter().zip(&mut ids).map(prospect).collect()
        };
        Ok(teams.iter().enumerate().map(side).collect())
    }
}
