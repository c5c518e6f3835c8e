//! Gzip, and several files at once.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use trueskill_logs::{Input, Options, read_logs};

use crate::forms::CLEAN;
use crate::{describe, matches, refusal};

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn gzip_reads_as_its_content_unless_cut_short() {
    let (start, end) = CLEAN.split_at(40);
    assert_eq!(matches([gzip(start), gzip(end)].concat()), matches(CLEAN));
    let packed = gzip(CLEAN);
    assert!(refusal(&packed[..packed.len() - 12]).contains("the gzip data is damaged"));
}

#[test]
fn gzip_that_expands_hugely_is_refused() {
    let blank_rows = gzip(format!("{}\n", " ".repeat(1023)).repeat(1024));
    let message = refusal([gzip(CLEAN), blank_rows.repeat(10_000)].concat());
    assert!(message.contains("unpacks to over 200 times its size"), "{message}");
}

#[test]
fn an_endless_row_is_refused() {
    assert!(refusal(format!("winner,loser{}", ",x".repeat(5000))).contains("limit of 4096 columns"));
    assert!(
        refusal(format!("winner,loser\nA,B\n{}", "x".repeat(2 << 20)))
            .contains("line 3: the row is longer than")
    );
}

#[test]
fn several_files_are_one_log_in_time_order() {
    let read = |texts: &[&str]| {
        let inputs: Vec<_> =
            (1..).zip(texts).map(|(n, text)| Input::from_bytes(format!("file{n}"), text)).collect();
        read_logs(&inputs, &Options::default())
            .map(|loaded| describe(&loaded))
            .map_err(|error| error.to_string())
    };
    let duels = "date;home;away;result\n2.3.2024;ana;Cy;3-0\n1.3.2024;Cy;Ben;1-1";
    let mut expected = matches(CLEAN);
    expected.splice(
        2..2,
        ["2024-03-01 Cy #1 (1) home | Ben #1 (1)".into(), "2024-03-02 Ana #1 (3) home | Cy #2 (0)".into()],
    );
    assert_eq!(read(&[CLEAN, "winner,loser\n", duels]), Ok(expected));
    assert_eq!(read(&[CLEAN, CLEAN]).unwrap().len(), 6, "match ids belong to their file");
    assert_eq!(
        read(&[CLEAN, &duels.replace("Cy;Ben", "Cy;Cy")]).unwrap_err(),
        "file2 line 3: \"Cy\" is on both teams"
    );
    assert!(
        read(&[CLEAN, "winner,loser\nA,B"])
            .unwrap_err()
            .starts_with("file2: it has no times, but file1 has dates")
    );
}

#[test]
fn a_match_that_is_cut_short_is_not_blamed() {
    let message = refusal(format!("match,player,rank\n1,A,1\n{}", "x".repeat(2 << 20)));
    assert_eq!(message, "log line 3: the row is longer than the limit of 1 MB, or a quote is never closed");
}

#[test]
fn blank_columns_past_the_limit_do_not_count() {
    assert_eq!(matches(CLEAN.replace('\n', &format!("{}\n", ",".repeat(16_000)))), matches(CLEAN));
}
