//! The odd columns, as near ones and far ones. A block has the lists for one set of far columns.

use super::targets::{Columns, every_subset};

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
        let mut near_sets = vec![Vec::new(); near + 1];
        every_subset(all ^ far)
            .for_each(|it| near_sets[it.count_ones() as usize].push(it as Columns));
        Self { all: all as Columns, far: far as Columns, near_sets }
    }

    /// Every set of far columns, in ascending order.
    pub(super) fn blocks(&self) -> impl Iterator<Item = Columns> {
        every_subset(self.far.into()).map(|set| set as Columns)
    }

    /// The sets of `queens` columns that have exactly these `far` ones.
    pub(super) fn sets(&self, queens: usize, far: Columns) -> impl Iterator<Item = Columns> {
        let near =
            queens.checked_sub(far.count_ones() as usize).and_then(|it| self.near_sets.get(it));
        near.into_iter().flatten().map(move |near| near | far)
    }

    /// The largest share that one block has of the sets of `queens` columns.
    pub(super) fn largest_share(&self, queens: usize) -> f64 {
        let columns = self.all.count_ones() as usize;
        let sets = (0..queens).fold(1, |sets, chosen| sets * (columns - chosen) / (chosen + 1));
        let fewest_near = queens.saturating_sub(self.far.count_ones() as usize);
        let in_blocks = self.near_sets.iter().take(queens + 1).skip(fewest_near).map(Vec::len);
        in_blocks.max().unwrap_or(0) as f64 / sets as f64
    }
}
