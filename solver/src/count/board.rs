//! Counts a board's solutions in one call.

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use num_bigint::BigUint;

use super::{CountError, Counter, Kernel, Plan, PlanError, Route};
use crate::board::{Board, BoardError, Piece};
use crate::solve::rooks;

/// Enough units to fill the kernel's vectors.
pub(super) const SLOTS_AT_ONCE: u64 = 256;

impl Board {
    /// The number of ways to complete this board, counted on this thread unless `stop` is set.
    ///
    /// Queens are limited to 32 rows on an empty board, and 64 on any other. [`Board::count_on`]
    /// uses several threads, and a [`Plan`] of [`Board::problem`] several machines. Rooks are
    /// limited to 100,000 rows, and where squares are blocked to 32 rows that are still to fill.
    ///
    /// ```
    /// use std::sync::atomic::AtomicBool;
    /// use queens_solver::{Board, Piece};
    ///
    /// let (board, stop) = (Board::new(8)?, AtomicBool::new(false));
    /// assert_eq!(board.count(Piece::Queen, &stop)?.to_string(), "92");
    /// assert_eq!(board.count(Piece::Rook, &stop)?.to_string(), "40320");
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn count(&self, piece: Piece, stop: &AtomicBool) -> Result<BigUint, BoardError> {
        match piece {
            Piece::Queen => count_queens(self, stop).map(BigUint::from),
            Piece::Rook => rooks::count(self, stop),
        }
    }
}

fn count_queens(board: &Board, stop: &AtomicBool) -> Result<u128, BoardError> {
    let plan = Plan::new(board.problem().map_err(PlanError::from)?)?;
    if plan.problem().is_ruled_out() {
        return Ok(0);
    }
    let mut counter = Counter::new(Kernel::best()).expect("this CPU runs its best kernel");
    let firsts = (0..plan.slots()).step_by(SLOTS_AT_ONCE as usize);
    firsts.map(|first| sum_of(&plan, first..first + SLOTS_AT_ONCE, &mut counter, stop)).sum()
}

/// What the units in these slots add to the count.
pub(super) fn sum_of(
    plan: &Plan,
    slots: Range<u64>,
    counter: &mut Counter,
    stop: &AtomicBool,
) -> Result<u128, BoardError> {
    let ids: Vec<u64> = plan.units(slots).map(|unit| unit.id).collect();
    match counter.values(plan, Route::Main, &ids, stop) {
        Ok(values) => Ok(values.into_iter().map(u128::from).sum()),
        Err(CountError::Stopped) => Err(BoardError::Stopped),
        Err(error) => Err(BoardError::Count(error)),
    }
}
