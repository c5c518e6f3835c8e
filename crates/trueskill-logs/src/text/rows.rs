//! Splits a block of delimited text into rows of cells, without copying.
//!
//! The `csv` crate copies every row and cannot start in the middle of a file, so it cannot keep up with the
//! rating. This follows RFC 4180, and also takes any line ending and spaces around a quoted cell.

use std::ops::Range;

use memchr::memchr;

const WINDOW: usize = 64;

/// One row. Cells are trimmed of ASCII spaces.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    text: &'a [u8],
    cells: &'a [Range<usize>],
    /// The line that the row starts on, from 1 within its block.
    pub line: u32,
    /// A quote opens a cell and nothing closes it.
    pub has_open_quote: bool,
}

impl<'a> Row<'a> {
    /// The cell in a column; blank past the row's end.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        self.cells.get(column).map_or(&[], |cell| &self.text[cell.clone()])
    }

    #[inline(always)]
    pub fn optional_cell(&self, column: Option<usize>) -> &'a [u8] {
        column.map_or(&[], |column| self.cell(column))
    }

    /// Where a part of one of this row's cells lies in its block.
    #[inline(always)]
    pub fn span_of(&self, part: &[u8]) -> Range<u32> {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        start..start + part.len() as u32
    }

    pub fn block(&self) -> &'a [u8] {
        self.text
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// Whether every cell from this column on is blank.
    #[inline(always)]
    pub fn is_blank_from(&self, column: usize) -> bool {
        self.cells.get(column..).is_none_or(|cells| cells.iter().all(Range::is_empty))
    }
}

pub struct Rows<'a> {
    /// Mutable so that doubled quotes can be undone in place.
    text: &'a mut [u8],
    delimiter: u8,
    cells: Vec<Range<usize>>,
    position: usize,
    lines: u32,
    marks: Marks,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a mut [u8], delimiter: u8) -> Self {
        let marks = Marks::starting_at(text, 0, delimiter);
        Self { text, delimiter, cells: Vec::new(), position: 0, lines: 0, marks }
    }

    pub fn block(&self) -> &[u8] {
        self.text
    }

    /// The bytes read so far.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The lines read so far.
    pub fn lines(&self) -> u32 {
        self.lines
    }

    #[inline(always)]
    pub fn next_row(&mut self) -> Option<Row<'_>> {
        if self.position >= self.text.len() {
            return None;
        }
        self.cells.clear();
        self.lines += 1;
        let line = self.lines;
        let (mut start, mut marks, mut has_open_quote) = (self.position, self.marks, false);
        loop {
            let mut end = marks.next(self.text, self.delimiter);
            let mut cell = start..end;
            if self.text.get(end) == Some(&b'"') {
                (cell, end) = self.cell_with_quote(start, end, &mut has_open_quote);
                marks.skip_past(end, self.text, self.delimiter);
            }
            while cell.start < cell.end && self.text[cell.start].is_ascii_whitespace() {
                cell.start += 1;
            }
            while cell.start < cell.end && self.text[cell.end - 1].is_ascii_whitespace() {
                cell.end -= 1;
            }
            self.cells.push(cell);
            start = end + 1;
            match self.text.get(end) {
                Some(&byte) if byte == self.delimiter => continue,
                Some(b'\r') if self.text.get(start) == Some(&b'\n') => {
                    start = marks.next(self.text, self.delimiter) + 1;
                }
                _ => {}
            }
            (self.position, self.marks) = (start.min(self.text.len()), marks);
            return Some(Row { text: self.text, cells: &self.cells, line, has_open_quote });
        }
    }

    /// The content and the end of the cell at `start`, whose first quote is at `quote`.
    fn cell_with_quote(&mut self, start: usize, quote: usize, is_open: &mut bool) -> (Range<usize>, usize) {
        match classify_quote(self.text, quote, self.delimiter) {
            Quote::Encloses { close, end } => {
                let content = &mut self.text[quote + 1..close];
                let mut length = content.len();
                if content.iter().any(|byte| matches!(byte, b'"' | b'\n' | b'\r')) {
                    let line_ends = count_line_ends(content);
                    self.lines += line_ends;
                    // Two ditto marks, with the rows between them.
                    *is_open |= line_ends > 0 && content.first() == Some(&self.delimiter);
                    length = undo_doubled_quotes(content);
                }
                (quote + 1..quote + 1 + length, end)
            }
            kind => {
                *is_open |= matches!(kind, Quote::Open);
                let rest = &self.text[quote..];
                let end = quote + rest.iter().take_while(|&&byte| !ends_cell(byte, self.delimiter)).count();
                (start..end, end)
            }
        }
    }
}

pub(super) enum Quote {
    /// It opens a cell, which has its closing quote at `close` and ends at `end`.
    Encloses { close: usize, end: usize },
    /// It is part of the text, as in `"Ace" Smith` or `5'11"`.
    Literal,
    /// It opens a cell that does not close within the text.
    Open,
}

/// What the quote at this position does, given that it is not inside a quoted cell.
pub(super) fn classify_quote(text: &[u8], quote: usize, delimiter: u8) -> Quote {
    if text[..quote].iter().rfind(|&&byte| byte != b' ').is_some_and(|&byte| !ends_cell(byte, delimiter)) {
        return Quote::Literal;
    }
    let mut after = quote + 1;
    loop {
        let Some(offset) = memchr(b'"', &text[after..]) else { return Quote::Open };
        after += offset + 1;
        if text.get(after) != Some(&b'"') {
            break;
        }
        after += 1;
    }
    let end = after + text[after..].iter().take_while(|&&byte| byte == b' ').count();
    match text.get(end) {
        Some(&byte) if !ends_cell(byte, delimiter) => Quote::Literal,
        _ => Quote::Encloses { close: after - 1, end },
    }
}

#[inline(always)]
fn ends_cell(byte: u8, delimiter: u8) -> bool {
    (byte == delimiter) | (byte == b'\n') | (byte == b'\r')
}

fn count_line_ends(text: &[u8]) -> u32 {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    (0..text.len()).filter(|&at| ends_line(at)).count() as u32
}

/// Returns the new length.
fn undo_doubled_quotes(content: &mut [u8]) -> usize {
    let (mut read, mut written) = (0, 0);
    while let Some(&byte) = content.get(read) {
        content[written] = byte;
        written += 1;
        read += if byte == b'"' { 2 } else { 1 };
    }
    written
}

/// The positions of delimiters, line ends and quotes, found a window at a time as the bits of a word.
#[derive(Clone, Copy)]
struct Marks {
    window: usize,
    bits: u64,
}

impl Marks {
    fn starting_at(text: &[u8], window: usize, delimiter: u8) -> Self {
        let rest = text.get(window..).unwrap_or_default();
        let bytes = rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; WINDOW];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        // The compiler turns this into vector comparisons, and the product gathers eight flags into a byte.
        let flags: [u8; WINDOW] = bytes.map(|byte| u8::from(ends_cell(byte, delimiter) | (byte == b'"')));
        let gather = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let bits = flags.as_chunks().0.iter().rev().fold(0, |bits, flags| bits << 8 | gather(flags));
        Self { window, bits }
    }

    /// The next position, or the text's length.
    #[inline(always)]
    fn next(&mut self, text: &[u8], delimiter: u8) -> usize {
        while self.bits == 0 {
            if self.window + WINDOW >= text.len() {
                return text.len();
            }
            *self = Self::starting_at(text, self.window + WINDOW, delimiter);
        }
        let position = self.window + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        position
    }

    #[inline(always)]
    fn skip_past(&mut self, position: usize, text: &[u8], delimiter: u8) {
        match position + 1 - self.window {
            offset @ ..WINDOW => self.bits &= u64::MAX << offset,
            _ => *self = Self::starting_at(text, position + 1, delimiter),
        }
    }
}
