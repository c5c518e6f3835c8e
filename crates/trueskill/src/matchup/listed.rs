//! The caller's own teams, as a game.

use std::marker::PhantomData;
use std::ops::Range;

use factorgraph::Gaussian;

use super::{Game, Member};
use crate::error::Allowed;
use crate::log::check_count;
use crate::{Error, Participant, Rating};

pub(crate) struct Listed<'a, T, P> {
    teams: &'a [T],
    ranks: &'a [u32],
    /// Where each team ends among all players.
    ends: &'a [u32],
    /// What is added to every rating.
    change: Gaussian,
    is_weighted: bool,
    participant: PhantomData<P>,
}

impl<T, P> Clone for Listed<'_, T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, P> Copy for Listed<'_, T, P> {}

impl<'a, T: AsRef<[P]>, P: Participant> Listed<'a, T, P> {
    /// Checks the teams, and fills in `ends`, which has a place for each.
    #[inline(always)]
    pub fn new(
        teams: &'a [T],
        ranks: &'a [u32],
        ends: &'a mut [u32],
        change: Gaussian,
    ) -> Result<Self, Error> {
        if teams.len() < 2 {
            return Err(Error::TooFewTeams { teams: teams.len() });
        }
        check_count("ranks", teams.len(), ranks.len())?;
        let (mut players, mut is_weighted) = (0, false);
        for (index, (team, end)) in teams.iter().map(AsRef::as_ref).zip(&mut *ends).enumerate() {
            if team.is_empty() {
                return Err(Error::EmptyTeam { team: index + 1 });
            }
            for player in team {
                player.rating().check()?;
                Allowed::NotNegative.check("a weight", player.weight())?;
                is_weighted |= player.weight() != 1.0;
            }
            players += team.len() as u32;
            *end = players;
        }
        Ok(Self { teams, ranks, ends, change, is_weighted, participant: PhantomData })
    }
}

impl<T: AsRef<[P]>, P: Participant> Game for Listed<'_, T, P> {
    #[inline(always)]
    fn team_count(&self) -> usize {
        self.teams.len()
    }

    #[inline(always)]
    fn rank(&self, team: usize) -> u32 {
        self.ranks[team]
    }

    #[inline(always)]
    fn players(&self, team: usize) -> Range<usize> {
        let end = self.ends[team] as usize;
        end - self.teams[team].as_ref().len()..end
    }

    #[inline(always)]
    fn members(&self, team: usize) -> impl Iterator<Item = Member> {
        self.teams[team].as_ref().iter().map(|player| {
            let Rating { mu, sigma } = player.rating();
            Member {
                prior: Gaussian::from_mean_deviation(mu, sigma).plus(self.change),
                weight: player.weight(),
            }
        })
    }

    #[inline(always)]
    fn is_weighted(&self) -> bool {
        self.is_weighted
    }
}
