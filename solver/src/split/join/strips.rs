//! Outer placements, kept apart by the lane that will count them.

use fearless_simd::prelude::*;

use super::{MAX_LANES, SLICED_ROWS};
use crate::kernel::{Lanes, count_true, load, nonzero};

/// The placements that fit one lane of a plane.
pub(super) const BLOCK: usize = 16;

/// For each of the last rows and each square in it, the placements that leave that square open:
/// bit i of a lane stands for the ith of a block of placements from that lane's strip.
pub(super) type Planes<V> = [[V; 16]; SLICED_ROWS];

/// For each lane a strip of placements, each given by the squares that it leaves in some rows.
///
/// A strip's first row ends in zeros, so vectors that overhang it find only dead placements.
#[derive(Default)]
pub(super) struct Strips {
    /// `stride` words for each row of each strip.
    words: Vec<u16>,
    stride: usize,
    rows: usize,
    lens: [usize; MAX_LANES],
}

impl Strips {
    /// Empties the strips, and gives each room for `capacity` placements.
    pub(super) fn reset<L: Lanes>(&mut self, rows: usize, capacity: usize) {
        // An odd number of cache lines, so that the rows spread over the cache.
        self.stride = ((capacity.div_ceil(MAX_LANES) + 1) | 1) * MAX_LANES;
        self.rows = rows;
        self.lens.fill(0);
        let words = L::u16s::LEN * rows * self.stride;
        if self.words.len() < words {
            self.words = vec![0; words];
        }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, lane: usize, open: impl Iterator<Item = u16>) {
        let at = lane * self.rows * self.stride + self.lens[lane];
        open.enumerate().for_each(|(row, open)| self.words[at + row * self.stride] = open);
        self.lens[lane] += 1;
    }

    /// Ends each strip.
    #[inline(always)]
    pub(super) fn seal<L: Lanes>(&mut self) {
        for lane in 0..L::u16s::LEN {
            let end = lane * self.rows * self.stride + self.lens[lane];
            self.words[end..][..MAX_LANES].fill(0);
        }
    }

    #[inline(always)]
    pub(super) fn longest(&self) -> usize {
        self.lens.iter().copied().max().unwrap_or(0)
    }

    /// Keeps the placements of `from` that leave some of the squares `open` in every row, and
    /// drops the first row.
    pub(super) fn filter<L: Lanes>(&mut self, lanes: L, from: &Self, open: &[u16]) {
        lanes.vectorize(
            #[inline(always)]
            || match open.len() {
                // The last filters do most of the work, and are unrolled.
                5 => self.filter_rows(lanes, from, &open[..5]),
                6 => self.filter_rows(lanes, from, &open[..6]),
                _ => self.filter_rows(lanes, from, open),
            },
        );
    }

    #[inline(always)]
    fn filter_rows<L: Lanes>(&mut self, lanes: L, from: &Self, open: &[u16]) {
        let rows = open.len();
        self.reset::<L>(rows - 1, from.longest());
        let (from_stride, stride) = (from.stride, self.stride);
        for lane in 0..L::u16s::LEN {
            let source = &from.words[lane * rows * from_stride..][..rows * from_stride];
            let target = &mut self.words[lane * (rows - 1) * stride..][..(rows - 1) * stride];
            let (mut at, mut len) = (0, 0);
            while at < from.lens[lane] {
                let mut least = load(lanes, &source[at..]) & open[0];
                for row in 1..rows {
                    least = least.min(load(lanes, &source[row * from_stride + at..]) & open[row]);
                }
                let live = nonzero(lanes, least);
                for row in 1..rows {
                    let values = load(lanes, &source[row * from_stride + at..]);
                    lanes.pack(values, live, &mut target[(row - 1) * stride + len..]);
                }
                (at, len) = (at + L::u16s::LEN, len + count_true(live));
            }
            self.lens[lane] = len;
        }
        self.seal::<L>();
    }

    /// Turns the `block`th block of every strip on its side.
    #[inline(always)]
    pub(super) fn slice<L: Lanes>(&self, lanes: L, block: usize, planes: &mut Planes<L::u16s>) {
        let mut blocks = [[[0; BLOCK]; MAX_LANES]; SLICED_ROWS];
        for lane in 0..L::u16s::LEN {
            let at = lane * SLICED_ROWS * self.stride + self.lens[lane].min(block * BLOCK);
            for (row, blocks) in blocks.iter_mut().enumerate() {
                blocks[lane].copy_from_slice(&self.words[at + row * self.stride..][..BLOCK]);
            }
        }
        for (planes, blocks) in planes.iter_mut().zip(&blocks) {
            *planes = transpose(lanes, blocks.as_flattened());
        }
    }
}

/// Moves bit `square` of `words[16 * lane + i]` to bit `i` of that lane of vector `square`.
#[inline(always)]
fn transpose<L: Lanes>(lanes: L, words: &[u16]) -> [L::u16s; 16] {
    let mut vectors = [L::u16s::splat(lanes, 0); 16];
    for (at, vector) in vectors.iter_mut().enumerate() {
        *vector = load(lanes, &words[at * L::u16s::LEN..]);
    }
    // Each deal moves one bit of `i` from a word's lane to its vector's number.
    let mut vectors = deal::<L>(deal::<L>(deal::<L>(deal::<L>(vectors))));
    swap_bits::<L>(&mut vectors, 8, 0x00FF);
    swap_bits::<L>(&mut vectors, 4, 0x0F0F);
    swap_bits::<L>(&mut vectors, 2, 0x3333);
    swap_bits::<L>(&mut vectors, 1, 0x5555);
    vectors
}

/// Puts the words in even places before those in odd places.
#[inline(always)]
fn deal<L: Lanes>(vectors: [L::u16s; 16]) -> [L::u16s; 16] {
    let mut dealt = vectors;
    for pair in 0..8 {
        (dealt[pair], dealt[pair + 8]) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
    }
    dealt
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
