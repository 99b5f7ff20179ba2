//! The fewest-options search for boards too wide for bit masks. It keeps a count of the open
//! squares in each row and column.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use super::Diagonals;
use crate::board::{Board, BoardError, Square, check_size};
use crate::solve::matching::matching;
use crate::solve::restarts::{self, Attempt};

/// Each node takes time in proportion to this, and a frame on the stack.
const MAX_ROWS: usize = 2000;

/// A row's place among the free rows, and a column's among the free columns.
type Cell = (usize, usize);

/// The rows, or the columns, that had no piece at the start.
struct Lines {
    /// Where each is on the board, in ascending order.
    positions: Vec<usize>,
    /// The place here of each line of the board.
    places: Vec<Option<u32>>,
    taken: Vec<bool>,
    open: Vec<u32>,
}

impl Lines {
    fn new(positions: Vec<usize>, size: usize) -> Self {
        let mut places = vec![None; size];
        (0..).zip(&positions).for_each(|(place, &position)| places[position] = Some(place));
        let count = positions.len();
        Self { positions, places, taken: vec![false; count], open: vec![0; count] }
    }

    /// The open squares of the untaken line that has the fewest, and that line.
    fn scarcest(&self) -> Option<(u32, usize)> {
        (0..self.open.len()).filter(|&at| !self.taken[at]).map(|at| (self.open[at], at)).min()
    }
}

struct Search {
    rows: Lines,
    columns: Lines,
    unblocked: Vec<Vec<bool>>,
    diagonals: Diagonals,
    queens: Vec<Square>,
}

/// The queens that complete `board`, or `None` if none do.
pub(super) fn complete(
    board: &Board,
    seed: u64,
    stop: &AtomicBool,
    nodes: &mut u64,
) -> Result<Option<Vec<Square>>, BoardError> {
    let count = board.size() - board.pieces().len();
    let task = "to search in full (rows with a placed queen aside), and a quick search failed";
    check_size(count, MAX_ROWS, task)?;
    let mut search = Search::new(board);
    if matching(count, |row, column| search.is_open((row, column)), stop)?.is_none() {
        return Ok(None);
    }
    restarts::until_decided(count, seed, stop, nodes, |attempt| search.descend(attempt))
}

impl Search {
    fn new(board: &Board) -> Self {
        let (rows, columns) = board.free_rows_and_columns();
        let count = rows.len();
        let unblocked_in = |&row: &usize| {
            columns.iter().map(|&column| !board.is_blocked(Square::new(row, column))).collect()
        };
        let mut search = Self {
            unblocked: rows.iter().map(unblocked_in).collect(),
            rows: Lines::new(rows, board.size()),
            columns: Lines::new(columns, board.size()),
            diagonals: Diagonals::of(board),
            queens: Vec::new(),
        };
        for row in 0..count {
            (0..count).for_each(|column| search.count_open((row, column), 1));
        }
        search
    }

    fn square(&self, (row, column): Cell) -> Square {
        Square::new(self.rows.positions[row], self.columns.positions[column])
    }

    fn is_open(&self, cell @ (row, column): Cell) -> bool {
        !self.rows.taken[row]
            && !self.columns.taken[column]
            && self.diagonals.through(self.square(cell)) == 0
            && self.unblocked[row][column]
    }

    /// Adds `change` to the counts of the cell's row and column, if the cell is open.
    fn count_open(&mut self, cell @ (row, column): Cell, change: i32) {
        if self.is_open(cell) {
            self.rows.open[row] = self.rows.open[row].wrapping_add_signed(change);
            self.columns.open[column] = self.columns.open[column].wrapping_add_signed(change);
        }
    }

    /// Does the same for every cell that a queen on `cell` would close.
    fn count_attacked(&mut self, cell @ (row, column): Cell, change: i32) {
        let queen = self.square(cell);
        for other in 0..self.unblocked.len() {
            self.count_open((row, other), change);
            if other == row || self.rows.taken[other] {
                continue;
            }
            let distance = self.rows.positions[other].abs_diff(queen.row);
            self.count_open((other, column), change);
            for position in [queen.column.wrapping_sub(distance), queen.column + distance] {
                if let Some(&Some(place)) = self.columns.places.get(position) {
                    self.count_open((other, place as usize), change);
                }
            }
        }
    }

    fn set_queen(&mut self, cell @ (row, column): Cell, present: bool) {
        self.rows.taken[row] = present;
        self.columns.taken[column] = present;
        self.diagonals.add(self.square(cell), if present { 1 } else { -1 });
    }

    /// Leaves the search as it found it, so that the next attempt can start from there.
    fn descend(&mut self, attempt: &mut Attempt) -> ControlFlow<Option<Vec<Square>>> {
        let (Some(row), Some(column)) = (self.rows.scarcest(), self.columns.scarcest()) else {
            return ControlFlow::Break(Some(self.queens.clone()));
        };
        let cell_at = |at| if row.0 <= column.0 { (row.1, at) } else { (at, column.1) };
        let mut cells: Vec<Cell> =
            (0..self.unblocked.len()).map(cell_at).filter(|&cell| self.is_open(cell)).collect();
        attempt.random.shuffle(&mut cells);
        for cell in cells {
            attempt.spend()?;
            self.count_attacked(cell, -1);
            self.set_queen(cell, true);
            self.queens.push(self.square(cell));
            let flow = self.descend(attempt);
            self.queens.pop();
            self.set_queen(cell, false);
            self.count_attacked(cell, 1);
            flow?;
        }
        ControlFlow::Continue(())
    }
}
