use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use console::style;
use unicode_width::UnicodeWidthStr;

use crate::text::printable;

/// A longer cell pushes its own row along instead of widening every row.
const WIDEST_COLUMN: usize = 60;

/// Where a cell sits in its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// For names.
    Left,
    /// For numbers.
    Right,
}

/// Columns aligned by their width on screen. Control characters in cells are spelled out.
///
/// The header is bold on a terminal, unless `NO_COLOR` is set.
pub struct Table {
    columns: Vec<(Align, usize)>,
    /// All cells back to back, so that a million rows cost no million allocations.
    text: String,
    ends: Vec<usize>,
}

impl Table {
    /// A table with these headers.
    pub fn new<'h>(columns: impl IntoIterator<Item = (&'h str, Align)>) -> Self {
        let (headers, columns): (Vec<_>, _) =
            columns.into_iter().map(|(header, align)| (header, (align, 0))).unzip();
        let mut table = Self { columns, text: String::new(), ends: Vec::new() };
        table.row(headers);
        table
    }

    /// Adds a row; missing cells are blank. Cells of mixed types go in as `[&dyn Display; N]`.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        let mut cells = cells.into_iter();
        for (_, width) in &mut self.columns {
            let start = self.text.len();
            if let Some(cell) = cells.next() {
                let _ = write!(self.text, "{cell}");
            }
            if let std::borrow::Cow::Owned(safe) = printable(&self.text[start..]) {
                self.text.replace_range(start.., &safe);
            }
            *width = (*width).max(self.text[start..].width().min(WIDEST_COLUMN));
            self.ends.push(self.text.len());
        }
    }

    /// Prints the table.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (mut start, mut line) = (0, String::new());
        for (row, ends) in self.ends.chunks(self.columns.len().max(1)).enumerate() {
            line.clear();
            for (&end, &(align, width)) in ends.iter().zip(&self.columns) {
                let cell = &self.text[std::mem::replace(&mut start, end)..end];
                let padding = width.saturating_sub(cell.width());
                let before = if align == Align::Right { padding } else { 0 };
                line.extend(std::iter::repeat_n(' ', before));
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', padding - before + 2));
            }
            if row == 0 {
                writeln!(out, "{}", style(line.trim_end()).bold())?;
            } else {
                writeln!(out, "{}", line.trim_end())?;
            }
        }
        Ok(())
    }
}

/// A bar that fills `fraction` of `width` cells, to an eighth of a cell.
pub fn bar(fraction: f64, width: usize) -> String {
    let eighths = (fraction.clamp(0.0, 1.0) * 8.0 * width as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_and_escapes_keep_the_columns_straight() {
        console::set_colors_enabled(false);
        let mut table = Table::new([("name", Align::Left), ("n", Align::Right)]);
        table.row(["李世乭", "1"]);
        table.row(["a\tb", "100"]);
        let mut out = Vec::new();
        table.write(&mut out).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "name      n\n李世乭    1\na\\tb    100\n");
    }

    #[test]
    fn bars_fill_by_eighths() {
        assert_eq!([bar(0.0, 2), bar(0.75, 2), bar(1.0, 2)], ["", "█▌", "██"]);
    }
}
