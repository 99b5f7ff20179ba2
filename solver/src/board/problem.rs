//! What is to be counted: a board, as the open squares of each row.

use crate::bits::low_bits;

/// A board on which to count placements of queens, one in each row.
///
/// Rows and columns count from 0, and bit `c` of a row's mask is set where column `c` is open.
/// A placed queen is a row with one open square.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    rows: Vec<u64>,
}

/// The board is wider than a [`Problem`] can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a board {size} wide is too large to count: the limit is 32 for an empty board, \
     and 64 with placed queens or blocked squares"
)]
pub struct TooWide {
    pub(crate) size: usize,
}

impl Problem {
    /// The widest board: a row's mask has 64 bits.
    pub const MAX_SIZE: usize = 64;

    /// The board of `size` rows on which every square is open.
    pub fn empty(size: usize) -> Result<Self, TooWide> {
        if size > Self::MAX_SIZE {
            return Err(TooWide { size });
        }
        Self::from_rows(vec![u64::MAX; size])
    }

    /// The board with these masks, row 0 first. Bits beyond the last column are ignored.
    pub fn from_rows(mut rows: Vec<u64>) -> Result<Self, TooWide> {
        let size = rows.len();
        if size > Self::MAX_SIZE {
            return Err(TooWide { size });
        }
        rows.iter_mut().for_each(|row| *row &= low_bits(size));
        Ok(Self { rows })
    }

    /// N: the number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.rows.len()
    }

    /// The open squares of each row.
    pub fn rows(&self) -> &[u64] {
        &self.rows
    }

    /// Whether any square is closed. Symmetry is used only where none is.
    pub fn is_constrained(&self) -> bool {
        self.rows.iter().any(|&row| row != low_bits(self.size()))
    }
}
