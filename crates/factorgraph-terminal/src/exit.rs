//! How a command ends.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};
use std::process::ExitCode;

use crate::text::printable;

/// Why a command gave no answer. Any error converts with `?`, as bad input.
#[derive(Debug)]
pub struct Failure {
    message: String,
    status: u8,
}

impl Failure {
    /// Bad input, or no trustworthy answer: exit status 1.
    pub fn input(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 1 }
    }

    /// A wrong call: exit status 2.
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), status: 2 }
    }

    /// What the user will be told.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::input(error)
    }
}

/// Remembers why standard output failed, however the layers above wrap the error.
struct Stdout {
    lock: StdoutLock<'static>,
    failure: Option<ErrorKind>,
}

impl Stdout {
    fn watch<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.failure = Some(error.kind()))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.lock.write(bytes);
        self.watch(result)
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.lock.flush();
        self.watch(result)
    }
}

/// Runs a command on buffered standard output and reports its failure. A closed pipe ends it quietly.
pub fn run(command: impl FnOnce(&mut dyn Write) -> Result<(), Failure>) -> ExitCode {
    let mut out = BufWriter::with_capacity(1 << 16, Stdout { lock: io::stdout().lock(), failure: None });
    let result = command(&mut out);
    let flushed = out.flush().map_err(Failure::from);
    let Err(Failure { message, status }) = result.and(flushed) else { return ExitCode::SUCCESS };
    let message = match out.get_ref().failure {
        Some(ErrorKind::BrokenPipe) => return ExitCode::SUCCESS,
        Some(_) => format!("cannot write to standard output: {message}"),
        None => message,
    };
    note(format_args!("error: {message}"));
    ExitCode::from(status)
}

/// Writes lines to standard error, with control characters spelled out. A closed standard error is no reason to stop.
pub fn note(message: impl Display) {
    let text: String = message.to_string().lines().map(|line| printable(line) + "\n").collect();
    let _ = io::stderr().write_all(text.as_bytes());
}
