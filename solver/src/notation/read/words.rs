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

/// A whole number, which a spreadsheet may have written as `2.0`. Any too large is `usize::MAX`.
pub(super) fn number(word: &str) -> Option<usize> {
    let (digits, rest) = word.split_at(word.bytes().take_while(u8::is_ascii_digit).count());
    let is_zeros = |zeros: &str| !zeros.is_empty() && zeros.bytes().all(|digit| digit == b'0');
    let whole = rest.is_empty() || rest.strip_prefix('.').is_some_and(is_zeros);
    (whole && !digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

/// The start of `text`, to quote in a message.
pub(super) fn excerpt(text: &str) -> impl Display {
    const MOST: usize = 40;
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(MOST).collect();
    format!("`{start}{}`", if chars.next().is_some() { "..." } else { "" })
}
