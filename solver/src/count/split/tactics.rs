//! Choices that change how a value is computed, and never the value. Tests force each of them.

#[derive(Clone, Copy, Debug)]
pub(super) struct Tactics {
    /// Whether to join the fuller colour too. By default that depends on how crowded it is.
    pub(super) join_fuller: Option<bool>,
    /// The most outer placements that a join takes in one portion, which bounds its memory.
    pub(super) placements: usize,
    /// A join's cells saturate. A portion in which one reaches this is done again as two.
    pub(super) cell: u16,
}

impl Tactics {
    pub(super) const USUAL: Self = Self { join_fuller: None, placements: 200_000, cell: u16::MAX };

    pub(super) fn joining(join_fuller: bool) -> Self {
        Self { join_fuller: Some(join_fuller), ..Self::USUAL }
    }
}
