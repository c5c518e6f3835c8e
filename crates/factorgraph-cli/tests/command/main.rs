//! The `factorgraph` command, run as a user would.

mod files;
mod infer;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A folder to run in, which starts with `asia.bif`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::copy(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../samples/asia.bif"),
            desk.0.path().join("asia.bif"),
        )
        .unwrap();
        desk
    }

    fn write(&self, name: &str, text: &str) {
        std::fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_factorgraph"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        assert!(status.success(), "{line}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{line} --format json"))).unwrap()
    }

    #[track_caller]
    fn refuses(&self, line: &str, status: i32, cause: &str) {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(status) && stderr.contains(cause),
            "{line}: {} {stderr}",
            output.status
        );
        assert!(output.stdout.is_empty());
    }
}

#[track_caller]
fn assert_close(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found} for {expected}"
    );
}

/// Two-state variables that all prefer to agree with each other.
fn clique(size: usize) -> String {
    let pairs: Vec<_> = (0..size).flat_map(|a| (0..a).map(move |b| format!("2 {a} {b}\n"))).collect();
    format!(
        "MARKOV {size} {} {} {} {}",
        "2 ".repeat(size),
        pairs.len(),
        pairs.concat(),
        "4 1.1 1 1 1.2 ".repeat(pairs.len())
    )
}
