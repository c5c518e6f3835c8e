//! From a file, an archive or a sheet to blocks of rows.

mod blocks;
mod input;
mod rows;
mod table;
mod workbook;
mod workbook_size;

pub(crate) use blocks::Blocks;
pub use input::Input;
pub(crate) use rows::{Row, Rows};
pub(crate) use table::{Mismatch, Table, open_tables};
