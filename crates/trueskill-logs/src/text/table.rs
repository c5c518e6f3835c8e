//! Finds the sheet, the delimiter and the header row.

use std::io::{Cursor, Read};

use super::blocks::{BLOCK_BYTES, Blocks};
use super::input::{Content, Input, Stream};
use super::rows::Rows;
use super::workbook::Workbook;
use crate::error::{Error, quoted};
use crate::limits;

const DELIMITERS: [u8; 4] = *b",;\t|";

/// Why a row is not the header that was looked for.
#[derive(Debug)]
pub struct Mismatch {
    /// How much of a header it is. The closest row is the one that an error speaks of.
    pub closeness: usize,
    pub message: String,
}

impl Mismatch {
    /// The closeness of a row that is certainly the header, but cannot be used as it is.
    pub const AMBIGUOUS: usize = usize::MAX;
}

/// Delimited text, read as far as its header. `L` says what the columns mean.
pub struct Table<L> {
    pub name: String,
    pub layout: L,
    pub headers: Vec<String>,
    pub delimiter: u8,
    pub is_sheet: bool,
    /// The lines up to and including the header.
    pub header_lines: u32,
    pub blocks: Blocks,
}

type Recognise<'a, L> = &'a dyn Fn(&[String]) -> Result<L, Mismatch>;

/// The table of a text file, or those of the chosen sheets of a workbook.
pub fn open_tables<L>(
    input: &Input,
    sheets: &[String],
    recognise: Recognise<'_, L>,
) -> Result<Vec<Table<L>>, Error> {
    let fail = |message: String| Error::new(input.name(), None, message);
    let mut workbook = match input.open().map_err(|error| fail(error.to_string()))? {
        Content::Text(stream) => {
            return Ok(vec![
                find_header(input.name(), stream, false, recognise).map_err(|(_, error)| error)?,
            ]);
        }
        Content::Workbook(bytes) => Workbook::open(bytes).map_err(fail)?,
    };
    let (mut tables, mut found, mut closest) = (Vec::new(), Vec::new(), None);
    for sheet in workbook.choose_sheets(sheets).map_err(fail)? {
        let name = format!("{} sheet {}", input.name(), quoted(&sheet));
        let text = workbook.sheet_as_csv(&sheet).map_err(|message| Error::new(&name, None, message))?;
        match find_header(&name, Box::new(Cursor::new(text)), true, recognise) {
            Ok(table) => {
                tables.push(table);
                found.push(format!("--sheet {}", quoted(&sheet)));
            }
            Err((closeness, error)) if !sheets.is_empty() || closeness == Mismatch::AMBIGUOUS => {
                return Err(error);
            }
            Err((closeness, error)) => {
                if closest.as_ref().is_none_or(|&(best, _)| closeness > best) {
                    closest = Some((closeness, error));
                }
            }
        }
    }
    match tables.len() {
        0 => Err(closest.map_or_else(|| fail("the workbook has no sheets".to_owned()), |(_, error)| error)),
        2.. if sheets.is_empty() => {
            Err(fail(format!("several sheets could be meant: choose one or more of {}", found.join(" "))))
        }
        _ => Ok(tables),
    }
}

/// Tries the first rows with each delimiter. An error comes with the closeness of the best row.
fn find_header<L>(
    name: &str,
    mut stream: Stream,
    is_sheet: bool,
    recognise: Recognise<'_, L>,
) -> Result<Table<L>, (usize, Error)> {
    let mut head = Vec::new();
    (stream.by_ref().take(2 * BLOCK_BYTES as u64).read_to_end(&mut head))
        .map_err(|error| (0, Error::new(name, None, error)))?;
    let delimiters = &DELIMITERS[..if is_sheet { 1 } else { DELIMITERS.len() }];
    let mut copies = vec![head.clone(); delimiters.len()];
    let mut readings: Vec<_> =
        copies.iter_mut().zip(delimiters).map(|(text, &d)| (Rows::new(text, d), d)).collect();
    let mut closest: Option<((usize, bool), u32, String)> = None;
    for _ in 0..=limits::TITLE_ROWS {
        for (rows, delimiter) in &mut readings {
            let Some(row) = rows.next_row().filter(|row| !row.is_blank_from(0)) else { continue };
            let line = row.line;
            let headers: Vec<String> = (0..row.len().min(limits::COLUMNS))
                .map(|column| String::from_utf8_lossy(row.cell(column)).into_owned())
                .collect();
            let recognised = match row.is_blank_from(limits::COLUMNS) {
                false => Err(Mismatch {
                    closeness: 0,
                    message: format!("it is past the limit of {} columns", limits::COLUMNS),
                }),
                true => recognise(&headers),
            };
            match recognised {
                Ok(layout) => {
                    let blocks = Blocks::new(head.split_off(rows.position()), stream, *delimiter);
                    let (name, delimiter, header_lines) = (name.to_owned(), *delimiter, rows.lines());
                    return Ok(Table { name, layout, headers, delimiter, is_sheet, header_lines, blocks });
                }
                Err(Mismatch { closeness: Mismatch::AMBIGUOUS, message }) => {
                    return Err((Mismatch::AMBIGUOUS, Error::new(name, Some(line), message)));
                }
                Err(Mismatch { closeness, message }) => {
                    let merit = (closeness, headers.iter().filter(|header| !header.is_empty()).count() > 1);
                    if closest.as_ref().is_none_or(|(best, ..)| merit > *best) {
                        closest = Some((merit, line, message));
                    }
                }
            }
        }
    }
    Err(match closest {
        _ if head.contains(&0) => {
            (0, Error::new(name, None, "this is neither UTF-8 text nor an xlsx or ods file"))
        }
        Some(((closeness, _), line, message)) => (closeness, Error::new(name, Some(line), message)),
        None if head.trim_ascii().is_empty() => (0, Error::new(name, None, "it is empty")),
        None => (0, Error::new(name, None, format!("no header in the first {} rows", limits::TITLE_ROWS))),
    })
}
