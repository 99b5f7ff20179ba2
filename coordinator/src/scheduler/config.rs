//! What a scheduler is told before it starts.

use std::ops::Range;
use std::time::Duration;

use queens_ledger::Computer;
use queens_solver::Route;
use rangemap::RangeSet;

/// How a scheduler behaves.
#[derive(Clone, Debug)]
pub struct Config {
    /// A peer that is silent for this long is dropped.
    pub worker_timeout: Duration,
    /// How long one delivery should keep a worker busy.
    pub batch_time: Duration,
    /// The coordinator itself, for the units that it computes to settle a disagreement.
    pub referee: Computer,
    /// A job stops once one of its units has failed on this many computers. One failure may be a
    /// sick machine's, so a cluster waits for a second. A local count has no second machine.
    pub failures_to_stop: usize,
    /// Whether its command starts and stops its workers, so that having none is no cause to warn.
    pub starts_its_workers: bool,
    /// Narrows the one job of a shard or a verification.
    pub focus: Option<Focus>,
}

/// The part of a plan to compute.
#[derive(Clone, Debug)]
pub struct Focus {
    pub(super) slots: RangeSet<u64>,
    slot_count: u64,
    pub(super) route: Route,
}

impl Focus {
    /// These slots, by this route.
    pub fn new(slots: impl IntoIterator<Item = Range<u64>>, route: Route) -> Self {
        let slots: RangeSet<u64> = slots.into_iter().filter(|slots| !slots.is_empty()).collect();
        Self { slot_count: slots.iter().map(|slots| slots.end - slots.start).sum(), slots, route }
    }

    /// How many slots they are.
    pub fn slot_count(&self) -> u64 {
        self.slot_count
    }
}
