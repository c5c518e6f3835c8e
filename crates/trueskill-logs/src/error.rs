//! Why a log could not be read.

use std::fmt;

use crate::limits;

/// One thing wrong with one file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The file's name, with the sheet's if it is a workbook.
    pub file: String,
    /// The line or spreadsheet row, from 1, unless the problem is with the whole file.
    pub line: Option<u32>,
    /// The cause, and what would fix it. Text from the file is quoted and escaped.
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{} line {line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// The problems that stopped a log from being read, one per line when displayed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    problems: Vec<Problem>,
    has_more: bool,
}

impl Error {
    /// The first problems found, in file order. There is at least one.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub(crate) fn new(file: &str, line: Option<u32>, message: impl ToString) -> Self {
        let problem = Problem { file: file.to_owned(), line, message: message.to_string() };
        Self { problems: vec![problem], has_more: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.problems.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))?;
        if self.has_more {
            write!(f, "\nand more: only the first {} problems are listed", lines.len())?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Problems by line, gathered so that several can be listed at once.
#[derive(Debug, Default)]
pub(crate) struct Faults(Vec<(u32, String)>);

impl Faults {
    #[cold]
    pub fn add(&mut self, line: u32, message: impl ToString) {
        if !self.is_full() {
            self.0.push((line, message.to_string()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > limits::PROBLEMS
    }

    /// Takes over faults whose lines were counted from `lines_before`.
    pub fn absorb(&mut self, other: &mut Self, lines_before: u32) {
        other.0.drain(..).for_each(|(line, message)| self.add(lines_before + line, message));
    }

    /// Fails if there are any. `locate` gives a line's file and its number there.
    pub fn check<'a>(&mut self, locate: impl Fn(u32) -> (&'a str, u32)) -> Result<(), Error> {
        if self.0.is_empty() {
            return Ok(());
        }
        let has_more = self.is_full();
        self.0.sort_by_key(|&(line, _)| line);
        let problems = self.0.drain(..).take(limits::PROBLEMS).map(|(line, message)| {
            let (file, line) = locate(line);
            Problem { file: file.to_owned(), line: Some(line), message }
        });
        Err(Error { problems: problems.collect(), has_more })
    }
}

/// A cell's text for a message: in quotes, shortened, and with control characters escaped.
pub(crate) fn quoted(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(text.as_ref());
    let shown: String = text.chars().take(SHOWN).collect();
    if shown.len() < text.len() { format!("{shown:?}...") } else { format!("{shown:?}") }
}
