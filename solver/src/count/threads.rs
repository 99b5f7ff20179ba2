//! Counts a board's solutions on several threads of one machine.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use num_bigint::BigUint;

use super::board::{SLOTS_AT_ONCE, sum_of};
use super::{Counter, Kernel, Plan, PlanError};
use crate::board::{Board, BoardError, Piece};

/// So many stretches of slots for each thread let all end together, and keep the reports fresh.
const STRETCHES: u64 = 64;

impl Board {
    /// [`Board::count`] on so many `threads`, of which there is at least one.
    ///
    /// The calling thread waits, and tells `progress` the share of the work that is done, which
    /// ends at 1. Rooks take one step, on the calling thread.
    ///
    /// ```
    /// use std::sync::atomic::AtomicBool;
    /// use queens_solver::{Board, Piece};
    ///
    /// let report = |share: f64| eprintln!("{:.0}%", 100.0 * share);
    /// let count = Board::new(12)?.count_on(2, Piece::Queen, &AtomicBool::new(false), report)?;
    /// assert_eq!(count.to_string(), "14200");
    /// # Ok::<(), queens_solver::BoardError>(())
    /// ```
    pub fn count_on(
        &self,
        threads: usize,
        piece: Piece,
        stop: &AtomicBool,
        mut progress: impl FnMut(f64),
    ) -> Result<BigUint, BoardError> {
        let count = match piece {
            Piece::Queen => count_queens(self, threads.max(1) as u64, stop, &mut progress)?.into(),
            Piece::Rook => self.count(piece, stop)?,
        };
        progress(1.0);
        Ok(count)
    }
}

fn count_queens(
    board: &Board,
    threads: u64,
    stop: &AtomicBool,
    progress: &mut dyn FnMut(f64),
) -> Result<u128, BoardError> {
    let plan = &Plan::new(board.problem().map_err(PlanError::from)?)?;
    let slots = if plan.problem().is_ruled_out() { 0 } else { plan.slots() };
    let length = (slots / threads / STRETCHES).clamp(1, SLOTS_AT_ONCE);
    let next = &AtomicU64::new(0);
    thread::scope(|scope| {
        let (sender, sums) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(slots) as usize) {
            scope.spawn(move || {
                let mut counter = Counter::new(Kernel::best()).expect("a CPU runs its best kernel");
                let firsts = std::iter::repeat_with(|| next.fetch_add(length, Relaxed));
                // After an error nobody listens, and that ends the thread.
                firsts.take_while(|&first| first < slots).try_for_each(|first| {
                    sender.send(sum_of(plan, first..first + length, &mut counter, stop))
                })
            });
        }
        let mut total = 0;
        for (done, sum) in sums.into_iter().enumerate() {
            total += sum?;
            progress(done as f64 / slots.div_ceil(length) as f64);
        }
        Ok(total)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Square;

    #[test]
    fn any_number_of_threads_gives_the_count_of_one() {
        let (stop, mut nauck) = (AtomicBool::new(false), Board::new(8).unwrap());
        nauck.place([Square::new(3, 3), Square::new(4, 1)]).unwrap();
        let boards = [0, 3, 8, 13].map(|size| Board::new(size).unwrap()).into_iter().chain([nauck]);
        for (board, threads) in boards.flat_map(|it| [0, 1, 3].map(|count| (it.clone(), count))) {
            for piece in [Piece::Queen, Piece::Rook] {
                let mut shares = Vec::new();
                let count = board.count_on(threads, piece, &stop, |share| shares.push(share));
                assert_eq!(count, board.count(piece, &stop));
                assert!(shares.is_sorted_by(|a, b| a < b) && shares.last() == Some(&1.0));
            }
        }
    }

    #[test]
    fn a_report_can_stop_the_count() {
        let (board, stop) = (Board::new(20).unwrap(), AtomicBool::new(false));
        let count = board.count_on(2, Piece::Queen, &stop, |_| stop.store(true, Relaxed));
        assert_eq!(count, Err(BoardError::Stopped));
    }
}
