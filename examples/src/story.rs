//! Printing a lesson.

use std::io::{self, ErrorKind, Write};

use factorgraph_explain::Step;

/// Prints a paragraph as `println!` would, without the indentation that it has in the source.
#[macro_export]
macro_rules! say {
    ($($format:tt)*) => { $crate::print_block($crate::formatdoc!($($format)*).lines()) };
}

/// Prints some lines and then an empty one. When the reader closes the pager, the lesson ends quietly.
pub fn print_block(lines: impl IntoIterator<Item = impl AsRef<str>>) {
    let text: String = lines.into_iter().map(|line| line.as_ref().trim_end().to_owned() + "\n").collect();
    match writeln!(io::stdout(), "{text}") {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            eprintln!("Error: cannot write to standard output: {error}");
            std::process::exit(1)
        }
    }
}

/// Starts a part of a lesson.
pub fn heading(title: &str) {
    print_block(["", title, &"─".repeat(title.chars().count())]);
}

/// Prints these messages, except those that a variable passes on unchanged.
pub fn show_messages<'s>(steps: impl IntoIterator<Item = &'s Step>) {
    for step in steps.into_iter().filter(|step| !step.is_relay()) {
        print_block(step.to_string().lines().map(|line| format!("  {line}")));
    }
}
