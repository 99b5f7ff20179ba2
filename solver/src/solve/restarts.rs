//! Runs a complete search again and again, in new random orders and with ever more nodes.
//!
//! One early mistake can cost a search hours on a board that most orders solve at once. The budget
//! grows without bound, so a board with no solution is still searched to the end.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::board::{BoardError, Square};

/// After this many short attempts the board is probably hard, and restarts are mostly waste.
const SHORT_ATTEMPTS: u32 = 48;

/// One run of a search.
pub(super) struct Attempt<'a> {
    stop: &'a AtomicBool,
    nodes_left: u64,
    pub(super) random: fastrand::Rng,
}

impl Attempt<'_> {
    /// Pays for one node, or breaks with no solution if the attempt is over.
    pub(super) fn spend(&mut self) -> ControlFlow<Option<Vec<Square>>> {
        if self.nodes_left == 0 || self.stop.load(Relaxed) {
            return ControlFlow::Break(None);
        }
        self.nodes_left -= 1;
        ControlFlow::Continue(())
    }
}

/// Tries `search` until it breaks with a solution, or runs to its end and so proves there is none.
pub(super) fn until_decided(
    rows: usize,
    seed: u64,
    stop: &AtomicBool,
    nodes: &mut u64,
    mut search: impl FnMut(&mut Attempt) -> ControlFlow<Option<Vec<Square>>>,
) -> Result<Option<Vec<Square>>, BoardError> {
    let mut attempt = Attempt { stop, nodes_left: 0, random: fastrand::Rng::with_seed(seed) };
    let (mut budget, mut attempts) = (2 * rows as u64 + 200, 0);
    while !stop.load(Relaxed) {
        attempt.nodes_left = budget;
        let outcome = search(&mut attempt);
        *nodes += budget - attempt.nodes_left;
        match outcome {
            ControlFlow::Continue(()) => return Ok(None),
            ControlFlow::Break(Some(squares)) => return Ok(Some(squares)),
            ControlFlow::Break(None) => attempts += 1,
        }
        budget =
            if attempts < SHORT_ATTEMPTS { budget + budget / 12 } else { budget.saturating_mul(4) };
    }
    Err(BoardError::Stopped)
}
