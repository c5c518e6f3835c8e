//! UAI evidence files.

use std::io;
use std::path::Path;

use crate::error::{Error, Fault, cite};
use crate::file::read_text;
use crate::network::Network;
use crate::scanner::Scanner;
use crate::uai;

/// A variable seen in one of its states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Observation {
    /// An index into [`Network::variables`].
    pub variable: usize,
    /// An index into that variable's states.
    pub state: usize,
}

/// Reads a UAI evidence file; see [`parse_evidence`].
///
/// # Errors
/// As for [`read_text`] and [`parse_evidence`].
pub fn read_evidence(path: impl AsRef<Path>, network: &Network) -> Result<Vec<Observation>, Error> {
    let path = path.as_ref();
    parse_evidence(&read_text(path)?, network).map_err(|error| error.in_file(path))
}

/// Parses UAI evidence: a count, then pairs of variable and state. A sample count of 1 may come first.
///
/// # Errors
/// No count or a wrong one, several samples, or an index that the network does not have.
pub fn parse_evidence(text: &str, network: &Network) -> Result<Vec<Observation>, Error> {
    parse(text, network).map_err(|fault| fault.locate(text))
}

fn parse(text: &str, network: &Network) -> Result<Vec<Observation>, Fault> {
    let mut scanner = Scanner::new(text, uai::COMMENTS);
    let mut tokens = Vec::new();
    while scanner.peek().is_some() {
        tokens.push((scanner.offset(), scanner.integer("a count or an index")?));
    }
    let pairs = match &tokens[..] {
        [] => return Err(Fault::new(0, "the file is empty; for no observations, write 0")),
        [(_, 1), (_, count), pairs @ ..] if pairs.len() % 2 == 0 && pairs.len() / 2 == *count => pairs,
        [(_, count), pairs @ ..] if pairs.len() % 2 == 0 && pairs.len() / 2 == *count => pairs,
        [(at, first), rest @ ..] => {
            let cause = format!(
                "the count is {first}, but {} numbers follow; give one sample: a count, then pairs of variable and state",
                rest.len()
            );
            return Err(Fault::new(*at, cause));
        }
    };
    let check = |&[(at, variable), (_, state)]: &[(usize, usize); 2]| match network.variables().get(variable)
    {
        None => Err(Fault::new(
            at,
            format!("there is no variable {variable} among {}", network.variables().len()),
        )),
        Some(found) if state >= found.states.len() => Err(Fault::new(
            at,
            format!("{} has no state {state} among {}", cite(&found.name), found.states.len()),
        )),
        Some(_) => Ok(Observation { variable, state }),
    };
    pairs.as_chunks().0.iter().map(check).collect()
}

/// Writes a UAI evidence file.
///
/// # Errors
/// Those of `out`.
pub fn write_evidence(observations: &[Observation], mut out: impl io::Write) -> io::Result<()> {
    write!(out, "{}", observations.len())?;
    observations.iter().try_for_each(|Observation { variable, state }| write!(out, " {variable} {state}"))?;
    writeln!(out)
}
