//! Derives what a plan still needs from its tally, which takes a pass over all its slots.

use std::time::Duration;

use queens_ledger::Tally;
use queens_solver::Route;
use rangemap::RangeSet;

use super::Queue;
use super::checks::Checks;
use crate::scheduler::Focus;

/// A plan's two queues as they would be with no lease.
#[derive(Debug, Default)]
pub(super) struct Needs {
    pub(super) first: Queue,
    pub(super) rechecks: Queue,
}

impl Needs {
    pub(super) fn of(tally: &Tally, focus: &Focus, checks: &Checks, now: Duration) -> Self {
        let mut needs = Self::default();
        for gap in lacking(tally, focus) {
            needs.first.need(&gap, None);
        }
        for covered in tally.covered() {
            checks.call_for(tally, covered, &mut needs.rechecks, now);
        }
        needs
    }
}

/// The slots that have yet to be computed for the first time. Nothing ever checks a value by the
/// other route, so such a value cannot stand in for one by the main route.
pub(super) fn lacking(tally: &Tally, focus: &Focus) -> RangeSet<u64> {
    let done = match focus.route {
        Route::Main => tally.covered_by_main_route(),
        Route::Other => tally.covered(),
    };
    focus.slots.iter().flat_map(|slots| done.gaps(slots)).collect()
}
