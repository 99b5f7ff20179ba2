//! Which sets of odd columns a unit needs counts for, and where each count is kept.

use super::units::{Rim, Whites};
use crate::bits::bits;

/// A set of odd columns: bit j is column 2j + 1.
pub(super) type Columns = u16;

/// The sets of odd columns that give one colour's placements any weight.
#[derive(Default)]
pub(super) struct Targets {
    /// For each set of columns, its cell, or one of the two marks below.
    cells: Vec<u16>,
    len: usize,
}

/// The set has too few columns, but more can make it a target.
const ON_THE_WAY: u16 = u16::MAX - 1;
const UNWANTED: u16 = u16::MAX;

impl Targets {
    /// White's targets and black's, and the weight of each cell. Complementary sets, which are the
    /// ones that make solutions, have the same cell.
    pub(super) fn both(rim: Rim, whites: Whites, queens: usize) -> ([Self; 2], Vec<u8>) {
        let all = (1 << (rim.size / 2)) - 1;
        let (mut sets, mut weights) = (Vec::new(), Vec::new());
        for set in subsets(all, queens) {
            let columns = bits(set.into()).map(|half| 2 << (2 * half)).sum();
            let weight = rim.transposition(whites, columns);
            if weight > 0 {
                sets.push(set);
                weights.push(weight as u8);
            }
        }
        ([0, all].map(|flip| Self::new(all, sets.iter().map(|&set| set ^ flip))), weights)
    }

    /// The `sets`, of columns among `all`, with their cells in that order.
    pub(super) fn new(all: u32, sets: impl ExactSizeIterator<Item = u32>) -> Self {
        let (mut cells, len) = (vec![UNWANTED; all as usize + 1], sets.len());
        sets.zip(0..).for_each(|(set, cell)| cells[set as usize] = cell);
        for column in bits(all.into()) {
            for pair in cells.chunks_exact_mut(2 << column) {
                let (without, with) = pair.split_at_mut(1 << column);
                for (without, with) in without.iter_mut().zip(with) {
                    *without = (*without).min((*with).max(ON_THE_WAY));
                }
            }
        }
        Self { cells, len }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Whether the set is a target, or a part of one.
    #[inline(always)]
    pub(super) fn wants(&self, set: Columns) -> bool {
        self.cells[usize::from(set)] != UNWANTED
    }

    #[inline(always)]
    pub(super) fn cell(&self, set: Columns) -> Option<usize> {
        Some(self.cells[usize::from(set)]).filter(|&cell| cell < ON_THE_WAY).map(usize::from)
    }
}

/// The subsets of `of` that have `size` members, in ascending order.
pub(super) fn subsets(of: u32, size: usize) -> impl Iterator<Item = u32> {
    let next = move |&set: &u32| (set != of).then(|| set.wrapping_sub(of) & of);
    std::iter::successors(Some(0), next).filter(move |set| set.count_ones() as usize == size)
}
