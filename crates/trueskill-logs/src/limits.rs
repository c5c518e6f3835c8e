//! The limits on input. `docs/match-logs.md` states them.

/// Lines in all files of one log.
pub const LINES: u32 = 500_000_000;
/// Bytes in one row.
pub const ROW_BYTES: usize = 1 << 20;
/// Bytes in one name.
pub const NAME_BYTES: usize = 1000;
/// Rows that may stand above the header.
pub const TITLE_ROWS: usize = 100;
/// Columns in the header.
pub const COLUMNS: usize = 4096;
/// Problems listed before reading stops.
pub const PROBLEMS: usize = 20;
/// Bytes in an unpacked workbook, and in the text of one sheet.
pub const WORKBOOK_BYTES: u64 = 1 << 30;
/// Sheets in a workbook.
pub const SHEETS: usize = 1000;

/// Real logs shrink 3 to 30 times; only endless repetition shrinks more than this.
pub const EXPANSION: u64 = 200;

/// The most that an archive of this size may unpack to.
pub fn unpacked_bytes(packed: u64) -> u64 {
    packed.saturating_mul(EXPANSION).max(64 << 20)
}

/// Cells in the used area of all sheets of an ods file that may unpack to this many bytes. The area is held in
/// memory whole, blank cells too.
pub fn ods_cells(unpacked: u64) -> u64 {
    (unpacked / 16).min(20_000_000)
}
