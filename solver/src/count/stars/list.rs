//! Lists of placements, and the filter that adds a queen to those that have room for it.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::placement::{Placement, RowDiagonals};
use super::targets::Columns;
use crate::bits::bits;
use crate::count::lanes::{Lanes, count_true, load};

/// How far beyond its last result a filter may write, since it stores whole vectors.
pub(super) const OVERHANG: usize = 16;

/// The words in a cache line.
const LINE: usize = 16;

/// Pads a list. It leaves no diagonal free, so it counts for nothing.
const DEAD: u32 = 0;

/// Placements, as one array of their falling diagonals and one of their rising ones.
pub(super) type Halves<'a> = [&'a [u32]; 2];

/// Lists that lie end to end.
#[derive(Default)]
pub(super) struct Lists {
    /// Two halves, each with room for `capacity` words.
    words: Vec<u32>,
    /// Where the first half starts. That is at the start of a cache line, and so is the second.
    start: usize,
    capacity: usize,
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
        let (falling, rising) = self.words[self.start..].split_at(self.capacity);
        [&falling[list.clone()], &rising[list]]
    }

    /// Room for at least `more` placements at the end.
    #[inline(always)]
    fn room(&mut self, more: usize) -> [&mut [u32]; 2] {
        if self.len + more > self.capacity {
            self.grow(more);
        }
        let (falling, rising) = self.words[self.start..].split_at_mut(self.capacity);
        [&mut falling[self.len..], &mut rising[self.len..self.capacity]]
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        let capacity = (self.len + self.len / 4 + more).next_multiple_of(LINE);
        let words = vec![DEAD; 2 * capacity + LINE];
        let start = (words.as_ptr().addr() / size_of::<u32>()).wrapping_neg() % LINE;
        let old = std::mem::replace(self, Self { words, start, capacity, len: 0 });
        self.add(old.get(0..old.len));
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

    /// Adds the placements on the columns `set` whose queen in `row` is in one of the columns `last`.
    /// `places` says where `parents` has the list for each set that lacks one column.
    #[inline(always)]
    pub(super) fn add_children<L: Lanes>(
        &mut self,
        lanes: L,
        parents: &Self,
        places: &[Range<u32>],
        row: RowDiagonals,
        set: Columns,
        last: Columns,
    ) {
        let place = |column: usize| &places[usize::from(set & !(1 << column))];
        let most: usize = bits(last.into()).map(|column| place(column).len()).sum();
        let [falling, rising] = self.room(most + OVERHANG);
        let mut found = 0;
        for column in bits(last.into()) {
            let from = parents.get(place(column).start as usize..place(column).end as usize);
            found = filter(lanes, from, Square::new(row, column), [falling, rising], found);
        }
        self.len += found;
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

/// Writes to `to`, from `end` on, the placements of `from` that leave `square` open, each with a
/// queen on it, and returns the new end. `from` must be padded to whole vectors.
#[inline(always)]
pub(super) fn filter<L: Lanes>(
    lanes: L,
    from: Halves,
    Square(square): Square,
    [to_falling, to_rising]: [&mut [u32]; 2],
    mut end: usize,
) -> usize {
    let width = L::u32s::LEN;
    // With equal lengths, one check of bounds serves both halves.
    let to_rising = &mut to_rising[..to_falling.len()];
    let taken = [L::u32s::splat(lanes, 1 << square[0]), L::u32s::splat(lanes, 1 << square[1])];
    let up = [L::u32s::splat(lanes, 31 - square[0]), L::u32s::splat(lanes, 31 - square[1])];
    for (falling, rising) in from[0].chunks_exact(width).zip(from[1].chunks_exact(width)) {
        let (falling, rising) = (load(lanes, falling), load(lanes, rising));
        // The square's two diagonals meet in the sign bit.
        let both: L::i32s = ((falling << up[0]) & (rising << up[1])).bitcast();
        let is_open = both.simd_lt(0);
        lanes.pack(falling ^ taken[0], is_open, &mut to_falling[end..end + width]);
        lanes.pack(rising ^ taken[1], is_open, &mut to_rising[end..end + width]);
        end += count_true(is_open);
    }
    end
}
