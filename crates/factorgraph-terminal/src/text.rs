//! Users' text, kept as text.

use std::borrow::Cow;

/// Spells out control characters, and those that reverse the direction of a line, as escapes.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    let acts = |character: char| {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(acts) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if acts(character) {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    Cow::Owned(safe)
}

/// Looks through apostrophes, so that guarding can be undone whatever the text.
fn looks_like_formula(text: &str) -> bool {
    let text = text.trim_start_matches(['\'', ' ']);
    text.starts_with(['=', '+', '-', '@', '\t', '\r', '\n']) && !text.parse().is_ok_and(f64::is_finite)
}

/// A CSV field that no spreadsheet will run: text that looks like a formula gets a leading apostrophe.
pub fn guard_formula(text: &str) -> Cow<'_, str> {
    if looks_like_formula(text) { Cow::Owned(format!("'{text}")) } else { Cow::Borrowed(text) }
}

/// Undoes [`guard_formula`].
pub fn unguard_formula(field: &str) -> &str {
    field.strip_prefix('\'').filter(|text| looks_like_formula(text)).unwrap_or(field)
}

/// `; did you mean "smoke"?` with the nearest name, to end a message with; empty if none is near.
pub fn did_you_mean<'n>(typed: &str, names: impl IntoIterator<Item = &'n str>) -> String {
    // Comparing costs the product of the lengths.
    let fold = |name: &str| name.chars().take(100).flat_map(char::to_lowercase).collect::<String>();
    let typed = fold(typed);
    let likeness = |name: &str| {
        let name = fold(name);
        let edits = strsim::osa_distance(&typed, &name) as f64
            / typed.chars().count().max(name.chars().count()).max(1) as f64;
        let is_part = typed.len().min(name.len()) >= 3 && (name.contains(&typed) || typed.contains(&name));
        (1.0 - edits).max(if is_part { 0.7 - 0.2 * edits } else { 0.0 })
    };
    let scored = names.into_iter().map(|name| (likeness(name), name)).filter(|(score, _)| *score >= 0.5);
    let nearest = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    nearest.map(|(_, name)| format!("; did you mean {name:?}?")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn guarding_is_undone_exactly() {
        for text in ["=1+1", "'=1+1", "''@a", " =A1", "-inf", "-1", "'t Hooft", "'", "", "Ana"] {
            assert_eq!(unguard_formula(&guard_formula(text)), text);
        }
        assert_eq!(["=A1", "-1", "-x", "'t"].map(guard_formula), ["'=A1", "-1", "'-x", "'t"]);
    }

    #[test]
    fn escapes_are_spelled_out() {
        assert_eq!(printable("é\x1b[2J\u{202e}"), "é\\u{1b}[2J\\u{202e}");
    }

    #[test]
    fn the_nearest_name_is_suggested_only_if_near() {
        let names = ["smoke", "lung", "Carlsen, Magnus"];
        assert_eq!(did_you_mean("SMOEK", names), "; did you mean \"smoke\"?");
        assert_eq!(did_you_mean("carlsen", names), "; did you mean \"Carlsen, Magnus\"?");
        assert_eq!(did_you_mean("weather", names), "");
    }
}
