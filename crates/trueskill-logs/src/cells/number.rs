//! Numbers, with either decimal mark and any grouping of thousands.

use super::{is_missing, plain, small_integer};
use crate::DecimalMark::{self, Comma, Point};
use crate::error::{Faults, quoted};

/// Reads numbers, and gathers what they show about a file's decimal mark.
///
/// A number such as `1.234` is read with a decimal point; [`check`](Self::check) objects at the end unless
/// the rest of the file bears that out.
#[derive(Debug, Default)]
pub struct Numbers {
    stated: Option<DecimalMark>,
    /// Per mark: some number can only have it as its decimal mark.
    proven: [bool; 2],
    /// Per mark: the first number in which it may group thousands.
    doubtful: [Option<(u32, String)>; 2],
}

impl Numbers {
    pub fn new(stated: Option<DecimalMark>) -> Self {
        Self { stated, ..Self::default() }
    }

    /// A finite number, or `None` if the cell says that there is none.
    #[inline(always)]
    pub fn parse(&mut self, cell: &[u8], line: u32) -> Result<Option<f64>, &'static str> {
        match small_integer(cell) {
            Some(value) => Ok(Some(f64::from(value))),
            None if cell.is_empty() => Ok(None),
            None => self.parse_any(cell, line),
        }
    }

    fn parse_any(&mut self, cell: &[u8], line: u32) -> Result<Option<f64>, &'static str> {
        match self.parse_text(&plain(cell), line).filter(|value| value.is_finite()) {
            // Adding zero turns -0 into 0, so that the two tie.
            Some(value) => Ok(Some(value + 0.0)),
            None if is_missing(cell) => Ok(None),
            None => Err("is not a number"),
        }
    }

    pub(super) fn parse_text(&mut self, text: &str, line: u32) -> Option<f64> {
        match text {
            "1/2" => return Some(0.5),
            _ if text.ends_with('%') => {
                return Some(self.parse_digits(text[..text.len() - 1].trim_end(), line)? / 100.0);
            }
            _ => {}
        }
        self.parse_digits(text, line)
    }

    fn parse_digits(&mut self, text: &str, line: u32) -> Option<f64> {
        let Some(last) = text.rfind(['.', ',']) else { return ungrouped(text, "") };
        let mark = if text.as_bytes()[last] == b'.' { Point } else { Comma };
        let (whole, fraction) = (&text[..last], &text[last + 1..]);
        if self.stated.is_some_and(|stated| stated != mark) || whole.contains(&text[last..=last]) {
            return ungrouped(text, "");
        }
        let plain_decimal = if mark == Point { text.parse().ok() } else { None };
        let value = plain_decimal.or_else(|| ungrouped(whole, fraction))?;
        let leading = whole.trim_start_matches(['-', '+']);
        let may_group = fraction.len() == 3
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
            && (1..=3).contains(&leading.len())
            && !leading.starts_with('0');
        if may_group {
            self.doubtful[mark as usize].get_or_insert_with(|| (line, quoted(text)));
        } else {
            self.proven[mark as usize] = true;
        }
        Some(value)
    }

    /// Takes over the evidence of a later block.
    pub fn absorb(&mut self, other: Self, lines_before: u32) {
        for (mark, doubt) in other.doubtful.into_iter().enumerate() {
            self.proven[mark] |= other.proven[mark];
            if self.doubtful[mark].is_none() {
                self.doubtful[mark] = doubt.map(|(line, text)| (lines_before + line, text));
            }
        }
    }

    /// Reports a number whose mark may group thousands.
    pub fn check(&self, delimiter: u8, faults: &mut Faults) {
        let usual = if delimiter == b';' { Comma } else { Point };
        for (mark, other) in [(Point, Comma), (Comma, Point)] {
            let is_decimal = self.proven[mark as usize] || (mark == usual && !self.proven[other as usize]);
            if let Some((line, text)) = &self.doubtful[mark as usize]
                && !is_decimal
                && self.stated.is_none()
            {
                faults.add(*line, format!(
                    "the {mark} in {text} may mark decimals or thousands: give --decimal {mark} for decimals, \
                     or --decimal {other} for thousands"
                ));
            }
        }
    }
}

/// The number with this whole part, whose digits may be grouped in threes, and this fraction.
fn ungrouped(whole: &str, fraction: &str) -> Option<f64> {
    let mut groups = whole.split(['.', ',', ' ', '\'']);
    let mut digits = groups.next()?.to_owned();
    let can_group =
        (1..=3).contains(&digits.trim_start_matches(['-', '+']).len()) && !digits.starts_with('0');
    for group in groups {
        if !can_group || group.len() != 3 {
            return None;
        }
        digits.push_str(group);
    }
    if !fraction.is_empty() {
        digits.push('.');
        digits.push_str(fraction);
    }
    digits.parse().ok()
}
