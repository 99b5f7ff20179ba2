//! The cores of some stars as a tree, so that those which start with the same rows share their lists.

use super::cover::Star;
use super::placement::RowDiagonals;

/// The stars whose cores start with the same `depth` rows, of which the first is number `star`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodeId {
    pub(super) star: usize,
    pub(super) depth: usize,
}

/// Each node adds one row to those of its parent.
pub(super) struct Node {
    pub(super) id: NodeId,
    /// The row that it adds. The root adds none.
    pub(super) row: RowDiagonals,
    pub(super) children: Vec<Node>,
}

impl Node {
    /// The node of `stars`, whose first `depth` rows are the same, and of which the first is number `first`.
    pub(super) fn of(size: usize, stars: &[Star], first: usize, depth: usize) -> Self {
        let core = &stars[0].core;
        let row =
            core[..depth].last().map(|&row| RowDiagonals::inner(size, row)).unwrap_or_default();
        let (mut children, mut next) = (Vec::new(), first);
        if depth < core.len() {
            for alike in stars.chunk_by(|one, other| one.core[depth] == other.core[depth]) {
                children.push(Self::of(size, alike, next, depth + 1));
                next += alike.len();
            }
        }
        Self { id: NodeId { star: first, depth }, row, children }
    }
}
