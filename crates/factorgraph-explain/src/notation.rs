//! Numbers and names, written for reading.

use factorgraph::Gaussian;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Rounded to significant digits, without trailing zeros.
pub(crate) fn rounded(value: f64, digits: usize) -> String {
    if value.is_infinite() {
        return if value > 0.0 { "∞" } else { "-∞" }.into();
    }
    let value = format!("{value:.*e}", digits - 1).parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) { format!("{value}") } else { format!("{value:e}") }
}

pub(crate) fn number(value: f64) -> String {
    rounded(value, 4)
}

/// `N(mean, variance)`, keeping enough of the mean to resolve a narrow curve.
pub(crate) fn gaussian(gaussian: Gaussian, digits: usize) -> String {
    let (mean, variance) = (gaussian.mean(), gaussian.variance());
    if gaussian.is_flat() {
        "flat".into()
    } else if gaussian.is_point() {
        format!("exactly {}", rounded(mean, 6))
    } else {
        let extra = ((mean.abs() / variance.abs().sqrt()).log10() - 1.0).clamp(0.0, 10.0) as usize;
        format!("N({}, {})", rounded(mean, digits + extra), rounded(variance, digits))
    }
}

/// Joins items, leaving out the middle of a long list.
pub(crate) fn abridged(items: impl ExactSizeIterator<Item = String>, most: usize, separator: &str) -> String {
    let hidden = items.len().saturating_sub(most);
    let more = (hidden > 0).then(|| format!("… {hidden} more"));
    items.take(most).chain(more).collect::<Vec<_>>().join(separator)
}

/// Cuts a name to a number of columns.
pub(crate) fn clipped(name: &str, columns: usize) -> String {
    if name.width() <= columns && name.len() <= 8 * columns {
        return name.into();
    }
    let mut used = 1;
    let fits = |character: &char| {
        used += character.width().unwrap_or(1).max(1);
        used <= columns
    };
    name.chars().take_while(fits).chain(['…']).collect()
}

/// A user's name on one line, with nothing in it that a terminal would act on or that XML forbids.
pub(crate) fn plain(name: &str) -> String {
    let acts = |character: char| {
        character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    clipped(name, 200).replace(acts, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short() {
        assert_eq!(
            [0.1 + 0.2, -0.0, 69.44444, 1.23456e-9, 123_456.0].map(number),
            ["0.3", "0", "69.44", "1.235e-9", "123500"]
        );
    }

    #[test]
    fn a_narrow_gaussian_keeps_its_mean() {
        assert_eq!(gaussian(Gaussian::from_mean_variance(10_000.25, 0.01), 4), "N(10000.25, 0.01)");
    }
}
