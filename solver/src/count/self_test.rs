//! Known counts that a machine must get right before its results are trusted.

use std::sync::atomic::AtomicBool;

use super::method::KnownCount;
use super::{Counter, Kernel, Method, Plan, Route};
use crate::board::Problem;

/// Q(8), as published.
pub(super) const EIGHT_QUEENS: u64 = 92;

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
    /// Checks known counts by every method and both routes, in a few milliseconds.
    pub fn self_test(&mut self) -> Result<(), SelfTestFailed> {
        for &method in Method::ALL {
            let mut counts = self.engines[method as usize].known_counts();
            counts
                .extend([Route::Main, Route::Other].map(|route| self.eight_queens(method, route)));
            if let Some(wrong) = counts.into_iter().find(|it| it.counted != Ok(it.expected)) {
                return Err(SelfTestFailed { kernel: self.kernel(), case: wrong.case });
            }
        }
        Ok(())
    }

    fn eight_queens(&mut self, method: Method, route: Route) -> KnownCount {
        let board = Problem::empty(8).expect("the board is small");
        let plan = Plan::by(method, board).expect("every method counts a small empty board");
        let ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
        let values = self.values(&plan, route, &ids, &AtomicBool::new(false));
        KnownCount {
            case: format!("N = 8 by {method}, route {route}"),
            expected: EIGHT_QUEENS,
            counted: values.map(|values| values.into_iter().fold(0, u64::saturating_add)),
        }
    }
}
