//! The colour split: a unit's two colours are counted apart, and matched by their columns.
//!
//! Queens on different colours share no diagonal. A unit fixes the rows of each colour, so a white
//! placement and a black one make a solution exactly when their columns are complementary:
//!
//! ```text
//! value = Σ over column sets C of  weight(C) × white placements on C × black placements off C
//! ```
//!
//! The columns of one parity are called outer, and the others inner. The sum is taken for a few
//! outer sets at a time, so its tables need a cell only for each inner set, and stay in cache.
//!
//! The colour with fewer queens has the more placements, and [`join`] counts them in bulk. So it
//! does for the other colour, unless that is so crowded that a search finds its few placements
//! sooner, and looks each up.

mod colour;
mod halves;
mod join;

use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use self::colour::Colour;
use self::halves::{Half, Halves, place};
pub(crate) use self::join::Limits;
use self::join::{Join, MAX_LANES};
use crate::kernel::{Lanes, Rows, Search};
use crate::{CountError, Route, Sample};

/// The size of the table for look-ups, where one outer set does not need more.
const LOOKUP_BITS: usize = 13;

/// Choices that change how a value is computed, and never the value.
#[derive(Clone, Copy)]
pub(crate) struct Tactics {
    pub(crate) limits: Limits,
    /// Whether to join the fuller colour too. By default that depends on how crowded it is.
    pub(crate) join_both: Option<bool>,
}

impl Tactics {
    pub(crate) const USUAL: Self = Self { limits: Limits::USUAL, join_both: None };
}

/// A set of white rows, and how to count it.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) size: usize,
    pub(crate) white: u64,
    pub(crate) route: Route,
    pub(crate) tactics: Tactics,
    pub(crate) stop: &'a AtomicBool,
}

/// Counts units of the colour split.
pub(crate) struct Split<L: Lanes> {
    halves: Halves,
    tables: Tables<L>,
}

impl<L: Lanes> Split<L> {
    pub(crate) fn new(lanes: L) -> Self {
        let (search, join) = (Search::default(), Join::new(lanes));
        let tables = Tables { lanes, search, join, tally: Vec::new(), lookup: Vec::new() };
        Self { halves: Halves::default(), tables }
    }

    /// The task's solutions, weighted for transposition, for about 1/`thinning` of the outer sets.
    pub(crate) fn count(
        &mut self,
        task: Task,
        thinning: f64,
        seed: u64,
    ) -> Result<Sample, CountError> {
        let unit = Unit::new(task, &mut self.halves);
        // Whole batches are drawn, since neighbouring sets are counted faster together.
        let mut batches: Vec<&[Half]> = unit.outers.chunks(L::u16s::LEN).collect();
        let mut weight = 1.0;
        let drawn = ((batches.len() as f64 / thinning).round() as usize).max(1);
        if drawn < batches.len() {
            weight = batches.len() as f64 / drawn as f64;
            batches = fastrand::Rng::with_seed(seed).choose_multiple(batches, drawn);
        }
        let mut value = 0;
        for batch in batches {
            self.tables.tally(&unit, batch)?;
            value += if unit.join_both {
                self.tables.match_by_join(&unit, batch)?
            } else {
                self.tables.match_by_search(&unit, batch)?
            };
        }
        Ok(Sample { value: value.try_into().map_err(|_| CountError::Overflow)?, weight })
    }
}

/// A task, laid out. Column sets are always white's.
struct Unit<'a> {
    task: Task<'a>,
    sparser: Colour,
    fuller: Colour,
    join_both: bool,
    /// The place of the white rows in the order of [`halves`].
    limit: u32,
    /// The outer sets that have any weight.
    outers: Vec<Half>,
    inners: &'a [Half],
}

impl<'a> Unit<'a> {
    fn new(task: Task<'a>, halves: &'a mut Halves) -> Self {
        let Task { size, white, .. } = task;
        let rows = [0, 1].map(|parity| Half::of(size, parity, white));
        let limit = place(rows[0].keys, rows[1].keys);
        let columns = halves.with(size, rows.map(|half| half.set.count_ones() as usize));

        // On an odd board the order goes by the odd columns, so more of their sets have no weight.
        let outer = (size % 2) ^ usize::from(task.route == Route::Other);
        let inners = columns[1 - outer];
        let latest =
            [0, 1].map(|key| inners.iter().fold(0, |most, inner| inner.keys[key].max(most)));
        let has_weight =
            |outer: &&Half| images(size, outer) > 0 && place(outer.keys, latest) >= limit;
        let outers = columns[outer].iter().filter(has_weight).copied().collect();

        let [mut sparser, mut fuller] = Colour::both(size, white, outer);
        if sparser.queens > fuller.queens {
            (sparser, fuller) = (fuller, sparser);
        }
        let join_both = task.tactics.join_both.unwrap_or(2 * fuller.queens <= size + 2);
        Self { task, sparser, fuller, join_both, limit, outers, inners }
    }
}

/// How many outer sets this one stands for. On an odd board the left-right mirror keeps a
/// solution's white rows and its weight, so the lesser of a set and its reverse stands for both.
fn images(size: usize, outer: &Half) -> u32 {
    let [set, reversed] = outer.keys;
    if size % 2 == 1 { u32::from(set <= reversed) + u32::from(set < reversed) } else { 1 }
}

/// The working memory for a batch of outer sets, one for each lane.
///
/// A join's cell is below 2^28 and a weight at most 4. So a tally fits 32 bits, and its products
/// with the 16-bit cells of one table, of fewer than 2^14 sets, add up within 64 bits in a lane.
struct Tables<L: Lanes> {
    lanes: L,
    search: Search<u16>,
    join: Join<L>,
    /// The sparser colour's weighted placements, for each inner set and then each lane.
    tally: Vec<u32>,
    /// The same for a few lanes, by the tags that the search gives the fuller colour.
    lookup: Vec<u32>,
}

impl<L: Lanes> Tables<L> {
    fn tally(&mut self, unit: &Unit, batch: &[Half]) -> Result<(), CountError> {
        let Self { lanes, search, join, tally, .. } = self;
        let Task { size, tactics, stop, .. } = unit.task;
        let (mut keys, mut factors) = ([[0; MAX_LANES]; 2], [0; MAX_LANES]);
        for (lane, outer) in batch.iter().enumerate() {
            [keys[0][lane], keys[1][lane]] = outer.keys;
            factors[lane] = images(size, outer);
        }
        tally.clear();
        tally.resize(unit.inners.len() * L::u16s::LEN, 0);
        join.run(search, &unit.sparser, batch, tactics.limits, stop, |table| {
            lanes.vectorize(
                #[inline(always)]
                || {
                    for (tally, inner) in tally.chunks_exact_mut(L::u16s::LEN).zip(unit.inners) {
                        let cells = table[unit.sparser.index(inner)];
                        for (lane, &cell) in cells.as_slice().iter().enumerate() {
                            let place = place([keys[0][lane], keys[1][lane]], inner.keys);
                            let weight =
                                u32::from(place > unit.limit) + u32::from(place >= unit.limit);
                            tally[lane] += u32::from(cell) * weight * factors[lane];
                        }
                    }
                },
            );
        })
    }

    fn match_by_join(&mut self, unit: &Unit, batch: &[Half]) -> Result<u128, CountError> {
        let Self { lanes, search, join, tally, .. } = self;
        let mut value = 0;
        join.run(search, &unit.fuller, batch, unit.task.tactics.limits, unit.task.stop, |table| {
            let mut sums = [0; MAX_LANES];
            lanes.vectorize(
                #[inline(always)]
                || {
                    for (tally, inner) in tally.chunks_exact(L::u16s::LEN).zip(unit.inners) {
                        let cells = table[unit.fuller.index(inner)];
                        for (lane, &cell) in cells.as_slice().iter().enumerate() {
                            sums[lane] += u64::from(cell) * u64::from(tally[lane]);
                        }
                    }
                },
            );
            value += sums.into_iter().map(u128::from).sum::<u128>();
        })?;
        Ok(value)
    }

    fn match_by_search(&mut self, unit: &Unit, batch: &[Half]) -> Result<u128, CountError> {
        let (colour, bits) = (&unit.fuller, unit.fuller.tag_bits());
        if self.lookup.is_empty() {
            self.lookup = vec![0; 1 << 16];
        }
        let lookup: &mut [u32; 1 << 16] = self.lookup.first_chunk_mut().expect("it was just made");
        let together = 1 << LOOKUP_BITS.saturating_sub(bits);
        let mut value = 0;
        for (part, outers) in batch.chunks(together).enumerate() {
            for (tally, inner) in self.tally.chunks_exact(L::u16s::LEN).zip(unit.inners) {
                let tag = colour.tag(inner);
                for (slice, &cell) in tally[part * together..][..outers.len()].iter().enumerate() {
                    lookup[usize::from((slice << bits | tag) as u16)] = cell;
                }
            }
            let roots =
                outers.iter().zip(0..).map(|(outer, slice)| (colour.root(outer), slice << bits));
            self.search.run(
                self.lanes,
                colour,
                colour.len(),
                roots,
                unit.task.stop,
                &mut |boards| {
                    let cells =
                        boards.tags().iter().map(|&tag| u64::from(lookup[usize::from(tag)]));
                    value += u128::from(cells.sum::<u64>());
                },
            )?;
        }
        Ok(value)
    }
}
