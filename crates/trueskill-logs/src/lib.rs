//! Reads match logs from CSV files and spreadsheets, as people keep them.
//!
//! The layout is recognised from the headers: one row per player, winner and loser, or two sides. Titles,
//! separators, date spellings and the order of rows make no difference to the result; what is ambiguous is an
//! [`Error`] that names the line, the cause and the flag of the `trueskill` command that settles it. Each such
//! flag is a field of [`Options`].
//!
//! ```
//! use trueskill_logs::{Input, Options, read_logs};
//!
//! let text = "Club ladder\n\nDate;White;Black;Result\n25.3.2024;Ana;Ben;1-0\n1.3.2024;ben;Cy;½-½\n";
//! let loaded = read_logs(&[Input::from_bytes("ladder.csv", text)], &Options::default())?;
//!
//! assert_eq!((loaded.log.len(), loaded.log.player_count()), (2, 3));
//! let first = loaded.log.get(0).unwrap();
//! assert_eq!(loaded.time_scale.format(first.time()), "2024-03-01");
//! assert_eq!(first.ranks(), [1, 1]);
//! # Ok::<(), trueskill_logs::Error>(())
//! ```
//!
//! # How a file is read
//!
//! | Module | Step |
//! |---|---|
//! | `text` | A file, archive or sheet becomes blocks of rows |
//! | `headers` | The header row gives columns their roles |
//! | `parse`, `cells` | Blocks become `entries`, on several threads |
//! | `times`, `order` | The whole column settles what times mean; rows are grouped and sorted |
//! | `names`, `lineup`, `assemble`, `duel_log` | Spellings become players, and entries become matches |

mod assemble;
mod cells;
mod duel_log;
mod entries;
mod error;
mod headers;
mod limits;
mod lineup;
mod mirrors;
mod names;
mod options;
mod order;
mod parse;
mod priors;
mod read;
mod summary;
mod text;
mod times;

pub use error::{Error, Problem};
pub use names::name_key;
pub use options::{DateOrder, DecimalMark, Options, Role};
pub use priors::{Prior, read_priors};
pub use read::{LoadedLog, read_logs};
pub use summary::Summary;
pub use text::Input;
pub use times::TimeScale;
