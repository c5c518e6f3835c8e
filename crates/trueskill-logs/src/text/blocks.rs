//! Cuts a stream into blocks of whole rows, which threads can parse independently.

use std::io::{self, Read};

use memchr::{memchr, memrchr2};

use super::input::Stream;
use super::rows::{Quote, classify_quote};
use crate::limits;

/// Small enough to stay in a core's cache from reading to parsing.
pub(super) const BLOCK_BYTES: usize = 1 << 17;

pub struct Blocks {
    stream: Stream,
    delimiter: u8,
    /// Read, but not yet handed out. It starts a row.
    pending: Vec<u8>,
}

impl Blocks {
    pub(super) fn new(pending: Vec<u8>, stream: Stream, delimiter: u8) -> Self {
        Self { stream, delimiter, pending }
    }

    /// Fills `block` with the next rows, reusing its memory. Returns false at the end of the stream.
    pub fn fill(&mut self, block: &mut Vec<u8>) -> io::Result<bool> {
        let mut length = self.pending.len();
        block.resize(length + BLOCK_BYTES, 0);
        block[..length].copy_from_slice(&self.pending);
        self.pending.clear();
        loop {
            while length < block.len() {
                match self.stream.read(&mut block[length..]) {
                    Ok(0) => {
                        block.truncate(length);
                        return Ok(length > 0);
                    }
                    Ok(count) => length += count,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            if let Some(end) = end_of_last_row(block, self.delimiter) {
                self.pending.extend_from_slice(&block[end..]);
                block.truncate(end);
                return Ok(true);
            }
            if length > limits::ROW_BYTES {
                let limit = limits::ROW_BYTES >> 20;
                let message =
                    format!("the row is longer than the limit of {limit} MB, or a quote is never closed");
                return Err(io::Error::other(message));
            }
            block.resize(length + BLOCK_BYTES, 0);
        }
    }
}

/// The position after the last line end that is not inside quotes.
fn end_of_last_row(text: &[u8], delimiter: u8) -> Option<usize> {
    // A carriage return at the very end may be half of a line end.
    let lines = &text[..memrchr2(b'\n', b'\r', text.strip_suffix(b"\r").unwrap_or(text))? + 1];
    let (mut unquoted_from, mut searched, mut last_gap) = (0, 0, None);
    let line_end_in =
        |from: usize, to: usize| memrchr2(b'\n', b'\r', &lines[from..to]).map(|at| from + at + 1);
    while let Some(offset) = memchr(b'"', &lines[searched..]) {
        let quote = searched + offset;
        searched = quote + 1;
        match classify_quote(lines, quote, delimiter) {
            Quote::Literal => {}
            Quote::Open => return line_end_in(unquoted_from, quote).or(last_gap),
            Quote::Encloses { end, .. } => {
                // Between two quoted cells there is mostly just a delimiter.
                if lines[unquoted_from..quote] != [delimiter] {
                    last_gap = line_end_in(unquoted_from, quote).or(last_gap);
                }
                (unquoted_from, searched) = (end, end);
            }
        }
    }
    Some(lines.len())
}
