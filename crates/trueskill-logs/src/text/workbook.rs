//! Turns a sheet into CSV with one line per row, so that one parser serves both and line numbers are row numbers.

use std::fmt::{Display, Write};
use std::io::Cursor;

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Sheets, Xlsx};

use super::workbook_size::{self, Kind};
use crate::error::quoted;
use crate::limits;

pub struct Workbook {
    sheets: Sheets<Cursor<Vec<u8>>>,
    /// Shared strings and far-flung cells let a small file stand for any amount of text.
    text_budget: u64,
}

pub(super) fn damaged(error: impl Display) -> String {
    format!("the workbook is damaged: {}", error.to_string().escape_debug())
}

impl Workbook {
    pub fn open(bytes: Vec<u8>) -> Result<Self, String> {
        let text_budget = limits::unpacked_bytes(bytes.len() as u64).min(limits::WORKBOOK_BYTES);
        let sheets = match workbook_size::check(&bytes, text_budget)? {
            Kind::Xlsx(parts) => {
                let workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
                if workbook.sheets_metadata().len() > parts {
                    return Err(damaged("it lists more sheets than it holds"));
                }
                Sheets::Xlsx(workbook)
            }
            Kind::Ods => Sheets::Ods(Ods::new(Cursor::new(bytes)).map_err(damaged)?),
        };
        if sheets.sheets_metadata().len() > limits::SHEETS {
            return Err(format!("it is past the limit of {} sheets; save the sheet as CSV", limits::SHEETS));
        }
        Ok(Self { sheets, text_budget })
    }

    /// The names of the wanted sheets, or of all visible ones if none is wanted.
    pub fn choose_sheets(&self, wanted: &[String]) -> Result<Vec<String>, String> {
        let sheets = self.sheets.sheets_metadata();
        if wanted.is_empty() {
            let shown =
                sheets.iter().filter(|s| s.visible == SheetVisible::Visible && s.typ == SheetType::WorkSheet);
            return Ok(shown.map(|sheet| sheet.name.clone()).collect());
        }
        let mut chosen = Vec::new();
        for name in wanted {
            let by_name = sheets.iter().find(|s| s.name.trim().to_lowercase() == name.trim().to_lowercase());
            let by_number = || sheets.get(name.parse::<usize>().ok()?.checked_sub(1)?);
            let Some(sheet) = by_name.or_else(by_number) else {
                let names: Vec<String> = sheets.iter().map(|sheet| quoted(&sheet.name)).collect();
                return Err(format!(
                    "there is no sheet {}; the sheets are {}",
                    quoted(name),
                    names.join(", ")
                ));
            };
            if !chosen.contains(&sheet.name) {
                chosen.push(sheet.name.clone());
            }
        }
        Ok(chosen)
    }

    pub fn sheet_as_csv(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let mut csv = SheetText { text: String::new(), cursor: None, budget: self.text_budget };
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            // Cell by cell, since a range would fill the whole rectangle around a stray cell.
            let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
            while let Some(cell) = cells.next_cell().map_err(damaged)? {
                csv.put(cell.get_position(), &cell.get_value().clone().into())?;
            }
        } else {
            let range = self.sheets.worksheet_range(name).map_err(damaged)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                csv.put((top + row as u32, left + column as u32), value)?;
            }
        }
        self.text_budget = self.text_budget.saturating_sub(csv.text.len() as u64);
        Ok(csv.text.into_bytes())
    }
}

struct SheetText {
    text: String,
    /// The row and column of the last cell written.
    cursor: Option<(u32, u32)>,
    budget: u64,
}

impl SheetText {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> Result<(), String> {
        if *value == Data::Empty {
            return Ok(());
        }
        if self.cursor.is_some_and(|cursor| cursor >= (row, column)) {
            return Err(damaged("its cells are out of order"));
        }
        let (last_row, last_column) = self.cursor.replace((row, column)).unwrap_or_default();
        let (line_ends, commas) =
            (row - last_row, if row == last_row { column - last_column } else { column });
        if self.text.len() as u64 + u64::from(line_ends) + u64::from(commas) > self.budget {
            return Err(workbook_size::too_large(self.budget));
        }
        self.text.extend(std::iter::repeat_n('\n', line_ends as usize));
        self.text.extend(std::iter::repeat_n(',', commas as usize));
        match value {
            Data::String(text) if text.contains([',', '"', '\n', '\r']) => {
                write!(self.text, "\"{}\"", text.replace('"', "\"\"").replace(['\n', '\r'], " "))
            }
            Data::DateTime(time) if time.is_datetime() && (0.0..3e6).contains(&time.as_f64()) => {
                let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
                let date =
                    if time.as_f64() < 1.0 { String::new() } else { format!("{year}-{month:02}-{day:02} ") };
                write!(self.text, "{date}{hour:02}:{minute:02}:{second:02}.{milli:03}")
            }
            Data::DurationIso(text) => {
                // How ods stores a time of day: PT19H30M00S.
                self.text
                    .write_str(&text.replace(['H', 'M'], ":").replace(['P', 'T', 'S', ',', '"', '\n'], ""))
            }
            value => write!(self.text, "{value}"),
        }
        .map_err(damaged)
    }
}
