//! How the writers spell strings and numbers.

use std::fmt::{self, Display, Write};

/// A string in double quotes, with the escapes that the scanner undoes.
pub(crate) struct Quoted<'t>(pub &'t str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default())?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

/// Items with a separator between them.
pub(crate) fn joined<T: Display>(
    items: impl IntoIterator<Item = T> + Clone,
    separator: &str,
) -> impl Display {
    fmt::from_fn(move |f| {
        items.clone().into_iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { separator })?;
            item.fmt(f)
        })
    })
}

/// Numbers in the shortest form that reads back exactly.
pub(crate) fn numbers(values: &[f64], separator: &str) -> impl Display {
    joined(values.iter().map(|value| fmt::from_fn(move |f| write!(f, "{value:?}"))), separator)
}
