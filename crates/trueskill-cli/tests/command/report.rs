//! `trueskill report`, as a file. `browser-tests/report.test.js` drives the page.

use crate::{data, file_in, trueskill};

#[test]
fn the_least_likely_win_heads_the_upsets() {
    let log =
        format!("date,a,b,result\n{}2024-03-09,Ana,<b>Ben,2-3\n", "2024-03-01,Ana,<b>Ben,1-0\n".repeat(5));
    let page = trueskill(&["report", "-", "-o", "-"], &log).text();
    let upsets = &page[page.find("<ol>").unwrap()..page.find("</ol>").unwrap()];
    assert_eq!(upsets.matches("<li>").count(), 1, "an even match and a favourite's win are no upsets");
    assert!(upsets.contains("&#60;b&#62;Ben</bdi></b> beat <bdi>Ana") && upsets.contains("3–2"), "{upsets}");
    assert!(!page.contains("<b>Ben"));
}

#[test]
fn no_file_is_harmed() {
    let folder = tempfile::tempdir().unwrap();
    let log = file_in(folder.path(), "log.csv", "winner,loser\nAna,Ben\n");
    let priors = file_in(folder.path(), "priors.csv", "player,mu,sigma\nCy,30,1\n");
    let old = file_in(folder.path(), "old.html", "old");
    trueskill(&["report", &log, "-o", &log], "").assert_fails(1, "also an input");
    trueskill(&["report", &log, "--priors", &priors, "-o", &priors], "").assert_fails(1, "also an input");
    trueskill(&["report", "-", "-o", &old], "winner,loser\nAna,Ana\n").assert_fails(1, "line 2");
    assert_eq!(std::fs::read_to_string(&old).unwrap(), "old");

    trueskill(&["report", &log, "--priors", &priors, "-o", &old], "").text();
    let page = std::fs::read_to_string(&old).unwrap();
    assert!(page.contains("<title>Log</title>") && page.contains("Cy"));
    assert!(!page.contains(&*folder.path().to_string_lossy()), "the page is for others");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
#[ignore = "needs FACTORGRAPH_DATA"]
fn all_of_tennis_is_under_10_mb() {
    let page = trueskill(&["report", &data("matches/atp.csv.gz"), "-o", "-"], "").text();
    assert!(page.contains("193,720 matches · 7,504 players · ") && page.len() < 10_000_000, "{}", page.len());
}
