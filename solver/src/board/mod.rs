//! Boards of any size, with pieces and blocked squares.

mod conflict;
mod error;
mod line;
pub mod notation;
#[cfg(test)]
pub(crate) mod oracle;
mod problem;
mod square;
mod square_set;

use std::collections::BTreeSet;

pub use conflict::Conflict;
pub use error::BoardError;
pub(crate) use error::check_size;
pub use line::{Direction, Line, Piece};
pub use problem::{Problem, TooWide};
pub use square::Square;
pub(crate) use square::{FileName, file_and_rank};
use square_set::SquareSet;

/// A square board, with pieces and blocked squares.
///
/// It takes memory only for what is on it. Whether the pieces are queens or rooks is a part of
/// each question that is put to it.
///
/// ```
/// use queens_solver::{Board, Piece, Square};
///
/// let mut board = Board::new(2)?;
/// board.toggle(Square::new(0, 1))?;
/// board.toggle(Square::new(1, 0))?;
/// assert_eq!(board.rows(), [[0, 1], [1, 0]]);
/// assert!(board.is_solution(Piece::Rook));
/// assert!(board.has_conflict(Piece::Queen));
/// # Ok::<(), queens_solver::BoardError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    size: usize,
    pieces: SquareSet,
    blocked: SquareSet,
    blocked_lines: BTreeSet<Line>,
}

impl Board {
    /// The widest board. A solution of this size takes 800 MB.
    pub const MAX_SIZE: usize = 100_000_000;

    /// The empty board of `size` rows.
    pub fn new(size: usize) -> Result<Self, BoardError> {
        check_size(size, Self::MAX_SIZE, "to hold")?;
        let (pieces, blocked, blocked_lines) = Default::default();
        Ok(Self { size, pieces, blocked, blocked_lines })
    }

    /// The board with a piece wherever these rows, top one first, have a 1.
    ///
    /// ```
    /// use queens_solver::{Board, Square};
    ///
    /// let board = Board::from_rows(&[[0, 1], [0, 0]])?;
    /// assert!(board.has_piece(Square::new(0, 1)));
    /// assert!(Board::from_rows(&[[0, 1, 0], [0, 0, 0]]).is_err());
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn from_rows(rows: &[impl AsRef<[u8]>]) -> Result<Self, BoardError> {
        let size = rows.len();
        let mut board = Self::new(size)?;
        let mut pieces = Vec::new();
        for (row, cells) in rows.iter().map(AsRef::as_ref).enumerate() {
            if cells.len() != size || cells.iter().any(|&cell| cell > 1) {
                return Err(BoardError::BadRow { row, size });
            }
            pieces.extend((0..size).filter(|&at| cells[at] == 1).map(|at| Square::new(row, at)));
        }
        board.place(pieces)?;
        Ok(board)
    }

    /// N: the number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The rows, top one first, with 1 for a piece and 0 elsewhere. They take N² bytes.
    pub fn rows(&self) -> Vec<Vec<u8>> {
        let mut rows = vec![vec![0; self.size]; self.size];
        self.pieces().for_each(|square| rows[square.row][square.column] = 1);
        rows
    }

    /// The squares with a piece, row by row from the top left.
    pub fn pieces(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.pieces.iter()
    }

    /// Whether a piece stands on `square`.
    pub fn has_piece(&self, square: Square) -> bool {
        square.is_within(self.size) && self.pieces.contains(square)
    }

    /// Whether `square` is blocked, by itself or with a whole line.
    pub fn is_blocked(&self, square: Square) -> bool {
        let on_blocked_line = || {
            let mut lines = Piece::Queen.directions().iter().map(|way| way.line_through(square));
            !self.blocked_lines.is_empty() && lines.any(|line| self.blocked_lines.contains(&line))
        };
        square.is_within(self.size) && (self.blocked.contains(square) || on_blocked_line())
    }

    /// Whether anything has been placed or blocked.
    pub fn is_constrained(&self) -> bool {
        self.pieces().len() > 0 || self.has_blocks()
    }

    /// Whether any square or line has been blocked.
    pub fn has_blocks(&self) -> bool {
        self.blocked.iter().len() > 0 || !self.blocked_lines.is_empty()
    }

    /// Puts a piece on an empty square, or takes away the one that is there.
    pub fn toggle(&mut self, square: Square) -> Result<(), BoardError> {
        self.check(square)?;
        self.pieces.toggle(square);
        Ok(())
    }

    /// Puts a piece on each of these squares. If one is off the board, nothing changes.
    pub fn place(
        &mut self,
        squares: impl IntoIterator<Item = Square, IntoIter: Clone>,
    ) -> Result<(), BoardError> {
        let squares = squares.into_iter();
        squares.clone().try_for_each(|square| self.check(square))?;
        self.pieces.extend(squares);
        Ok(())
    }

    /// Closes these squares to pieces. If one is off the board, nothing changes.
    pub fn block(
        &mut self,
        squares: impl IntoIterator<Item = Square, IntoIter: Clone>,
    ) -> Result<(), BoardError> {
        let squares = squares.into_iter();
        squares.clone().try_for_each(|square| self.check(square))?;
        self.blocked.extend(squares);
        Ok(())
    }

    /// Closes every square of `line` to pieces.
    pub fn block_line(&mut self, line: Line) {
        self.blocked_lines.insert(line);
    }

    /// This board with more pieces, on squares that a search of it found.
    pub(crate) fn with_pieces(&self, squares: impl Iterator<Item = Square>) -> Self {
        let mut board = self.clone();
        board.pieces.extend(squares);
        board
    }

    fn check(&self, square: Square) -> Result<(), BoardError> {
        if square.is_within(self.size) {
            return Ok(());
        }
        Err(BoardError::OffBoard { square: square.name(self.size).to_string(), size: self.size })
    }

    /// The problem of completing this board with queens. With a conflict, it has no solution.
    pub fn problem(&self) -> Result<Problem, TooWide> {
        if self.size > Problem::MAX_SIZE {
            return Err(TooWide { size: self.size });
        }
        Problem::from_rows(self.masks(Piece::Queen))
    }

    /// For each row, the squares that are neither blocked nor attacked. At most 64 wide.
    pub(crate) fn masks(&self, piece: Piece) -> Vec<u64> {
        let is_open = |square| {
            !self.is_blocked(square) && !self.pieces().any(|from| piece.attacks(from, square))
        };
        let mask = |row| {
            let open = (0..self.size).filter(|&column| is_open(Square::new(row, column)));
            open.fold(0, |mask, column| mask | 1 << column)
        };
        (0..self.size).map(mask).collect()
    }

    /// The rows without a piece, and the columns without one.
    pub(crate) fn free_rows_and_columns(&self) -> (Vec<usize>, Vec<usize>) {
        let free = |direction: Direction| {
            let mut taken = vec![false; self.size];
            self.pieces().for_each(|square| taken[direction.index(square, self.size)] = true);
            (0..self.size).filter(|&index| !taken[index]).collect()
        };
        (free(Direction::Row), free(Direction::Column))
    }
}

/// Runs the README's example.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
