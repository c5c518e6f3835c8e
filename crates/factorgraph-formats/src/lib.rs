//! Bayesian networks and Markov random fields in the files that other tools write.
//!
//! A [`Network`] is read from and written to BIF, XMLBIF 0.3, Hugin NET and UAI, and drawn as DOT.
//! What cannot be read is refused with the file, the line and the cause; see also the [`limits`].
//!
//! ```
//! use factorgraph_formats::{Format, Network};
//!
//! let network = Network::parse(
//!     "variable rain { type discrete [2] { yes, no }; }
//!      variable grass { type discrete [2] { wet, dry }; }
//!      probability (rain) { table 0.2, 0.8; }
//!      probability (grass | rain) { (yes) 0.9, 0.1; (no) 0.25, 0.75; }",
//!     Format::Bif,
//! )?;
//! assert_eq!(network.tables()[1].scope, [0, 1]);
//!
//! let hugin = network.to_text(Format::Net)?;
//! assert_eq!(Network::parse(&hugin, Format::Net)?, network);
//! # Ok::<(), factorgraph_formats::Error>(())
//! ```

mod bif;
mod builder;
mod dot;
mod error;
mod evidence;
mod file;
mod format;
mod graph;
pub mod limits;
mod net;
mod network;
mod scanner;
mod spelling;
mod uai;
mod xmlbif;

pub use error::Error;
pub use evidence::{Observation, parse_evidence, read_evidence, write_evidence};
pub use file::read_text;
pub use format::Format;
pub use network::{Network, Table, Variable};
