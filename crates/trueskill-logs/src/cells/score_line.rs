//! Both sides' scores in one cell.

use super::{date, is_any};

/// The scores in `3-1`, `2 : 2`, `1/2-1/2`, `2-1 aet` or `3-1 (11-7, ...)`, or the sets won in `6-4 3-6 7-6(5)`.
pub fn score_line(text: &str) -> Option<[f64; 2]> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    // A remark on a level score may be a shoot-out, so only a clear win is taken from these forms.
    pair(text).or_else(|| with_details(text).filter(|[a, b]| a != b))
}

fn pair(text: &str) -> Option<[f64; 2]> {
    let score = |text: &str| match text.trim() {
        "1/2" => Some(0.5),
        text if text.starts_with(|c: char| c.is_ascii_digit()) => {
            text.replace(',', ".").parse().ok().filter(|score: &f64| score.is_finite())
        }
        _ => None,
    };
    let (a, b) = text.split_once(['-', ':'])?;
    Some([score(a)?, score(b)?])
}

fn with_details(text: &str) -> Option<[f64; 2]> {
    let is_overtime = |word: &str| is_any(word, &["aet", "a.e.t.", "ot"]);
    let mut outside = String::new();
    for (index, part) in text.split(['(', ')']).enumerate() {
        if index % 2 == 0 {
            outside.extend([part, " "]);
        } else if part.contains(char::is_alphabetic) && !is_overtime(part) {
            // Words such as "retired" can overturn the score.
            return None;
        }
    }
    let outside = outside.replace(" - ", "-").replace(" : ", ":").replace(", ", " ");
    let words = outside.split([' ', ';']).filter(|word| !word.is_empty() && !is_overtime(word));
    match &words.map(pair).collect::<Option<Vec<_>>>()?[..] {
        [scores] => Some(*scores),
        sets if sets.iter().any(|[a, b]| a == b) => None,
        sets => {
            let won = sets.iter().filter(|[a, b]| a > b).count();
            Some([won as f64, (sets.len() - won) as f64])
        }
    }
}

/// Whether a result, in lower case without spaces, is a walkover or forfeit. Those show nobody's skill.
pub fn is_unplayed(key: &str) -> bool {
    const MARKS: &[&str] = &["+/-", "-/+", "-/-", "+:-", "-:+", "+-", "-+", "1f-0f", "0f-1f", "0f-0f"];
    let remark = key.trim_matches(|c: char| !c.is_alphabetic());
    MARKS.contains(&key) || ["w/o", "w.o", "wo", "walkover", "forfeit", "ff"].contains(&remark)
}

/// Whether the text is what a spreadsheet makes of a typed score: `01-Mar`, `2024-03-01` or `03:01:00`.
pub fn is_mangled(text: &str) -> bool {
    let is_date = |text: &str| date::parse(text.as_bytes(), None).is_ok();
    is_date(text)
        || (text.contains(char::is_alphabetic) && is_date(&format!("{text} 2000")))
        || (text.contains(':') && date::clock(text.as_bytes()).is_some())
}
