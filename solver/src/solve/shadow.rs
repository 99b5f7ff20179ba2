//! The state of a search that fills the rows from the top down.

use crate::board::Piece;

/// The squares of the next row that the pieces above it attack, along each kind of line.
#[derive(Clone, Copy, Default)]
pub(super) struct Shadow {
    pub(super) columns: u64,
    majors: u64,
    minors: u64,
}

impl Shadow {
    /// Those of the `open` squares that no piece attacks.
    pub(super) fn leaves(self, open: u64) -> u64 {
        open & !(self.columns | self.majors | self.minors)
    }

    /// The shadow on the row below, once a piece stands on `square`, which is a single bit.
    pub(super) fn below(self, square: u64, piece: Piece) -> Self {
        let diagonal = if piece == Piece::Queen { square } else { 0 };
        Self {
            columns: self.columns | square,
            majors: (self.majors | diagonal) << 1,
            minors: (self.minors | diagonal) >> 1,
        }
    }
}
