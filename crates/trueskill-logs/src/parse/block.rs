//! What parsing a row involves in every layout.

use std::ops::Range;

use memchr::memmem::Finder;

use super::Parsed;
use crate::cells::number::Numbers;
use crate::cells::{date, is_missing};
use crate::entries::{NO_CONTEXT, TimeForm, UNREADABLE, put, team};
use crate::error::quoted;
use crate::headers::Layout;
use crate::names::Spellings;
use crate::text::{Row, Rows};
use crate::{Options, Role};

const NAMES_PER_LOOK_UP: usize = 512;

/// What all blocks of a table share.
pub struct Setting<'a> {
    pub options: &'a Options,
    pub headers: &'a [String],
    layout: &'a Layout,
    pub time: Option<usize>,
    pub clock: Option<usize>,
    pub context: Option<usize>,
    /// Cells past this column show that a row has slipped. A sheet's cannot.
    width: usize,
    /// A column of names, by which a repeated header is first noticed.
    name_column: usize,
    team_separator: Option<Finder<'a>>,
}

impl<'a> Setting<'a> {
    pub fn new(layout: &'a Layout, headers: &'a [String], is_sheet: bool, options: &'a Options) -> Self {
        let names =
            [Role::Player, Role::Winner, Role::SideA].into_iter().find_map(|role| layout.column(role));
        Self {
            options,
            headers,
            layout,
            time: layout.column(Role::Time),
            clock: layout.columns(Role::Time).get(1).copied(),
            context: layout.column(Role::Context),
            width: if is_sheet { usize::MAX } else { headers.len() },
            name_column: names.unwrap_or(0),
            team_separator: options
                .team_separator
                .as_deref()
                .filter(|text| !text.is_empty())
                .map(Finder::new),
        }
    }

    #[inline(always)]
    fn is_header(&self, row: Row<'_>) -> bool {
        let repeats = |&column: &usize| same_text(row.cell(column), self.headers[column].as_bytes());
        same_text(row.cell(self.name_column), self.headers[self.name_column].as_bytes())
            && self.layout.roles.values().flatten().all(repeats)
    }
}

/// Compares short texts without the call that `==` makes.
#[inline(always)]
pub fn same_text(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    match a.len() {
        0 => true,
        1..4 => a[0] == b[0] && a[a.len() / 2] == b[a.len() / 2] && a.last() == b.last(),
        4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
        8..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
        _ => a == b,
    }
}

/// New spellings are numbered on from the known ones.
#[inline(always)]
fn spelling_id(text: &[u8], known: &Spellings, new: &mut Spellings) -> u32 {
    known.find(text).unwrap_or_else(|| known.len() + new.intern(text))
}

/// Why a row cannot be read.
pub type RowFault = Box<str>;

/// Parses the rows of one block.
pub struct BlockParser<'a> {
    pub setting: &'a Setting<'a>,
    pub parsed: &'a mut Parsed,
    known: &'a Spellings,
    new_spellings: &'a mut Spellings,
    /// Where the names of the latest entries lie in the block. Looking many up in one tight loop lets their
    /// cache misses overlap.
    pending_names: Vec<Range<u32>>,
    /// Neighbouring rows mostly share their date.
    last_time: (Vec<u8>, f64, TimeForm),
}

impl<'a> BlockParser<'a> {
    pub fn new(
        setting: &'a Setting<'a>,
        known: &'a Spellings,
        parsed: &'a mut Parsed,
        new_spellings: &'a mut Spellings,
    ) -> Self {
        parsed.numbers = Numbers::new(setting.options.decimal_mark);
        Self {
            setting,
            parsed,
            known,
            new_spellings,
            pending_names: Vec::new(),
            last_time: (Vec::new(), f64::NAN, TimeForm::Blank),
        }
    }

    /// `parse_row` starts or extends a run before it can fail, and the row's fault then spoils that run.
    #[inline(always)]
    pub fn parse(
        mut self,
        mut rows: Rows<'_>,
        mut parse_row: impl FnMut(&mut Self, Row<'_>) -> Result<(), RowFault>,
    ) {
        while let Some(row) = rows.next_row() {
            if row.is_blank_from(0) {
                continue;
            }
            if self.setting.is_header(row) {
                self.parsed.repeated_headers += 1;
                continue;
            }
            if self.pending_names.len() >= NAMES_PER_LOOK_UP {
                self.look_up_names(row.block());
            }
            let entries_before = self.parsed.entries.players.len();
            let mut outcome = parse_row(&mut self, row);
            if row.has_open_quote {
                outcome = Err("a quote is never closed".into());
            } else if !row.is_blank_from(self.setting.width) {
                let (cells, headers) = (row.len(), self.setting.width);
                outcome = Err(format!(
                    "the row has {cells} cells and the header {headers}: put quotes around a cell that holds the separator"
                ).into());
            }
            let added = self.parsed.entries.players.len() - entries_before;
            let size = self.parsed.entries.sizes.last_mut().expect("every row starts or extends a run");
            match (outcome, u16::try_from(usize::from(*size) + added)) {
                (Ok(()), Ok(new_size)) => *size = new_size,
                (outcome, _) => {
                    *size += 1;
                    let fault = outcome.err().unwrap_or_else(|| "the row has too many players".into());
                    self.look_up_names(row.block());
                    self.spoil(entries_before, row.line, fault);
                    if self.parsed.faults.is_full() {
                        break;
                    }
                }
            }
        }
        self.look_up_names(rows.block());
        self.parsed.lines = rows.lines();
    }

    #[inline(never)]
    fn look_up_names(&mut self, block: &[u8]) {
        let players = &mut self.parsed.entries.players;
        let first = players.len() - self.pending_names.len();
        for (player, span) in players[first..].iter_mut().zip(self.pending_names.drain(..)) {
            *player =
                spelling_id(&block[span.start as usize..span.end as usize], self.known, self.new_spellings);
        }
    }

    /// Replaces a row's entries with one that marks its match as already reported.
    #[cold]
    fn spoil(&mut self, entries_before: usize, line: u32, fault: RowFault) {
        self.parsed.entries.truncate_entries(entries_before);
        self.parsed.entries.players.push(UNREADABLE);
        self.parsed.faults.add(line, fault);
    }

    /// Says what is wrong with a cell.
    #[cold]
    pub fn fault(&self, row: Row<'_>, column: usize, cause: &str) -> RowFault {
        format!("{} in column {} {cause}", quoted(row.cell(column)), quoted(&self.setting.headers[column]))
            .into()
    }

    /// As [`fault`](Self::fault), for a column that the log can do without.
    #[cold]
    pub fn optional_fault(&self, row: Row<'_>, column: usize, role: Role, cause: &str) -> RowFault {
        self.fault(row, column, &format!("{cause} (--column {role}= leaves the column out)"))
    }

    #[inline(always)]
    pub fn spelling(&mut self, text: &[u8]) -> u32 {
        spelling_id(text, self.known, self.new_spellings)
    }

    #[inline(always)]
    pub fn number(&mut self, row: Row<'_>, column: usize) -> Result<Option<f64>, RowFault> {
        self.parsed.numbers.parse(row.cell(column), row.line).map_err(|cause| self.fault(row, column, cause))
    }

    /// Starts a run with the row's line, time and context. It is started even if the time is unreadable.
    #[inline(always)]
    pub fn start_run(&mut self, row: Row<'_>) -> Result<(), RowFault> {
        let run = self.parsed.entries.run_count();
        self.parsed.entries.sizes.push(0);
        self.parsed.entries.lines.push(row.line);
        let context = row.optional_cell(self.setting.context);
        if !context.is_empty() {
            let id = self.spelling(context);
            put(&mut self.parsed.entries.contexts, run, id, NO_CONTEXT);
        }
        let Some(column) = self.setting.time else { return Ok(()) };
        let cell = row.cell(column);
        let mut outcome =
            if same_text(cell, &self.last_time.0) { Ok(()) } else { self.read_time(row, column) };
        let (_, time, form) = self.last_time;
        if let Some(column) = self.setting.clock {
            match date::clock(row.cell(column)) {
                Some(clock) => put(&mut self.parsed.entries.clocks, run, clock, f64::NAN),
                None if is_missing(row.cell(column)) => {}
                None => {
                    outcome = Err(self.fault(
                        row,
                        column,
                        "is not a time of day: give --column time=HEADER for the date alone",
                    ))
                }
            }
        }
        self.parsed.entries.times.push(time);
        self.parsed.entries.time_forms.push(form);
        outcome
    }

    fn read_time(&mut self, row: Row<'_>, column: usize) -> Result<(), RowFault> {
        let cell = row.cell(column);
        let may_be_number =
            !cell.iter().skip(1).any(|byte| matches!(byte, b'/' | b':')) && cell.get(4) != Some(&b'-');
        let number = may_be_number.then(|| self.parsed.numbers.parse(cell, row.line).ok()).flatten();
        let reading = match number {
            _ if cell.is_empty() => Ok((f64::NAN, TimeForm::Blank)),
            Some(Some(number)) => Ok((number, TimeForm::Number)),
            _ => date::parse(cell, self.setting.options.date_order)
                .map(|(days, reading)| (days, self.parsed.dates.note(reading, cell, row.line))),
        };
        self.last_time.0.clear();
        (self.last_time.1, self.last_time.2) = reading.unwrap_or((f64::NAN, TimeForm::Blank));
        match reading {
            Ok(_) => self.last_time.0.extend_from_slice(cell),
            Err(cause) if cause.contains("--") => return Err(self.fault(row, column, cause)),
            Err(cause) => return Err(self.optional_fault(row, column, Role::Time, cause)),
        }
        Ok(())
    }

    /// Adds the players that these columns name as one team, and returns where its entries start.
    #[inline(always)]
    pub fn push_team(&mut self, row: Row<'_>, columns: &[usize], label: u32) -> Result<usize, RowFault> {
        let start = self.parsed.entries.players.len();
        for &column in columns {
            let mut cell = row.cell(column);
            if let Some(separator) = &self.setting.team_separator {
                while let Some(at) = separator.find(cell) {
                    self.push_player(row, cell[..at].trim_ascii(), start, label);
                    cell = cell[at + separator.needle().len()..].trim_ascii();
                }
            }
            // A dash for a missing partner is no player.
            if columns.len() == 1 || column == columns[0] || !matches!(cell, b"-" | b"NA" | b"N/A" | b"n/a") {
                self.push_player(row, cell, start, label);
            }
        }
        if self.parsed.entries.players.len() == start {
            return Err(format!("column {} has no name", quoted(&self.setting.headers[columns[0]])).into());
        }
        Ok(start)
    }

    #[inline(always)]
    fn push_player(&mut self, row: Row<'_>, name: &[u8], team_start: usize, label: u32) {
        if name.is_empty() {
            return;
        }
        self.pending_names.push(row.span_of(name));
        let entries = &mut self.parsed.entries;
        let code = if entries.players.len() == team_start { label } else { team::SAME_ROW };
        if code != team::OWN {
            put(&mut entries.teams, entries.players.len(), code, team::OWN);
        }
        entries.players.push(UNREADABLE);
    }
}
