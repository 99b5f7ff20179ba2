//! Turns a part of a list on its side, into a plane for each square.

use fearless_simd::prelude::*;

use super::super::list::Halves;
use super::super::placement::RowDiagonals;
use super::super::targets::Columns;
use crate::bits::bits;
use crate::count::lanes::{Bytewise, Lanes, load};

/// The most vectors in a plane. A byte can then hold the bit counts of two planes, as
/// [`Bytewise::sum_bytes`] needs them.
pub(super) const MOST_VECTORS: usize = 6;

/// A bit for each placement. Only the counted bits of each byte are used.
pub(super) type Plane<L> = [<L as Simd>::u8s; MOST_VECTORS];

/// The planes of the odd columns in each of the tips' rows.
pub(super) type Squares<L> = [[Plane<L>; 16]; 16];

pub(in super::super) struct Planes<L: Lanes> {
    pub(super) lanes: L,
    diagonals: Box<[Plane<L>; 64]>,
    squares: Box<Squares<L>>,
}

impl<L: Lanes> Planes<L> {
    /// The placements in one vector of a plane.
    pub(super) const PLACEMENTS: usize = L::u8s::LEN * L::COUNTED_BITS;

    pub(in super::super) fn new(lanes: L) -> Self {
        let plane = [L::u8s::splat(lanes, 0); _];
        Self { lanes, diagonals: Box::new([plane; _]), squares: Box::new([[plane; _]; _]) }
    }

    /// Makes the plane of each diagonal, for whole vectors of placements.
    pub(super) fn slice(&mut self, list: Halves) {
        let (lanes, diagonals) = (self.lanes, self.diagonals.as_chunks_mut::<32>().0);
        lanes.vectorize(
            #[inline(always)]
            move || {
                for half in 0..2 {
                    for vector in 0..(list[half].len() / Self::PLACEMENTS).min(MOST_VECTORS) {
                        let words = &list[half][vector * Self::PLACEMENTS..][..Self::PLACEMENTS];
                        slice_vector(lanes, words, &mut diagonals[half], vector);
                    }
                }
            },
        );
    }

    /// Makes the plane of each square in these rows and columns from those of its two diagonals.
    pub(super) fn squares<const VECTORS: usize>(
        &mut self,
        rows: &[RowDiagonals],
        columns: Columns,
    ) -> &Squares<L> {
        let (diagonals, squares) = (&*self.diagonals, &mut *self.squares);
        self.lanes.vectorize(
            #[inline(always)]
            move || {
                for column in bits(columns.into()) {
                    for (number, row) in rows.iter().enumerate() {
                        let falling = &diagonals[(row.first[0] + column) % 64];
                        let rising = &diagonals[(row.first[1] + column) % 64];
                        let square = &mut squares[number % 16][column % 16];
                        for vector in 0..VECTORS {
                            square[vector] = falling[vector] & rising[vector];
                        }
                    }
                }
            },
        );
        &self.squares
    }
}

/// Transposes one half of a vector's worth of placements, first by bytes and then by the bits in each byte.
#[inline(always)]
fn slice_vector<L: Lanes>(lanes: L, words: &[u32], diagonals: &mut [Plane<L>; 32], vector: usize) {
    let (width, counted) = (L::u32s::LEN, <L as Bytewise>::COUNTED_BITS);
    let mut by_place = [[L::u8s::splat(lanes, 0); 4]; 8];
    for bit in 0..counted {
        let words = &words[4 * bit * width..];
        let (first, second) = (load(lanes, words), load(lanes, &words[width..]));
        let (third, fourth) = (load(lanes, &words[2 * width..]), load(lanes, &words[3 * width..]));
        by_place[bit] = lanes.bytes_by_place([first, second, third, fourth]);
    }
    for (place, diagonals) in diagonals.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut planes = [L::u16s::splat(lanes, 0); 8];
        for bit in 0..counted {
            planes[bit] = L::u16s::from_bytes(by_place[bit][place]);
        }
        exchange(&mut planes[..counted], 1, 0x5555);
        exchange(&mut planes[..counted], 2, 0x3333);
        if counted == 8 {
            exchange(&mut planes, 4, 0x0F0F);
        } else {
            for bit in 0..4 {
                (planes[bit], planes[bit + 4]) =
                    (planes[bit] & 0x0F0F, (planes[bit] >> 4) & 0x0F0F);
            }
        }
        for bit in 0..8 {
            diagonals[bit][vector] = planes[bit].to_bytes();
        }
    }
}

/// One step of transposing a matrix of bits: it exchanges the bit of value `step` in a vector's
/// number with the same bit of a bit's number. `lower_bits` are those whose number lacks it.
#[inline(always)]
pub(super) fn exchange<S: Simd, V: SimdInt<S, Element = u16>>(
    vectors: &mut [V],
    step: usize,
    lower_bits: u16,
) {
    for pair in 0..vectors.len() / 2 {
        let at = pair / step * 2 * step + pair % step;
        let differing = ((vectors[at] >> step as u32) ^ vectors[at + step]) & lower_bits;
        vectors[at + step] ^= differing;
        vectors[at] ^= differing << step as u32;
    }
}
