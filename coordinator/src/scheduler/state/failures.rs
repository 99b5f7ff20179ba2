//! The units of one plan that a worker could not compute, and that still have no value.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use queens_ledger::{Computer, Label};
use queens_solver::{Route, Unit};
use rangemap::RangeSet;

use super::PATIENCE;

/// A worker with this many recent failures gets no more of the plan until others have computed
/// those units. A sick machine fails at once, and would otherwise run through every unit there is.
const MOST_OPEN_FAILURES: usize = 4;

/// One unit, by one route. It displays as a sentence for the user.
#[derive(Debug)]
pub(crate) struct FailedUnit {
    id: u64,
    /// That of the latest failure.
    cause: Label,
    /// Each computer on which it failed, and when it last did.
    attempts: Vec<(Computer, Duration)>,
}

impl FailedUnit {
    pub(crate) fn computers(&self) -> usize {
        self.attempts.len()
    }
}

impl fmt::Display for FailedUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |(it, _): &(Computer, _)| format!("worker {} (host {})", it.name, it.host);
        let workers: Vec<String> = self.attempts.iter().map(name).collect();
        write!(f, "unit {:#x} failed on {}: {}", self.id, workers.join(" and on "), self.cause)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Failures(BTreeMap<(Route, u64), FailedUnit>);

impl Failures {
    pub(crate) fn note(
        &mut self,
        unit: Unit,
        route: Route,
        computer: Computer,
        cause: Label,
        now: Duration,
    ) -> &FailedUnit {
        let earlier = self.0.remove(&(route, unit.slot));
        let mut attempts = earlier.map(|failed| failed.attempts).unwrap_or_default();
        attempts.retain(|(other, _)| other.id != computer.id);
        attempts.push((computer, now));
        self.0.entry((route, unit.slot)).or_insert(FailedUnit { id: unit.id, cause, attempts })
    }

    /// Forgets the failures of units that are no longer needed by their route.
    pub(crate) fn keep(&mut self, is_needed: impl Fn(Route, u64) -> bool) {
        self.0.retain(|&(route, slot), _| is_needed(route, slot));
    }

    pub(crate) fn first(&self) -> Option<&FailedUnit> {
        self.0.values().next()
    }

    /// The slots that this computer is not to try for now. A second try says most on another host,
    /// and nothing on the same computer. Even that one tries again in the end, since a failure may
    /// be a one-off, and there may be nobody else.
    pub(crate) fn barred(
        &self,
        computer: &Computer,
        route: Route,
        other_hosts: impl Fn() -> bool,
        now: Duration,
    ) -> RangeSet<u64> {
        let (mut barred, mut own_failures) = (RangeSet::new(), 0);
        for (&(failed_route, slot), failed) in &self.0 {
            for (other, _) in failed.attempts.iter().filter(|&&(_, at)| now - at <= PATIENCE) {
                let is_own = other.id == computer.id;
                own_failures += usize::from(is_own);
                let is_near = is_own || (other.host == computer.host && other_hosts());
                if is_near && failed_route == route {
                    barred.insert(slot..slot + 1);
                }
            }
        }
        if own_failures >= MOST_OPEN_FAILURES {
            barred.insert(0..u64::MAX);
        }
        barred
    }
}
