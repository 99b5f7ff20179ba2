//! Backtracking in lexicographic order, a batch of partial boards at a time.
//!
//! Whether a partial board survives is too random for a CPU to predict. So each row has a buffer,
//! every child is written to it, and only the count of those kept depends on the child.

use crate::board::Piece;
use crate::solve::shadow::Shadow;

const BATCH: usize = 256;

/// A partial board, seen from the next row to fill.
#[derive(Clone, Copy, Default)]
struct Node {
    shadow: Shadow,
    /// The squares of that row which are still to try.
    untried: u64,
}

struct Level {
    nodes: [Node; BATCH],
    /// The place of each node's parent in the level above.
    parents: [u8; BATCH],
    next: usize,
    len: usize,
}

pub(super) struct Sweep {
    piece: Piece,
    masks: Vec<u64>,
    levels: Vec<Level>,
    row: usize,
}

impl Sweep {
    pub(super) fn new(size: usize, piece: Piece) -> Self {
        let level =
            |_| Level { nodes: [Node::default(); BATCH], parents: [0; BATCH], next: 0, len: 0 };
        Self { piece, masks: Vec::new(), levels: (0..size).map(level).collect(), row: 0 }
    }

    /// Takes up the board with these open squares in each row, none of them empty.
    pub(super) fn start(&mut self, masks: Vec<u64>) {
        let root = &mut self.levels[0];
        root.nodes[0] = Node { untried: masks[0], ..Node::default() };
        (root.next, root.len) = (0, 1);
        self.masks = masks;
    }

    /// Writes the next solution's column for each row. False when there are no more.
    pub(super) fn advance(&mut self, columns: &mut [usize]) -> bool {
        while let Some(level) = self.levels.get(self.row) {
            if level.next == level.len {
                let Some(above) = self.row.checked_sub(1) else { break };
                self.row = above;
            } else if self.row + 1 < self.levels.len() {
                self.fill_next_level();
                self.row += 1;
            } else {
                self.take_solution(columns);
                return true;
            }
        }
        false
    }

    fn fill_next_level(&mut self) {
        let [level, below, ..] = &mut self.levels[self.row..] else { return };
        let (mask, piece) = (self.masks[self.row + 1], self.piece);
        let (mut next, mut len) = (level.next, 0);
        let mut rest = level.nodes[next].untried;
        while next < level.len && len < BATCH {
            let (node, following) =
                (level.nodes[next % BATCH], level.nodes[(next + 1) % BATCH].untried);
            let shadow = node.shadow.below(rest & rest.wrapping_neg(), piece);
            let untried = shadow.leaves(mask);
            below.nodes[len] = Node { shadow, untried };
            below.parents[len] = next as u8;
            len += usize::from(untried != 0);
            // Kept in a register: going through the buffer would make each child wait for the last.
            rest &= rest - 1;
            next += usize::from(rest == 0);
            rest = std::hint::select_unpredictable(rest == 0, following, rest);
        }
        level.nodes[next % BATCH].untried = rest;
        level.next = next;
        (below.next, below.len) = (0, len);
    }

    /// A node of the last row has one column left, and its ancestors give the others.
    fn take_solution(&mut self, columns: &mut [usize]) {
        let last = &mut self.levels[self.row];
        let mut place = last.next;
        let mut later = last.nodes[place].shadow.columns | last.nodes[place].untried;
        last.next += 1;
        for (level, column) in self.levels.iter().zip(columns).rev() {
            let earlier = level.nodes[place].shadow.columns;
            *column = (later ^ earlier).trailing_zeros() as usize;
            (later, place) = (earlier, level.parents[place].into());
        }
    }
}
