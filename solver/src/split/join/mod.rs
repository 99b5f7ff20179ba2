//! Counts one colour's placements by their columns, without visiting them one by one.
//!
//! A placement of a colour is an outer placement and an inner one that share no diagonal. Each
//! lane of a vector gets one outer column set, and the search lists that set's outer placements,
//! as the squares that they leave open in the inner rows. The inner rows are then filled once for
//! all lanes, and each inner placement adds to its column set's cell the number of outer placements
//! that allow it. With one bit for each outer placement, that number is a count of bits.
//!
//! Each inner queen rules out about two in three outer placements, so after all of them hardly a
//! bit would be set. The first inner queens therefore filter the lists instead, and only the last
//! four rows are done in bits.

mod strips;
mod walk;

use std::array;
use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use self::strips::Strips;
use self::walk::{Ending, Walk};
use super::colour::Colour;
use super::halves::{Half, STEPS};
use crate::CountError;
use crate::bits::bits;
use crate::kernel::{Lanes, Rows, Search};

/// The inner rows that are done in bits.
pub(super) const SLICED_ROWS: usize = 4;

/// The 16-bit lanes of the widest vector.
pub(super) const MAX_LANES: usize = 32;

/// The most pieces that a join is cut into. It bounds the sum of a cell over them, below 2^28.
const MAX_PIECES: usize = 1 << 12;

/// What one piece of a join may reach. A piece that does not fit is done again as two.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// Outer placements in one lane, which bounds the memory.
    pub(crate) placements: usize,
    /// Cells saturate, so this or more in any of them means that it may have lost some.
    pub(crate) cell: u16,
}

impl Limits {
    pub(crate) const USUAL: Self = Self { placements: 6000, cell: u16::MAX };
}

/// Every `of`th outer placement of each lane, starting at `first`. `of` is a power of two.
#[derive(Clone, Copy)]
struct Piece {
    first: usize,
    of: usize,
}

pub(super) struct Join<L: Lanes> {
    lanes: L,
    /// The outer placements that the first 0, 1, 2, ... inner queens allow.
    strips: Vec<Strips>,
    walk: Walk<L>,
    table: Vec<L::u16s>,
}

impl<L: Lanes> Join<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self { lanes, strips: Vec::new(), walk: Walk::new(), table: Vec::new() }
    }

    /// Hands `sink` tables that add up to the number of placements of `colour`, with a lane for
    /// each of white's `outers` and a vector for each index of the colour's inner columns.
    pub(super) fn run(
        &mut self,
        search: &mut Search<u16>,
        colour: &Colour,
        outers: &[Half],
        limits: Limits,
        stop: &AtomicBool,
        mut sink: impl FnMut(&[L::u16s]),
    ) -> Result<(), CountError> {
        let depths = colour.len() - colour.outer - SLICED_ROWS + 1;
        self.strips.resize_with(depths.max(self.strips.len()), Strips::default);
        let mut pieces = vec![Piece { first: 0, of: 1 }];
        while let Some(piece @ Piece { first, of }) = pieces.pop() {
            if self.list(search, colour, outers, piece, limits.placements, stop)?
                && self.fill(colour, stop)? < limits.cell
            {
                sink(&self.table);
            } else if of < MAX_PIECES {
                pieces.extend([first, first + of].map(|first| Piece { first, of: 2 * of }));
            } else {
                return Err(CountError::Overflow);
            }
        }
        Ok(())
    }

    /// Lists a piece of the outer placements, and tells whether no lane has more than `most`.
    fn list(
        &mut self,
        search: &mut Search<u16>,
        colour: &Colour,
        outers: &[Half],
        piece: Piece,
        most: usize,
        stop: &AtomicBool,
    ) -> Result<bool, CountError> {
        let (strips, rows) = (&mut self.strips[0], colour.len() - colour.outer);
        let most = (1..=colour.outer).fold(1, |orders, queens| most.min(orders * queens));
        strips.reset::<L>(rows, most);
        let (mut seen, mut fits) = ([0; MAX_LANES], true);
        let roots = outers.iter().zip(0..).map(|(outer, lane)| (colour.root(outer), lane));
        search.run(self.lanes, colour, colour.outer, roots, stop, &mut |boards| {
            let fields: [&[u16]; 16] = array::from_fn(|row| boards.row(row.min(rows)));
            for (board, &lane) in boards.tags().iter().enumerate() {
                let seen = &mut seen[usize::from(lane)];
                if *seen & (piece.of - 1) == piece.first {
                    fits &= *seen < most * piece.of;
                    if fits {
                        strips.push(lane.into(), fields[..rows].iter().map(|field| field[board]));
                    }
                }
                *seen += 1;
            }
        })?;
        strips.seal::<L>();
        Ok(fits)
    }

    /// Fills the table from the listed placements, and returns its greatest cell.
    fn fill(&mut self, colour: &Colour, stop: &AtomicBool) -> Result<u16, CountError> {
        let zero = L::u16s::splat(self.lanes, 0);
        let steps = STEPS[..colour.inner_width].iter().rev().take(colour.queens - colour.outer);
        self.table.clear();
        self.table.resize(usize::from(steps.sum::<u16>()) + 1, zero);
        let last = colour.len() - SLICED_ROWS;
        let attacks =
            array::from_fn(|row| array::from_fn(|to| colour.attack(last + row, last + to)));
        let open: Vec<u16> = (colour.outer..colour.len()).map(|row| colour.open(row)).collect();
        self.descend(colour, &mut Ending { open: [0; _], attacks, index: 0 }, &open, 0, stop)?;
        Ok(self.lanes.vectorize(
            #[inline(always)]
            || {
                let mut greatest = zero;
                for &cells in &self.table {
                    greatest = greatest.max(cells);
                }
                greatest.as_slice().iter().copied().max().unwrap_or(0)
            },
        ))
    }

    /// Fills the last inner rows, in which the earlier inner queens leave `open`.
    fn descend(
        &mut self,
        colour: &Colour,
        ending: &mut Ending,
        open: &[u16],
        index: usize,
        stop: &AtomicBool,
    ) -> Result<(), CountError> {
        CountError::check(stop)?;
        let row = colour.len() - open.len();
        let depth = row - colour.outer;
        if let Ok(open) = open.try_into() {
            (ending.open, ending.index) = (open, index);
            self.walk.run(self.lanes, &self.strips[depth], ending, &mut self.table);
            return Ok(());
        }
        let mut left = [0; 16];
        let left = &mut left[..open.len()];
        for column in bits(open[0].into()) {
            left[0] = 1 << column;
            for later in 1..open.len() {
                left[later] = open[later] & !colour.attack(row, row + later).of(1 << column);
            }
            let (above, below) = self.strips.split_at_mut(depth + 1);
            below[0].filter(self.lanes, &above[depth], left);
            if below[0].longest() > 0 {
                self.descend(colour, ending, &left[1..], index + usize::from(STEPS[column]), stop)?;
            }
        }
        Ok(())
    }
}
