//! The tree of plain backtracking: row by row from the top, and left to right in each row.

mod trace;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use num_bigint::BigUint;
pub use trace::{Step, Trace};

use super::shadow::Shadow;
use crate::bits::{bits, low_bits};
use crate::board::{Board, BoardError, Piece, Problem, check_size};

/// Enough random descents to get the size of a tree within a factor of two or so.
const PROBES: u32 = 4000;

/// The search that a first course teaches. A node is a safe placement of the first few rows.
///
/// ```
/// use std::sync::atomic::AtomicBool;
/// use queens_solver::{Board, Piece, Square, Step};
///
/// let tree = Board::new(4)?.tree(Piece::Queen)?;
/// assert_eq!(tree.nodes(&AtomicBool::new(false))?, [4u8, 6, 4, 2].map(Into::into));
/// assert_eq!(tree.trace().next(), Some(Step::Placed(Square::new(0, 0))));
/// # Ok::<(), queens_solver::BoardError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tree {
    board: Board,
    piece: Piece,
    masks: Vec<u64>,
}

impl Board {
    /// The backtracking tree that completes this board, which may be up to 64 wide.
    pub fn tree(&self, piece: Piece) -> Result<Tree, BoardError> {
        check_size(self.size(), Problem::MAX_SIZE, "to walk its tree")?;
        Ok(Tree { board: self.clone(), piece, masks: self.masks(piece) })
    }
}

impl Tree {
    /// The nodes in each row, top one first, unless `stop` is set. The root is in none.
    ///
    /// Each node is visited, except for rooks on an empty board, which have a formula.
    pub fn nodes(&self, stop: &AtomicBool) -> Result<Vec<BigUint>, BoardError> {
        let size = self.masks.len();
        if self.piece == Piece::Rook && !self.board.is_constrained() {
            return Ok((0..size).map(|row| (size - row..=size).product()).collect());
        }
        let mut nodes = vec![0; size];
        let mut masks = self.masks.clone();
        if size > 0 && !self.board.is_constrained() {
            // The right half of the tree is the mirror image of the left.
            masks[0] = low_bits(size / 2);
            self.walk(Shadow::default(), &masks, &mut nodes, stop);
            nodes.iter_mut().for_each(|count| *count *= 2);
            masks[0] = (size as u64 % 2) << (size / 2);
        }
        self.walk(Shadow::default(), &masks, &mut nodes, stop);
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        Ok(nodes.into_iter().map(BigUint::from).collect())
    }

    /// Roughly how many nodes there are, by Knuth's random descents. It takes milliseconds.
    pub fn estimated_nodes(&self) -> f64 {
        let mut random = fastrand::Rng::with_seed(0);
        let mut total = 0.0;
        for _ in 0..PROBES {
            let (mut shadow, mut width) = (Shadow::default(), 1.0);
            for &mask in &self.masks {
                let columns: Vec<usize> = bits(shadow.leaves(mask)).collect();
                width *= columns.len() as f64;
                total += width;
                let Some(column) = random.choice(columns) else { break };
                shadow = shadow.below(1 << column, self.piece);
            }
        }
        total / f64::from(PROBES)
    }

    /// Every step of the search, in order.
    pub fn trace(&self) -> Trace<'_> {
        Trace::new(&self.board, self.piece)
    }

    fn walk(&self, shadow: Shadow, masks: &[u64], nodes: &mut [u64], stop: &AtomicBool) {
        let ([mask, later_masks @ ..], [here, later @ ..]) = (masks, nodes) else { return };
        if stop.load(Relaxed) {
            return;
        }
        for column in bits(shadow.leaves(*mask)) {
            *here += 1;
            self.walk(shadow.below(1 << column, self.piece), later_masks, later, stop);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::board::oracle::{boards, columns, pieces, seeded, solutions};

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_trace_walks_the_tree_that_is_counted(board in boards(0..=6), piece in pieces()) {
            let tree = board.tree(piece).unwrap();
            let (mut placed, mut solved) = (vec![BigUint::ZERO; board.size()], Vec::new());
            for step in tree.trace() {
                match step {
                    Step::Placed(square) => placed[square.row] += 1u8,
                    Step::Solved(solution) => solved.push(columns(&solution)),
                    _ => {}
                }
            }
            prop_assert_eq!(Ok(placed), tree.nodes(&AtomicBool::new(false)), "seed 1");
            prop_assert_eq!(solved, solutions(&board, piece), "seed 1");
        }
    }

    #[test]
    fn the_estimate_is_near_the_count() {
        // N = 19 has 461,939,618,823 nodes.
        let estimate = Board::new(19).unwrap().tree(Piece::Queen).unwrap().estimated_nodes();
        assert!((3e11..7e11).contains(&estimate), "{estimate}");
    }
}
