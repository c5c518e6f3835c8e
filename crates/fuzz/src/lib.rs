//! What the targets for match logs share. From the root: `cargo fuzz run --fuzz-dir crates/fuzz -s none -a TARGET`.

use trueskill_logs::{DateOrder, DecimalMark, Input, Options, read_logs};

/// The bytes are refused with a cause, or are a log in time order that its summary describes.
pub fn check_log(bytes: &[u8]) {
    match read_logs(&[Input::from_bytes("log", bytes)], &options(bytes.len())) {
        Ok(loaded) => {
            assert!(loaded.log.matches().map(|game| game.time()).is_sorted());
            assert!(loaded.summary.to_string().starts_with(&format!("Read {} match", loaded.log.len())));
        }
        Err(error) => assert!(error.to_string().starts_with("log")),
    }
}

/// The length chooses the options, so that any log is a seed as it stands.
pub fn options(length: usize) -> Options {
    let mut options = Options::default();
    match length % 8 {
        0 => options.team_separator = Some("&".to_owned()),
        1 => options.date_order = Some(DateOrder::YearMonthDay),
        2 => options.decimal_mark = Some(DecimalMark::Comma),
        3 => options.exact_names = true,
        4 => options.outcomes_only = true,
        _ => {}
    }
    options
}
