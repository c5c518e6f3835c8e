//! Measures a workbook before it is loaded, since its library allocates whatever the file asks for.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::workbook::damaged;
use crate::limits;

pub enum Kind {
    /// With the number of files in the archive.
    Xlsx(usize),
    Ods,
}

pub fn too_large(budget: u64) -> String {
    format!(
        "the workbook unpacks to over {} MB, the limit for a file of its size; save the sheet as CSV",
        budget >> 20
    )
}

/// Tells the format, if the workbook unpacks to at most `budget` bytes.
pub fn check(bytes: &[u8], budget: u64) -> Result<Kind, String> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut unpacked = 0;
    for index in 0..archive.len() {
        // The sizes that the archive states may be false.
        let member = archive.by_index(index).map_err(damaged)?;
        unpacked += io::copy(&mut member.take(budget + 1 - unpacked), &mut io::sink()).map_err(damaged)?;
        if unpacked > budget {
            return Err(too_large(budget));
        }
    }
    if let Ok(content) = archive.by_name("content.xml") {
        return check_repeats(BufReader::new(content), budget).map(|()| Kind::Ods);
    }
    match archive.index_for_name("[Content_Types].xml") {
        Some(_) => Ok(Kind::Xlsx(archive.len())),
        None => Err("this zip archive is not an xlsx or ods workbook: unpack it first".to_owned()),
    }
}

/// An ods file can say that a cell, a row or a space repeats any number of times.
fn check_repeats(content: impl BufRead, budget: u64) -> Result<(), String> {
    let mut reader = quick_xml::Reader::from_reader(content);
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    // Floats, so that no product overflows.
    let (mut earlier_cells, mut text_bytes) = (0.0, 0.0);
    let (mut row, mut column, mut height, mut width) = (0.0, 0.0, 0.0, 0.0_f64);
    let (mut row_repeats, mut column_repeats) = (1.0, 1.0);
    loop {
        buffer.clear();
        let content_bytes = match reader.read_event_into(&mut buffer).map_err(damaged)? {
            Event::Eof => return Ok(()),
            Event::Start(element) => match element.name().0 {
                "table:table" => {
                    earlier_cells += height * width;
                    (row, height, width) = (0.0, 0.0, 0.0);
                    0.0
                }
                "table:table-row" => {
                    row_repeats = count(&element, "table:number-rows-repeated");
                    (row, column) = (row + row_repeats, 0.0);
                    0.0
                }
                "table:table-cell" | "table:covered-table-cell" => {
                    column_repeats = count(&element, "table:number-columns-repeated");
                    column += column_repeats;
                    let holds_value = |key: &str| key.starts_with("office:") || key == "table:formula";
                    let is_used =
                        element.attributes().flatten().any(|attribute| holds_value(attribute.key.0));
                    if is_used { element.len() as f64 } else { 0.0 }
                }
                "text:s" => count(&element, "text:c"),
                _ => 0.0,
            },
            Event::End(element) if element.name().0 == "table:table-row" => {
                (column, row_repeats, column_repeats) = (0.0, 1.0, 1.0);
                0.0
            }
            Event::Text(text) if column > 0.0 => text.trim().len() as f64,
            _ => 0.0,
        };
        if content_bytes > 0.0 {
            (height, width) = (row, width.max(column));
            text_bytes += content_bytes * row_repeats * column_repeats;
        }
        if earlier_cells + height * width > limits::ods_cells(budget) as f64 {
            let limit = limits::ods_cells(budget) / 1_000_000;
            return Err(format!(
                "the sheets span over {limit} million cells, the limit for a file of its size; save the sheet as CSV"
            ));
        }
        if text_bytes > budget as f64 {
            return Err(too_large(budget));
        }
    }
}

fn count(element: &BytesStart<'_>, attribute: &str) -> f64 {
    let value = element.try_get_attribute(attribute).ok().flatten();
    value.and_then(|attribute| attribute.value.parse::<u64>().ok()).unwrap_or(1).max(1) as f64
}
