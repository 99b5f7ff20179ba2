//! A solution that depends on a seed, so that each student of a class can have their own.

use std::sync::atomic::AtomicBool;

use super::Found;
use crate::board::{Board, BoardError, Piece, Problem};

/// With so few rows to fill, a board's solutions are listed in milliseconds, or are too many.
const LISTED_ROWS: usize = 12;
const MOST_LISTED: usize = 50_000;

impl Board {
    /// [`Board::find`], with the same solution for the same `seed`, and others for other seeds.
    ///
    /// With up to 12 rows to fill and 50,000 solutions, consecutive seeds take every solution once
    /// before any comes again. Other boards are searched in a random order, where two seeds can
    /// meet by chance. The board may be 10,000,000 wide.
    pub fn find_seeded(
        &self,
        piece: Piece,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Found, BoardError> {
        if self.size() > Problem::MAX_SIZE.min(self.pieces().len() + LISTED_ROWS) {
            return self.search(piece, Some(seed), stop);
        }
        let mut solutions = self.solutions(piece)?;
        let listed = std::iter::from_fn(|| solutions.next_unless(stop).transpose());
        let mut all: Vec<Board> = listed.take(MOST_LISTED + 1).collect::<Result<_, _>>()?;
        if all.len() > MOST_LISTED {
            return self.search(piece, Some(seed), stop);
        }
        // Neighbours in the list differ only in their last rows.
        fastrand::Rng::with_seed(0).shuffle(&mut all);
        let solution = seed.checked_rem(all.len() as u64).map(|at| all.swap_remove(at as usize));
        Ok(Found { nodes: solution.as_ref().map_or(0, |board| board.size() as u64), solution })
    }
}
