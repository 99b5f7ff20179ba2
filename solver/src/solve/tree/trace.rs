//! Plain backtracking, one step at a time.

use crate::board::{Board, Direction, Piece, Square};

/// One step of a [`Trace`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The square is safe and takes a piece. This is a node of the tree.
    Placed(Square),
    /// The square was tried, and a piece attacks it.
    Attacked {
        /// The square that was tried.
        square: Square,
        /// Where the attacker stands.
        by: Square,
        /// The kind of line that they share.
        along: Direction,
    },
    /// The square was tried, and is blocked.
    Blocked(Square),
    /// No square of this row was safe.
    DeadEnd(usize),
    /// Every row has a piece.
    Solved(Board),
    /// Nothing below the piece on this square is left to try, so it is taken back.
    Removed(Square),
}

/// The iterator of [`Tree::trace`](super::Tree::trace).
#[derive(Clone, Debug)]
pub struct Trace<'a> {
    board: &'a Board,
    piece: Piece,
    placed: Vec<Square>,
    /// The next column to try, in the row below those placed.
    column: usize,
    /// Whether this visit to that row has reached a piece, a solution or its dead end.
    has_outcome: bool,
}

impl<'a> Trace<'a> {
    pub(super) fn new(board: &'a Board, piece: Piece) -> Self {
        Self { board, piece, placed: Vec::new(), column: 0, has_outcome: false }
    }

    /// The next square to try. In a row with a given piece, only that piece's square is.
    fn candidate(&self, row: usize) -> Option<Square> {
        let given = self.board.pieces().any(|square| square.row == row);
        let mut squares = (self.column..self.board.size()).map(|column| Square::new(row, column));
        squares.find(|&square| !given || self.board.has_piece(square))
    }

    fn try_square(&mut self, square: Square) -> Step {
        self.column = square.column + 1;
        if self.board.is_blocked(square) {
            return Step::Blocked(square);
        }
        for by in self.placed.iter().copied().chain(self.board.pieces()) {
            if let Some(line) = self.piece.line_of_attack(by, square) {
                return Step::Attacked { square, by, along: line.direction() };
            }
        }
        self.placed.push(square);
        (self.column, self.has_outcome) = (0, false);
        Step::Placed(square)
    }
}

impl Iterator for Trace<'_> {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let row = self.placed.len();
        let is_full = row == self.board.size();
        if let Some(square) = self.candidate(row).filter(|_| !is_full) {
            return Some(self.try_square(square));
        }
        if std::mem::replace(&mut self.has_outcome, true) {
            let square = self.placed.pop()?;
            self.column = square.column + 1;
            Some(Step::Removed(square))
        } else if is_full {
            Some(Step::Solved(self.board.with_pieces(self.placed.iter().copied())))
        } else {
            Some(Step::DeadEnd(row))
        }
    }
}
