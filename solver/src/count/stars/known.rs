//! Quick counts for the self-test, which take the paths of large units. Tests hold them to the oracle.

use std::sync::atomic::AtomicBool;

use super::colour::{Colour, Tables};
use super::cover::Star;
use super::reach::Reach;
use super::tactics::Tactics;
use super::targets::Targets;
use super::units::{EVEN, Rim};
use crate::count::lanes::Lanes;
use crate::count::method::KnownCount;

/// A unit whose stars have several members, its id and its value.
pub(super) const UNIT: (Rim, u64, u64) = (Rim { size: 13, height: 4 }, 197, 24);

/// White's placements on a board 30 wide, with these rows and these columns.
pub(super) const ROWS: u32 = 0b11_1100_1100_0011_0000_1100_1100_1111;
pub(super) const COLUMNS: u32 = 0b11_1100_0011_1100_0011_0000_1111_0011;
pub(super) const PLACEMENTS: u64 = 6600;

/// Counts those placements. That is one cell of a large unit, and needs long lists and far columns.
pub(super) fn long_lists<L: Lanes>(tables: &mut Tables<L>) -> KnownCount {
    let odd_columns = (0..15).map(|half| (COLUMNS >> (2 * half + 1) & 1) << half).sum();
    let colour = Colour {
        size: 30,
        even_columns: COLUMNS & EVEN,
        stars: &[Star { core: vec![17, 11, 7, 23, 3, 27], tips: vec![1 << 1 | 1 << 29] }],
        targets: &Targets::new(0x7FFF, 8, [odd_columns].into_iter()),
        reach: &Reach::new(30, 12),
        tactics: Tactics::USUAL,
        stop: &AtomicBool::new(false),
    };
    let mut counts = [0];
    let counted = tables.count(&colour, ROWS & EVEN, &mut counts).map(|()| counts[0].into());
    KnownCount { case: "a cell of N = 30 by stars".into(), expected: PLACEMENTS, counted }
}
