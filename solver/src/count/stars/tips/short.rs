//! Counts the tips for a list that would leave most of a plane empty.
//!
//! Here each member of the star has a lane, with 16 placements for each of its two rows. So one
//! AND serves eight members, and no sum crosses the lanes.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8};

use super::super::list::Halves;
use super::super::targets::Ending;
use super::group::Group;
use super::planes::exchange;

/// The placements that are taken at once.
pub(super) const CHUNK: usize = 16;

/// `list` must be padded to whole chunks.
pub(super) fn count<S: Simd>(simd: S, group: &mut Group, list: Halves, endings: &[Ending]) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let mut columns = [u16x16::splat(simd, 0); 16];
            for (falling, rising) in list[0].as_chunks().0.iter().zip(list[1].as_chunks().0) {
                find_open(simd, group, [falling, rising], &mut columns);
                for &ending in endings {
                    let [left, right] = ending.columns();
                    let (left, right): (u32x8<S>, u32x8<S>) =
                        (columns[left].bitcast(), columns[right].bitcast());
                    // With one column's rows swapped, each row meets the other.
                    let both = left & ((right << 16) | (right >> 16));
                    group.counts.add(simd, both.count_ones(), ending);
                }
            }
        },
    );
}

/// Writes, for each column, member and row, a bit for each placement that leaves the square open.
#[inline(always)]
fn find_open<S: Simd>(
    simd: S,
    group: &Group,
    [falling, rising]: [&[u32; CHUNK]; 2],
    open: &mut [u16x16<S>; 16],
) {
    for placement in 0..CHUNK {
        let falling = u32x8::splat(simd, falling[placement]);
        let rising = u32x8::splat(simd, rising[placement]);
        let mut rows = [falling; 2];
        for (row, [first_falling, first_rising]) in group.diagonals.iter().enumerate() {
            rows[row] = (falling >> (u32x8::load_array_ref(simd, first_falling) & 31))
                & (rising >> (u32x8::load_array_ref(simd, first_rising) & 31));
        }
        open[placement] = ((rows[0] & 0xFFFF) | (rows[1] << 16)).bitcast();
    }
    exchange(open, 8, 0x00FF);
    exchange(open, 4, 0x0F0F);
    exchange(open, 2, 0x3333);
    exchange(open, 1, 0x5555);
}
