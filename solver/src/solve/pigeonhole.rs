//! Sees without a search that a board has too few open lines for its queens. Backtracking takes
//! exponential time to find that out, since it tries every way to leave one queen over.

use std::sync::atomic::AtomicBool;

use super::matching::matching;
use crate::bits::{attacks, bits};
use crate::board::{Board, Piece, Problem};

impl Problem {
    /// Whether a quick argument shows that there is no solution, as when a whole column is
    /// blocked. `false` proves nothing.
    ///
    /// ```
    /// use queens_solver::Problem;
    ///
    /// assert!(Problem::from_rows(vec![!1; 26])?.is_ruled_out());
    /// assert!(!Problem::empty(26)?.is_ruled_out());
    /// # Ok::<(), queens_solver::TooWide>(())
    /// ```
    pub fn is_ruled_out(&self) -> bool {
        self.is_constrained() && rules_out(self.rows())
    }
}

impl Board {
    pub(super) fn is_ruled_out(&self, piece: Piece) -> bool {
        piece == Piece::Queen && self.problem().is_ok_and(|problem| problem.is_ruled_out())
    }
}

/// Each row needs a column of its own, and each row and each column a diagonal of either kind.
fn rules_out(rows: &[u64]) -> bool {
    let rows = with_forced_queens(rows.to_vec());
    let lacks_diagonals = |lines: &[u64]| {
        let (last, diagonals) = (lines.len().saturating_sub(1), 2 * lines.len());
        !each_gets_its_own(lines, diagonals, |line| line)
            || !each_gets_its_own(lines, diagonals, |line| last - line)
    };
    !each_gets_its_own(&rows, rows.len(), |_| 0)
        || lacks_diagonals(&rows)
        || lacks_diagonals(&columns_of(&rows))
}

/// Whether each line can have a different one of so many `places`. Its mask says which are open to
/// it, after a shift that turns columns into diagonals.
fn each_gets_its_own(lines: &[u64], places: usize, shift: impl Fn(usize) -> usize) -> bool {
    // Imaginary lines, to which all is open, take the places that are left over.
    let is_open = |line: usize, place: usize| {
        lines.get(line).is_none_or(|&open| u128::from(open) << shift(line) >> place & 1 == 1)
    };
    matching(places, is_open, &AtomicBool::new(false)) != Ok(None)
}

/// Puts a queen on the only open square of any row or column, until that closes no more squares.
fn with_forced_queens(mut rows: Vec<u64>) -> Vec<u64> {
    loop {
        let before = rows.clone();
        let columns = columns_of(&before);
        let queens = only_squares(&before).chain(only_squares(&columns).map(|(at, row)| (row, at)));
        for (row, column) in queens {
            for (other, open) in rows.iter_mut().enumerate() {
                let distance = row.abs_diff(other);
                *open &= if distance == 0 { 1 << column } else { !attacks(column, distance) };
            }
        }
        if rows == before {
            return rows;
        }
    }
}

/// Each line that has one open square, and that square's place in it.
fn only_squares(lines: &[u64]) -> impl Iterator<Item = (usize, usize)> {
    let forced = lines.iter().enumerate().filter(|(_, open)| open.is_power_of_two());
    forced.map(|(line, open)| (line, open.trailing_zeros() as usize))
}

fn columns_of(rows: &[u64]) -> Vec<u64> {
    let mut columns = vec![0; rows.len()];
    for (row, &open) in rows.iter().enumerate() {
        bits(open).for_each(|column| columns[column] |= 1 << row);
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::oracle::solutions;
    use crate::{Counter, Kernel, Plan, Route, Square};

    static GO: AtomicBool = AtomicBool::new(false);

    fn blocking(size: usize, mut is_blocked: impl FnMut(usize, usize) -> bool) -> Board {
        let mut board = Board::new(size).unwrap();
        let squares = (0..size * size).map(|at| Square::new(at / size, at % size));
        let blocked: Vec<_> =
            squares.filter(|square| is_blocked(square.row, square.column)).collect();
        board.block(blocked).unwrap();
        board
    }

    #[test]
    fn boards_that_no_search_would_finish_have_no_solution_at_once() {
        type IsBlocked = fn(usize, usize) -> bool;
        let cases: [(&str, IsBlocked); 6] = [
            ("a column", |_, column| column == 7),
            ("two columns that only one row reaches", |row, column| column < 2 && row > 0),
            ("eleven rows in ten columns", |row, column| row % 2 == 0 && row < 22 && column >= 10),
            ("a column that a forced queen closes", |row, column| {
                (column == 0 && row != 1) || (column == 1 && row > 2)
            }),
            ("one colour", |row, column| (row + column) % 2 == 0),
            ("all but a band of diagonals", |row, column| row.abs_diff(column) > 12),
        ];
        for size in [26, 64] {
            for (case, is_blocked) in cases {
                let board = blocking(size, is_blocked);
                let plan = Plan::new(board.problem().unwrap()).unwrap();
                assert!(plan.problem().is_ruled_out(), "{case} of {size}");
                assert_eq!(board.count(Piece::Queen, &GO), Ok(0u8.into()));
                assert_eq!(board.find(Piece::Queen, &GO).unwrap().solution, None);
                assert_eq!(board.solutions(Piece::Queen).unwrap().next(), None);
                let ids: Vec<u64> = plan.units(0..1000).map(|unit| unit.id).collect();
                let mut counter = Counter::new(Kernel::best()).unwrap();
                assert_eq!(counter.values(&plan, Route::Main, &ids, &GO), Ok(vec![0; ids.len()]));
            }
        }
        assert_eq!(blocking(32, cases[0].1).count(Piece::Rook, &GO), Ok(0u8.into()));
    }

    #[test]
    fn no_board_that_has_a_solution_is_ruled_out() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut solvable, mut ruled_out) = (0, 0);
        for _ in 0..3000 {
            let (size, share) = (random.usize(0..=8), random.f64() * 0.7);
            let board = blocking(size, |_, _| random.f64() < share);
            let has_solution = !solutions(&board, Piece::Queen).is_empty();
            let is_ruled_out = board.problem().unwrap().is_ruled_out();
            assert!(!(has_solution && is_ruled_out), "seed 1: {board:?}");
            solvable += u32::from(has_solution);
            ruled_out += u32::from(is_ruled_out);
        }
        assert!(solvable > 500 && ruled_out > 500, "seed 1: {solvable} and {ruled_out}");
    }
}
