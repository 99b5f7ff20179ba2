//! Completes partial boards with the vector search, in the narrowest lanes that hold a row.

use std::sync::atomic::AtomicBool;

use crate::count::lanes::{Lanes, WithLanes, Word};
use crate::count::search::{Attack, Rows, Search};
use crate::count::{CountError, Kernel, UnsupportedKernel};

/// The vector search, behind a type that does not name its back end.
pub(super) trait Complete: Send {
    /// The number of ways to fill the rows `order` on each of `boards`, in that order. There must be
    /// some, and each other row must have a queen, whose attacks are cleared from them.
    fn complete(
        &mut self,
        order: &[usize],
        boards: &[Vec<u64>],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError>;
}

pub(super) fn on(kernel: Kernel) -> Result<Box<dyn Complete>, UnsupportedKernel> {
    struct Maker;

    impl WithLanes for Maker {
        type Made = Box<dyn Complete>;

        fn with<L: Lanes>(self, lanes: L) -> Self::Made {
            Box::new(Searches { lanes, searches: Default::default() })
        }
    }

    kernel.make(Maker)
}

struct Searches<L: Lanes> {
    lanes: L,
    searches: (Search<u16>, Search<u32>, Search<u64>),
}

impl<L: Lanes> Complete for Searches<L> {
    fn complete(
        &mut self,
        order: &[usize],
        boards: &[Vec<u64>],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        let rows = WholeRows(order);
        match boards.first().map_or(0, Vec::len) {
            ..=16 => rows.complete(self.lanes, &mut self.searches.0, boards, stop),
            17..=32 => rows.complete(self.lanes, &mut self.searches.1, boards, stop),
            _ => rows.complete(self.lanes, &mut self.searches.2, boards, stop),
        }
    }
}

/// Rows with a bit for every column, by their numbers.
struct WholeRows<'a>(&'a [usize]);

impl WholeRows<'_> {
    fn complete<L: Lanes, W: Word>(
        &self,
        lanes: L,
        search: &mut Search<W>,
        boards: &[Vec<u64>],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        /// As many boards as the narrowest tag can tell apart.
        const TOGETHER: usize = 1 << 16;
        // One column is left for the last row, so a board that lives until then is a solution.
        let depth = self.len() - 1;
        let mut counts = vec![0; boards.len()];
        for (boards, counts) in boards.chunks(TOGETHER).zip(counts.chunks_mut(TOGETHER)) {
            let roots = boards.iter().zip(0..).map(|(board, tag)| {
                (self.0.iter().map(|&row| W::truncate(board[row])), W::truncate(tag))
            });
            search.run(lanes, self, depth, roots, stop, &mut |solved| {
                solved.tags().iter().for_each(|&tag| counts[tag.into() as usize] += 1);
            })?;
        }
        Ok(counts)
    }
}

impl Rows for WholeRows<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn attack(&self, row: usize, later: usize) -> Attack {
        let distance = self.0[row].abs_diff(self.0[later]);
        Attack::new(distance, distance, true)
    }

    fn tagged(&self, _: usize) -> u64 {
        0
    }
}
