//! The rows of one colour, in the order in which they are filled.

use super::halves::{Half, STEPS, width};
use super::join::SLICED_ROWS;
use crate::bits::bits;
use crate::kernel::{Attack, Rows};
use crate::problem::low_bits;

/// A queen of a given colour and row stands in columns of one parity, so 16 bits hold its squares.
#[derive(Clone, Copy)]
struct Row {
    number: usize,
    parity: usize,
}

/// One colour of a unit. Its outer rows come first, and then its inner ones.
pub(super) struct Colour {
    /// `None` pads the inner rows to the number that a join needs. Such a row has one open square,
    /// from which a queen attacks nothing and adds nothing to an index.
    rows: Vec<Option<Row>>,
    /// The number of outer rows.
    pub(super) outer: usize,
    pub(super) queens: usize,
    pub(super) inner_width: usize,
    black: bool,
    outer_width: usize,
}

impl Colour {
    /// White and black, for these white rows. Columns of parity `outer` are the outer ones.
    pub(super) fn both(size: usize, white: u64, outer: usize) -> [Self; 2] {
        [Self::new(size, white, false, outer), Self::new(size, white ^ low_bits(size), true, outer)]
    }

    fn new(size: usize, set: u64, black: bool, outer_parity: usize) -> Self {
        let row = |number| Row { number, parity: (number + usize::from(black)) % 2 };
        let mut rows: Vec<Option<Row>> = Vec::with_capacity(size + SLICED_ROWS);
        rows.extend(bits(set).map(|number| Some(row(number))));
        let is_inner = |row: Row| row.parity != outer_parity;
        // Central rows have the longest diagonals, so they kill boards soonest.
        rows.sort_by_key(|row| row.map(|row| (is_inner(row), (2 * row.number + 1).abs_diff(size))));
        let queens = rows.len();
        let outer = rows.iter().flatten().filter(|&&row| !is_inner(row)).count();
        rows.splice(outer..outer, (queens..outer + SLICED_ROWS).map(|_| None));
        let (outer_width, inner_width) = (width(size, outer_parity), width(size, 1 - outer_parity));
        Self { rows, outer, queens, inner_width, black, outer_width }
    }

    /// The open squares of each row, when white's outer queens take the columns `outer`.
    pub(super) fn root(&self, outer: &Half) -> impl Iterator<Item = u16> {
        let outer = self.share(outer.set, self.outer_width);
        (0..self.len()).map(move |row| if row < self.outer { outer } else { self.open(row) })
    }

    /// The squares of an inner row.
    pub(super) fn open(&self, row: usize) -> u16 {
        self.rows[row].map_or(1, |_| low_bits(self.inner_width) as u16)
    }

    /// The index of this colour's inner columns, when white's are `inner`.
    #[inline(always)]
    pub(super) fn index(&self, inner: &Half) -> usize {
        let all: u16 = STEPS[..self.inner_width].iter().sum();
        usize::from(if self.black { all - inner.index } else { inner.index })
    }

    /// The tag that a search gives this colour's inner columns, when white's are `inner`.
    pub(super) fn tag(&self, inner: &Half) -> usize {
        usize::from(self.share(inner.set, self.inner_width)) & low_bits(self.tag_bits()) as usize
    }

    /// The sets all have the same size, so the other columns imply the last.
    pub(super) fn tag_bits(&self) -> usize {
        self.inner_width.saturating_sub(1)
    }

    fn share(&self, whites: u16, width: usize) -> u16 {
        if self.black { whites ^ low_bits(width) as u16 } else { whites }
    }
}

impl Rows for Colour {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn attack(&self, row: usize, later: usize) -> Attack {
        let (Some(from), Some(to)) = (self.rows[row], self.rows[later]) else {
            return Attack::NONE;
        };
        // Column 2j + from.parity ± distance is bit j ± (distance ± lean) / 2 of the other row.
        let distance = from.number.abs_diff(to.number);
        let up = (distance + from.parity - to.parity) / 2;
        Attack::new(up, distance - up, from.parity == to.parity)
    }

    fn tagged(&self, row: usize) -> u64 {
        if row >= self.outer && self.rows[row].is_some() { low_bits(self.tag_bits()) } else { 0 }
    }
}
