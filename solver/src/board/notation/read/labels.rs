//! Words around a board: what a label means, and whether a remark can be passed over.

use super::ReadError;
use super::grid::Row;
use super::lists::LAST_SHORT_FILE;
use super::text::{DELIMITERS, OPENERS, Text, number, trim, unbracketed, words};
use crate::board::file_and_rank;

/// The starts of words that label pieces, labels that need no colon, and signs of blocked squares.
const AROUND_PIECES: &str = "queen rook piece place pre init start given fixed partial current \
    first the one for example test case sol ans result out valid board grid matrix state puzzle \
    pos point pair coord square row col fen";
const BARE: [&str; 8] = ["queens", "rooks", "fen", "row", "rows", "col", "column", "columns"];
const BLOCKS: [&str; 7] = ["block", "forbid", "diag", "obstacle", "walls", "holes", "exclu"];

pub(super) fn starts_like(word: &str, starts: &str) -> bool {
    starts.split(' ').any(|it| word.get(..it.len()).is_some_and(|own| own.eq_ignore_ascii_case(it)))
}

/// 0 if `name` counts rows, as `x` does, and 1 if it counts columns.
pub(super) fn axis(name: &str) -> Option<usize> {
    let names = ["row", "rows", "r", "i", "x", "column", "columns", "col", "cols", "c", "j", "y"];
    names.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|at| usize::from(at > 4))
}

/// The number of a key such as `2`, `q2` or `Row 2`, and the axis that it counts along.
pub(super) fn index(key: &str) -> Option<(u32, usize)> {
    let stem = trim(key).trim_end_matches(|c: char| c.is_ascii_digit());
    let (index, stem) = (number(&trim(key)[stem.len()..])?, stem.trim_end_matches([' ', '_']));
    let is_stem = stem.len() < 2 || starts_like(stem, "queen rook piece row col pos");
    let axis = usize::from(starts_like(stem, "col"));
    (is_stem && stem.chars().all(char::is_alphabetic)).then_some((index, axis))
}

/// The label of `text` and its value. It keeps its capitals only as a caption, before a colon.
pub(super) fn split(text: Text<'_>) -> Option<(String, Text<'_>)> {
    let head = text.text.split(OPENERS).next()?;
    let first = words(head).next().map(str::to_ascii_lowercase).unwrap_or_default();
    let (at, length) = match (head.find([':', '=']), first.as_str()) {
        (Some(at), _) => (at, 1),
        (_, "letting") => (head.to_ascii_lowercase().find(" be ")?, 4),
        _ if BARE.contains(&&*first) => (head.find(char::is_alphabetic)? + first.len(), 0),
        _ => return None,
    };
    let name: Vec<_> = words(&head[..at]).skip((first == "letting").into()).take(20).collect();
    let spell = if head[at..].starts_with(':') { str::to_owned } else { str::to_lowercase };
    Some((spell(&name.join(" ")), text.cut_at(at + length).1))
}

pub(super) fn suggests_blocks(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    BLOCKS.iter().any(|word| label.contains(word))
}

/// Whether every word of `label` is at home above a list of pieces. Short ones are variables.
pub(super) fn suggests_pieces(label: &str) -> bool {
    let is_short = |word: &str| word.len() < 3 && !word.eq_ignore_ascii_case("no");
    let mut words = label.split(|c: char| !c.is_alphabetic());
    words.all(|word| is_short(word) || starts_like(word, AROUND_PIECES))
}

/// Whether `text` is a remark: it has words, and could not hold a piece.
pub(super) fn is_prose(text: &str, size: Option<usize>) -> bool {
    kinds(text, size).contains(['w', 'p', 'a']) && !could_hold_piece(text, size)
}

/// Whether `text` is mostly data, or has such as `on b4`, `at 0, 3` or `row 1, column 2`.
pub(super) fn could_hold_piece(text: &str, size: Option<usize>) -> bool {
    let kinds = kinds(text, size) + "$";
    let count = |these: &str| kinds.matches(|kind| these.contains(kind)).count();
    let is_data = |cell: &&str| !cell.is_empty() && Row::of(cell).is_some();
    count("nsSzd") > count("wpa") + 1
        || count("sSz") > 1
        || text.split(DELIMITERS).map(trim).filter(is_data).count() > 1
        || kinds.matches("an").count() + usize::from(text.contains([':', '='])) > 1
        || ["s", "pS", "pnn", "nn$"].iter().any(|place| kinds.contains(place))
}

/// A letter for each word: a `n`umber on the board, a `s`quare of it in lower or upper case or
/// another (`z`), other `d`ata, an `a`xis, a word before a `p`lace, or any other `w`ord.
fn kinds(text: &str, size: Option<usize>) -> String {
    let is_within = |(file, rank): (usize, usize)| file.max(rank) <= size.unwrap_or(8);
    let kind = |word: &str| {
        let bare = word.trim_end_matches([':', '.']);
        let mut letters = word.chars().filter(|&c| c.is_alphabetic() && !"QqRr".contains(c));
        match (number(bare), file_and_rank(bare)) {
            (Some(number), _) if number as usize <= size.unwrap_or(99) => 'n',
            (_, Some(square)) if is_within(square) && word.starts_with(char::is_lowercase) => 's',
            (_, Some(square)) if is_within(square) => 'S',
            (_, Some((file, _))) if file <= LAST_SHORT_FILE as usize => 'z',
            (number, _) if number.is_some() || word != "-" && Row::of(word).is_some() => 'd',
            _ if ["row", "col", "column"].contains(&&*bare.to_lowercase()) => 'a',
            _ if starts_like(word, "queen rook piece place") || ["at", "on"].contains(&word) => 'p',
            _ if letters.next().is_some_and(|first| letters.any(|c| c != first)) => 'w',
            _ => '?',
        }
    };
    text.split('=').flat_map(words).filter(|&word| word != ":").map(unbracketed).map(kind).collect()
}

pub(super) fn unknown(line: usize, label: &str) -> ReadError {
    let known = "`queens =` or `init =` (pieces, from 0), `blocks =` (from 1) or `diags =`";
    Text { line, text: label }.refused(format!("does not start a setting: write {known}"))
}

pub(super) fn not_a_board(text: Text) -> ReadError {
    let literals = words(text.text).filter_map(|it| it.trim_matches(OPENERS).parse::<i64>().ok());
    let is_model = literals.take(4).map(i64::unsigned_abs).eq(1..=4) && text.text.contains('-');
    let what = if is_model { "a SAT model, and not a board" } else { "not a board, nor a row" };
    let forms = "a grid of Q and ., columns such as `2 4 1 3`, or squares such as `b4 d3`";
    text.trimmed().refused(format!("is {what}: write {forms}, or put `% ` before a remark"))
}
