//! Writes a board in each format.

use std::fmt;
use std::io::{self, Write};

use super::write_svg;
use crate::board::{Board, Piece, Square};

const MAX_TWO_DIGITS: usize = 99;

/// A way to write a board. Only a grid and a picture show blocked squares.
///
/// Where a list does not imply the board's size, it starts with that, as in `8x8: b4 d5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A line for each row, such as `. Q . #`, where `#` is blocked.
    Grid,
    /// Chess names: `b4 d3 a2 c1`.
    Squares,
    /// The column of each row's piece, from 1: `2 4 1 3`.
    Columns,
    /// (row, column) from 0: `[(0, 1), (1, 3), (2, 0), (3, 2)]`.
    Coordinates,
    /// JSON rows of 0 and 1.
    Matrix,
    /// Forsyth–Edwards Notation: `1Q2/3Q/Q3/2Q1 w - - 0 1`.
    Fen,
    /// A picture, with any conflicts drawn.
    Svg,
}

/// Why a board cannot be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The format draws every square, and the board has too many.
    #[error(
        "a board {size} wide is too large for the {format} format, whose limit is {most}: \
         use the columns format"
    )]
    TooLarge {
        /// The format that was asked for.
        format: Format,
        /// The board's width.
        size: usize,
        /// The greatest width for that format.
        most: usize,
    },
    /// [`Format::Columns`] was asked for, and a row has more than one piece.
    #[error("the columns format cannot show two pieces in one row: use the squares format")]
    CrowdedRow,
    /// The writer failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Grid,
        Self::Squares,
        Self::Columns,
        Self::Coordinates,
        Self::Matrix,
        Self::Fen,
        Self::Svg,
    ];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Squares => "squares",
            Self::Columns => "columns",
            Self::Coordinates => "coordinates",
            Self::Matrix => "matrix",
            Self::Fen => "fen",
            Self::Svg => "svg",
        }
    }

    /// Refuses a grid or matrix more than 2,000 wide, and a picture more than 200 wide.
    pub fn check_size(self, size: usize) -> Result<(), WriteError> {
        let most = match self {
            Self::Grid | Self::Matrix => 2000,
            Self::Svg => 200,
            _ => Board::MAX_SIZE,
        };
        if size > most { Err(WriteError::TooLarge { format: self, size, most }) } else { Ok(()) }
    }

    /// Writes `board` and a final newline, in many small pieces: `out` should be buffered.
    pub fn write(
        self,
        board: &Board,
        piece: Piece,
        out: &mut impl Write,
    ) -> Result<(), WriteError> {
        self.check_size(board.size())?;
        let letter = if piece == Piece::Queen { 'Q' } else { 'R' };
        match self {
            Self::Svg => return write_svg(std::slice::from_ref(board), piece, out),
            Self::Matrix => matrix(board, out),
            Self::Coordinates => coordinates(board, out),
            _ if board.size() == 0 => size_prefix(board, out),
            Self::Grid => grid(board, letter, out),
            Self::Squares => squares(board, out),
            Self::Columns if has_one_piece_a_row(board) => columns(board, out),
            Self::Columns if has_crowded_row(board) => return Err(WriteError::CrowdedRow),
            Self::Columns => partial_columns(board, out),
            Self::Fen => fen(board, letter, out),
        }?;
        Ok(out.write_all(b"\n")?)
    }
}

fn has_one_piece_a_row(board: &Board) -> bool {
    board.pieces().map(|square| square.row).eq(0..board.size())
}

fn has_crowded_row(board: &Board) -> bool {
    !board.pieces().is_sorted_by(|a, b| a.row < b.row)
}

fn size_prefix(board: &Board, out: &mut impl Write) -> io::Result<()> {
    write!(out, "{0}x{0}:", board.size())
}

fn joined<T, W: Write>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    out: &mut W,
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    for (place, item) in items.into_iter().enumerate() {
        if place > 0 {
            out.write_all(separator.as_bytes())?;
        }
        write(out, item)?;
    }
    Ok(())
}

fn grid(board: &Board, letter: char, out: &mut impl Write) -> io::Result<()> {
    // A lone `#` would read as a comment.
    if board.size() == 1 && board.pieces().len() == 0 && board.has_blocks() {
        return out.write_all(b"1x1: #");
    }
    joined(board.rows().iter().enumerate(), "\n", out, |out, (row, cells)| {
        joined(cells.iter().enumerate(), " ", out, |out, (column, &cell)| {
            let empty = if board.is_blocked(Square::new(row, column)) { b'#' } else { b'.' };
            out.write_all(&[if cell == 1 { letter as u8 } else { empty }])
        })
    })
}

fn matrix(board: &Board, out: &mut impl Write) -> io::Result<()> {
    out.write_all(b"[")?;
    joined(board.rows(), ",", out, |out, cells| {
        out.write_all(b"[")?;
        joined(cells, ",", out, |out, cell| out.write_all(&[b'0' + cell]))?;
        out.write_all(b"]")
    })?;
    out.write_all(b"]")
}

fn columns(board: &Board, out: &mut impl Write) -> io::Result<()> {
    if board.size() > MAX_TWO_DIGITS {
        return joined(board.pieces(), " ", out, |out, square| {
            write!(out, "{}", square.column + 1)
        });
    }
    // Such lines are listed by the million, so each is built without branches and written whole.
    let (mut line, mut end) = ([b' '; 3 * MAX_TWO_DIGITS], 0);
    for number in board.pieces().map(|square| square.column as u8 + 1) {
        line[end] = b'0' + number / 10;
        end += usize::from(number >= 10);
        line[end] = b'0' + number % 10;
        end += 2;
    }
    out.write_all(&line[..end - 1])
}

fn partial_columns(board: &Board, out: &mut impl Write) -> io::Result<()> {
    size_prefix(board, out)?;
    let mut pieces = board.pieces().peekable();
    (0..board.size()).try_for_each(|row| match pieces.next_if(|square| square.row == row) {
        Some(square) => write!(out, " {}", square.column + 1),
        None => out.write_all(b" ."),
    })
}

pub(super) fn squares(board: &Board, out: &mut impl Write) -> io::Result<()> {
    if board.size() == 0 || !has_one_piece_a_row(board) {
        size_prefix(board, out)?;
        out.write_all(if board.pieces().len() > 0 { b" " } else { b"" })?;
    }
    joined(board.pieces(), " ", out, |out, square| write!(out, "{}", square.name(board.size())))
}

fn coordinates(board: &Board, out: &mut impl Write) -> io::Result<()> {
    if !has_one_piece_a_row(board) {
        size_prefix(board, out)?;
        out.write_all(b" ")?;
    }
    out.write_all(b"[")?;
    joined(board.pieces(), ", ", out, |out, Square { row, column }| {
        write!(out, "({row}, {column})")
    })?;
    out.write_all(b"]")
}

fn fen(board: &Board, letter: char, out: &mut impl Write) -> io::Result<()> {
    let mut pieces = board.pieces().peekable();
    joined(0..board.size(), "/", out, |out, row| {
        let mut written = 0;
        loop {
            let piece = pieces.next_if(|square| square.row == row);
            let column = piece.map_or(board.size(), |square| square.column);
            if column > written {
                write!(out, "{}", column - written)?;
            }
            if piece.is_none() {
                return Ok(());
            }
            write!(out, "{letter}")?;
            written = column + 1;
        }
    })?;
    // Chess programs expect the side to move, and the rest of a game's state.
    out.write_all(b" w - - 0 1")
}
