//! Ranks and results.

use std::cmp::Ordering;

use super::number::Numbers;
use super::score_line::{is_mangled, is_unplayed, score_line};
use super::{flag, is_any, is_missing, plain, small_integer};
use crate::headers::squash;
use crate::name_key;

const DRAWS: &[&str] = &["draw", "drawn", "drew", "tie", "tied", "remis", "d", "t", "="];

pub fn says_draw(cell: &[u8]) -> bool {
    is_any(&plain(cell), DRAWS)
}

/// A finishing place such as `3`, `1st`, `T2` or `DNF`. Those who did not finish tie for last.
#[inline(always)]
pub fn rank(cell: &[u8], numbers: &mut Numbers, line: u32) -> Result<Option<f32>, &'static str> {
    small_integer(cell).map_or_else(|| worded_rank(cell, numbers, line), |rank| Ok(Some(rank as f32)))
}

fn worded_rank(cell: &[u8], numbers: &mut Numbers, line: u32) -> Result<Option<f32>, &'static str> {
    const UNPLACED: &[&str] = &[
        "dnf",
        "dns",
        "dnq",
        "dnc",
        "dq",
        "dsq",
        "disqualified",
        "ret",
        "retired",
        "nc",
        "wd",
        "cut",
        "mc",
        "last",
    ];
    let text = plain(cell).to_ascii_lowercase();
    if is_any(text.trim_end_matches('.'), UNPLACED) {
        return Ok(Some(f32::INFINITY));
    }
    if is_missing(cell) {
        return Ok(None);
    }
    let place =
        text.strip_prefix(['t', '=', '#', 'p']).map_or(&*text, |rest| rest.trim_start_matches(['-', ' ']));
    let place = place.trim_end_matches(['=', '.']);
    let place = ["st", "nd", "rd", "th", "t"].iter().find_map(|end| place.strip_suffix(end)).unwrap_or(place);
    let value = (numbers.parse_text(place, line).filter(|value| value.is_finite()))
        .ok_or("is not a rank such as 1, 2nd, T3 or DNF")?;
    // Ranks are held in single precision, where longer ones could tie by accident.
    let rank = value as f32 + 0.0;
    if f64::from(rank) == value || rank.to_string().parse() == Ok(value) {
        Ok(Some(rank))
    } else {
        Err("has more than the 7 digits that a rank may have")
    }
}

/// How a result went for the row's own player or first side: `Greater` is a win.
pub fn own_result(cell: &[u8]) -> Option<Ordering> {
    match &*plain(cell) {
        text if is_any(text, &["1", "1.0", "1,0", "w", "win", "won", "winner", "victory"]) => {
            Some(Ordering::Greater)
        }
        text if is_any(text, &["0", "0.0", "0,0", "l", "loss", "lost", "lose", "loser", "defeat"]) => {
            Some(Ordering::Less)
        }
        text if is_any(text, &["0.5", "0,5", ".5", "0.50", "1/2"]) || is_any(text, DRAWS) => {
            Some(Ordering::Equal)
        }
        text if text.len() > 1 && !is_missing(cell) => {
            flag(cell).ok().map(|won| if won { Ordering::Greater } else { Ordering::Less })
        }
        _ => None,
    }
}

/// What a result cell says about two sides.
#[derive(Debug, Clone, Copy)]
pub enum Verdict {
    /// `Greater` is a win for side A.
    Outcome(Ordering),
    Scores([f64; 2]),
}

/// Reads the result column of a log of two sides.
#[derive(Debug)]
pub struct ResultColumn {
    /// The squashed words that mean each side: its headers, and their short forms.
    side_words: [Vec<String>; 2],
    /// The header is `winner` or the like, so a `1` is a player's name sooner than a score.
    holds_names: bool,
    /// White plays black, so `0-0` says that neither came.
    is_chess: bool,
}

impl ResultColumn {
    pub fn new(header: &str, side_headers: [Vec<&str>; 2]) -> Self {
        let mut side_words = side_headers.map(|headers| {
            let mut words: Vec<String> = headers.into_iter().map(squash).collect();
            let first = words.first().cloned().unwrap_or_default();
            for word in ["home", "away", "white", "black", "red", "blue"] {
                if first.contains(word) {
                    words.extend([word, &word[..1]].map(str::to_owned));
                }
            }
            for noun in ["player", "team", "side", "model"] {
                if let Some(label) = first.strip_prefix(noun).and_then(|rest| rest.get(..1)) {
                    words.extend([format!("{noun}{label}"), format!("{}{label}", &noun[..1])]);
                    words.extend(["a", "b"].contains(&label).then(|| label.to_owned()));
                }
            }
            words
        });
        let holds_names = squash(header).starts_with("winn");
        if holds_names {
            side_words[0].push("1".to_owned());
            side_words[1].push("2".to_owned());
        }
        let is_chess = side_words[0].iter().any(|word| word == "white");
        Self { side_words, holds_names, is_chess }
    }

    /// `names` are the cells that name each side's players. `None` is a match with no result yet.
    pub fn parse<'a>(
        &self,
        cell: &[u8],
        names: impl Iterator<Item = (usize, &'a [u8])> + Clone,
    ) -> Result<Option<Verdict>, &'static str> {
        let won_by = |side: usize| Ok(Some(Verdict::Outcome([Ordering::Greater, Ordering::Less][side])));
        match cell {
            b"" => return Ok(None),
            b"1-0" => return Ok(Some(Verdict::Scores([1.0, 0.0]))),
            b"0-1" => return Ok(Some(Verdict::Scores([0.0, 1.0]))),
            b"1/2-1/2" | b"0.5" => return Ok(Some(Verdict::Outcome(Ordering::Equal))),
            b"1" if !self.holds_names => return won_by(0),
            b"0" if !self.holds_names => return won_by(1),
            _ => {}
        }
        if let Some((side, _)) = names.clone().find(|&(_, name)| name == cell) {
            return won_by(side);
        }
        if let b"draw" | b"Draw" | b"tie" = cell {
            return Ok(Some(Verdict::Outcome(Ordering::Equal)));
        }
        let text = plain(cell);
        match score_line(&text) {
            Some([0.5, 0.5]) => return Ok(Some(Verdict::Outcome(Ordering::Equal))),
            Some([0.0, 0.0]) if self.is_chess => return Ok(None),
            Some(scores) => return Ok(Some(Verdict::Scores(scores))),
            None => {}
        }
        let key = name_key(&text);
        let subject =
            ["wins", "win", "won"].iter().find_map(|verb| key.strip_suffix(verb)).filter(|s| !s.is_empty());
        for key in [Some(&*key), subject].into_iter().flatten() {
            let by_name =
                || names.clone().find(|&(_, name)| name_key(&plain(name)) == key).map(|(side, _)| side);
            let word: String = key.chars().filter(|c| !matches!(c, '_' | '-')).collect();
            if let Some(side) =
                by_name().or_else(|| self.side_words.iter().position(|words| words.contains(&word)))
            {
                return won_by(side);
            }
        }
        match own_result(cell) {
            _ if is_missing(cell) || is_unplayed(&key) => Ok(None),
            _ if key == "x" || key == "=-=" => Ok(Some(Verdict::Outcome(Ordering::Equal))),
            Some(Ordering::Less) if self.holds_names => Err("names neither side"),
            Some(outcome) => Ok(Some(Verdict::Outcome(outcome))),
            None if is_mangled(&text) => Err(
                "is a date or time: a spreadsheet turns a score such as 3-1 into one, unless its column is formatted as text",
            ),
            None => Err("names neither side, and is not draw, 1, 0.5, 0 or a score such as 2-1"),
        }
    }
}
