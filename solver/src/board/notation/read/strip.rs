//! What a line, or the inside of a pair of brackets, holds by itself.

use super::grid::{Row, sign};
use super::labels::{self, axis};
use super::lists::{LAST_SHORT_FILE, NO_PIECE, Style};
use super::text::{number, trim, words};
use super::{Format, fen};
use crate::board::{FileName, file_and_rank};

pub(super) enum Strip {
    /// A blank line, a frame, or the letters of the files.
    Gap,
    /// The heading of a table of coordinates, which starts with this axis.
    Axes(usize),
    Row(Row),
    Numbers(Vec<u32>),
    Places(Style, Vec<u32>),
    Fen,
}

impl Strip {
    pub(super) fn of(text: &str, in_list: bool, format: Option<Format>) -> Option<Self> {
        let list = || numbers(text, false).map(Self::Numbers);
        let is_list = format != Some(Format::Grid) && words(text).nth(1).and_then(number) > Some(1);
        let is_worded = || !text.contains(':') && list().is_none();
        let is_row = |row: &Row| match format {
            Some(Format::Grid) => row.cells.len() > 1 || number(trim(text)).is_none(),
            Some(_) => row.is_filler,
            None => row.starts_a_grid() || row.cells.len() > 2 && is_worded(),
        };
        (is_list.then(list).flatten().or_else(|| is_gap(text).then_some(Self::Gap)))
            .or_else(|| Row::of(text).filter(is_row).map(Self::Row).or_else(list))
            .or_else(|| fen::is_fen(text).then_some(Self::Fen))
            .or_else(|| squares(text).or_else(|| named(text)).or_else(|| keyed(text, in_list)))
    }

    /// Whether it is too much to be a stray number or sign, or a word such as `int64`.
    pub(super) fn is_telling(&self) -> bool {
        match self {
            Self::Row(row) => row.cells.len() > 1 && !row.is_filler,
            Self::Numbers(numbers) => numbers.len() > 1,
            Self::Places(Style::Square, list) => list.len() > 2 || list[0] <= LAST_SHORT_FILE,
            strip => matches!(strip, Self::Places(..) | Self::Fen),
        }
    }
}

fn is_gap(text: &str) -> bool {
    let is_corner = |c| matches!(c, '+' | '=' | '~' | ':' | '─'..='╿');
    let is_frame = trim(text).chars().all(|c| is_corner(c) || "-_| \t".contains(c));
    let may_head = words(text).next().is_some_and(|it| it.ends_with(['a', 'A', ':']));
    let is_heading = |(at, word): (usize, &str)| match word.strip_suffix(':') {
        Some(index) => number(index).is_some(),
        None => word.eq_ignore_ascii_case(&FileName(at).to_string()),
    };
    text.trim_matches([' ', '\n', '`']).is_empty()
        || is_frame && (text.contains(is_corner) || text.contains('|') && text.contains("--"))
        || may_head && words(text).enumerate().all(is_heading) && words(text).nth(1).is_some()
}

/// A column for each word of `text`, if each is a number or, where `gaps` are allowed, a dot.
pub(super) fn numbers(text: &str, gaps: bool) -> Option<Vec<u32>> {
    let gap = |word| (gaps && word == ".").then_some(NO_PIECE);
    words(text).map(|word| number(word).map(|it| it.min(NO_PIECE - 1)).or(gap(word))).collect()
}

fn squares(text: &str) -> Option<Strip> {
    let mut list = Vec::new();
    for word in words(text) {
        let is_mixed = matches!(word.as_bytes(), [b'Q' | b'R', b'a'..=b'z', b'0'..=b'9', ..]);
        let is_symbol = |c: char| (is_mixed || !c.is_ascii()) && matches!(sign(c), Some('Q' | 'R'));
        let (file, rank) = file_and_rank(word.strip_prefix(is_symbol).unwrap_or(word))?;
        list.extend([file, rank].map(|it| it.try_into().unwrap_or(u32::MAX)));
    }
    Some(Strip::Places(Style::Square, list))
}

/// The two axes, alone or with their numbers, as in `x=0, y=1` or `Queen 1 at row 0, column 1`.
fn named(text: &str) -> Option<Strip> {
    let parts = words(text).flat_map(|word| word.split([':', '='])).filter(|it| !it.is_empty());
    let mut parts = parts.rev().peekable();
    let mut next = || Some((parts.next_if(|it| number(it).is_some()), axis(parts.next()?)?));
    let ((b, last), (a, first)) = (next()?, next()?);
    let is_label = parts.all(|word| axis(word).is_none() && labels::suggests_pieces(word));
    match [a, b].map(|value| value.and_then(number)) {
        _ if first == last || !is_label => None,
        [Some(a), Some(b)] => Some(Strip::Places(Style::Named, [[a, b], [b, a]][first].into())),
        values => (values == [None; 2]).then_some(Strip::Axes(first)),
    }
}

/// Rows that are linked to their columns, as in `0: 1, 1: 3`, `q1 = 2` or `1/2, 2/4`.
fn keyed(text: &str, in_list: bool) -> Option<Strip> {
    let link = text.chars().find(|c| matches!(c, ':' | '=' | '/' | '-'))?;
    let (mut parts, mut list) = (text.split(link), Vec::new());
    let mut key = parts.next()?;
    for part in parts {
        let ((index, first), value) = (labels::index(key)?, words(part).next()?);
        list.extend([[index, number(value)?], [number(value)?, index]][first]);
        key = &trim(part)[value.len()..];
    }
    // Alone, `3/4` and `12:30` mean other things, and `Row 1: 0100` is a row of a matrix.
    let last = text.split_once(": ").map_or("", |(_, last)| last.trim_matches([' ', '"']));
    let is_spaced = number(last).is_some() && (last.len() < 3 || last.contains(|c| c > '1'));
    let style = if matches!(link, '/' | '-') { Style::Term } else { Style::Keyed };
    let is_clear = list.len() > 2 || in_list || link == '=' || is_spaced;
    (key.is_empty() && is_clear).then_some(Strip::Places(style, list))
}
