//! Counts and weighs one colour for a batch of outer sets, and matches the other against it.
//!
//! Nothing here can overflow. A join's cells add up to less than 2^28 over its portions and a weight
//! is at most 4, so a weighted cell is below 2^30. One portion's cells are below 2^16 and there are fewer
//! than 2^14 inner sets, so a lane's products add up to less than 2^60. Larger sums are `u128`.

use fearless_simd::prelude::*;

use super::colour::Tagged;
use super::halves::{Half, place};
use super::join::{Join, MAX_LANES};
use super::layout::Layout;
use crate::CountError;
use crate::count::lanes::Lanes;
use crate::count::search::{Rows, Search};

/// A look-up table has 2^14 cells, and is shared by as many outer sets as fit.
const LOOKUP_BITS: usize = 14;

/// The working memory for a batch of outer sets, which has one for each lane.
pub(super) struct Tables<L: Lanes> {
    lanes: L,
    search: Search<u16>,
    join: Join<L>,
    /// The sparser colour's weighted placements, for each inner set and then each lane.
    weighted: Vec<u32>,
    /// The same for a few lanes, by the tags that the search gives the fuller colour.
    lookup: Vec<u32>,
}

impl<L: Lanes> Tables<L> {
    pub(super) fn new(lanes: L) -> Self {
        let (search, join) = (Search::default(), Join::new(lanes));
        Self { lanes, search, join, weighted: Vec::new(), lookup: Vec::new() }
    }

    /// The weighted solutions whose white queens have one of these outer sets.
    pub(super) fn count(&mut self, unit: &Layout, batch: &[Half]) -> Result<u128, CountError> {
        self.weigh_sparser(unit, batch)?;
        if unit.join_fuller {
            self.match_by_join(unit, batch)
        } else {
            self.match_by_search(unit, batch)
        }
    }

    fn weigh_sparser(&mut self, unit: &Layout, batch: &[Half]) -> Result<(), CountError> {
        let Self { lanes, search, join, weighted, .. } = self;
        let Layout { limit, last_single, .. } = *unit;
        let mut weights = Weights { keys: [[0; _]; _], doublings: [0; _], limit, last_single };
        for (lane, outer) in batch.iter().enumerate() {
            [weights.keys[0][lane], weights.keys[1][lane]] = outer.keys;
            weights.doublings[lane] = outer.images(unit.request.size).ilog2();
        }
        weighted.clear();
        weighted.resize(unit.inners.len() * L::u16s::LEN, 0);
        join.run(search, &unit.sparser, batch, unit.request, |table| {
            let rows = weighted.chunks_exact_mut(L::u16s::LEN);
            lanes.vectorize(
                #[inline(always)]
                move || {
                    for (weighted, inner) in rows.zip(unit.inners) {
                        let cells = table[unit.sparser.index(inner)];
                        weights.add(weighted, cells.as_slice(), *inner);
                    }
                },
            );
        })
    }

    fn match_by_join(&mut self, unit: &Layout, batch: &[Half]) -> Result<u128, CountError> {
        let Self { lanes, search, join, weighted, .. } = self;
        let mut value = 0;
        join.run(search, &unit.fuller, batch, unit.request, |table| {
            let sums = lanes.vectorize(
                #[inline(always)]
                || {
                    let mut sums = [0; MAX_LANES];
                    for (weighted, inner) in weighted.chunks_exact(L::u16s::LEN).zip(unit.inners) {
                        let cells = table[unit.fuller.index(inner)];
                        for (lane, &cell) in cells.as_slice().iter().enumerate() {
                            sums[lane] += u64::from(cell) * u64::from(weighted[lane]);
                        }
                    }
                    sums
                },
            );
            value += sums.into_iter().map(u128::from).sum::<u128>();
        })?;
        Ok(value)
    }

    fn match_by_search(&mut self, unit: &Layout, batch: &[Half]) -> Result<u128, CountError> {
        if self.lookup.is_empty() {
            self.lookup = vec![0; 1 << 16];
        }
        // With a cell for every tag, a look-up needs no check.
        let lookup: &mut [u32; 1 << 16] = self.lookup.first_chunk_mut().expect("it is that long");
        let colour = &unit.fuller;
        let shift =
            LOOKUP_BITS.saturating_sub(colour.tag_bits()).min(L::u16s::LEN.ilog2() as usize);
        let rows = Tagged { colour, shift };
        let mut value = 0;
        for (part, outers) in batch.chunks(1 << shift).enumerate() {
            for (weighted, inner) in self.weighted.chunks_exact(L::u16s::LEN).zip(unit.inners) {
                copy_cells(
                    &mut lookup[colour.tag(inner) << shift..],
                    &weighted[part << shift..],
                    shift,
                );
            }
            let roots = outers.iter().map(|outer| colour.root(outer).map(|open| open << shift));
            self.search.run(
                self.lanes,
                &rows,
                rows.len(),
                roots.zip(0..),
                unit.request.stop,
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

/// Copies 2^`shift` cells. A few are moved in place, for a call would cost more than they do.
#[inline(always)]
fn copy_cells(to: &mut [u32], from: &[u32], shift: usize) {
    match shift {
        0 => to[0] = from[0],
        1 => to[..2].copy_from_slice(&from[..2]),
        2 => to[..4].copy_from_slice(&from[..4]),
        _ => to[..1 << shift].copy_from_slice(&from[..1 << shift]),
    }
}

/// What symmetry makes of the placements of each outer set in a batch.
#[derive(Clone, Copy)]
struct Weights {
    keys: [[u32; MAX_LANES]; 2],
    /// 1 where a set stands for its mirror image too.
    doublings: [u32; MAX_LANES],
    limit: u32,
    last_single: u32,
}

impl Weights {
    #[inline(always)]
    fn add(&self, weighted: &mut [u32], cells: &[u16], inner: Half) {
        for (lane, &cell) in cells.iter().enumerate() {
            let place = place([self.keys[0][lane], self.keys[1][lane]], inner.keys);
            let doubled =
                u32::from(cell) << (self.doublings[lane] + u32::from(place > self.last_single));
            weighted[lane] += if place >= self.limit { doubled } else { 0 };
        }
    }
}
