use std::fmt;
use std::path::{Path, PathBuf};

/// Why a network cannot be read, built or written: `asia.bif line 41: "smok" is not a declared variable`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<PathBuf>,
    line: Option<usize>,
    cause: String,
}

impl Error {
    pub(crate) fn new(cause: impl ToString) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    /// Names the file that the text came from.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        Self { file: Some(path.to_owned()), ..self }
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{} line {line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// An error at a byte offset, so that lines are counted only when something is wrong.
#[derive(Debug)]
pub(crate) struct Fault {
    pub at: usize,
    pub cause: String,
}

impl Fault {
    #[cold]
    pub fn new(at: usize, cause: impl ToString) -> Self {
        Self { at, cause: cause.to_string() }
    }

    pub fn locate(self, text: &str) -> Error {
        let bytes = text.as_bytes();
        let ends_line =
            |&i: &usize| bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'));
        let breaks = (0..self.at.min(text.trim_end().len())).filter(ends_line).count();
        Error { file: None, line: Some(breaks + 1), cause: self.cause }
    }
}

/// A user's text inside a message: quoted, escaped, and cut short if long.
pub(crate) fn cite(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
