//! Some members of a star, whose counts are summed and stored together.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::super::placement::RowDiagonals;
use super::super::targets::Ending;

/// The most members in a group.
pub(super) const TOGETHER: usize = 8;

/// A word for each member. Those beyond the last member mean nothing.
type Words = [u32; TOGETHER];

#[derive(Default)]
pub(super) struct Group {
    /// For each member, the numbers of its upper row and its lower one among the star's.
    pub(super) rows: Vec<[u8; 2]>,
    /// For the upper rows and the lower ones, the first falling diagonals and the first rising ones.
    pub(super) diagonals: [[Words; 2]; 2],
    pub(super) counts: Counts,
}

#[derive(Default)]
pub(super) struct Counts {
    /// By the gap between two columns: 0 for a member whose tips would attack each other there,
    /// and all ones for the others.
    apart: [Words; 16],
    /// By the target.
    cells: Vec<Words>,
}

impl Group {
    /// Starts on the members with these tips. `all` has the rows of every tip of the star.
    pub(super) fn reset(&mut self, size: usize, all: u32, members: &[u32], targets: usize) {
        self.rows.clear();
        self.counts.apart = [[u32::MAX; _]; _];
        self.counts.cells.clear();
        self.counts.cells.resize(targets, [0; _]);
        for (member, tips) in members.iter().enumerate() {
            let rows = [tips.trailing_zeros(), tips.ilog2()].map(|row| row as usize);
            self.rows.push(rows.map(|row| (all % (1 << row)).count_ones() as u8));
            self.counts.apart[(rows[1] - rows[0]) / 2][member] = 0;
            for ([falling, rising], row) in self.diagonals.iter_mut().zip(rows) {
                [falling[member], rising[member]] =
                    RowDiagonals::inner(size, row).first.map(|first| first as u32 % 32);
            }
        }
    }

    /// Copies out a member's count for each target.
    pub(super) fn read(&self, member: usize, counts: &mut [u32]) {
        counts.iter_mut().zip(&self.counts.cells).for_each(|(count, cell)| *count = cell[member]);
    }
}

impl Counts {
    /// Adds each member's count, unless its tips attack each other in the ending's columns.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, counts: u32x8<S>, ending: Ending) {
        let counts = counts & u32x8::load_array_ref(simd, &self.apart[ending.gap()]);
        let cell = &mut self.cells[usize::from(ending.cell)];
        (u32x8::load_array_ref(simd, cell) + counts).store_array(cell);
    }
}
