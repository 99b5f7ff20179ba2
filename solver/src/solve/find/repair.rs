//! A local search that completes lightly constrained boards of any width in about linear time.
//!
//! It follows Sosič and Gu: give each row its own column, mostly without conflicts, then swap
//! columns to mend the rest. It proves nothing when it gives up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::Diagonals;
use crate::board::{Board, BoardError, Square};

const TRIES_PER_ROW: usize = 64;
const MOST_SWAPS: usize = 200_000;

struct Repair<'a> {
    board: &'a Board,
    queens: Vec<Square>,
    diagonals: Diagonals,
    /// Of the queens in any conflict, at least one is listed here.
    suspects: Vec<usize>,
    random: fastrand::Rng,
}

/// The queens that complete `board`, if a bounded effort finds them.
pub(super) fn complete(
    board: &Board,
    seed: u64,
    stop: &AtomicBool,
    nodes: &mut u64,
) -> Result<Option<Vec<Square>>, BoardError> {
    let (rows, columns) = board.free_rows_and_columns();
    let queens: Vec<_> = rows.into_iter().zip(columns).map(|(r, c)| Square::new(r, c)).collect();
    let (count, random) = (queens.len(), fastrand::Rng::with_seed(seed));
    let diagonals = Diagonals::of(board);
    let mut repair = Repair { board, queens, diagonals, suspects: Vec::new(), random };
    for step in 0..count + MOST_SWAPS {
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        if step < count {
            repair.put_down(step);
        } else if !repair.mend() {
            return Ok(Some(repair.queens));
        }
        *nodes += 1;
    }
    Ok(None)
}

impl Repair<'_> {
    /// The conflicts that a new queen on `square` would have.
    fn cost(&self, square: Square) -> u32 {
        self.diagonals.through(square) + u32::from(self.board.is_blocked(square))
    }

    fn swap_columns(&mut self, a: usize, b: usize) {
        (self.queens[a].column, self.queens[b].column) =
            (self.queens[b].column, self.queens[a].column);
    }

    /// Puts a queen down in one of the columns that the later ones hold, safely if it can.
    fn put_down(&mut self, queen: usize) {
        for _ in 0..TRIES_PER_ROW {
            let other = self.random.usize(queen..self.queens.len());
            self.swap_columns(queen, other);
            if self.cost(self.queens[queen]) == 0 {
                break;
            }
        }
        if self.drop_queen(queen) > 0 {
            self.suspects.push(queen);
        }
    }

    fn drop_queen(&mut self, queen: usize) -> u32 {
        let cost = self.cost(self.queens[queen]);
        self.diagonals.add(self.queens[queen], 1);
        cost
    }

    fn lift_queen(&mut self, queen: usize) -> u32 {
        self.diagonals.add(self.queens[queen], -1);
        self.cost(self.queens[queen])
    }

    /// Swaps the columns of two queens, and says whether that left no more conflicts than before.
    fn exchange(&mut self, a: usize, b: usize) -> bool {
        let before = self.lift_queen(a) + self.lift_queen(b);
        self.swap_columns(a, b);
        self.drop_queen(a) + self.drop_queen(b) <= before
    }

    /// Clears one suspect, or tries one swap for it. False once no suspect is left.
    fn mend(&mut self) -> bool {
        let Some(place) = self.random.choice(0..self.suspects.len()) else { return false };
        let queen = self.suspects[place];
        let other = self.random.usize(..self.queens.len());
        self.lift_queen(queen);
        if self.drop_queen(queen) == 0 {
            self.suspects.swap_remove(place);
        } else if other != queen {
            if self.exchange(queen, other) {
                self.suspects.push(other);
            } else {
                self.exchange(queen, other);
            }
        }
        true
    }
}
