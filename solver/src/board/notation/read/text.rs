//! A piece of the input that knows the line of its start, and the words in it.

use super::{ReadError, error};

pub(super) const OPENERS: [char; 3] = ['[', '(', '{'];
pub(super) const CLOSERS: [char; 3] = [']', ')', '}'];
pub(super) const QUOTES: [char; 3] = ['"', '\'', '`'];
pub(super) const DELIMITERS: [char; 4] = [',', ';', '|', '\t'];

#[derive(Clone, Copy)]
pub(super) struct Text<'a> {
    pub(super) line: usize,
    pub(super) text: &'a str,
}

impl Text<'_> {
    pub(super) fn cut_at(self, at: usize) -> (Self, Self) {
        let (head, text) = self.text.split_at(at);
        let line = self.line + head.bytes().filter(|&byte| byte == b'\n').count();
        (Self { text: head, ..self }, Self { line, text })
    }

    pub(super) fn trimmed(self) -> Self {
        let (_, rest) = self.cut_at(self.text.find(|c| !separates(c)).unwrap_or(0));
        Self { text: trim(rest.text), ..rest }
    }

    /// Its parts, each with the character that `ends` it.
    pub(super) fn parts(mut self, ends: impl FnMut(char) -> bool) -> impl Iterator<Item = Self> {
        self.text.split_inclusive(ends).map(move |part| {
            let (part, rest) = self.cut_at(part.len());
            self = rest;
            part
        })
    }

    /// The error that quotes its start, and then gives the `cause`.
    pub(super) fn refused(self, cause: impl std::fmt::Display) -> ReadError {
        error(self.line, format!("{} {cause}", excerpt(trim(self.text))))
    }
}

pub(super) fn excerpt(text: &str) -> String {
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(40).collect();
    format!("`{start}{}`", if chars.next().is_some() { "..." } else { "" })
}

fn separates(c: char) -> bool {
    matches!(c, ' ' | '\n' | ',' | ';' | '|' | '\t' | '"' | '\'' | '`')
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(separates).filter(|word| !word.is_empty())
}

/// The text without the quotes and empty cells that a spreadsheet leaves around it.
pub(super) fn trim(text: &str) -> &str {
    let is_kept = |byte: u8| !separates(byte.into());
    let end = text.bytes().rposition(is_kept).map_or(0, |last| last + 1);
    &text[text.bytes().position(is_kept).unwrap_or(0)..end]
}

pub(super) fn unbracketed(text: &str) -> &str {
    text.trim_matches(OPENERS).trim_end_matches(CLOSERS)
}

/// A whole number, perhaps written as `2.`, `2.0`, `2e+00` or `2L`. Any too large is `u32::MAX`.
pub(super) fn number(word: &str) -> Option<u32> {
    word.bytes().next().filter(u8::is_ascii_digit)?;
    let real = || word.trim_end_matches(['L', 'l']).parse::<f64>().ok();
    word.parse().ok().or_else(|| Some(real().filter(|real| real.trunc() == *real)? as u32))
}
