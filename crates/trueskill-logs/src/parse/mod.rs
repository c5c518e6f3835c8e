//! Parses the blocks of a table on several threads.
//!
//! Blocks are taken in waves. Within a wave the spellings seen so far are only read, and each block keeps its
//! new ones apart; between waves those are added in file order. So no result depends on the threads.

mod block;
mod duels;
mod player_rows;

use std::io;

use rayon::prelude::*;

use crate::cells::number::Numbers;
use crate::entries::{Entries, team};
use crate::error::Faults;
use crate::headers::{Layout, Shape};
use crate::names::Spellings;
use crate::text::{Blocks, Rows, Table};
use crate::times::DateEvidence;
use crate::{Options, limits};
use block::{BlockParser, Setting};
use duels::Duels;
use player_rows::PlayerRows;

const BLOCKS_PER_THREAD: usize = 8;

/// What some rows say.
#[derive(Debug, Default)]
pub struct Parsed {
    pub entries: Entries,
    pub numbers: Numbers,
    pub dates: DateEvidence,
    pub faults: Faults,
    /// The number of the last line.
    pub lines: u32,
    pub repeated_headers: usize,
    /// Some score is more than a way to write a win, as `1-0` is in chess.
    pub has_margins: bool,
    /// Reading stopped before the end, so the last match may be incomplete.
    pub is_cut_short: bool,
}

/// The output for one block, whose memory serves wave after wave.
#[derive(Default)]
struct BlockOutput {
    parsed: Parsed,
    new_spellings: Spellings,
}

/// Parses the rest of a table. Its lines are numbered on from `lines_before`.
pub fn parse_table(
    table: &mut Table<Layout>,
    options: &Options,
    spellings: &mut Spellings,
    lines_before: u32,
) -> Parsed {
    let setting = Setting::new(&table.layout, &table.headers, table.is_sheet, options);
    let duels =
        (table.layout.shape != Shape::RowPerPlayer).then(|| Duels::new(&table.layout, &table.headers));
    let (layout, delimiter) = (&table.layout, table.delimiter);
    let parse_block = |text: &mut Vec<u8>, output: &mut BlockOutput, known: &Spellings| {
        let parser = BlockParser::new(&setting, known, &mut output.parsed, &mut output.new_spellings);
        let rows = Rows::new(text, delimiter);
        match &duels {
            Some(duels) => parser.parse(rows, |parser, row| duels.parse_row(parser, row)),
            None => {
                let mut player_rows = PlayerRows::new(layout, options);
                parser.parse(rows, |parser, row| player_rows.parse_row(parser, row));
            }
        }
    };

    let lines = lines_before + table.header_lines;
    let mut all = Parsed { lines, numbers: Numbers::new(options.decimal_mark), ..Parsed::default() };
    let (mut wave, mut next_wave) = (Vec::new(), Vec::new());
    let (mut outputs, mut last_outputs) = (Vec::<BlockOutput>::new(), Vec::new());
    // A small file ends within the first wave, and then no thread is started.
    let mut status = read_wave(&mut table.blocks, &mut wave, 2);
    let mut has_threads = false;
    while !wave.is_empty() && !all.faults.is_full() {
        outputs.resize_with(wave.len(), BlockOutput::default);
        let has_more = matches!(status, Ok(true));
        has_threads |= has_more;
        let mut merge_and_read = || {
            last_outputs.iter_mut().for_each(|output| merge(&mut all, output));
            if has_more {
                status = read_wave(
                    &mut table.blocks,
                    &mut next_wave,
                    BLOCKS_PER_THREAD * rayon::current_num_threads(),
                );
            } else {
                next_wave.clear();
            }
        };
        if has_threads {
            let blocks = wave.par_iter_mut().zip(&mut outputs).with_max_len(1);
            rayon::join(merge_and_read, || {
                blocks.for_each(|(text, output)| parse_block(text, output, spellings))
            });
        } else {
            merge_and_read();
            wave.iter_mut().zip(&mut outputs).for_each(|(text, output)| parse_block(text, output, spellings));
        }
        let known = spellings.len();
        outputs.iter_mut().for_each(|output| adopt_spellings(output, spellings, known));
        std::mem::swap(&mut wave, &mut next_wave);
        std::mem::swap(&mut outputs, &mut last_outputs);
        if all.lines > limits::LINES || all.entries.players.len() > limits::LINES as usize {
            status = Err(io::Error::other(format!(
                "the log is past the limit of {} lines or names",
                limits::LINES
            )));
            break;
        }
    }
    last_outputs.iter_mut().for_each(|output| merge(&mut all, output));
    all.is_cut_short = status.is_err() || all.faults.is_full();
    if let Err(error) = status {
        all.lines += 1;
        all.faults.add(all.lines, error);
    }
    all
}

/// Reads up to `size` blocks, and says whether more may follow.
fn read_wave(blocks: &mut Blocks, wave: &mut Vec<Vec<u8>>, size: usize) -> io::Result<bool> {
    wave.resize_with(size, Vec::new);
    for filled in 0..size {
        let status = blocks.fill(&mut wave[filled]);
        if !matches!(status, Ok(true)) {
            wave.truncate(filled);
            return status;
        }
    }
    Ok(true)
}

/// In a block's output, ids from `known` up stand for its own new spellings. This gives them their final ids.
fn adopt_spellings(output: &mut BlockOutput, spellings: &mut Spellings, known: u32) {
    let BlockOutput { parsed: Parsed { entries, .. }, new_spellings } = output;
    if new_spellings.len() == 0 {
        return;
    }
    let ids: Vec<u32> = (0..new_spellings.len()).map(|id| spellings.intern(new_spellings.text(id))).collect();
    for id in entries.players.iter_mut().chain(&mut entries.teams).chain(&mut entries.contexts) {
        if (known..team::NUMBERED).contains(id) {
            *id = ids[(*id - known) as usize];
        }
    }
    new_spellings.clear();
}

fn merge(all: &mut Parsed, BlockOutput { parsed, .. }: &mut BlockOutput) {
    let entries = &mut parsed.entries;
    entries.lines.iter_mut().for_each(|line| *line += all.lines);
    all.entries.append(entries);
    all.numbers.absorb(std::mem::take(&mut parsed.numbers), all.lines);
    all.dates.absorb(std::mem::take(&mut parsed.dates), all.lines);
    all.faults.absorb(&mut parsed.faults, all.lines);
    all.repeated_headers += std::mem::take(&mut parsed.repeated_headers);
    all.has_margins |= parsed.has_margins;
    all.lines += parsed.lines;
}
