//! Choices that change how a value is computed, and never the value. Tests force each of them.

#[derive(Clone, Copy, Debug)]
pub(super) struct Tactics {
    /// How many odd columns are near. A block has a list for each set of them. With more, less goes
    /// through memory, but the lists that fit the cache are shorter. By default that follows from
    /// the board's size.
    pub(super) near_columns: Option<usize>,
    /// About the most placements that an average block has at one depth. All its depths and what
    /// they post should fit a core's share of the cache on a full node, which is about 4 MB.
    pub(super) block_placements: usize,
    /// The most outer placements that are listed at once, which bounds their memory.
    pub(super) outer_placements: usize,
    /// The most counts that are kept of one colour while the other is counted.
    pub(super) stored_cells: usize,
    /// The longest list whose tips are counted with a lane for each member. Beyond it, whole planes
    /// are quicker.
    pub(super) short_list: usize,
    /// A count fails if a cell might hold more than this.
    pub(super) largest_cell: u32,
}

impl Tactics {
    pub(super) const USUAL: Self = Self {
        near_columns: None,
        block_placements: 70_000,
        outer_placements: 1 << 15,
        stored_cells: 1 << 25,
        short_list: 64,
        largest_cell: u32::MAX,
    };

    pub(super) fn near_columns(self, size: usize) -> usize {
        // Up to N = 25 the lists are short, and few columns or none need be far.
        let usual = if size <= 25 { 12 } else { 10 };
        self.near_columns.unwrap_or(usual).min(size / 2)
    }
}
