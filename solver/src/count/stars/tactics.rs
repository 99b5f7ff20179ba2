//! Choices that change how a value is computed, and never the value. Tests force each of them.

#[derive(Clone, Copy, Debug)]
pub(super) struct Tactics {
    /// How many odd columns are near. A block has a list for each set of them, and should fit a
    /// core's share of the cache. By default that follows from the board's size.
    pub(super) near_columns: Option<usize>,
    /// The most outer placements that are taken at once, which bounds the lists' memory.
    pub(super) outer_placements: usize,
    /// The most counts that are kept of one colour while the other is counted.
    pub(super) stored_cells: usize,
    /// No cell can overflow while one count has listed fewer placements than this for each star,
    /// since a placement adds at most 2 to a cell.
    pub(super) listed_placements: u64,
}

impl Tactics {
    pub(super) const USUAL: Self = Self {
        near_columns: None,
        outer_placements: 1 << 15,
        stored_cells: 1 << 25,
        listed_placements: 1 << 31,
    };

    pub(super) fn near_columns(self, size: usize) -> usize {
        let usual = match size {
            ..=25 => 12,
            26..=30 => 10,
            _ => 9,
        };
        self.near_columns.unwrap_or(usual).min(size / 2)
    }
}
