//! Counts the ways to add a star's last two queens to the placements of a list.
//!
//! The list is turned on its side, so that each square of the tips' rows has a *plane*: a bit for
//! each placement that leaves the square open. The placements that allow two queens are then the
//! set bits in the AND of two planes, unless the two attack each other.

mod group;
mod long;
mod planes;
mod short;

use self::group::{Group, TOGETHER};
use self::planes::MOST_VECTORS;
pub(super) use self::planes::Planes;
use super::cover::Star;
use super::list::Lists;
use super::placement::RowDiagonals;
use super::targets::{Columns, Ending};
use crate::bits::bits;
use crate::count::lanes::Lanes;

/// A placement adds to a cell at most once for each order of the two columns.
const MOST_ADDED: u64 = 2;

/// A star, and what has been counted for it.
#[derive(Default)]
pub(super) struct Tips {
    /// The rows in which any member has a tip.
    rows: Vec<RowDiagonals>,
    groups: Vec<Group>,
    /// No cell holds more than this.
    pub(super) bound: u64,
}

impl Tips {
    pub(super) fn reset(&mut self, size: usize, star: &Star, targets: usize) {
        let rows = star.tips.iter().fold(0, |all, tips| all | tips);
        self.rows = bits(rows.into()).map(|row| RowDiagonals::inner(size, row)).collect();
        self.groups.resize_with(star.tips.len().div_ceil(TOGETHER), Group::default);
        for (group, members) in self.groups.iter_mut().zip(star.tips.chunks(TOGETHER)) {
            group.reset(size, rows, members, targets);
        }
        self.bound = 0;
    }

    /// Copies out a member's count for each target.
    pub(super) fn read(&self, member: usize, counts: &mut [u32]) {
        self.groups[member / TOGETHER].read(member % TOGETHER, counts);
    }

    /// Adds the counts of a list that would leave most of a plane empty.
    #[inline(always)]
    pub(super) fn count_short<L: Lanes>(&mut self, lanes: L, list: &mut Lists, endings: &[Ending]) {
        self.bound += MOST_ADDED * list.len() as u64;
        list.pad(short::CHUNK);
        for group in &mut self.groups {
            short::count(lanes, group, list.get(0..list.len()), endings);
        }
    }

    /// Adds the counts of a longer list, whose queens leave the odd columns `free`.
    #[inline(always)]
    pub(super) fn count_long<L: Lanes>(
        &mut self,
        planes: &mut Planes<L>,
        list: &mut Lists,
        free: Columns,
        endings: &[Ending],
    ) {
        self.bound += MOST_ADDED * list.len() as u64;
        let width = Planes::<L>::PLACEMENTS;
        list.pad(width);
        let (mut start, end) = (0, list.len() / width);
        for parts_left in (1..=end.div_ceil(MOST_VECTORS)).rev() {
            let vectors = (end - start).div_ceil(parts_left);
            planes.slice(list.get(start * width..(start + vectors) * width));
            match vectors {
                1 => self.count_sliced::<L, 1>(planes, free, endings),
                2 => self.count_sliced::<L, 2>(planes, free, endings),
                3 => self.count_sliced::<L, 3>(planes, free, endings),
                4 => self.count_sliced::<L, 4>(planes, free, endings),
                5 => self.count_sliced::<L, 5>(planes, free, endings),
                _ => self.count_sliced::<L, MOST_VECTORS>(planes, free, endings),
            }
            start += vectors;
        }
    }

    fn count_sliced<L: Lanes, const VECTORS: usize>(
        &mut self,
        planes: &mut Planes<L>,
        free: Columns,
        endings: &[Ending],
    ) {
        let (lanes, squares) = (planes.lanes, planes.squares::<VECTORS>(&self.rows, free));
        for group in &mut self.groups {
            long::count::<L, VECTORS>(lanes, group, squares, endings);
        }
    }
}
