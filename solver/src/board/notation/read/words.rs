//! The words of a line, whatever separates or quotes them.

use std::fmt::Display;

pub(super) const QUOTES: [char; 3] = ['"', '\'', '`'];
pub(super) const DELIMITERS: [char; 4] = [',', ';', '|', '\t'];

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
    let separates = |c| matches!(c, ' ' | '\n') || DELIMITERS.contains(&c) || QUOTES.contains(&c);
    text.split(separates).filter(|word| !word.is_empty())
}

/// The text without the quotes and empty cells that a spreadsheet leaves around it.
pub(super) fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || DELIMITERS.contains(&c) || QUOTES.contains(&c))
}

/// A whole number, which may be written as `2.0` or `2e+00`. Any too large is `usize::MAX`.
pub(super) fn number(word: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    if !word.starts_with(is_digit) || !word.ends_with(is_digit) {
        return None;
    }
    let real = || word.parse::<f64>().ok().filter(|real| real.fract() == 0.0 || real.is_infinite());
    word.parse().ok().or_else(|| real().map(|whole| whole as usize))
}

/// The start of `text`, to quote in a message.
pub(super) fn excerpt(text: &str) -> impl Display {
    const MOST: usize = 40;
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(MOST).collect();
    format!("`{start}{}`", if chars.next().is_some() { "..." } else { "" })
}
