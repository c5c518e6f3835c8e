//! Rows that each hold a match of two sides, named as winner and loser or otherwise.

use std::cmp::Ordering;

use super::block::{BlockParser, RowFault};
use crate::Role;
use crate::cells::outcome::{ResultColumn, Verdict, says_draw};
use crate::cells::{flag, is_bye, is_missing};
use crate::entries::{put, team};
use crate::headers::{Layout, Shape};
use crate::text::Row;

pub struct Duels<'a> {
    sides: [&'a [usize]; 2],
    scores: Option<[usize; 2]>,
    winner_is_first: bool,
    draw: Option<usize>,
    result: Option<(usize, ResultColumn)>,
    neutral: Option<usize>,
    home_side: Option<usize>,
}

/// How a match went for the first side, and the scores.
type Outcome = (Ordering, Option<[f64; 2]>);

impl<'a> Duels<'a> {
    pub fn new(layout: &'a Layout, headers: &[String]) -> Self {
        let winner_is_first = layout.shape == Shape::WinnerLoser;
        let (sides, [score_a, score_b]) = if winner_is_first {
            ([Role::Winner, Role::Loser], [Role::WinnerScore, Role::LoserScore])
        } else {
            ([Role::SideA, Role::SideB], [Role::ScoreA, Role::ScoreB])
        };
        let sides = sides.map(|role| layout.columns(role));
        let side_headers = sides.map(|columns| columns.iter().map(|&column| &*headers[column]).collect());
        Self {
            sides,
            scores: layout.column(score_a).zip(layout.column(score_b)).map(Into::into),
            winner_is_first,
            draw: layout.column(Role::Draw),
            result: layout
                .column(Role::Result)
                .map(|column| (column, ResultColumn::new(&headers[column], side_headers))),
            neutral: layout.column(Role::Neutral),
            home_side: layout.home_side,
        }
    }

    #[inline(always)]
    pub fn parse_row(&self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<(), RowFault> {
        let time = parser.start_run(row);
        if self.sides.iter().any(|columns| is_bye(row.cell(columns[0]))) {
            return Ok(());
        }
        let outcome =
            if self.winner_is_first { self.stated_win(parser, row) } else { self.outcome(parser, row) };
        // A fixture's date may well be "TBD".
        let Some((outcome, scores)) = outcome? else { return Ok(()) };
        time?;
        let is_neutral = match self.neutral {
            Some(column) => flag(row.cell(column))
                .map_err(|cause| parser.optional_fault(row, column, Role::Neutral, cause))?,
            None => false,
        };
        let ranks = [if outcome.is_lt() { 2.0 } else { 1.0 }, if outcome.is_gt() { 2.0 } else { 1.0 }];
        for (side, columns) in self.sides.into_iter().enumerate() {
            let start = parser.push_team(row, columns, team::OWN)?;
            let entries = &mut parser.parsed.entries;
            put(&mut entries.ranks, start, ranks[side], f32::NAN);
            if !parser.setting.options.outcomes_only {
                if let Some(scores) = scores {
                    entries.put_score(start, scores[side]);
                }
                if self.home_side == Some(side) && !is_neutral {
                    put(&mut entries.home, start, true, false);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn scores(&self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<[Option<f64>; 2], RowFault> {
        let Some([a, b]) = self.scores else { return Ok([None; 2]) };
        parser.parsed.has_margins = true;
        Ok([parser.number(row, a)?, parser.number(row, b)?])
    }

    /// The winner may have the lower score, as in tennis.
    #[inline(always)]
    fn stated_win(&self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<Option<Outcome>, RowFault> {
        let [a, b] = self.scores(parser, row)?;
        let is_open = |columns: &[usize]| {
            columns
                .iter()
                .all(|&column| matches!(row.cell(column), b"" | b"-" | b"?" | b"TBD" | b"tbd" | b"NA"))
        };
        if is_open(self.sides[0]) && is_open(self.sides[1]) && a.is_none() && b.is_none() {
            return Ok(None);
        }
        let mut is_draw = self.result.as_ref().is_some_and(|(column, _)| says_draw(row.cell(*column)));
        if let Some(column) = self.draw {
            let cell = row.cell(column);
            is_draw |= flag(cell)
                .or_else(|cause| says_draw(cell).then_some(true).ok_or(cause))
                .map_err(|cause| parser.optional_fault(row, column, Role::Draw, cause))?;
        }
        Ok(Some((if is_draw { Ordering::Equal } else { Ordering::Greater }, a.zip(b).map(Into::into))))
    }

    #[inline(always)]
    fn outcome(&self, parser: &mut BlockParser<'_>, row: Row<'_>) -> Result<Option<Outcome>, RowFault> {
        let scores = match (self.scores(parser, row)?, self.scores) {
            ([Some(a), Some(b)], _) => Some([a, b]),
            ([a, b], Some(columns)) if a.is_some() != b.is_some() => {
                return Err(parser.fault(
                    row,
                    columns[usize::from(a.is_some())],
                    "is no score, but the other side has one",
                ));
            }
            _ => None,
        };
        let by_score = |[a, b]: [f64; 2]| a.total_cmp(&b);
        let Some((column, result)) = &self.result else {
            return Ok(scores.map(|scores| (by_score(scores), Some(scores))));
        };
        let names =
            (0..2).flat_map(|side| self.sides[side].iter().map(move |&column| (side, row.cell(column))));
        let (stated, written) = match (result.parse(row.cell(*column), names), scores) {
            (Ok(Some(Verdict::Outcome(outcome))), _) => (outcome, None),
            (Ok(Some(Verdict::Scores(written))), _) => {
                parser.parsed.has_margins |= written[0] + written[1] != 1.0;
                (by_score(written), Some(written))
            }
            // Beside scores, the column may hold remarks such as "after extra time".
            (_, Some(scores)) => (by_score(scores), None),
            (Ok(None), None) => return Ok(None),
            (Err(_), None) if self.sides.concat().iter().all(|&column| is_missing(row.cell(column))) => {
                return Ok(None);
            }
            (Err(cause), None) => return Err(parser.fault(row, *column, cause)),
        };
        // Level scores with a winner are a shoot-out.
        if scores.is_some_and(|scores| by_score(scores).is_ne() && by_score(scores) != stated) {
            let cause = "contradicts the scores: give --column result= to go by the scores, or --column score_a= \
                         to go by the result";
            return Err(parser.fault(row, *column, cause));
        }
        Ok(Some((stated, scores.or(written))))
    }
}
