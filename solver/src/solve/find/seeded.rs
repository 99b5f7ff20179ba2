//! A solution that depends on a seed, so that each student of a class can have their own.

use std::sync::atomic::AtomicBool;

use super::Found;
use crate::board::{Board, BoardError, Piece, Problem};

/// With so few rows to fill, a board's solutions are listed in a blink, or are too many.
const LISTED_ROWS: usize = 14;
const MOST_LISTED: u64 = 400_000;
/// Neighbours in the list differ only in their last rows, so seeds take long steps through it. A
/// prime that is larger than the list comes to every place once.
const STRIDE: u64 = 2_654_435_761;

impl Board {
    /// [`Board::find`], with the same solution for the same `seed`, and others for other seeds.
    ///
    /// With up to 64 columns, 14 rows to fill and 400,000 solutions, consecutive seeds take every
    /// solution once before any comes again. Other boards are searched in a random order, where
    /// two seeds can meet by chance. The board may be 10,000,000 wide.
    pub fn find_seeded(
        &self,
        piece: Piece,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Found, BoardError> {
        if self.size() > Problem::MAX_SIZE.min(self.pieces().len() + LISTED_ROWS) {
            return self.search(piece, Some(seed), stop);
        }
        let (mut counted, mut count) = (self.solutions(piece)?, 0);
        while count <= MOST_LISTED && counted.next_unless(stop)?.is_some() {
            count += 1;
        }
        if !(1..=MOST_LISTED).contains(&count) {
            return self.search(piece, Some(seed), stop);
        }
        let mut solutions = self.solutions(piece)?;
        for _ in 0..(seed % count + 1) * STRIDE % count {
            solutions.next_unless(stop)?;
        }
        Ok(Found { solution: solutions.next_unless(stop)?, nodes: self.size() as u64 })
    }
}
