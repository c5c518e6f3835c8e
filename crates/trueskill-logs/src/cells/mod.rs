//! What single cells mean. A parser's error completes a sentence that starts with the cell's text.

pub mod date;
pub mod number;
pub mod outcome;
mod score_line;

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// A cell's text with full-width digits, no-break spaces and the like made plain.
fn plain(cell: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(cell) {
        Ok(text) if text.is_ascii() => Cow::Borrowed(text),
        _ => {
            let text: String = String::from_utf8_lossy(cell).nfkc().collect();
            Cow::Owned(
                text.trim().replace(['\u{2212}', '\u{2013}', '\u{2014}'], "-").replace('\u{2044}', "/"),
            )
        }
    }
}

/// Whether the text is one of the words, in any letter case.
fn is_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Whether a cell says that there is no value, or none yet.
pub fn is_missing(cell: &[u8]) -> bool {
    const WORDS: &[&str] = &[
        "",
        "-",
        "--",
        "?",
        "*",
        "na",
        "n/a",
        "nan",
        "null",
        "none",
        "\\n",
        "tbd",
        "tba",
        "tbc",
        "v",
        "vs",
        "-:-",
        "p-p",
        "postponed",
        "cancelled",
        "canceled",
        "abandoned",
        "void",
        "scheduled",
        "pending",
        "adjourned",
        "not played",
        "no result",
    ];
    is_any(&plain(cell), WORDS)
}

/// Whether a name stands for the missing opponent of someone who sits a round out.
#[inline(always)]
pub fn is_bye(cell: &[u8]) -> bool {
    matches!(cell, b"BYE" | b"Bye" | b"bye" | b"(BYE)" | b"(Bye)" | b"(bye)")
}

/// A short run of digits, which is what nearly every rank and score is.
#[inline(always)]
pub fn small_integer(cell: &[u8]) -> Option<u32> {
    if !(1..=7).contains(&cell.len()) {
        return None;
    }
    cell.iter().try_fold(0, |value, byte| byte.is_ascii_digit().then(|| value * 10 + u32::from(byte - b'0')))
}

/// A yes or no, such as `neutral` or `home`.
#[inline]
pub fn flag(cell: &[u8]) -> Result<bool, &'static str> {
    match cell {
        b"" | b"0" | b"FALSE" => Ok(false),
        b"1" | b"TRUE" => Ok(true),
        _ => match &*plain(cell) {
            text if is_any(text, &["true", "t", "yes", "y", "1", "1.0", "x", "✓", "wahr", "vrai", "ja"]) => {
                Ok(true)
            }
            text if is_any(text, &["false", "f", "no", "n", "0", "0.0", "falsch", "faux", "nein"]) => {
                Ok(false)
            }
            _ if is_missing(cell) => Ok(false),
            _ => Err("is neither true nor false"),
        },
    }
}

/// Whether a team is at home.
#[inline]
pub fn home_flag(cell: &[u8]) -> Result<bool, &'static str> {
    flag(cell).or_else(|error| match &*plain(cell) {
        text if is_any(text, &["h", "home"]) => Ok(true),
        text if is_any(text, &["a", "away", "neutral"]) => Ok(false),
        _ => Err(error),
    })
}
