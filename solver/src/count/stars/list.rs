//! A list of placements, and the filter that picks those with room for a queen on a given square.
//!
//! Only about one placement in six leaves a square open. So a list is first read once for a whole
//! row, to note in bits which placements leave each square open. A filter then touches only those.

use fearless_simd::prelude::*;

use super::placement::{DEAD, Placement, RowDiagonals};
use super::post::{PACKET, SLACK};
use crate::count::lanes::{Lanes, Window};

/// The placements that one word of bits stands for.
const WORD: usize = 64;

/// The placements that are copied in one step, whether or not all of them are needed.
const STRIDE: usize = 16;

#[derive(Default)]
pub(super) struct List {
    /// Beyond `len`, this has room for padding.
    placements: Vec<Placement>,
    len: usize,
}

impl List {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    /// Room for `more` placements at the end.
    #[inline(always)]
    fn room(&mut self, more: usize) -> &mut [Placement] {
        if self.len + more > self.placements.len() {
            self.placements.resize(2 * (self.len + more), DEAD);
        }
        &mut self.placements[self.len..][..more]
    }

    pub(super) fn set(&mut self, placements: &[Placement]) {
        self.clear();
        self.room(placements.len()).copy_from_slice(placements);
        self.len = placements.len();
    }

    /// Adds the first `len` of `placements`, each with one more queen, which has `taken` diagonals.
    #[inline(always)]
    pub(super) fn add<L: Lanes>(
        &mut self,
        lanes: L,
        len: usize,
        placements: &[Placement],
        taken: u64,
    ) {
        let room = self.room(len + STRIDE - 1).as_chunks_mut::<STRIDE>().0;
        for (to, from) in room.iter_mut().zip(placements.as_chunks::<STRIDE>().0) {
            for (to, from) in to.chunks_exact_mut(L::u64s::LEN).zip(from.chunks_exact(L::u64s::LEN))
            {
                (L::u64s::from_slice(lanes, from) & !taken).store_slice(to);
            }
        }
        self.len += len;
    }

    /// The placements, and dead ones after them up to a multiple of `step`.
    #[inline(always)]
    pub(super) fn padded(&mut self, step: usize) -> &[Placement] {
        self.room(step).fill(DEAD);
        &self.placements[..self.len.next_multiple_of(step)]
    }

    /// The list in parts that fit a packet.
    #[inline(always)]
    pub(super) fn parts(&mut self) -> impl Iterator<Item = Part<'_>> {
        self.room(WORD + SLACK)[..WORD].fill(DEAD);
        (0..self.len).step_by(PACKET).map(|start| Part {
            placements: &self.placements[start..],
            words: (self.len - start).min(PACKET).div_ceil(WORD),
        })
    }
}

/// Some of a list.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    /// From the part's start to beyond the end of the list.
    placements: &'a [Placement],
    words: usize,
}

/// For one row and one part of a list: by the square, the placements that leave it open.
#[derive(Default)]
pub(super) struct Openings([[[u8; WORD / 8]; PACKET / WORD]; 16]);

impl Openings {
    #[inline(always)]
    pub(super) fn note<L: Lanes>(&mut self, lanes: L, part: Part, row: RowDiagonals) {
        let width = L::u8s::LEN;
        let vectors = part.placements[..part.words * WORD].chunks_exact(width);
        for (at, placements) in (0..PACKET / width).zip(vectors) {
            let halves = row.open_in_bytes(lanes, placements);
            for (squares, mut bytes) in self.0.chunks_exact_mut(8).zip(halves) {
                // Each doubling brings the next square to the sign bit.
                for square in squares.iter_mut().rev() {
                    let signs = bytes.cast_signed().simd_lt(0).to_bitmask().to_le_bytes();
                    square.as_flattened_mut()[at * width / 8..][..width / 8]
                        .copy_from_slice(&signs[..width / 8]);
                    bytes += bytes;
                }
            }
        }
    }

    /// How many placements leave the square open.
    #[inline(always)]
    pub(super) fn count(&self, part: Part, square: usize) -> usize {
        let mut count = 0;
        for &word in &self.0[square][..part.words] {
            count += u64::from_le_bytes(word).count_ones() as usize;
        }
        count
    }

    /// Copies those placements to the start of `to`, which needs some slack after them.
    #[inline(always)]
    pub(super) fn copy<L: Lanes>(
        &self,
        lanes: L,
        part: Part,
        square: usize,
        mut to: &mut [Placement],
    ) {
        let mut from = part.placements;
        for &word in &self.0[square][..part.words] {
            let word = u64::from_le_bytes(word);
            let window: &Window = from.first_chunk().expect("a list has slack");
            lanes.select(word, window, to.first_chunk_mut().expect("a packet has slack"));
            (from, to) = (&from[WORD..], &mut to[word.count_ones() as usize..]);
        }
    }
}
