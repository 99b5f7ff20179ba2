//! Turns strips of placements on their side, so that a placement is one bit.

use fearless_simd::prelude::*;

use super::strips::{CAPACITY, Strips};
use super::{MAX_LANES, SLICED_ROWS};
use crate::count::lanes::{Lanes, load};

/// The placements that fit one lane.
const BLOCK: usize = 16;

/// For each of the last rows and each square in it, the placements that leave that square open.
/// Bit i of a lane stands for the ith placement in one block of that lane's strip.
pub(super) type Planes<V> = [[V; 16]; SLICED_ROWS];

/// The number of blocks in the longest strip.
#[inline(always)]
pub(super) fn blocks(strips: &Strips) -> usize {
    let bounds = strips.bounds();
    (0..MAX_LANES).fold(0, |most, lane| most.max(bounds[lane + 1] - bounds[lane])).div_ceil(BLOCK)
}

/// Makes the planes of the `block`th block of every strip.
#[inline(always)]
pub(super) fn slice<L: Lanes>(
    lanes: L,
    strips: &Strips,
    block: usize,
    planes: &mut Planes<L::u16s>,
) {
    let (bounds, width) = (strips.bounds(), L::u16s::LEN);
    let (mut starts, mut lens) = ([0; MAX_LANES], [0; MAX_LANES]);
    for lane in 0..width {
        starts[lane] = bounds[lane + 1].min(bounds[lane] + block * BLOCK);
        lens[lane] = (bounds[lane + 1] - starts[lane]).min(BLOCK);
    }
    for (planes, row) in planes.iter_mut().zip(&strips.rows()[..SLICED_ROWS]) {
        let block =
            |lane: usize| row[starts[lane] % CAPACITY..].first_chunk().expect("it is padded");
        *planes = transpose_bits::<L>(lanes.transpose_blocks(block));
    }
    // A strip that ends within this block was read past its end, so its lane has bits that belong
    // to the next strip. Clearing them in the first row is enough, because each count is an AND of
    // one plane from each row.
    let mut own = [0; MAX_LANES];
    for lane in 0..width {
        own[lane] = ((1u32 << lens[lane]) - 1) as u16;
    }
    for plane in &mut planes[0] {
        *plane &= load(lanes, &own);
    }
}

/// In each lane, moves bit `square` of vector `i` to bit `i` of vector `square`.
#[inline(always)]
fn transpose_bits<L: Lanes>(mut vectors: [L::u16s; 16]) -> [L::u16s; 16] {
    swap_bits::<L>(&mut vectors, 8, 0x00FF);
    swap_bits::<L>(&mut vectors, 4, 0x0F0F);
    swap_bits::<L>(&mut vectors, 2, 0x3333);
    swap_bits::<L>(&mut vectors, 1, 0x5555);
    vectors
}

/// Swaps one bit, of value `step`, between the number of a vector and the number of a bit in it.
#[inline(always)]
fn swap_bits<L: Lanes>(vectors: &mut [L::u16s; 16], step: usize, low: u16) {
    for pair in 0..8 {
        let at = pair / step * 2 * step + pair % step;
        let (one, other) = (vectors[at], vectors[at + step]);
        vectors[at] = (one & low) | ((other << step as u32) & !low);
        vectors[at + step] = ((one >> step as u32) & low) | (other & !low);
    }
}
