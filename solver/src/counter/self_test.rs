//! Known counts that a machine must get right before its results are trusted.

use std::sync::atomic::AtomicBool;

use super::{CountError, Counter, Route};
use crate::kernel::Kernel;
use crate::plan::Plan;
use crate::problem::Problem;
use crate::split::{Tactics, Task};

/// Q(8), as published.
const EIGHT_QUEENS: u64 = 92;

/// (N, white rows, value before the mirrors' weight) of units that are large enough to filter lists
/// and to fill several blocks, as the units of a large board do. A test holds them to the oracle.
pub(super) const UNITS: [(usize, u64, u64); 2] = [(19, 0x356A1, 184_176), (20, 0x42ADD, 404_802)];

/// A known count came out wrong, so no result of this machine can be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the {kernel} kernel failed its self-test on {case}: \
     try another kernel, and check this machine's hardware"
)]
pub struct SelfTestFailed {
    kernel: Kernel,
    case: String,
}

impl Counter {
    /// Checks known counts by both methods and both routes, in a millisecond or two.
    pub fn self_test(&mut self) -> Result<(), SelfTestFailed> {
        let (kernel, stop) = (self.kernel, &AtomicBool::new(false));
        let check = |count: Result<u64, CountError>, expected, case| {
            if count == Ok(expected) { Ok(()) } else { Err(SelfTestFailed { kernel, case }) }
        };
        let total = |values: Vec<u64>| values.into_iter().fold(0, u64::saturating_add);

        let board = Problem::empty(8).expect("the board is small");
        for plan in [Plan::split(board.clone()), Plan::prefix(board, None)] {
            let plan = plan.expect("the board is small");
            let ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
            for route in [Route::Main, Route::Other] {
                let case = format!("N = 8 by {}, route {route}", plan.method());
                check(self.values(&plan, route, &ids, stop).map(total), EIGHT_QUEENS, case)?;
            }
        }
        // The same board in the corner of wider ones, which take wider lanes.
        for size in [32, 64] {
            let boards = [vec![0xFF << (size - 8); size]];
            let count = self.engine.complete(&[3, 4, 2, 5, 1, 6, 0, 7], &boards, stop).map(total);
            check(count, EIGHT_QUEENS, format!("{size}-bit lanes"))?;
        }
        for (size, white, value) in UNITS {
            for (route, join) in [(Route::Main, true), (Route::Other, false)] {
                let tactics = Tactics { join_fuller: Some(join), ..Tactics::USUAL };
                let sample = self.engine.split(Task { size, white, route, tactics, stop }, 1.0, 0);
                let case = format!("unit {white:#x} of N = {size}, route {route}");
                check(sample.map(|sample| sample.value), value, case)?;
            }
        }
        Ok(())
    }
}
