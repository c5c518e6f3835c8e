//! The `trueskill` command, run as a user runs it.

mod forecasts;
mod history;
mod models;
mod public_data;
mod rate;
mod report;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../samples/league.csv");

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    fn text(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, status: i32, message: &str) {
        assert!(self.stderr.contains(message), "{}", self.stderr);
        assert_eq!((self.status, &*self.stdout), (Some(status), ""));
    }
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trueskill"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs the command with this standard input.
fn trueskill(arguments: &[&str], input: &str) -> Run {
    let mut child = command(arguments).spawn().unwrap();
    // A wrong call ends before it reads anything.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Writes a file into a folder, and returns its path.
fn file_in(folder: &Path, name: &str, content: &str) -> String {
    std::fs::write(folder.join(name), content).unwrap();
    folder.join(name).display().to_string()
}

/// The path of a file in the folder of public data.
fn data(name: &str) -> String {
    let folder =
        std::env::var_os("FACTORGRAPH_DATA").expect("set FACTORGRAPH_DATA to the folder of public data");
    PathBuf::from(folder).join(name).display().to_string()
}

#[track_caller]
fn assert_close(found: &Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found} is not {expected}");
}
