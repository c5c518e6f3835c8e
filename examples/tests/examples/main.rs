//! Runs every example as its reader would, and holds it to its numbers.

mod custom_models;
mod lessons;
mod options;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// `cargo run --example NAME -- ARGUMENTS`, from the root of the workspace.
fn run(name: &str, arguments: &[&str]) -> Output {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["run", "--quiet", "--example", name, "--"]).args(arguments);
    cargo.output().expect("cargo starts")
}

/// Runs an example, and returns what it prints. It must succeed and print each passage, spacing aside.
#[track_caller]
fn prints(name: &str, passages: &[&str]) -> String {
    let output = run(name, &[]);
    assert!(output.status.success(), "{name} failed: {}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for passage in passages {
        assert!(words.contains(passage), "{name} does not print {passage:?}:\n{text}");
    }
    text
}

#[test]
fn every_example_has_a_test() {
    let tests = [include_str!("lessons.rs"), include_str!("custom_models.rs")].concat();
    for entry in fs::read_dir(root().join("examples/examples")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(tests.contains(&format!("fn {name}()")), "the example {name} has no test");
    }
}
