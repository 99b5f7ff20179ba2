//! Counts one colour's placements, for one set of outer rows and the members of some stars.
//!
//! The list for a set of odd columns is made from the lists for that set less one column, each
//! filtered by one square of the next row. All the lists of one depth would not fit the cache. So
//! the odd columns are either *near* or *far*, and a *block* has the lists for one set of far
//! columns. Each block goes down the rows of every star before the next one starts. A queen in
//! another far column belongs to a later block, and such placements wait for it in the post.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use super::cover::Star;
use super::list::{Lists, Square};
use super::placement::{Placement, RowDiagonals, list_outer};
use super::portion::portion;
use super::post::{Parcel, Post};
use super::reach::Reach;
use super::tactics::Tactics;
use super::targets::{Columns, Targets};
use super::tips::{Planes, Tips};
use super::tree::{Node, NodeId};
use crate::bits::bits;
use crate::count::CountError;
use crate::count::lanes::Lanes;

/// What to count.
pub(super) struct Colour<'a> {
    pub(super) size: usize,
    pub(super) even_columns: u32,
    pub(super) stars: &'a [Star],
    pub(super) targets: &'a Targets,
    pub(super) reach: &'a Reach,
    pub(super) tactics: Tactics,
    pub(super) stop: &'a AtomicBool,
}

/// The working memory for counting a colour.
pub(super) struct Tables<L: Lanes> {
    lanes: L,
    /// The block's lists, by the number of inner queens. A whole core has one list at a time.
    depths: Vec<Lists>,
    /// For each set of columns, where its list is among those of its depth.
    places: Vec<Range<u32>>,
    post: Post,
    /// What a node has been sent for a block, by the column of the queen in the node's row.
    parcels: HashMap<(NodeId, Columns), Parcels>,
    planes: Planes<L>,
    stars: Vec<Tips>,
}

impl<L: Lanes> Tables<L> {
    pub(super) fn new(lanes: L) -> Self {
        Self {
            lanes,
            depths: Vec::new(),
            places: Vec::new(),
            post: Post::default(),
            parcels: HashMap::new(),
            planes: Planes::new(lanes),
            stars: Vec::new(),
        }
    }

    /// Writes to `counts`, for each member of the stars and then each target, the placements that
    /// have their outer queens in `outer_rows`.
    pub(super) fn count(
        &mut self,
        colour: &Colour,
        outer_rows: u32,
        counts: &mut [u32],
    ) -> Result<(), CountError> {
        let Colour { size, stars, targets, stop, tactics, .. } = *colour;
        let (outer, most) = ((outer_rows, colour.even_columns), tactics.outer_placements);
        if stars[0].tips[0].count_ones() < 2 {
            counts.fill(0);
            return list_outer(size, outer, most, stop, &mut |list| {
                count_without_tips(colour, list, counts);
                Ok(())
            });
        }
        self.reset(colour);
        let root = Node::of(size, stars, 0, 0);
        list_outer(size, outer, most, stop, &mut |outers| {
            let portion = portion(size, outers, stars, colour.reach, tactics.block_placements);
            for outers in outers.chunks(portion) {
                // A block comes after all its subsets, from which it gets its post.
                for far in colour.reach.blocks() {
                    self.depths[0].set(if far == 0 { outers } else { &[] });
                    self.visit(colour, &root, far)?;
                }
            }
            Ok(())
        })?;
        let mut members = counts.chunks_exact_mut(targets.len());
        for (star, tips) in stars.iter().zip(&self.stars) {
            if tips.bound > tactics.largest_cell.into() {
                return Err(CountError::Overflow);
            }
            (0..star.tips.len()).zip(&mut members).for_each(|(it, counts)| tips.read(it, counts));
        }
        Ok(())
    }

    fn reset(&mut self, colour: &Colour) {
        let depths = self.depths.len().max(colour.stars[0].core.len() + 1);
        self.depths.resize_with(depths, Lists::default);
        self.places.resize(usize::from(colour.reach.all) + 1, 0..0);
        // A count that was stopped leaves its parcels behind.
        self.parcels.clear();
        self.stars.resize_with(colour.stars.len(), Tips::default);
        for (tips, star) in self.stars.iter_mut().zip(colour.stars) {
            tips.reset(colour.size, star, colour.targets.len());
        }
    }

    /// Takes one block through `node` and all that is below it.
    fn visit(&mut self, colour: &Colour, node: &Node, far: Columns) -> Result<(), CountError> {
        if node.id.depth >= far.count_ones() as usize {
            let mut received = self.parcels.remove(&(node.id, far)).unwrap_or_default();
            let mut sent: Vec<Parcels> = node.children.iter().map(|_| Parcels::default()).collect();
            self.lanes.vectorize(
                #[inline(always)]
                || self.make_lists(colour, node, far, &mut received, &mut sent),
            )?;
            for (child, parcels) in node.children.iter().zip(sent) {
                for (column, parcel) in
                    parcels.into_iter().enumerate().filter(|(_, it)| !it.is_empty())
                {
                    self.parcels.entry((child.id, far | 1 << column)).or_default()[column] = parcel;
                }
            }
        }
        node.children.iter().try_for_each(|child| self.visit(colour, child, far))
    }

    /// Makes each of the node's lists in the block. Counts its tips if the core is complete, and
    /// otherwise keeps it for the children, and posts what the far squares of their rows make of it.
    #[inline(always)]
    fn make_lists(
        &mut self,
        colour: &Colour,
        node: &Node,
        far: Columns,
        received: &mut Parcels,
        sent: &mut [Parcels],
    ) -> Result<(), CountError> {
        let Self { lanes, depths, places, post, planes, stars, .. } = self;
        let (lanes, reach, targets) = (*lanes, colour.reach, colour.targets);
        let (lists, above) =
            depths[..=node.id.depth].split_last_mut().expect("the range has an end");
        // The root has its one list already.
        if !above.is_empty() {
            lists.clear();
        }
        let mut start = 0;
        for set in reach.sets(node.id.depth, far).filter(|&set| targets.wants(set)) {
            CountError::check(colour.stop)?;
            if let Some(parents) = above.last() {
                lists.add_children(lanes, parents, places, node.row, set, set & !far);
            }
            for column in bits(far.into()) {
                post.receive(&mut received[column], set, lists);
            }
            if node.children.is_empty() {
                let (tips, endings) = (&mut stars[node.id.star], targets.endings(set));
                if lists.len() > colour.tactics.short_list {
                    tips.count_long(planes, lists, reach.all & !set, endings);
                } else if lists.len() > 0 {
                    tips.count_short(lanes, lists, endings);
                }
                lists.clear();
                continue;
            }
            lists.pad(L::u32s::LEN);
            places[usize::from(set)] = start as u32..lists.len() as u32;
            for column in
                bits((reach.far & !far).into()).filter(|column| targets.wants(set | 1 << column))
            {
                for (child, parcels) in node.children.iter().zip(&mut *sent) {
                    let (list, square) =
                        (lists.get(start..lists.len()), Square::new(child.row, column));
                    post.send(lanes, list, square, &mut parcels[column], set | 1 << column);
                }
            }
            start = lists.len();
        }
        Ok(())
    }
}

/// A parcel for each column.
type Parcels = [Parcel; 16];

/// For a colour with one inner queen or none. A count is at most the number of outer placements,
/// which is at most Q(16), so it cannot overflow.
fn count_without_tips(colour: &Colour, outers: &[Placement], counts: &mut [u32]) {
    for (&tips, counts) in colour.stars[0].tips.iter().zip(counts.chunks_mut(colour.targets.len()))
    {
        let Some(row) = bits(tips.into()).next() else {
            counts[0] += outers.len() as u32;
            continue;
        };
        let row = RowDiagonals::inner(colour.size, row);
        for &placement in outers {
            for column in bits((row.open(placement) & colour.reach.all).into()) {
                if let Some(cell) = colour.targets.cell(1 << column) {
                    counts[usize::from(cell)] += 1;
                }
            }
        }
    }
}
