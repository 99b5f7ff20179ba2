//! The odd columns, as near ones and far ones. A block has the lists for one set of far columns.

use std::iter::successors;

use super::targets::{Columns, subsets};

pub(super) struct Reach {
    pub(super) all: Columns,
    pub(super) far: Columns,
    /// The sets of near columns, by their size.
    near_sets: Vec<Vec<Columns>>,
}

impl Reach {
    /// The far columns are the central ones. They have the fewest open squares, so the least is posted.
    pub(super) fn new(size: usize, near: usize) -> Self {
        let all = (1u32 << (size / 2)) - 1;
        let far = all >> near << (near / 2);
        let sets = |columns| subsets(all ^ far, columns).map(|set| set as Columns).collect();
        Self { all: all as Columns, far: far as Columns, near_sets: (0..=near).map(sets).collect() }
    }

    /// Every set of far columns, in ascending order.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Columns> {
        successors(Some(0), |&set: &Columns| {
            (set != self.far).then(|| set.wrapping_sub(self.far) & self.far)
        })
    }

    /// The sets of `queens` columns that have exactly these `far` ones.
    pub(super) fn sets(&self, queens: usize, far: Columns) -> impl Iterator<Item = Columns> {
        let near =
            queens.checked_sub(far.count_ones() as usize).and_then(|it| self.near_sets.get(it));
        near.into_iter().flatten().map(move |near| near | far)
    }
}
