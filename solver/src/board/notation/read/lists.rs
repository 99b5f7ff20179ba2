//! Boards as lists: of columns, of squares' names, or of coordinates.

use super::row::piece_of;
use super::words::{DELIMITERS, excerpt, number, trim, words};
use super::{Entry, Result, error};
use crate::board::{Board, BoardError, Square, file_and_rank};

/// Stands in a list of columns for a row with no piece.
const NO_PIECE: u32 = u32::MAX;

/// A row and a column, or a file and a rank, with the line that they are on.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) line: usize,
    pub(super) values: [usize; 2],
}

pub(super) fn board_of(
    line: usize,
    size: usize,
    squares: impl IntoIterator<Item = Square, IntoIter: Clone>,
) -> Result<Entry> {
    let mut board = Board::new(size).map_err(|cause| error(line, cause))?;
    board.place(squares).map_err(|cause| error(line, cause))?;
    Ok(Entry::new(board, line))
}

/// A column for each word of `text`, if each is a number or, where `gaps` are allowed, a dot.
pub(super) fn column_numbers(text: &str, gaps: bool) -> Option<Vec<u32>> {
    let column = |word| match word {
        "." if gaps => Some(NO_PIECE),
        _ => number(word).map(to_column),
    };
    words(text).map(column).collect()
}

pub(super) fn to_column(number: usize) -> u32 {
    number.min(NO_PIECE as usize - 1) as u32
}

/// Dropping an empty cell would move the later pieces up a row.
pub(super) fn check_no_empty_cell(line: usize, text: &str) -> Result<()> {
    let text = trim(text);
    let delimiter = DELIMITERS[..2].iter().find(|&&delimiter| text.contains(delimiter));
    if delimiter.is_some_and(|&delimiter| text.split(delimiter).any(|cell| trim(cell).is_empty())) {
        let cause = "a cell is empty: for a row with no piece, write a dot, as in `4x4: 2 . 1 3`";
        return Err(error(line, cause));
    }
    Ok(())
}

/// Columns count from 1, unless a 0 shows otherwise. Once a list has shown it, `base` holds it.
pub(super) fn columns(line: usize, numbers: &[u32], base: &mut Option<u32>) -> Result<Entry> {
    let size = numbers.len();
    let zeros = numbers.iter().filter(|&&number| number == 0).count();
    let has_last = numbers.contains(&to_column(size));
    if base.is_none() && zeros > usize::from(!has_last) {
        let cause = "0 could be the first column or a row with no piece: count columns from 1, \
                     and write a dot for such a row, as in `4x4: 2 . 1 3`";
        return Err(error(line, cause));
    }
    if zeros > 0 || has_last {
        base.get_or_insert(has_last.into());
    }
    let first = base.unwrap_or(1);
    let given = || numbers.iter().enumerate().filter(|&(_, &number)| number != NO_PIECE);
    let column = |number: u32| number.wrapping_sub(first) as usize;
    if let Some((_, number)) = given().find(|&(_, &number)| column(number) >= size) {
        let last = size - 1 + first as usize;
        let cause = format!("with {size} listed, columns run from {first} to {last}");
        return Err(error(line, format!("column {number} is off the board: {cause}")));
    }
    board_of(line, size, given().map(|(row, &number)| Square::new(row, column(number))))
}

/// The file and rank of each word of `text`, if each is a square, perhaps after a piece's symbol.
pub(super) fn square_names(line: usize, text: &str) -> Option<Vec<Pair>> {
    // Files such as qb start at column 443, where a list would not have only those.
    let has_letter = |word: &str| matches!(word.as_bytes(), [b'Q' | b'q' | b'R' | b'r', file, b'0'..=b'9', ..] if file.is_ascii_alphabetic());
    let lettered = words(text).all(has_letter);
    let pair = |word: &str| {
        let is_symbol = |c: char| piece_of(c).is_some() && (lettered || !c.is_ascii());
        let (file, rank) = file_and_rank(word.strip_prefix(is_symbol).unwrap_or(word))?;
        Some(Pair { line, values: [file, rank] })
    };
    words(text).map(pair).collect()
}

pub(super) fn squares(pairs: &[Pair], size: Option<usize>) -> Result<Entry> {
    let width = size.unwrap_or_else(|| largest(pairs));
    let square = |[file, rank]: [usize; 2]| Square::new(width.wrapping_sub(rank), file - 1);
    let name = |[file, rank]: [usize; 2]| format!("{}{rank}", crate::board::FileName(file - 1));
    listed(pairs, width, size.is_none(), square, name)
}

/// Coordinates count from 0, unless the size shows otherwise.
pub(super) fn coordinates(pairs: &[Pair], size: Option<usize>) -> Result<Entry> {
    let (largest, has_zero) = (largest(pairs), pairs.iter().any(|pair| pair.values.contains(&0)));
    if size.is_none() && !has_zero && largest == pairs.len() {
        let cause = format!(
            "these coordinates could count from 1 on a board {largest} wide, or from 0 on a wider \
             one: put its size on a line before them, as in `n = {largest}`"
        );
        return Err(error(pairs[0].line, cause));
    }
    let first = usize::from(!has_zero && size == Some(largest) && largest == pairs.len());
    let square = |[row, column]: [usize; 2]| Square::new(row - first, column - first);
    let name = |[row, column]: [usize; 2]| format!("({row}, {column}), counting from {first},");
    listed(pairs, size.unwrap_or(largest.saturating_add(1)), size.is_none(), square, name)
}

pub(super) fn largest(pairs: &[Pair]) -> usize {
    pairs.iter().flat_map(|pair| pair.values).max().unwrap_or(0)
}

fn listed(
    pairs: &[Pair],
    size: usize,
    unstated: bool,
    square: impl Fn([usize; 2]) -> Square + Copy,
    name: impl Fn([usize; 2]) -> String,
) -> Result<Entry> {
    if let Some(pair) = pairs.iter().find(|pair| !square(pair.values).is_within(size)) {
        return Err(error(pair.line, BoardError::OffBoard { square: name(pair.values), size }));
    }
    let entry = board_of(pairs[0].line, size, pairs.iter().map(|pair| square(pair.values)))?;
    let mut seen = std::collections::HashSet::new();
    if entry.board.pieces().len() < pairs.len()
        && let Some(again) = pairs.iter().find(|pair| !seen.insert(pair.values))
    {
        let cause = format!("{} is listed twice: list each piece once", name(again.values));
        return Err(error(again.line, cause));
    }
    Ok(Entry { size_is_guessed: unstated && pairs.len() < size, ..entry })
}

/// A row and a column with their names, as in `x=0, y=1` or `"col": 1, "row": 0`.
pub(super) fn named_pair(text: &str) -> Option<[usize; 2]> {
    let mut parts = words(text).flat_map(|word| word.split([':', '='])).filter(|w| !w.is_empty());
    let [first_name, first, second_name, second] = std::array::from_fn(|_| parts.next());
    let values = [number(first?)?, number(second?)?];
    let reversed =
        column_comes_first(first_name?, second_name?).filter(|_| parts.next().is_none())?;
    Some(if reversed { [values[1], values[0]] } else { values })
}

/// `None` unless these are the names of a row and a column. `x` is the row.
pub(super) fn column_comes_first(first: &str, second: &str) -> Option<bool> {
    let is_column = |name: &str| match name.to_ascii_lowercase().as_str() {
        "row" | "r" | "i" | "x" => Some(false),
        "column" | "col" | "c" | "j" | "y" => Some(true),
        _ => None,
    };
    let (first, second) = (is_column(first)?, is_column(second)?);
    (first != second).then_some(first)
}

pub(super) fn not_a_board(line: usize, text: &str) -> super::ReadError {
    let forms = "write a grid of Q and ., columns such as `2 4 1 3`, or squares such as `b4 d3`";
    error(line, format!("{} is not a board, nor a row of one: {forms}", excerpt(text)))
}
