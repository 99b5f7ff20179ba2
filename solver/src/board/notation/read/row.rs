//! One row of a drawn board or a matrix.

use super::words::{DELIMITERS, QUOTES, number, words};
use crate::board::Piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cell {
    /// Nothing between two delimiters.
    Blank,
    /// `-` or `_`, which also draw frames.
    Dash,
    Empty,
    Blocked,
    Piece(Piece),
    /// A sign that people use for pieces, for empty squares and for blocked ones.
    Mark(u8),
    /// A cell of a matrix, or a row's label.
    Number(u16),
}

pub(super) fn piece_of(symbol: char) -> Option<Piece> {
    match symbol {
        'Q' | 'q' | '♛' | '♕' | '👑' => Some(Piece::Queen),
        'R' | 'r' | '♜' | '♖' => Some(Piece::Rook),
        _ => None,
    }
}

fn cell_of(symbol: char) -> Option<Cell> {
    Some(match symbol {
        '.' | '·' | '∙' | '⋅' | '□' | '☐' | '▢' | '◻' | '⬜' => Cell::Empty,
        '-' | '_' => Cell::Dash,
        '#' => Cell::Blocked,
        '0' | '1' => Cell::Number((symbol == '1').into()),
        'x' | 'X' | '*' | 'o' | 'O' | '+' => Cell::Mark(symbol.to_ascii_uppercase() as u8),
        '•' | '●' => Cell::Mark(b'*'),
        '■' | '◼' | '⬛' => Cell::Mark(b'#'),
        _ => Cell::Piece(piece_of(symbol)?),
    })
}

/// The cells of `text`, if it is a row.
pub(super) fn parse(text: &str) -> Option<Vec<Cell>> {
    let is_padding = |c: char| c == ' ' || c == '\n' || QUOTES.contains(&c);
    let is_alone = words(text).nth(1).is_none();
    let delimiter = DELIMITERS.into_iter().find(|&delimiter| text.contains(delimiter));
    let mut text = text.trim_matches(is_padding);
    if delimiter == Some('|') {
        text = text.trim_matches('|');
    }
    let mut cells = Vec::new();
    for field in text.split(delimiter.unwrap_or('\0')) {
        let before = cells.len();
        words(field).try_for_each(|word| push_word(word, is_alone, &mut cells))?;
        if cells.len() == before {
            cells.push(Cell::Blank);
        }
    }
    Some(cells)
}

fn push_word(word: &str, is_alone: bool, cells: &mut Vec<Cell>) -> Option<()> {
    let is_bits = word.len() > 1 && word.bytes().all(|byte| matches!(byte, b'0' | b'1'));
    let value = match word {
        _ if is_bits && is_alone => None,
        "-1" => return None,
        _ if word.eq_ignore_ascii_case("true") => Some(1),
        _ if word.eq_ignore_ascii_case("false") => Some(0),
        // NumPy writes `0.` and `1.`, and a label may end in a colon.
        "0." | "1." => number(&word[..1]),
        _ => number(word.strip_suffix(':').unwrap_or(word)),
    };
    match value {
        Some(value) => cells.push(Cell::Number(value.try_into().ok()?)),
        None => word.chars().try_for_each(|symbol| cell_of(symbol).map(|cell| cells.push(cell)))?,
    }
    Some(())
}

/// Whether these cells are more likely a row of a board than a list of numbers.
pub(super) fn starts_a_grid(cells: &[Cell]) -> bool {
    let number = |cell: &Cell| if let Cell::Number(value) = *cell { Some(value) } else { None };
    let numbers: Vec<u16> = cells.iter().filter_map(number).collect();
    let is_bits = |numbers: &[u16]| numbers.iter().all(|&number| number <= 1);
    if cells.iter().any(|cell| !matches!(cell, Cell::Number(_) | Cell::Blank)) {
        return true;
    }
    match &numbers[..] {
        [] => true,
        [one] => *one == 1 && cells.len() >= 3,
        [_, _] => false,
        [label, rest @ ..] => {
            is_bits(rest) && (*label <= 1 || rest.iter().filter(|&&bit| bit == 0).count() >= 2)
        }
    }
}
