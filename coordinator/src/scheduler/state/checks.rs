//! Which of a plan's slots are computed again by the other route: a random share, and a probe of
//! each computer. That follows from the plan and the stored probes alone, so a restart or a late
//! repeat never reopens a finished job.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::Duration;

use queens_ledger::{ComputerId, Record, Share, Tally};
use queens_solver::{Plan, Route};

use super::{Origin, Queue};

#[derive(Clone, Debug, Default)]
pub(crate) struct Checks {
    /// The largest share that a live job of the plan asks for. With none, no probe is rechecked.
    pub(crate) share: Share,
    /// Whether any job of the plan asks for rechecks, live or not. Workers deliver what they have
    /// when a job is cancelled, and that must not go unchecked once it is resumed.
    pub(super) probing: bool,
    /// The slots that are rechecked because a computer gave them first.
    probes: BTreeSet<u64>,
    /// Whether the value of each probed computer's probe was above zero.
    probed: HashMap<ComputerId, bool>,
}

impl Checks {
    /// The slot of this record to probe, and whether its value is above zero. A zero proves little,
    /// so a computer is probed until it has had a nonzero probe.
    pub(crate) fn probe_for(&self, plan: &Plan, record: &Record) -> Option<(u64, bool)> {
        let probed = self.probed.get(&record.computer);
        if !self.probing || record.batch.route != Route::Main || probed == Some(&true) {
            return None;
        }
        let nonzero = record.values.iter().position(|&value| value > 0);
        // A worker that returns nothing but zeros must not go unchecked either.
        let place = nonzero.or(probed.is_none().then_some(0))?;
        Some((plan.units(record.batch.slots.clone()).nth(place)?.slot, nonzero.is_some()))
    }

    pub(crate) fn add_probe(&mut self, slot: u64, computer: ComputerId, nonzero: bool) {
        self.probes.insert(slot);
        self.probed.insert(computer, nonzero);
    }

    /// Queues those of `slots` that are picked, and that have a record by the main route only.
    pub(crate) fn call_for(&self, tally: &Tally, slots: Range<u64>, to: &mut Queue, now: Duration) {
        if self.share == Share::NONE {
            return;
        }
        let plan = tally.plan();
        let probes = self.probes.range(slots.clone()).map(|&slot| slot..slot + 1);
        let picked = self.share.pick(plan.fingerprint().to_bits(), slots).chain(probes);
        let has_units = |slots: &Range<u64>| plan.units(slots.clone()).next().is_some();
        for (slots, computer) in picked.filter(has_units).flat_map(|slots| tally.unchecked(slots)) {
            if has_units(&slots) {
                to.need(&slots, Some(Origin { computer, since: now }));
            }
        }
    }
}
