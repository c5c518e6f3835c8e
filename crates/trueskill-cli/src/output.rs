//! Results for programs. Numbers are written so that they read back exactly.

use std::io::Write;

use factorgraph_terminal::Failure;
use serde::Serialize;

/// One JSON object on one line.
pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> Result<(), Failure> {
    serde_json::to_writer(&mut *out, value)?;
    Ok(writeln!(out)?)
}

/// A header, and one row per tuple. Pass users' text through `guard_formula` first.
pub fn write_csv(
    out: &mut dyn Write,
    header: &[&str],
    rows: impl IntoIterator<Item = impl Serialize>,
) -> Result<(), Failure> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    writer.write_record(header)?;
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    Ok(writer.flush()?)
}
