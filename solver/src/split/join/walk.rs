//! Fills the last four rows in every way, and counts the outer placements that allow each.
//!
//! The placements that allow four squares are the AND of their four planes. The ANDs for the last
//! two rows are stored, and those for the first two stay in registers. So each way to fill the rows
//! costs an AND, a bit count and an add for every vector of placements.

use fearless_simd::prelude::*;

use super::SLICED_ROWS;
use super::strips::{BLOCK, Planes, Strips};
use crate::bits::bits;
use crate::kernel::{Attack, Lanes, load, nonzero};
use crate::split::halves::STEPS;

/// The most blocks that are counted at once. Each takes a register.
const MAX_BLOCKS: usize = 6;

/// The most pairs that are taken at once: a set of them is a `u64`.
const MAX_PAIRS: usize = 64;

/// The last four rows, once the inner queens before them are placed.
pub(super) struct Ending {
    pub(super) open: [u16; SLICED_ROWS],
    /// By the attacking row, and then the attacked one.
    pub(super) attacks: [[Attack; SLICED_ROWS]; SLICED_ROWS],
    /// The index of the earlier queens' columns.
    pub(super) index: usize,
}

/// The ways to fill the last two rows.
struct Pairs {
    len: usize,
    /// For each of the two rows, the queen's bit in each pair. Vectors overhang the end.
    queens: [[u16; 256 + MAX_PAIRS]; 2],
}

/// Some of the [`Pairs`], ready to be counted.
struct Group {
    len: usize,
    columns: [[u8; 2]; MAX_PAIRS],
    steps: [u32; MAX_PAIRS],
    /// For each square of the first two rows, the pairs that a queen there allows.
    allowed: [[u64; 16]; 2],
}

pub(super) struct Walk<L: Lanes> {
    pairs: Pairs,
    group: Group,
    planes: Vec<Planes<L::u16s>>,
    /// For each pair of the group and each block, the placements that allow the pair.
    products: Vec<L::u16s>,
}

impl<L: Lanes> Walk<L> {
    pub(super) fn new() -> Self {
        let pairs = Pairs { len: 0, queens: [[0; _]; _] };
        let group = Group { len: 0, columns: [[0; _]; _], steps: [0; _], allowed: [[0; _]; _] };
        Self { pairs, group, planes: Vec::new(), products: Vec::new() }
    }

    /// Adds to `table`, by the index of the inner columns, the placements that each ending fits.
    pub(super) fn run(
        &mut self,
        lanes: L,
        strips: &Strips,
        ending: &Ending,
        table: &mut [L::u16s],
    ) {
        let blocks = strips.longest().div_ceil(BLOCK);
        let zero = L::u16s::splat(lanes, 0);
        self.products.resize(MAX_PAIRS * MAX_BLOCKS, zero);
        if self.planes.len() < blocks.min(MAX_BLOCKS) {
            self.planes.resize(blocks.min(MAX_BLOCKS), [[zero; _]; _]);
        }
        self.pairs.list(ending);
        for blocks in even_parts(blocks, MAX_BLOCKS) {
            lanes.vectorize(
                #[inline(always)]
                || {
                    for (planes, block) in self.planes.iter_mut().zip(blocks.clone()) {
                        strips.slice(lanes, block, planes);
                    }
                },
            );
            for pairs in even_parts(self.pairs.len, MAX_PAIRS) {
                lanes.vectorize(
                    #[inline(always)]
                    || self.group.prepare(lanes, &self.pairs, pairs, ending),
                );
                match blocks.len() {
                    1 => self.count::<1>(lanes, ending, table),
                    2 => self.count::<2>(lanes, ending, table),
                    3 => self.count::<3>(lanes, ending, table),
                    4 => self.count::<4>(lanes, ending, table),
                    5 => self.count::<5>(lanes, ending, table),
                    _ => self.count::<MAX_BLOCKS>(lanes, ending, table),
                }
            }
        }
    }

    fn count<const BLOCKS: usize>(&mut self, lanes: L, ending: &Ending, table: &mut [L::u16s]) {
        let (group, planes) = (&self.group, &self.planes);
        let products = self.products.as_chunks_mut::<BLOCKS>().0;
        let planes = planes.first_chunk::<BLOCKS>().expect("the blocks are sliced");
        let products = products.first_chunk_mut().expect("there is room for the most blocks");
        lanes.vectorize(
            #[inline(always)]
            move || group.count::<L, BLOCKS>(planes, products, ending, table),
        );
    }
}

impl Pairs {
    fn list(&mut self, ending: &Ending) {
        let mut len = 0;
        for third in bits(ending.open[2].into()) {
            for fourth in bits((ending.open[3] & !ending.attacks[2][3].of(1 << third)).into()) {
                (self.queens[0][len], self.queens[1][len]) = (1 << third, 1 << fourth);
                len += 1;
            }
        }
        self.len = len;
    }
}

impl Group {
    #[inline(always)]
    fn prepare<L: Lanes>(
        &mut self,
        lanes: L,
        pairs: &Pairs,
        range: std::ops::Range<usize>,
        ending: &Ending,
    ) {
        let [thirds, fourths] = [0, 1].map(|row| &pairs.queens[row][range.start..][..MAX_PAIRS]);
        self.len = range.len();
        for pair in 0..self.len {
            let columns =
                [thirds[pair], fourths[pair]].map(|queen| queen.trailing_zeros() as u8 % 16);
            self.columns[pair] = columns;
            self.steps[pair] =
                columns.iter().map(|&column| u32::from(STEPS[column as usize])).sum();
        }
        for row in 0..2 {
            for column in bits(ending.open[row].into()) {
                let attacked = [2, 3].map(|later| ending.attacks[row][later].of(1 << column));
                let mut refused = 0;
                for at in (0..MAX_PAIRS).step_by(L::u16s::LEN) {
                    let hits = (load(lanes, &thirds[at..]) & attacked[0])
                        | (load(lanes, &fourths[at..]) & attacked[1]);
                    refused |= nonzero(lanes, hits).to_bitmask() << at;
                }
                self.allowed[row][column] = !refused & u64::MAX >> (MAX_PAIRS - self.len);
            }
        }
    }

    #[inline(always)]
    fn count<L: Lanes, const BLOCKS: usize>(
        &self,
        planes: &[Planes<L::u16s>; BLOCKS],
        products: &mut [[L::u16s; BLOCKS]; MAX_PAIRS],
        ending: &Ending,
        table: &mut [L::u16s],
    ) {
        for (product, &[third, fourth]) in products.iter_mut().zip(&self.columns[..self.len]) {
            *product = both::<L, BLOCKS>(planes, 2, third.into(), fourth.into());
        }
        for first in bits(ending.open[0].into()) {
            for second in bits((ending.open[1] & !ending.attacks[0][1].of(1 << first)).into()) {
                let front = both::<L, BLOCKS>(planes, 0, first, second);
                let cells = &mut table[ending.index + usize::from(STEPS[first] + STEPS[second])..];
                for pair in bits(self.allowed[0][first] & self.allowed[1][second]) {
                    let back = &products[pair];
                    let mut count = (front[0] & back[0]).count_ones();
                    for block in 1..BLOCKS {
                        count += (front[block] & back[block]).count_ones();
                    }
                    let cell = &mut cells[self.steps[pair] as usize];
                    *cell = cell.saturating_add(count);
                }
            }
        }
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

/// Cuts `0..len` into the fewest parts of at most `most`, about equal in length.
fn even_parts(len: usize, most: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let parts = len.div_ceil(most);
    (0..parts).map(move |part| part * len / parts..(part + 1) * len / parts)
}
