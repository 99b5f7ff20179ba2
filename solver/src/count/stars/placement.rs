//! A placement of one colour's queens, kept as the diagonals that it leaves free.

use std::sync::atomic::AtomicBool;

use crate::bits::bits;
use crate::count::CountError;

/// The low 32 bits are the colour's falling diagonals, and the high 32 its rising ones. A colour
/// has every second diagonal, so that is room for a board 32 wide.
pub(super) type Placement = u64;

/// The empty board.
const ALL_FREE: Placement = u64::MAX;

/// The diagonals of one row's squares in the columns of one parity. Both numbers rise by one from
/// each such column to the next, so a shift of a placement gives the whole row.
#[derive(Clone, Copy, Default)]
pub(super) struct RowDiagonals {
    /// The bits of the two diagonals through the row's first square.
    pub(super) first: [usize; 2],
}

impl RowDiagonals {
    /// For the even columns, in which outer queens stand.
    fn outer(size: usize, row: usize) -> Self {
        Self { first: [(size - 1 - row) / 2, 32 + row / 2] }
    }

    /// For the odd columns, in which inner queens stand.
    pub(super) fn inner(size: usize, row: usize) -> Self {
        Self { first: [(size - row) / 2, 32 + row.div_ceil(2)] }
    }

    /// The diagonals that a queen takes on the row's square number `square`.
    #[inline(always)]
    pub(super) fn taken_by(self, square: usize) -> u64 {
        (1 << self.first[0] | 1 << self.first[1]) << square
    }

    /// The row's squares that `placement` leaves open. Bits beyond the last square mean nothing.
    #[inline(always)]
    pub(super) fn open(self, placement: Placement) -> u16 {
        (placement >> self.first[0] & placement >> self.first[1]) as u16
    }
}

/// Hands `sink` every placement of one queen in each of `rows` and each of the even `columns`, in
/// lists of at most `most`.
pub(super) fn list_outer(
    size: usize,
    (rows, columns): (u32, u32),
    most: usize,
    stop: &AtomicBool,
    sink: &mut dyn FnMut(&[Placement]) -> Result<(), CountError>,
) -> Result<(), CountError> {
    // Queens in central rows attack the most squares, so dead ends show soonest if those go first.
    let mut numbers: Vec<usize> = bits(rows.into()).collect();
    numbers.sort_by_key(|row| (2 * row + 1).abs_diff(size));
    let rows: Vec<_> = numbers.into_iter().map(|row| RowDiagonals::outer(size, row)).collect();
    let squares = bits(columns.into()).map(|column| 1 << (column / 2)).sum();
    let mut lister = Lister { list: Vec::new(), most, stop, sink };
    lister.place(&rows, squares, ALL_FREE)?;
    (lister.sink)(&lister.list)
}

struct Lister<'a> {
    list: Vec<Placement>,
    most: usize,
    stop: &'a AtomicBool,
    sink: &'a mut dyn FnMut(&[Placement]) -> Result<(), CountError>,
}

impl Lister<'_> {
    fn place(
        &mut self,
        rows: &[RowDiagonals],
        squares: u16,
        so_far: Placement,
    ) -> Result<(), CountError> {
        let Some((row, later)) = rows.split_first() else {
            if self.list.len() == self.most {
                (self.sink)(&self.list)?;
                self.list.clear();
            }
            self.list.push(so_far);
            return Ok(());
        };
        CountError::check(self.stop)?;
        for square in bits((squares & row.open(so_far)).into()) {
            let (left, placed) = (squares & !(1 << square), so_far & !row.taken_by(square));
            if later.first().is_none_or(|next| left & next.open(placed) != 0) {
                self.place(later, left, placed)?;
            }
        }
        Ok(())
    }
}
