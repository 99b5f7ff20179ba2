//! Outer placements, in the order of the lanes that will count them.

use fearless_simd::prelude::*;

use super::MAX_LANES;
use crate::count::lanes::{Lanes, load, nonzero};
use crate::count::search::Boards;

/// The most placements that fit. Indices are reduced modulo this power of two, which changes none
/// of them, and shows the compiler that they need no other check.
pub(super) const CAPACITY: usize = 1 << 18;

/// A word for each placement. Vectors overhang the end, and the rest of the padding keeps the
/// rows out of each other's cache sets.
type Row = [u16; CAPACITY + 9 * MAX_LANES];

/// A list of placements, each given by the squares that it leaves open in some rows.
/// It is cut into one strip for each lane.
pub(super) struct Strips {
    /// The rows and a spare one. Memory is touched only as far as the list reaches.
    words: Vec<u16>,
    rows: usize,
    /// Where each strip starts, and then where the last one ends.
    bounds: [usize; MAX_LANES + 1],
    /// While the list is gathered, each placement's lane. While it is filtered, for each vector the
    /// lanes that it kept, and then how many those before it kept.
    notes: Vec<u32>,
}

impl Strips {
    pub(super) fn new(rows: usize) -> Self {
        let words = vec![0; (rows + 1) * size_of::<Row>() / 2];
        Self { words, rows, bounds: [0; _], notes: Vec::new() }
    }

    /// Starts a new list, to be gathered and then sorted.
    pub(super) fn clear(&mut self) {
        self.notes.clear();
    }

    /// Adds the boards whose tags are their lanes, unless the list would be longer than `most`.
    pub(super) fn gather(&mut self, boards: &Boards<u16>, most: usize) -> bool {
        let (start, lanes) = (self.notes.len(), boards.tags());
        let fits = start + lanes.len() <= most.min(CAPACITY - 1);
        if fits {
            self.notes.extend(lanes.iter().map(|&lane| u32::from(lane)));
            for (row, words) in rows_mut(&mut self.words)[1..].iter_mut().enumerate() {
                words[start..][..lanes.len()].copy_from_slice(boards.row(row));
            }
        }
        fits
    }

    /// Sorts what was gathered by lane, moving each row into the place of the one before.
    pub(super) fn sort(&mut self) {
        let mut next = [0; MAX_LANES];
        self.notes.iter().for_each(|&lane| next[lane as usize % MAX_LANES] += 1);
        for (lane, next) in next.iter_mut().enumerate() {
            self.bounds[lane + 1] = self.bounds[lane] + *next as usize;
            *next = self.bounds[lane] as u32;
        }
        for note in &mut self.notes {
            let next = &mut next[*note as usize % MAX_LANES];
            (*note, *next) = (*next, *next + 1);
        }
        for row in 0..self.rows {
            let rows = rows_mut(&mut self.words).get_disjoint_mut([row, row + 1]);
            let [to, from] = rows.expect("there is a spare row");
            self.notes.iter().zip(from).for_each(|(&at, word)| to[at as usize % CAPACITY] = *word);
        }
    }

    /// Keeps the placements of `from` that leave `queen` open in their first row, and drops that row.
    pub(super) fn filter<L: Lanes>(&mut self, lanes: L, from: &Self, queen: u16) {
        lanes.vectorize(
            #[inline(always)]
            move || match self.rows {
                // The last filters do most of the work, and are unrolled.
                4 => self.filter_rows(lanes, from, queen, 4),
                5 => self.filter_rows(lanes, from, queen, 5),
                rows => self.filter_rows(lanes, from, queen, rows),
            },
        );
    }

    #[inline(always)]
    fn filter_rows<L: Lanes>(&mut self, lanes: L, from: &Self, queen: u16, rows: usize) {
        let width = L::u16s::LEN;
        let (source, target) = (&from.rows()[..=rows], &mut rows_mut(&mut self.words)[..rows]);
        let vectors = from.len() / width + 1;
        self.notes.resize(self.notes.len().max(2 * vectors), 0);
        let notes = &mut self.notes.as_chunks_mut::<2>().0[..vectors];
        let mut len = 0;
        for (vector, note) in notes.iter_mut().enumerate() {
            let at = vector * width % CAPACITY;
            let keep = nonzero(lanes, load(lanes, &source[0][at..]) & queen);
            for row in 0..rows {
                let open = load(lanes, &source[row + 1][at..]);
                lanes.pack(open, keep, &mut target[row][len as usize % CAPACITY..]);
            }
            *note = [keep.to_bitmask() as u32, len];
            len += note[0].count_ones();
        }
        for (bound, &old) in self.bounds.iter_mut().zip(&from.bounds) {
            let [kept, before] = notes[old / width];
            *bound = (before + (kept & !(u32::MAX << (old % width))).count_ones()) as usize;
        }
    }

    pub(super) fn len(&self) -> usize {
        self.bounds[MAX_LANES]
    }

    /// Where each strip starts, and then where the last one ends.
    pub(super) fn bounds(&self) -> &[usize; MAX_LANES + 1] {
        &self.bounds
    }

    #[inline(always)]
    pub(super) fn rows(&self) -> &[Row] {
        self.words.as_chunks().0
    }
}

#[inline(always)]
fn rows_mut(words: &mut [u16]) -> &mut [Row] {
    words.as_chunks_mut().0
}
