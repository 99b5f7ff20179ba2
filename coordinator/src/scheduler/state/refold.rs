//! The slow part of voiding a computer, packed up so that another thread can do it.

use std::time::Duration;

use queens_ledger::{ComputerId, Tally};
use queens_solver::Fingerprint;

use super::checks::Checks;
use super::needs::Needs;
use crate::scheduler::Focus;

/// A tally that must forget some computers.
#[derive(Debug)]
pub struct Refold {
    pub(super) tally: Tally,
    pub(super) voided: Vec<ComputerId>,
    pub(super) focus: Focus,
    pub(super) checks: Checks,
    pub(super) now: Duration,
}

/// That tally without them, and what its plan then needs.
#[derive(Debug)]
pub struct Refolded {
    pub(super) tally: Tally,
    pub(super) needs: Needs,
}

impl Refold {
    /// Folds every other record anew. It takes time in proportion to the finished units.
    pub fn run(mut self) -> Refolded {
        self.tally.void(&self.voided);
        let needs = Needs::of(&self.tally, &self.focus, &self.checks, self.now);
        Refolded { tally: self.tally, needs }
    }
}

impl Refolded {
    pub(crate) fn plan(&self) -> Fingerprint {
        self.tally.plan().fingerprint()
    }
}
