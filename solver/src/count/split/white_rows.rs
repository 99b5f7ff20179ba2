//! Counts the solutions of one set of white rows with no weight, as other programs record them.

use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use super::halves::Halves;
use super::layout::{Layout, Request};
use super::tables::Tables;
use super::tactics::Tactics;
use crate::count::lanes::{Lanes, WithLanes};
use crate::{CountError, Counter, Route};

const EVEN_ROWS: u32 = 0x5555_5555;

impl Counter {
    /// The number of solutions of the empty board whose queens stand on white in exactly these
    /// `rows`. Row 0 is the lowest bit, and a square is white if its row plus its column is even.
    ///
    /// No symmetry weight is applied, so the counts of all masks add up to Q(N). A `size` above 32
    /// does not fit the tables, and gives [`CountError::Overflow`].
    ///
    /// ```
    /// use std::sync::atomic::AtomicBool;
    /// use queens_solver::{Counter, Kernel};
    ///
    /// let (mut counter, stop) = (Counter::new(Kernel::best())?, AtomicBool::new(false));
    /// let counts = (0..1 << 8).map(|rows| counter.white_rows(8, rows, &stop));
    /// assert_eq!(counts.sum::<Result<u64, _>>()?, 92);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn white_rows(
        &mut self,
        size: usize,
        rows: u32,
        stop: &AtomicBool,
    ) -> Result<u64, CountError> {
        if size > u32::BITS as usize {
            return Err(CountError::Overflow);
        }
        let [even, odd] = [EVEN_ROWS, !EVEN_ROWS].map(|half| (rows & half).count_ones() as usize);
        let white = u64::from(rows);
        if white >> size != 0 || even != odd + size % 2 {
            return Ok(0);
        }
        let request = Request { size, white, route: Route::Main, tactics: Tactics::USUAL, stop };
        self.kernel().make(Unweighted(request)).expect("a counter's kernel runs on this CPU")
    }
}

struct Unweighted<'a>(Request<'a>);

impl WithLanes for Unweighted<'_> {
    type Made = Result<u64, CountError>;

    fn with<L: Lanes>(self, lanes: L) -> Self::Made {
        let (mut halves, mut tables) = (Halves::default(), Tables::new(lanes));
        let layout = Layout::unweighted(self.0, &mut halves);
        let counts = layout.outers.chunks(L::u16s::LEN).map(|batch| tables.count(&layout, batch));
        counts.sum::<Result<u128, _>>()?.try_into().map_err(|_| CountError::Overflow)
    }
}
