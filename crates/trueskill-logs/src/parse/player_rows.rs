//! Rows that each hold one player, or one team, of a match.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::block::{BlockParser, RowFault, same_text};
use crate::cells::outcome::{own_result, rank};
use crate::cells::{home_flag, is_missing, small_integer};
use crate::entries::{NO_KEY, put, team};
use crate::headers::Layout;
use crate::text::Row;
use crate::{Options, Role};

/// A run ends at this size, which leaves its count room for a row of many players.
const LONGEST_RUN: u16 = 1 << 15;
/// Above this, a column headed `weight` is more likely kilograms than a share of the match.
const LARGEST_LIKELY_WEIGHT: f64 = 10.0;

pub struct PlayerRows<'a> {
    /// The columns of the match's id, apart from the time's, which counts by value and not by spelling.
    id: Vec<usize>,
    players: &'a [usize],
    team: Option<usize>,
    rank: Option<usize>,
    result: Option<usize>,
    score: Option<usize>,
    weight: Option<usize>,
    largest_weight: f64,
    home: Option<usize>,
    /// The columns that describe the match, with their text in the current run.
    run_cells: Vec<(usize, Vec<u8>)>,
    /// The line that would extend the current run.
    next_line: u32,
    id_text: Vec<u8>,
}

impl<'a> PlayerRows<'a> {
    pub fn new(layout: &'a Layout, options: &Options) -> Self {
        let mut id = layout.columns(Role::Match).to_vec();
        id.retain(|&column| Some(column) != layout.column(Role::Time));
        let described = [&id, layout.columns(Role::Time), layout.columns(Role::Context)].concat();
        let is_weight_named = options.columns.iter().any(|(role, _)| *role == Role::Weight);
        Self {
            id,
            players: layout.columns(Role::Player),
            team: layout.column(Role::Team),
            rank: layout.column(Role::Rank),
            result: layout.column(Role::Result),
            score: layout.column(Role::Score),
            weight: layout.column(Role::Weight),
            largest_weight: if is_weight_named { f64::MAX } else { LARGEST_LIKELY_WEIGHT },
            home: layout.column(Role::Home),
            run_cells: described.into_iter().map(|column| (column, Vec::new())).collect(),
            next_line: 0,
            id_text: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn parse_row(&mut self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<(), RowFault> {
        let extends_run = row.line == self.next_line
            && self.run_cells.iter().all(|(column, text)| {
                let cell = row.cell(*column);
                same_text(cell, text) || cell.is_empty()
            })
            && parser.parsed.entries.sizes.last().is_some_and(|&size| size < LONGEST_RUN);
        let run = if extends_run { Ok(()) } else { self.start_run(parser, row) };

        let rank = self.rank(parser, row)?;
        let score = self.score.map_or(Ok(None), |column| parser.number(row, column))?;
        if rank.is_none() && score.is_none() {
            if self.players.iter().all(|&column| row.cell(column).is_empty()) {
                // A heading or a note, which may still give the match and date of the rows below.
                return Ok(());
            }
            if run.is_err() && is_missing(row.optional_cell(parser.setting.time)) {
                return parser.push_team(row, self.players, team::OWN).map(drop);
            }
        }
        run?;
        self.next_line = row.line + 1;

        let label = match self.team.map(|column| row.cell(column)) {
            None => team::OWN,
            Some(b"") => team::BLANK,
            Some(cell) => small_integer(cell).map_or_else(|| parser.spelling(cell), |n| team::NUMBERED + n),
        };
        let start = parser.push_team(row, self.players, label)?;
        if let Some(rank) = rank {
            put(&mut parser.parsed.entries.ranks, start, rank, f32::NAN);
        }
        let outcomes_only = parser.setting.options.outcomes_only;
        if let Some(score) = score.filter(|_| rank.is_none() || !outcomes_only) {
            parser.parsed.has_margins = true;
            parser.parsed.entries.put_score(start, score);
        }
        if let Some(column) = self.home {
            let is_home = home_flag(row.cell(column))
                .map_err(|cause| parser.optional_fault(row, column, Role::Home, cause))?;
            if is_home && !outcomes_only {
                put(&mut parser.parsed.entries.home, start, true, false);
            }
        }
        self.weight.map_or(Ok(()), |column| self.push_weight(parser, row, column, start))
    }

    #[inline(always)]
    fn start_run(&mut self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<(), RowFault> {
        for (column, text) in &mut self.run_cells {
            let cell = row.cell(*column);
            if !same_text(cell, text) {
                text.clear();
                text.extend_from_slice(cell);
            }
        }
        let key = match self.id[..] {
            [] => Ok(1),
            [column] => Ok(match_key(row.cell(column), &mut self.id_text)),
            _ => self.joint_key(parser, row),
        };
        parser.parsed.entries.match_keys.push(*key.as_ref().unwrap_or(&NO_KEY));
        parser.start_run(row).and(key.map(drop))
    }

    fn joint_key(&mut self, parser: &BlockParser<'_>, row: Row<'_>) -> Result<u64, RowFault> {
        match self.id.iter().find(|&&column| row.cell(column).is_empty()) {
            Some(_) if self.id.iter().all(|&column| row.cell(column).is_empty()) => Ok(NO_KEY),
            Some(&column) => {
                Err(parser.fault(row, column, "is blank, but the rest of the match's id is not"))
            }
            None => Ok(self.id.iter().fold(0, |key: u64, &column| {
                FixedState::default().hash_one((key, match_key(row.cell(column), &mut self.id_text))) | HASHED
            })),
        }
    }

    #[inline(always)]
    fn rank(&self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<Option<f32>, RowFault> {
        if let Some(column) = self.rank {
            let rank = rank(row.cell(column), &mut parser.parsed.numbers, row.line);
            return rank.map_err(|cause| parser.fault(row, column, cause));
        }
        let Some(column) = self.result else { return Ok(None) };
        match own_result(row.cell(column)) {
            Some(result) => Ok(Some(2.0 - f32::from(result as i8))),
            None if is_missing(row.cell(column)) => Ok(None),
            None => Err(parser.fault(
                row,
                column,
                "is not win, draw or loss: for places, give --column rank=HEADER",
            )),
        }
    }

    fn push_weight(
        &self,
        parser: &mut BlockParser<'_>,
        row: Row<'_>,
        column: usize,
        start: usize,
    ) -> Result<(), RowFault> {
        match parser.number(row, column)? {
            None if !row.cell(column).is_empty() => return Err(parser.fault(row, column, "is not a number")),
            None | Some(1.0) => {}
            Some(..0.0) => return Err(parser.fault(row, column, "is negative")),
            Some(weight) if weight > self.largest_weight => {
                let cause = "is far above 1, the weight of a whole match";
                return Err(parser.optional_fault(row, column, Role::Weight, cause));
            }
            Some(weight) => {
                let entries = &mut parser.parsed.entries;
                entries.weights.resize(start, 1.0);
                entries.weights.resize(entries.players.len(), weight);
            }
        }
        Ok(())
    }
}

const HASHED: u64 = 1 << 63;

/// A match's id as a number, ignoring ASCII letter case.
///
/// Up to nine ASCII characters are packed whole, and in such a way that counting up gives rising keys. Longer
/// ids are hashed to 63 bits: among a million of them, two collide once in 20 million logs.
#[inline(always)]
fn match_key(id: &[u8], lower_case: &mut Vec<u8>) -> u64 {
    if id.len() <= 9 && id.iter().all(|byte| (1..128).contains(byte)) {
        return id.iter().fold(NO_KEY, |key, byte| key << 7 | u64::from(byte.to_ascii_lowercase()));
    }
    lower_case.clear();
    lower_case.extend(id.iter().map(u8::to_ascii_lowercase));
    FixedState::default().hash_one(&*lower_case) | HASHED
}
