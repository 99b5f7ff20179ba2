//! What a line, or the inside of a pair of brackets, looks like by itself.

use super::brackets::OPENERS;
use super::fen;
use super::lists::{self, Pair};
use super::row::{self, Cell};
use super::words::{DELIMITERS, number, trim, words};
use crate::board::{FileName, file_and_rank};

pub(super) enum Shape {
    /// A blank line, a frame, or the letters of the files.
    Gap,
    /// The heading of a table of coordinates.
    PairNames {
        column_first: bool,
    },
    Row(Vec<Cell>),
    Numbers(Vec<u32>),
    /// Two numbers that are certainly a row and a column.
    Coordinate([usize; 2]),
    Squares(Vec<Pair>),
    Fen,
}

/// What has been gathered so far, which decides between a row and a list of numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum After {
    Rows,
    Numbers,
    Other,
}

impl Shape {
    pub(super) fn of(line: usize, text: &str, after: After) -> Option<Self> {
        if is_gap(text) {
            return Some(Self::Gap);
        }
        if let Some(column_first) = pair_names(text) {
            return Some(Self::PairNames { column_first });
        }
        if fen::is_fen(text) {
            return Some(Self::Fen);
        }
        // A list of one number to a line can hold 10 or 101, which are rows of bits too.
        let is_number = || match number(trim(text)) {
            Some(value) => {
                after == After::Numbers || matches!(value, 10 | 11) && trim(text).len() == 2
            }
            None => false,
        };
        let is_row =
            |cells: &Vec<Cell>| after == After::Rows || row::starts_a_grid(cells) && !is_number();
        let squares = || lists::square_names(line, text).filter(|pairs| !is_one_word(pairs));
        (row::parse(text).filter(is_row).map(Self::Row))
            .or_else(|| lists::column_numbers(text, false).map(Self::Numbers))
            .or_else(|| lists::named_pair(text).map(Self::Coordinate))
            .or_else(|| squares().map(Self::Squares))
    }
}

fn is_gap(text: &str) -> bool {
    let is_corner = |c| matches!(c, '+' | '=' | '~' | '─'..='╿');
    let is_frame = |c| is_corner(c) || matches!(c, '-' | '_' | '|' | ':' | ' ' | '\t');
    let is_rule = || text.contains(is_corner) || text.contains("--") && text.contains(['|', ':']);
    let is_letter =
        |(column, word): (usize, &str)| word.eq_ignore_ascii_case(&FileName(column).to_string());
    let are_files = || words(text).nth(1).is_some() && words(text).enumerate().all(is_letter);
    text.trim_matches(' ').is_empty()
        || trim(text).chars().all(is_frame) && is_rule()
        || trim(text).starts_with(['a', 'A']) && are_files()
}

fn pair_names(text: &str) -> Option<bool> {
    let mut words = words(text);
    let [first, second, third] = std::array::from_fn(|_| words.next());
    lists::column_comes_first(first?, second.filter(|_| third.is_none())?)
}

/// `Sheet1` is a square only on a board millions wide.
fn is_one_word(pairs: &[Pair]) -> bool {
    matches!(pairs, [only] if only.values[0] > 26 * 27)
}

/// How many columns `text` labels, if it is `0 1 2`, `1 2 3` or `c1 c2 c3` and so on.
pub(super) fn column_labels(text: &str) -> Option<usize> {
    fn split(word: &str) -> Option<(&str, usize)> {
        let digits = word.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '_');
        Some((&word[..word.len() - digits.len()], number(digits)?))
    }
    let (name, first) = split(words(text).next()?).filter(|&(_, first)| first <= 1)?;
    let count = words(text)
        .try_fold(0, |count, word| (split(word)? == (name, first + count)).then_some(count + 1));
    count.filter(|&count| count >= 3)
}

/// The name before a colon or an equals sign, in lower case, and what follows it.
pub(super) fn split_label(text: &str) -> Option<(String, &str)> {
    let head = &text[..text.find(OPENERS).unwrap_or(text.len())];
    let at = head.find([':', '=']).map(|at| (at, 1));
    let (at, length) = at.or_else(|| {
        head.to_ascii_lowercase().find(" be ").filter(|_| is_letting(head)).map(|at| (at, 4))
    })?;
    let name: Vec<_> = words(&text[..at]).collect();
    Some((name.join(" ").to_lowercase(), &text[at + length..]))
}

pub(super) fn is_letting(text: &str) -> bool {
    words(text).next().is_some_and(|word| word.eq_ignore_ascii_case("letting"))
}

/// The size in a label such as `8x8`.
pub(super) fn size_label(label: &str) -> Option<usize> {
    let (rows, columns) = label.split_once(['x', 'X'])?;
    number(rows.trim()).filter(|&rows| number(columns.trim()) == Some(rows))
}

/// Whether `text` is a title or a remark, rather than a board with a slip in it.
pub(super) fn is_prose(text: &str) -> bool {
    let (mut plain, mut data, mut squares) = (0, 0, 0);
    for word in words(text).map(|word| word.trim_matches(['[', ']', '(', ')', '{', '}'])) {
        let is_square = file_and_rank(word).is_some_and(|(file, _)| file <= 26 * 27);
        squares += usize::from(is_square);
        if number(word).is_some() || is_square || row::parse(word).is_some() && word != "-" {
            data += 1;
        } else if word.chars().filter(|&c| c.is_alphabetic() && row::piece_of(c).is_none()).count()
            >= 2
        {
            plain += 1;
        }
    }
    let is_data = |cell: &&str| !cell.is_empty() && row::parse(cell).is_some();
    let is_table_row = text.split(DELIMITERS).map(trim).filter(is_data).count() >= 2;
    plain > 0 && data <= plain + 1 && squares < 2 && !is_table_row
}
