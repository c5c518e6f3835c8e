//! Which columns of one row could have each role.

use super::vocabulary::{Pairing, SideHeader, side_header, squash, tier};
use crate::Role;
use crate::error::quoted;
use crate::text::Mismatch;

/// The columns that fit a role best.
#[derive(Debug, Clone, Default)]
pub struct Candidates {
    pub columns: Vec<usize>,
    /// They compete for the role, where otherwise they share it.
    pub are_rivals: bool,
}

impl Candidates {
    fn best_of(tiers: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let best = tiers.clone().map(|(_, tier)| tier).min();
        let columns: Vec<usize> =
            tiers.filter(|&(_, tier)| Some(tier) == best).map(|(column, _)| column).collect();
        Self { are_rivals: columns.len() > 1, columns }
    }

    pub fn exist(&self) -> bool {
        !self.columns.is_empty()
    }

    pub fn or(self, other: impl FnOnce() -> Self) -> Self {
        if self.exist() { self } else { other() }
    }
}

pub struct HeaderRow<'a> {
    pub headers: &'a [String],
    pub squashed: Vec<String>,
    pub sides: Vec<Option<SideHeader>>,
    /// What the user said: a role's column, or `None` for no column.
    named: Vec<(Role, Option<usize>)>,
}

impl<'a> HeaderRow<'a> {
    pub fn new(headers: &'a [String], wanted: &[(Role, String)]) -> Result<Self, Mismatch> {
        let squashed: Vec<String> = headers.iter().map(|header| squash(header)).collect();
        let sides = squashed.iter().map(|header| side_header(header)).collect();
        let mut row = Self { headers, squashed, sides, named: Vec::new() };
        let mut missing = None;
        for (role, header) in wanted {
            let loose = squash(header);
            let column = (headers.iter().position(|candidate| candidate == header.trim())).or_else(|| {
                row.squashed.iter().position(|candidate| !loose.is_empty() && *candidate == loose)
            });
            match column {
                _ if header.trim().is_empty() => row.named.push((*role, None)),
                None => missing = missing.or(Some((role, header))),
                column if !row.named.contains(&(*role, column)) => row.named.push((*role, column)),
                _ => {}
            }
        }
        match missing {
            Some((role, header)) => {
                Err(row.mismatch(&format!("there is no column {} for the {role}", quoted(header))))
            }
            None => Ok(row),
        }
    }

    pub fn is_named(&self, role: Role) -> bool {
        self.named.iter().any(|&(named, column)| named == role && column.is_some())
    }

    /// The columns that the user gave a role, or else those that `recognise` finds.
    pub fn named_or(&self, role: Role, recognise: impl FnOnce() -> Candidates) -> Candidates {
        let mut named = self.named.iter().filter(|&&(named, _)| named == role).peekable();
        if named.peek().is_none() {
            return recognise();
        }
        Candidates { columns: named.filter_map(|&(_, column)| column).collect(), are_rivals: false }
    }

    /// A column that the user gave one role is not recognised for another, except that anything may be
    /// part of a match's id or its context.
    fn free_columns(&self, role: Role) -> impl Iterator<Item = usize> + Clone {
        let is_shared =
            move |named: Role| named == Role::Context || (named == Role::Match && role == Role::Time);
        (0..self.headers.len()).filter(move |&column| {
            !self.named.iter().any(|&(named, at)| at == Some(column) && !is_shared(named))
        })
    }

    /// The columns that have one of a role's usual names.
    pub fn usual(&self, role: Role) -> Candidates {
        let tiers =
            self.free_columns(role).filter_map(|column| Some((column, tier(role, &self.squashed[column])?)));
        Candidates::best_of(tiers)
    }

    pub fn find(&self, role: Role) -> Candidates {
        self.named_or(role, || self.usual(role))
    }

    fn of_side(&self, pairing: Pairing, side: usize) -> impl Iterator<Item = (usize, SideHeader)> + Clone {
        let headers = self.free_columns(Role::SideA).filter_map(|column| Some((column, self.sides[column]?)));
        headers.filter(move |(_, header)| header.pairing == pairing && header.side == side)
    }

    pub fn side_score(&self, pairing: Pairing, side: usize) -> Candidates {
        let scores = self.of_side(pairing, side).filter(|(_, header)| header.is_score);
        Candidates::best_of(scores.map(|(column, header)| (column, header.tier)))
    }

    /// The best column for each of a side's players.
    pub fn side_players(&self, pairing: Pairing, side: usize) -> Candidates {
        let players: Vec<_> = self.of_side(pairing, side).filter(|(_, header)| !header.is_score).collect();
        let mut members: Vec<Option<usize>> = players.iter().map(|(_, header)| header.member).collect();
        members.sort_unstable();
        members.dedup();
        // `winner` beside `winner2` is the first player, but beside `winner1` it may be the team's name.
        let mut all = Candidates { columns: Vec::new(), are_rivals: members.starts_with(&[None, Some(1)]) };
        for member in members {
            let columns = players.iter().filter(|(_, header)| header.member == member);
            let best = Candidates::best_of(columns.map(|&(column, header)| (column, header.tier)));
            all.columns.extend(best.columns);
            all.are_rivals |= best.are_rivals;
        }
        all
    }

    pub fn list(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns.into_iter().map(|column| quoted(&self.headers[column])).collect()
    }

    /// Says that this row is not a usable header, and what it holds.
    pub fn mismatch(&self, cause: &str) -> Mismatch {
        const SHOWN: usize = 16;
        let roles = [Role::Time, Role::Match, Role::Player, Role::Rank, Role::Result];
        let usual = roles.into_iter().filter(|&role| self.usual(role).exist()).count();
        let is_telling = |&column: &usize| self.sides[column].is_some() && self.squashed[column].len() > 2;
        let closeness = usual + self.named.len() + (0..self.headers.len()).filter(is_telling).count();
        let filled = (0..self.headers.len()).filter(|&column| !self.headers[column].is_empty());
        let more = if filled.clone().count() > SHOWN { ", ..." } else { "" };
        Mismatch {
            closeness,
            message: format!("{cause}. The headers are {}{more}", self.list(filled.take(SHOWN)).join(", ")),
        }
    }
}
