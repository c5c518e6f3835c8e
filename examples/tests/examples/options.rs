//! The command line that the lessons share.

use std::fs;

use crate::run;

#[test]
fn a_chosen_run_becomes_a_page_a_picture_and_a_trace() {
    let folder = tempfile::tempdir().unwrap();
    let [page, picture] =
        ["page.html", "picture.svg"].map(|name| folder.path().join(name).display().to_string());
    let output = run(
        "truncation",
        &["--run", "draw", "--html", &page, "--svg", &picture, "--picture", "moments", "--trace"],
    );
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stdout).contains("2. d → drew"));
    assert!(fs::read_to_string(page).unwrap().contains("<title>Ana drew</title>"));
    assert!(fs::read_to_string(picture).unwrap().contains("Gaussian fit"));
}

#[test]
fn a_mistake_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let [nowhere, picture] =
        ["missing/page.html", "picture.svg"].map(|name| folder.path().join(name).display().to_string());
    for (arguments, message) in [
        (&["--run", "loss"][..], "no run \"loss\"; it has win, draw"),
        (&["--html", &nowhere], "cannot write"),
        (&["--svg", &picture, "--picture", "convergence"], "sends each message only once"),
    ] {
        let output = run("truncation", arguments);
        assert!(!output.status.success());
        assert!(String::from_utf8_lossy(&output.stderr).contains(message), "{arguments:?}");
    }
}
