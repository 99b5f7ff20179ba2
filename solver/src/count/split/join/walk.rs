//! Fills the last four rows in every way, and counts the outer placements that allow each.
//!
//! The placements that allow four squares are the AND of their four planes. The ANDs for the back
//! two rows are stored, and those for the front two stay in registers. So each way to fill the rows
//! costs an AND, a bit count and an add for every block of placements.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::SLICED_ROWS;
use super::planes::{self, Planes};
use super::strips::Strips;
use crate::bits::bits;
use crate::count::lanes::{Lanes, count_true, load, nonzero};
use crate::count::search::Attack;
use crate::count::split::halves::{STEPS, Window};

/// The most blocks that are counted at once. Each takes a register.
const MAX_BLOCKS: usize = 8;

/// The most pairs that are taken at once: a set of them is a `u64`.
const GROUP: usize = 64;

/// The last four rows, once the inner queens before them are placed.
pub(super) struct LastRows {
    pub(super) open: [u16; SLICED_ROWS],
    /// By the attacking row, and then the attacked one.
    pub(super) attacks: [[Attack; SLICED_ROWS]; SLICED_ROWS],
    /// The columns of the earlier queens.
    pub(super) columns: u16,
    /// The index of those columns.
    pub(super) index: usize,
    pub(super) window: Window,
}

pub(super) struct Walk<L: Lanes> {
    lanes: L,
    pairs: Pairs,
    fronts: Vec<Front>,
    planes: Vec<Planes<L::u16s>>,
    /// For each pair of a group and each block, the placements that allow the pair. A back end that
    /// counts four bits at a time has the low half of each byte there, and then the high halves.
    backs: Vec<L::u16s>,
}

impl<L: Lanes> Walk<L> {
    pub(super) fn new(lanes: L) -> Self {
        let pairs = Pairs { len: 0, queens: [[0; _]; _], steps: [0; _] };
        Self { lanes, pairs, fronts: Vec::new(), planes: Vec::new(), backs: Vec::new() }
    }

    /// Adds to `table`, by the index of the inner columns, the placements that allow each way to
    /// fill the last rows.
    pub(super) fn run(&mut self, strips: &Strips, last_rows: &LastRows, table: &mut [L::u16s]) {
        let lanes = self.lanes;
        let blocks = lanes.vectorize(
            #[inline(always)]
            || {
                self.pairs.list(lanes, last_rows);
                self.fronts.clear();
                for group in even_parts(self.pairs.len, GROUP) {
                    self.pairs.group(group).list_fronts(lanes, last_rows, &mut self.fronts);
                }
                if self.fronts.is_empty() { 0 } else { planes::blocks(strips) }
            },
        );
        for blocks in even_parts(blocks, MAX_BLOCKS) {
            macro_rules! by_blocks {
                ($($blocks:literal)*) => {
                    match self.slice(strips, blocks) {
                        $($blocks => self.count::<$blocks>(&mut table[last_rows.index..]),)*
                        _ => self.count::<MAX_BLOCKS>(&mut table[last_rows.index..]),
                    }
                };
            }
            by_blocks!(1 2 3 4 5 6 7);
        }
    }

    /// Makes the planes of these blocks, and returns how many they are.
    fn slice(&mut self, strips: &Strips, blocks: Range<usize>) -> usize {
        let (lanes, len) = (self.lanes, blocks.len());
        if self.planes.len() < len {
            let zero = L::u16s::splat(lanes, 0);
            self.planes.resize(len, [[zero; _]; _]);
            self.backs.resize(2 * GROUP * len, zero);
        }
        lanes.vectorize(
            #[inline(always)]
            || {
                for (planes, block) in self.planes.iter_mut().zip(blocks) {
                    planes::slice(lanes, strips, block, planes);
                }
            },
        );
        len
    }

    fn count<const BLOCKS: usize>(&mut self, table: &mut [L::u16s]) {
        let Self { lanes, pairs, fronts, planes, backs } = self;
        let planes = planes.first_chunk::<BLOCKS>().expect("the blocks are sliced");
        let backs = backs
            .as_chunks_mut()
            .0
            .as_chunks_mut()
            .0
            .first_chunk_mut()
            .expect("the blocks are sliced");
        let (token, mut fronts) = (*lanes, fronts.as_slice());
        for group in even_parts(pairs.len, GROUP) {
            let own = fronts.split_off(
                ..fronts.partition_point(|front| usize::from(front.group) == group.start),
            );
            let own = own.expect("the point is within the slice");
            let (group, backs, table) = (pairs.group(group), &mut *backs, &mut *table);
            lanes.vectorize(
                #[inline(always)]
                move || group.count::<L, BLOCKS>(token, own, planes, backs, table),
            );
        }
    }
}

/// A way to fill the front two rows, and the pairs of one group that go with it.
#[derive(Clone, Copy, Default)]
struct Front {
    columns: [u8; 2],
    /// What it adds to an index.
    step: u16,
    /// The group's first pair.
    group: u8,
    pairs: u64,
}

/// The ways to fill the back two rows. Vectors overhang the end.
struct Pairs {
    len: usize,
    /// For each of the two rows, the queen's bit in each pair.
    queens: [[u16; 256 + GROUP]; 2],
    /// What each pair adds to an index.
    steps: [u16; 256 + GROUP],
}

impl Pairs {
    #[inline(always)]
    fn list<L: Lanes>(&mut self, lanes: L, last_rows: &LastRows) {
        let squares: [u16; 32] = std::array::from_fn(|column| (1u32 << column) as u16);
        let steps: [u16; 32] = std::array::from_fn(|column| STEPS[column % 16]);
        let mut len = 0;
        for third in bits(last_rows.open[2].into()) {
            let open = last_rows.open[3] & !last_rows.attacks[2][3].of(1 << third);
            for at in (0..16).step_by(L::u16s::LEN) {
                let (squares, steps) = (load(lanes, &squares[at..]), load(lanes, &steps[at..]));
                let keep = nonzero(lanes, squares & open);
                self.queens[0][len..][..16].fill(1 << third);
                lanes.pack(squares, keep, &mut self.queens[1][len..]);
                lanes.pack(steps + STEPS[third], keep, &mut self.steps[len..]);
                len += count_true(keep);
            }
        }
        self.len = len;
    }

    #[inline(always)]
    fn group(&self, pairs: Range<usize>) -> Group<'_> {
        let [thirds, fourths, steps] = [&self.queens[0], &self.queens[1], &self.steps];
        Group {
            start: pairs.start,
            len: pairs.len(),
            thirds: thirds[pairs.start..].first_chunk().expect("there is room to overhang"),
            fourths: fourths[pairs.start..].first_chunk().expect("there is room to overhang"),
            steps: steps[pairs.start..].first_chunk().expect("there is room to overhang"),
        }
    }
}

/// Some of the [`Pairs`].
struct Group<'a> {
    start: usize,
    len: usize,
    thirds: &'a [u16; GROUP],
    fourths: &'a [u16; GROUP],
    steps: &'a [u16; GROUP],
}

impl Group<'_> {
    #[inline(always)]
    fn list_fronts<L: Lanes>(&self, lanes: L, last_rows: &LastRows, fronts: &mut Vec<Front>) {
        let mut second_allows = [0; 16];
        for second in bits(last_rows.open[1].into()) {
            second_allows[second] = self.allowed_by(lanes, last_rows, 1, second);
        }
        for first in bits(last_rows.open[0].into()) {
            let first_allows = self.allowed_by(lanes, last_rows, 0, first);
            for second in bits((last_rows.open[1] & !last_rows.attacks[0][1].of(1 << first)).into())
            {
                let mut pairs = first_allows & second_allows[second];
                if last_rows.window.is_narrow() {
                    pairs &= self.within(
                        lanes,
                        last_rows.window,
                        last_rows.columns | 1 << first | 1 << second,
                    );
                }
                let (columns, step) = ([first as u8, second as u8], STEPS[first] + STEPS[second]);
                fronts.push(Front { columns, step, group: self.start as u8, pairs });
                fronts.truncate(fronts.len() - usize::from(pairs == 0));
            }
        }
    }

    #[inline(always)]
    fn count<L: Lanes, const BLOCKS: usize>(
        &self,
        lanes: L,
        fronts: &[Front],
        planes: &[Planes<L::u16s>; BLOCKS],
        [backs, high_backs]: &mut [[[L::u16s; BLOCKS]; GROUP]; 2],
        table: &mut [L::u16s],
    ) {
        for (pair, back) in backs.iter_mut().enumerate().take(self.len) {
            let [third, fourth] = [self.thirds[pair], self.fourths[pair]].map(u16::trailing_zeros);
            *back = both::<L, BLOCKS>(planes, 2, third as usize, fourth as usize);
            if L::COUNTED_BITS == 4 {
                for (low, high) in back.iter_mut().zip(&mut high_backs[pair]) {
                    (*low, *high) = (*low & 0x0F0F, (*low >> 4) & 0x0F0F);
                }
            }
        }
        for &Front { columns: [first, second], step, pairs, .. } in fronts {
            let front = both::<L, BLOCKS>(planes, 0, first.into(), second.into());
            let cells = &mut table[step.into()..];
            for pair in bits(pairs) {
                let count = count_shared(lanes, &front, &backs[pair], &high_backs[pair]);
                let cell = &mut cells[usize::from(self.steps[pair])];
                *cell = cell.saturating_add(count);
            }
        }
    }

    /// The pairs that a queen in this front row and column does not attack.
    #[inline(always)]
    fn allowed_by<L: Lanes>(
        &self,
        lanes: L,
        last_rows: &LastRows,
        row: usize,
        column: usize,
    ) -> u64 {
        let [_, _, on_third, on_fourth] = last_rows.attacks[row];
        let mut attacked = 0;
        for at in (0..GROUP).step_by(L::u16s::LEN) {
            let hits = (load(lanes, &self.thirds[at..]) & on_third.of(1 << column))
                | (load(lanes, &self.fourths[at..]) & on_fourth.of(1 << column));
            attacked |= nonzero(lanes, hits).to_bitmask() << at;
        }
        !attacked & u64::MAX >> (GROUP - self.len)
    }

    /// The pairs that, with the other `columns`, make a set within the window.
    #[inline(always)]
    fn within<L: Lanes>(&self, lanes: L, window: Window, columns: u16) -> u64 {
        let mut within = 0;
        for at in (0..GROUP).step_by(L::u16s::LEN) {
            let pairs = load(lanes, &self.thirds[at..]) | load(lanes, &self.fourths[at..]);
            let above_least = pairs + columns.wrapping_sub(window.least);
            within |= above_least.simd_le(window.greatest - window.least).to_bitmask() << at;
        }
        within
    }
}

/// The placements that leave square `one` open in `row`, and square `other` in the next.
#[inline(always)]
fn both<L: Lanes, const BLOCKS: usize>(
    planes: &[Planes<L::u16s>; BLOCKS],
    row: usize,
    one: usize,
    other: usize,
) -> [L::u16s; BLOCKS] {
    let mut product = [planes[0][0][0]; BLOCKS];
    for block in 0..BLOCKS {
        product[block] = planes[block][row][one % 16] & planes[block][row + 1][other % 16];
    }
    product
}

/// For each lane, the placements that are in both `front` and `back`.
#[inline(always)]
fn count_shared<L: Lanes, const BLOCKS: usize>(
    lanes: L,
    front: &[L::u16s; BLOCKS],
    back: &[L::u16s; BLOCKS],
    high_back: &[L::u16s; BLOCKS],
) -> L::u16s {
    if L::COUNTED_BITS == 4 {
        let mut bytes = L::u8s::splat(lanes, 0);
        for block in 0..BLOCKS {
            bytes += lanes.count_bits((front[block] & back[block]).to_bytes())
                + lanes.count_bits(((front[block] >> 4) & high_back[block]).to_bytes());
        }
        return bytes.pairwise_widening_add();
    }
    let mut count = (front[0] & back[0]).count_ones();
    for block in 1..BLOCKS {
        count += (front[block] & back[block]).count_ones();
    }
    count
}

/// Cuts `0..len` into the fewest parts of at most `most`, about equal in length.
#[inline(always)]
fn even_parts(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let step = if len <= most { most } else { len.div_ceil(len.div_ceil(most)) };
    (0..len.div_ceil(most)).map(move |part| part * step..len.min((part + 1) * step))
}
