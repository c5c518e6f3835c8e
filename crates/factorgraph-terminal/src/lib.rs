//! What the `factorgraph` and `trueskill` commands share: options, exit statuses, tables and safe output.
//!
//! ```
//! use std::process::ExitCode;
//! use factorgraph_terminal::{Align, Table, run};
//!
//! let status = run(|out| {
//!     let mut table = Table::new([("state", Align::Left), ("p", Align::Right)]);
//!     table.row(["rain", "0.20"]);
//!     Ok(table.write(out)?)
//! });
//! assert_eq!(status, ExitCode::SUCCESS);
//! ```

mod exit;
mod file;
mod options;
mod progress;
mod table;
mod text;

pub use exit::{Failure, note, run};
pub use file::OutputFile;
pub use options::{Completions, Format, Options};
pub use progress::Progress;
pub use table::{Align, Table, bar};
pub use text::{did_you_mean, guard_formula, unguard_formula};
