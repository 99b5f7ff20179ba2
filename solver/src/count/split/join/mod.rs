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

mod planes;
mod strips;
mod walk;

use std::array;
use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use self::strips::Strips;
use self::walk::{LastRows, Walk};
use super::colour::{Colour, SLICED_ROWS};
use super::halves::{Half, STEPS};
use super::layout::Request;
use crate::CountError;
use crate::bits::bits;
use crate::count::lanes::Lanes;
use crate::count::search::{Rows, Search};

/// The 16-bit lanes of the widest vector.
pub(super) const MAX_LANES: usize = 32;

/// How often a join may be halved. It bounds the sum of a cell over the portions, below 2^28.
const MAX_CUTS: usize = 12;

pub(super) struct Join<L: Lanes> {
    lanes: L,
    /// The outer placements that the inner queens so far allow, by the rows left beyond the sliced.
    strips: Vec<Strips>,
    walk: Walk<L>,
    table: Vec<L::u16s>,
}

impl<L: Lanes> Join<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self { lanes, strips: Vec::new(), walk: Walk::new(lanes), table: Vec::new() }
    }

    /// Hands `sink` tables that add up to the number of placements of `colour`, with a lane for
    /// each of white's `outers` and a vector for each index of the colour's inner columns.
    pub(super) fn run(
        &mut self,
        search: &mut Search<u16>,
        colour: &Colour,
        outers: &[Half],
        Request { tactics, stop, .. }: Request,
        mut sink: impl FnMut(&[L::u16s]),
    ) -> Result<(), CountError> {
        let rows = colour.len() - colour.outer;
        self.strips.extend((SLICED_ROWS + self.strips.len()..=rows).map(Strips::new));
        let mut portions =
            vec![(0, outers.iter().flat_map(|outer| colour.root(outer)).collect::<Vec<_>>())];
        while let Some((cuts, roots)) = portions.pop() {
            if self.list(search, colour, &roots, tactics.placements, stop)?
                && self.fill(colour, stop)? < tactics.cell
            {
                sink(&self.table);
            } else if cuts < MAX_CUTS {
                portions.extend(halve(colour, roots).map(|roots| (cuts + 1, roots)));
            } else {
                return Err(CountError::Overflow);
            }
        }
        Ok(())
    }

    /// Lists the outer placements on `roots`, unless they are more than `most`.
    fn list(
        &mut self,
        search: &mut Search<u16>,
        colour: &Colour,
        roots: &[u16],
        most: usize,
        stop: &AtomicBool,
    ) -> Result<bool, CountError> {
        let strips = &mut self.strips[colour.len() - colour.outer - SLICED_ROWS];
        strips.clear();
        let mut fits = true;
        let roots = roots.chunks(colour.len()).map(|root| root.iter().copied()).zip(0..);
        search.run(self.lanes, colour, colour.outer, roots, stop, &mut |boards| {
            fits = fits && strips.gather(boards, most);
        })?;
        strips.sort();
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
        let mut last_rows =
            LastRows { open: [0; _], attacks, columns: 0, index: 0, window: colour.window };
        self.descend(colour, &mut last_rows, &open, (0, 0), stop)?;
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

    /// Fills the last inner rows, in which the earlier queens, with these columns, leave `open`.
    fn descend(
        &mut self,
        colour: &Colour,
        last_rows: &mut LastRows,
        open: &[u16],
        (columns, index): (u16, usize),
        stop: &AtomicBool,
    ) -> Result<(), CountError> {
        CountError::check(stop)?;
        if let Ok(open) = open.try_into() {
            (last_rows.open, last_rows.columns, last_rows.index) = (open, columns, index);
            self.walk.run(&self.strips[0], last_rows, &mut self.table);
            return Ok(());
        }
        let row = colour.len() - open.len();
        let mut left = [0; 16];
        let left = &mut left[..open.len() - 1];
        for column in bits(open[0].into()) {
            let queen = 1 << column;
            for (later, left) in (1..).zip(left.iter_mut()) {
                *left = open[later] & !colour.attack(row, row + later).of(queen);
            }
            let placed = (columns | queen, index + usize::from(STEPS[column]));
            let reach = left.iter().fold(placed.0, |reach, open| reach | open);
            if left.contains(&0) || !colour.window.meets(placed.0, reach) {
                continue;
            }
            let (fewer, more) = self.strips.split_at_mut(open.len() - SLICED_ROWS);
            let kept = &mut fewer[left.len() - SLICED_ROWS];
            kept.filter(self.lanes, &more[0], queen);
            if kept.len() > 0 {
                self.descend(colour, last_rows, left, placed, stop)?;
            }
        }
        Ok(())
    }
}

/// Deals the squares of each root's first undecided outer row alternately into two roots.
fn halve(colour: &Colour, roots: Vec<u16>) -> [Vec<u16>; 2] {
    let mut halves = [roots.clone(), roots];
    let [one, other] = &mut halves;
    for (one, other) in one.chunks_mut(colour.len()).zip(other.chunks_mut(colour.len())) {
        // With no such row, the first root takes the only placement, and the second is dead.
        let row = one[..colour.outer].iter().position(|open| open.count_ones() > 1).unwrap_or(0);
        if colour.outer > 0 {
            one[row] = bits(one[row].into()).step_by(2).map(|column| 1 << column).sum();
        }
        other[row] &= !one[row];
    }
    halves
}
