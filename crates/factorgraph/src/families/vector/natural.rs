//! Rows as natural parameters, in which damping and acceleration average them.
//!
//! The layout is that of the rows: row i holds the precision matrix from its diagonal on, then entry i of
//! the precision times the mean.

use super::rows::spans;

/// Constraints have no natural parameters, and are left out.
pub(super) fn from_rows(rows: &[f64], natural: &mut [f64], dimension: usize) {
    natural.fill(0.0);
    for span in spans(dimension) {
        let row = &rows[span.clone()];
        if row[0] != 0.0 && row[0] != f64::INFINITY {
            add_reading(&mut natural[span.start..], &row[1..], 1.0 / row[0]);
        }
    }
}

/// Factorises `natural`, which is used up, into `rows`. Returns false, leaving them spoilt, unless the
/// result informs the same components as `rows` did, with the same signs.
pub(super) fn to_rows(natural: &mut [f64], rows: &mut [f64], dimension: usize) -> bool {
    for span in spans(dimension) {
        let (row, precision) = (&mut rows[span.clone()], natural[span.start]);
        if row[0] == f64::INFINITY {
            continue;
        }
        let same_sign = precision * row[0] > 0.0;
        for (entry, parameter) in row.iter_mut().zip(&natural[span.clone()]) {
            *entry = parameter / precision;
        }
        row[0] = 1.0 / precision;
        if !(same_sign && row.iter().all(|entry| entry.is_finite())) {
            return false;
        }
        add_reading(&mut natural[span.start..], &row[1..], -precision);
    }
    true
}

/// Adds the reading `[1, rest..]` with this precision.
fn add_reading(natural: &mut [f64], rest: &[f64], precision: f64) {
    natural[0] += precision;
    for (index, span) in spans(rest.len()).enumerate() {
        let (span, weight, entries) = match index.checked_sub(1) {
            None => (1..span.end, precision, rest),
            Some(before) => (span, precision * rest[before], &rest[before..]),
        };
        natural[span].iter_mut().zip(entries).for_each(|(parameter, entry)| *parameter += weight * entry);
    }
}
