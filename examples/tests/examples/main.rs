//! Runs every example as its reader would, and holds it to its numbers.
//!
//! Use `cargo test -p factorgraph-examples`: with `--test`, cargo does not rebuild the examples.

mod custom_models;
mod lessons;
mod options;

use std::process::{Command, Output};
use std::{env, fs};

/// Runs an example that was built along with this test. Calling `cargo run` would compile the engine again,
/// because it chooses other features.
fn run(name: &str, arguments: &[&str]) -> Output {
    let test = env::current_exe().unwrap();
    let profile = test.ancestors().nth(2).unwrap();
    let example = profile.join("examples").join(name).with_extension(env::consts::EXE_EXTENSION);
    Command::new(example).args(arguments).output().expect("`cargo test` builds the examples")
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
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(tests.contains(&format!("fn {name}()")), "the example {name} has no test");
    }
}
