//! Every solution of a board, in lexicographic order.

mod sweep;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use sweep::Sweep;

use super::find::narrow_queens;
use super::matching::matching;
use crate::bits::{attacks, low_bits};
use crate::board::{Board, BoardError, Piece, Problem, Square, check_size};

impl Board {
    /// Every way to complete this board, in constant memory. It may be up to 64 wide.
    ///
    /// They come in lexicographic order of their columns, top row first.
    ///
    /// ```
    /// use queens_solver::{Board, Piece};
    ///
    /// let columns = |board: Board| board.pieces().map(|square| square.column).collect();
    /// let all: Vec<Vec<_>> = Board::new(4)?.solutions(Piece::Queen)?.map(columns).collect();
    /// assert_eq!(all, [[1, 3, 0, 2], [2, 0, 3, 1]]);
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn solutions(&self, piece: Piece) -> Result<Solutions, BoardError> {
        check_size(self.size(), Problem::MAX_SIZE, "to list its solutions")?;
        Ok(Solutions {
            board: self.clone(),
            piece,
            unique: false,
            pending: if self.is_ruled_out(piece) { Vec::new() } else { vec![self.masks(piece)] },
            sweep: Sweep::new(self.size(), piece),
            columns: vec![0; self.size()],
        })
    }

    /// The solutions of an empty board that come before all their rotations and reflections.
    ///
    /// ```
    /// use queens_solver::{Board, Piece};
    ///
    /// assert_eq!(Board::new(8)?.unique_solutions(Piece::Queen)?.count(), 12);
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn unique_solutions(&self, piece: Piece) -> Result<Solutions, BoardError> {
        if self.is_constrained() {
            return Err(BoardError::UniqueNeedsEmptyBoard);
        }
        let mut solutions = Solutions { unique: true, ..self.solutions(piece)? };
        if let Some(top_row) = solutions.pending[0].first_mut() {
            *top_row &= low_bits(self.size().div_ceil(2));
        }
        Ok(solutions)
    }
}

/// The iterator of [`Board::solutions`] and [`Board::unique_solutions`].
pub struct Solutions {
    board: Board,
    piece: Piece,
    unique: bool,
    /// The parts of the board still to list, as the open squares of each row. The last is next.
    pending: Vec<Vec<u64>>,
    sweep: Sweep,
    columns: Vec<usize>,
}

impl fmt::Debug for Solutions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("board", &self.board).finish_non_exhaustive()
    }
}

impl Iterator for Solutions {
    type Item = Board;

    fn next(&mut self) -> Option<Board> {
        self.next_unless(&AtomicBool::new(false)).ok()?
    }
}

impl std::iter::FusedIterator for Solutions {}

impl Solutions {
    /// The next solution, unless `stop` is set first. The list can go on after that.
    pub fn next_unless(&mut self, stop: &AtomicBool) -> Result<Option<Board>, BoardError> {
        if self.board.size() == 0 {
            return Ok(self.pending.pop().map(|_| self.board.clone()));
        }
        while !stop.load(Relaxed) {
            if !self.sweep.advance(&mut self.columns) {
                let Some(part) = self.next_part(stop)? else { return Ok(None) };
                self.sweep.start(part);
            } else if !self.unique || is_least_image(&self.columns) {
                let squares =
                    self.columns.iter().enumerate().map(|(row, &at)| Square::new(row, at));
                return Ok(Some(self.board.with_pieces(squares)));
            }
        }
        Err(BoardError::Stopped)
    }

    /// The next part that has a solution and is small enough to sweep.
    ///
    /// Row by row, a large part could take years to turn out empty, so a better search goes first.
    fn next_part(&mut self, stop: &AtomicBool) -> Result<Option<Vec<u64>>, BoardError> {
        let most_undecided = if self.piece == Piece::Queen { 14 } else { 7 };
        while let Some(masks) = self.pending.last() {
            let has_solution = self.has_solution(masks, stop)?;
            let Some(mut masks) = self.pending.pop().filter(|_| has_solution) else { continue };
            let undecided: Vec<_> =
                (0..masks.len()).filter(|&row| masks[row].count_ones() > 1).collect();
            if undecided.len() <= most_undecided {
                return Ok(Some(masks));
            }
            let (row, column) = (undecided[0], masks[undecided[0]].trailing_zeros() as usize);
            let with_piece = self.with_piece(&masks, row, column);
            masks[row] &= !(1 << column);
            self.pending.extend([masks, with_piece]);
        }
        Ok(None)
    }

    fn has_solution(&self, masks: &[u64], stop: &AtomicBool) -> Result<bool, BoardError> {
        let is_open = |row: usize, column: usize| masks[row] >> column & 1 == 1;
        Ok(match self.piece {
            Piece::Queen => narrow_queens(masks, 0, stop, &mut 0)?.is_some(),
            Piece::Rook => matching(masks.len(), is_open, stop)?.is_some(),
        })
    }

    fn with_piece(&self, masks: &[u64], row: usize, column: usize) -> Vec<u64> {
        let left_open = |other: usize| match self.piece {
            _ if other == row => 1 << column,
            Piece::Queen => masks[other] & !attacks(column, row.abs_diff(other)),
            Piece::Rook => masks[other] & !(1 << column),
        };
        (0..masks.len()).map(left_open).collect()
    }
}

/// Whether no rotation or reflection of this solution comes before it.
fn is_least_image(columns: &[usize]) -> bool {
    let last = columns.len() - 1;
    let mut rows = [0; Problem::MAX_SIZE];
    columns.iter().enumerate().for_each(|(row, &column)| rows[column] = row);
    (1..8).all(|symmetry| {
        let source = if symmetry & 4 == 0 { columns } else { &rows };
        let flip = |index: usize, bit: u8| if symmetry & bit == 0 { index } else { last - index };
        columns.iter().copied().le((0..=last).map(|row| flip(source[flip(row, 2)], 1)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::oracle::{boards, columns, pieces, seeded, solutions};
    use crate::unique_rooks;

    fn listed(board: &Board, piece: Piece) -> Vec<Vec<usize>> {
        board.solutions(piece).unwrap().map(|solution| columns(&solution)).collect()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_list_and_the_count_are_those_of_brute_force(board in boards(0..=8), piece in pieces()) {
            let expected = solutions(&board, piece);
            let count = board.count(piece, &AtomicBool::new(false)).unwrap();
            prop_assert_eq!(count, expected.len().into(), "seed 1");
            prop_assert_eq!(listed(&board, piece), expected, "seed 1");
        }
    }

    #[test]
    fn a_board_that_is_listed_in_parts_keeps_its_order() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut board = Board::new(17).unwrap();
        let squares: Vec<_> =
            (0..290).map(|_| Square::new(random.usize(..17), random.usize(..17))).collect();
        board.block(squares).unwrap();
        let expected = solutions(&board, Piece::Queen);
        assert!(expected.len() > 1);
        assert_eq!(listed(&board, Piece::Queen), expected);
    }

    #[test]
    fn unique_rooks_are_as_many_as_the_formula_says() {
        for size in 0..=9 {
            let listed = Board::new(size).unwrap().unique_solutions(Piece::Rook).unwrap().count();
            assert_eq!(unique_rooks(size, &AtomicBool::new(false)), Ok(listed.into()));
        }
    }

    #[test]
    fn the_widest_board_is_listed() {
        let mut board = Board::new(64).unwrap();
        let solution = board.find(Piece::Queen, &AtomicBool::new(false)).unwrap().solution.unwrap();
        board.place(solution.pieces().skip(18)).unwrap();
        let all: Vec<Board> = board.solutions(Piece::Queen).unwrap().collect();
        assert!(all.contains(&solution) && all.iter().all(|one| one.is_solution(Piece::Queen)));
        assert_eq!(board.count(Piece::Queen, &AtomicBool::new(false)), Ok(all.len().into()));
    }
}
