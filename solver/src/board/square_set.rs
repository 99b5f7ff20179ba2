//! A set of squares at eight bytes each, so that boards millions wide stay small.

use std::fmt;

use super::Square;

/// Holds squares of a board only, whose rows and columns fit 32 bits.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct SquareSet {
    sorted: Vec<u64>,
}

fn pack(square: Square) -> u64 {
    (square.row as u64) << 32 | square.column as u64
}

impl SquareSet {
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = Square> + Clone {
        self.sorted.iter().map(|&key| Square::new((key >> 32) as usize, key as u32 as usize))
    }

    pub(super) fn contains(&self, square: Square) -> bool {
        self.sorted.binary_search(&pack(square)).is_ok()
    }

    pub(super) fn toggle(&mut self, square: Square) {
        match self.sorted.binary_search(&pack(square)) {
            Ok(at) => drop(self.sorted.remove(at)),
            Err(at) => self.sorted.insert(at, pack(square)),
        }
    }

    pub(super) fn extend(&mut self, squares: impl Iterator<Item = Square>) {
        self.sorted.extend(squares.map(pack));
        if !self.sorted.is_sorted_by(|a, b| a < b) {
            self.sorted.sort_unstable();
            self.sorted.dedup();
        }
    }
}

impl fmt::Debug for SquareSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(|square| (square.row, square.column))).finish()
    }
}
