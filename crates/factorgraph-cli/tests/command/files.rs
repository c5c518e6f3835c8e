//! `info`, `convert`, `explain`, and how the command treats files and pipes.

use std::process::Stdio;

use crate::{Desk, assert_close, clique};

#[test]
fn info_counts_the_network() {
    let desk = Desk::new();
    let info = desk.json("info asia.bif");
    assert_eq!(
        ["variables", "factors", "entries", "loops"].map(|field| info[field].as_u64().unwrap()),
        [8, 8, 36, 1]
    );
    assert!(desk.stdout("info asia.bif --format csv").starts_with("name,directed,variables,"));
}

#[test]
fn a_tour_of_the_formats_changes_nothing() {
    let desk = Desk::new();
    for step in ["asia.bif a.net.gz", "a.net.gz a.XML", "a.XML a.bif", "a.bif a.uai", "a.bif a.dot"] {
        desk.stdout(&format!("convert {step}"));
    }
    assert_eq!(desk.json("infer a.bif"), desk.json("infer asia.bif"));
    assert_close(&desk.json("infer a.uai")["marginals"]["3"]["0"], 0.055, 1e-15);
    assert!(desk.read("a.dot").starts_with("digraph"));
}

#[test]
fn a_refusal_leaves_files_as_they_were() {
    let desk = Desk::new();
    let asia = desk.read("asia.bif");
    desk.write("field.uai", &clique(3));
    desk.write("short.bif", &asia.replace("table 0.5, 0.5", "table 0.5"));
    desk.refuses("convert asia.bif ./asia.bif", 1, "also an input");
    desk.refuses("convert field.uai asia.bif", 1, "undirected");
    desk.refuses("convert short.bif asia.bif", 1, "short.bif line 27: the table of \"smoke\" has 1 values");
    desk.refuses("convert asia.bif asia.csv", 2, "end it in .bif");
    desk.refuses("convert asia.bif nowhere/asia.net", 1, "folder does not exist");
    assert_eq!(desk.read("asia.bif"), asia);
    assert_eq!(std::fs::read_dir(desk.0.path()).unwrap().count(), 3);
}

#[cfg(unix)]
#[test]
fn running_out_of_room_leaves_no_file() {
    let desk = Desk::new();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -f 1; exec \"$0\" explain asia.bif -o trace.html",
        env!("CARGO_BIN_EXE_factorgraph"),
    ]);
    let output = shell.current_dir(desk.0.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write trace.html"));
    assert_eq!(std::fs::read_dir(desk.0.path()).unwrap().count(), 1);
}

#[test]
fn a_model_can_be_piped_in_and_a_closed_pipe_is_quiet() {
    let desk = Desk::new();
    for format in ["table", "csv", "json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let model = std::fs::File::open(desk.0.path().join("asia.bif")).unwrap();
        let mut command = desk.command(&format!("infer - --format {format}"));
        let output = command.stdin(model).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn explain_writes_text_a_picture_or_a_page() {
    let desk = Desk::new();
    let text = desk.stdout("explain asia.bif --observe smoke=yes");
    assert!(text.contains("P(lung|smoke) → lung") && text.contains("lung: yes 0.1, no 0.9"), "{text}");
    desk.stdout("explain asia.bif --observe dysp=yes --schedule flooding -o trace.html");
    assert!(
        desk.read("trace.html").contains("Approximate") && desk.read("trace.html").contains("true error")
    );
    desk.stdout("explain asia.bif -o graph.svg");
    assert!(desk.read("graph.svg").starts_with("<svg"));
    assert!(desk.stdout("explain asia.bif --observe smoke=yes --map").contains("max over"));
    desk.refuses("explain asia.bif --method exact", 1, "approximate");
    desk.write("dense.uai", &clique(60));
    desk.refuses("explain dense.uai -o trace.html", 1, "the limit is 1500");
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let desk = Desk::new();
    for command in ["", "infer", "info", "convert", "explain", "completions"] {
        assert!(desk.stdout(&format!("{command} --help")).contains("Examples:\n  factorgraph "));
    }
    assert!(desk.stdout("completions bash").contains("--observe"));
}
