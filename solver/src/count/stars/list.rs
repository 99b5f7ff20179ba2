//! Lists of placements, and the filter that adds a queen to those that have room for it.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::placement::{Placement, RowDiagonals};
use crate::count::lanes::{Lanes, count_true, load};

/// The most placements that a filter takes at once.
pub(super) const PART: usize = 1024;

/// The room that a filter needs for its results, since vectors overhang their end.
pub(super) const ROOM: usize = PART + 16;

/// Pads a list. It leaves no diagonal free, so it counts for nothing.
const DEAD: u32 = 0;

/// Placements, as one array of their falling diagonals and one of their rising ones.
pub(super) type Halves<'a> = [&'a [u32]; 2];

/// Lists that lie end to end.
#[derive(Default)]
pub(super) struct Lists {
    /// Beyond `len`, these are room for more.
    halves: [Vec<u32>; 2],
    len: usize,
}

impl Lists {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub(super) fn get(&self, list: Range<usize>) -> Halves<'_> {
        [&self.halves[0][list.clone()], &self.halves[1][list]]
    }

    /// Room for at least `more` placements at the end.
    #[inline(always)]
    fn room(&mut self, more: usize) -> [&mut [u32]; 2] {
        if self.len + more > self.halves[0].len() {
            self.grow(more);
        }
        let [falling, rising] = &mut self.halves;
        [&mut falling[self.len..], &mut rising[self.len..]]
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.halves.iter_mut().for_each(|half| half.resize(self.len + self.len / 4 + more, DEAD));
    }

    pub(super) fn set(&mut self, placements: &[Placement]) {
        self.clear();
        let [falling, rising] = self.room(placements.len());
        for ((falling, rising), &placement) in falling.iter_mut().zip(rising).zip(placements) {
            (*falling, *rising) = (placement as u32, (placement >> 32) as u32);
        }
        self.len = placements.len();
    }

    #[inline(always)]
    pub(super) fn add(&mut self, from: Halves) {
        for (to, from) in self.room(from[0].len()).into_iter().zip(from) {
            to[..from.len()].copy_from_slice(from);
        }
        self.len += from[0].len();
    }

    /// Adds the placements of `from` that leave `square` open, each with a queen on it.
    #[inline(always)]
    pub(super) fn add_filtered<L: Lanes>(&mut self, lanes: L, from: Halves, square: Square) {
        for part in parts(from) {
            self.len += filter(lanes, part, square, self.room(ROOM));
        }
    }

    /// Pads the length to a multiple of `step`.
    #[inline(always)]
    pub(super) fn pad(&mut self, step: usize) {
        for half in self.room(step) {
            half[..step].fill(DEAD);
        }
        self.len = self.len.next_multiple_of(step);
    }
}

/// The numbers of a square's falling diagonal and of its rising one.
#[derive(Clone, Copy)]
pub(super) struct Square([u32; 2]);

impl Square {
    #[inline(always)]
    pub(super) fn new(row: RowDiagonals, column: usize) -> Self {
        Self(row.first.map(|first| (first + column) as u32 % 32))
    }
}

/// Cuts a list into parts that a filter can take.
#[inline(always)]
pub(super) fn parts(list: Halves<'_>) -> impl Iterator<Item = Halves<'_>> {
    list[0].chunks(PART).zip(list[1].chunks(PART)).map(Halves::from)
}

/// Writes to `to` the placements of `part` that leave `square` open, each with a queen on it, and
/// returns their number. `part` must be padded to whole vectors, and `to` must have [`ROOM`].
#[inline(always)]
pub(super) fn filter<L: Lanes>(
    lanes: L,
    part: Halves,
    Square(square): Square,
    to: [&mut [u32]; 2],
) -> usize {
    let [to_falling, to_rising] = to;
    let (to_falling, to_rising) = (&mut to_falling[..ROOM], &mut to_rising[..ROOM]);
    let taken = [L::u32s::splat(lanes, 1 << square[0]), L::u32s::splat(lanes, 1 << square[1])];
    let mut found = 0;
    for (falling, rising) in
        part[0].chunks_exact(L::u32s::LEN).zip(part[1].chunks_exact(L::u32s::LEN))
    {
        let (falling, rising) = (load(lanes, falling), load(lanes, rising));
        let is_open = ((!falling & taken[0]) | (!rising & taken[1])).simd_eq(0);
        // The remainder changes nothing, and shows the compiler that no other check is needed.
        lanes.pack(falling ^ taken[0], is_open, &mut to_falling[found % PART..]);
        lanes.pack(rising ^ taken[1], is_open, &mut to_rising[found % PART..]);
        found += count_true(is_open);
    }
    found
}
