//! Finds one solution, or proves that there is none.

mod construction;
mod repair;
mod seeded;
mod wide;

use std::sync::atomic::AtomicBool;

use super::matching::matching;
use super::{fewest, restarts};
use crate::board::{Board, BoardError, Direction, Piece, Problem, Square, check_size};

/// A search takes about 50 bytes for each row.
const MAX_SEARCHED: usize = 10_000_000;

/// What [`Board::find`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// The completed board. `None` is a proof that there is no solution.
    pub solution: Option<Board>,
    /// How many times a piece was put down on the way.
    pub nodes: u64,
}

impl Board {
    /// One way to complete this board, always the same one, unless `stop` is set first.
    ///
    /// An empty board takes linear time. Any other, up to 10,000,000 wide, is searched, which can
    /// take exponential time. With more than 2,000 rows to fill, a board of queens that does not
    /// yield to a quick local search is refused.
    ///
    /// ```
    /// use std::sync::atomic::AtomicBool;
    /// use queens_solver::{Board, Piece, Square};
    ///
    /// let stop = AtomicBool::new(false);
    /// let mut board = Board::new(4)?;
    /// assert!(board.find(Piece::Queen, &stop)?.solution.unwrap().is_solution(Piece::Queen));
    /// board.toggle(Square::new(0, 0))?;
    /// assert_eq!(board.find(Piece::Queen, &stop)?.solution, None);
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn find(&self, piece: Piece, stop: &AtomicBool) -> Result<Found, BoardError> {
        if !self.is_constrained() {
            let solution = construction::solution(self, piece);
            let nodes = solution.as_ref().map_or(0, |board| board.size() as u64);
            return Ok(Found { solution, nodes });
        }
        self.search(piece, None, stop)
    }

    /// Without a `seed`, rooks keep to the diagonal where they can.
    fn search(
        &self,
        piece: Piece,
        seed: Option<u64>,
        stop: &AtomicBool,
    ) -> Result<Found, BoardError> {
        check_size(self.size(), MAX_SEARCHED, "to search")?;
        if self.has_conflict(piece) || self.is_ruled_out(piece) {
            return Ok(Found { solution: None, nodes: 0 });
        }
        let mut nodes = 0;
        let squares = match piece {
            Piece::Rook => rooks(self, seed, stop)?.inspect(|added| nodes = added.len() as u64),
            Piece::Queen if self.size() <= Problem::MAX_SIZE => {
                narrow_queens(&self.masks(piece), seed.unwrap_or(0), stop, &mut nodes)?
            }
            Piece::Queen => wide_queens(self, seed.unwrap_or(0), stop, &mut nodes)?,
        };
        Ok(Found { solution: squares.map(|squares| self.with_pieces(squares.into_iter())), nodes })
    }
}

fn rooks(
    board: &Board,
    seed: Option<u64>,
    stop: &AtomicBool,
) -> Result<Option<Vec<Square>>, BoardError> {
    let (rows, mut columns) = board.free_rows_and_columns();
    if let Some(seed) = seed {
        fastrand::Rng::with_seed(seed).shuffle(&mut columns);
    }
    let square = |row: usize, column: usize| Square::new(rows[row], columns[column]);
    let matched = matching(rows.len(), |row, column| !board.is_blocked(square(row, column)), stop)?;
    Ok(matched.map(|matched| (0..rows.len()).map(|row| square(row, matched[row])).collect()))
}

/// A solution of the board with these open squares in each row.
pub(super) fn narrow_queens(
    masks: &[u64],
    seed: u64,
    stop: &AtomicBool,
    nodes: &mut u64,
) -> Result<Option<Vec<Square>>, BoardError> {
    // Where not even rooks fit, backtracking can take exponential time to see it.
    if matching(masks.len(), |row, column| masks[row] >> column & 1 == 1, stop)?.is_none() {
        return Ok(None);
    }
    restarts::until_decided(masks.len(), seed, stop, nodes, |attempt| fewest::first(masks, attempt))
}

fn wide_queens(
    board: &Board,
    seed: u64,
    stop: &AtomicBool,
    nodes: &mut u64,
) -> Result<Option<Vec<Square>>, BoardError> {
    match repair::complete(board, seed, stop, nodes)? {
        Some(squares) => Ok(Some(squares)),
        None => wide::complete(board, seed, stop, nodes),
    }
}

/// How many queens stand on each diagonal.
struct Diagonals {
    size: usize,
    majors: Vec<u32>,
    minors: Vec<u32>,
}

impl Diagonals {
    fn of(board: &Board) -> Self {
        let size = board.size();
        let mut diagonals = Self { size, majors: vec![0; 2 * size], minors: vec![0; 2 * size] };
        board.pieces().for_each(|square| diagonals.add(square, 1));
        diagonals
    }

    fn add(&mut self, square: Square, queens: i32) {
        let major = &mut self.majors[Direction::MajorDiagonal.index(square, self.size)];
        let minor = &mut self.minors[Direction::MinorDiagonal.index(square, self.size)];
        *major = major.wrapping_add_signed(queens);
        *minor = minor.wrapping_add_signed(queens);
    }

    /// The queens on the two diagonals through `square`.
    fn through(&self, square: Square) -> u32 {
        self.majors[Direction::MajorDiagonal.index(square, self.size)]
            + self.minors[Direction::MinorDiagonal.index(square, self.size)]
    }
}

#[cfg(test)]
mod tests;
