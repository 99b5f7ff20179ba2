//! One plan's results, and what it still needs: first computations, and rechecks.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::time::Duration;

use queens_ledger::{Batch, ComputerId, Entry, Record, Share, Tally};
use queens_solver::{Plan, Route};
use rangemap::RangeSet;

use super::Focus;
use super::outbox::Mark;
use super::pace::Pace;
use super::queue::{Lease, Origin, Queue};

/// A lease that ended, and the workers that held it.
pub(super) type Ended = (Batch, Vec<ComputerId>);

#[derive(Debug)]
pub(super) struct Work {
    pub(super) tally: Tally,
    focus: Focus,
    /// Slots that have no record, or only that of a recheck whose original was voided.
    pub(super) first: Queue,
    /// Slots that were picked for a recheck, and have no record by the other route.
    pub(super) rechecks: Queue,
    /// Whether any job of this plan is not cancelled.
    pub(super) wanted: bool,
    pub(super) recheck: Share,
    /// The queues must be derived from the tally anew.
    pub(super) stale: bool,
    probes: BTreeSet<u64>,
    /// Whether each probed computer's probe was above zero.
    probed: HashMap<ComputerId, bool>,
    /// The total may be shown once the journal is on disk up to here.
    pub(super) needs_written: Mark,
    /// The CPU seconds given to it, on top of those that others got while it needed none.
    pub(super) served: f64,
    /// The workers in a row that went away before they finished a unit.
    pub(super) fruitless_workers: u32,
    pub(super) pace: Pace,
}

impl Work {
    pub(super) fn new(plan: Plan, focus: Option<Focus>) -> Self {
        let focus = focus.unwrap_or_else(|| Focus::new(Some(0..plan.slots()), Route::Main));
        Self {
            tally: Tally::new(plan),
            focus,
            first: Queue::default(),
            rechecks: Queue::default(),
            wanted: false,
            recheck: Share::NONE,
            stale: true,
            probes: BTreeSet::new(),
            probed: HashMap::new(),
            needs_written: Mark::default(),
            served: 0.0,
            fruitless_workers: 0,
            pace: Pace::default(),
        }
    }

    pub(super) fn plan(&self) -> &Plan {
        self.tally.plan()
    }

    /// The two queues, each with its route. Rechecks lead, so that a bad worker is caught early.
    pub(super) fn queues(&self) -> [(&Queue, Route); 2] {
        [(&self.rechecks, Route::Other), (&self.first, self.focus.route)]
    }

    pub(super) fn queue_for(&mut self, route: Route) -> &mut Queue {
        if route == self.focus.route { &mut self.first } else { &mut self.rechecks }
    }

    pub(super) fn has_free_slots(&self) -> bool {
        self.wanted && self.queues().iter().any(|(queue, _)| queue.free().count() > 0)
    }

    pub(super) fn is_complete(&self) -> bool {
        let satisfied = self.queues().iter().all(|(queue, _)| queue.needed().count() == 0);
        !self.stale && satisfied && self.tally.disputed().is_empty()
    }

    pub(super) fn progress(&self) -> f64 {
        1.0 - self.first.needed().count() as f64 / self.focus.slot_count.max(1) as f64
    }

    /// The likely number of units in so many slots.
    pub(super) fn units_in(&self, slots: u64) -> f64 {
        slots as f64 * (self.tally.units() + 1) as f64 / (self.tally.covered_slots() + 1) as f64
    }

    pub(super) fn sample_pace(&mut self, now: Duration) {
        if self.wanted && !self.is_complete() {
            self.pace.sample(now, self.tally.units());
        }
    }

    /// The probe that this record calls for, if its computer has had no nonzero one.
    pub(super) fn probe_for(&self, record: &Record) -> Option<Entry> {
        let probed = self.probed.get(&record.computer);
        if self.recheck == Share::NONE || record.batch.route != Route::Main || probed == Some(&true)
        {
            return None;
        }
        let nonzero = record.values.iter().position(|&value| value > 0);
        // A worker that returns nothing but zeros must not go unchecked either.
        let place = nonzero.or(probed.is_none().then_some(0))?;
        let slot = self.plan().units(record.batch.slots.clone()).nth(place)?.slot;
        let (plan, computer) = (record.batch.plan, record.computer);
        Some(Entry::Probe { plan, slot, computer, nonzero: nonzero.is_some() })
    }

    pub(super) fn add_probe(&mut self, slot: u64, computer: ComputerId, nonzero: bool) {
        self.probes.insert(slot);
        self.probed.insert(computer, nonzero);
    }

    /// Updates the queues for a record that the tally has taken.
    pub(super) fn satisfy(&mut self, batch: &Batch, now: Duration) -> Vec<Ended> {
        let is_recheck = batch.route == Route::Other && self.focus.route == Route::Main;
        let first = if is_recheck { Vec::new() } else { self.first.satisfy(&batch.slots) };
        let rechecks = match batch.route {
            Route::Other => self.rechecks.satisfy(&batch.slots),
            Route::Main => {
                self.call_for_rechecks(batch.slots.clone(), now);
                Vec::new()
            }
        };
        self.ended(first, rechecks)
    }

    /// What the first queue must hold. Nothing ever checks a value by the other route, so it cannot
    /// stand in for one by the main route.
    pub(super) fn lacking(&self) -> RangeSet<u64> {
        let Focus { slots, route, .. } = &self.focus;
        let tally = &self.tally;
        let done =
            if *route == Route::Main { tally.covered_by_main_route() } else { tally.covered() };
        slots.iter().flat_map(|slots| done.gaps(slots)).collect()
    }

    /// Derives the queues from the tally.
    pub(super) fn requeue(&mut self, now: Duration) -> Vec<Ended> {
        self.stale = false;
        self.pace = Pace::default();
        self.first.forget_needs();
        self.rechecks.forget_needs();
        for gap in self.lacking() {
            self.first.need(&gap, None);
        }
        for covered in self.tally.covered() {
            self.call_for_rechecks(covered, now);
        }
        let end = |queue: &mut Queue| {
            if self.wanted { queue.end_needless(&(0..u64::MAX)) } else { queue.recall() }
        };
        let (first, rechecks) = (end(&mut self.first), end(&mut self.rechecks));
        self.ended(first, rechecks)
    }

    /// Which slots are rechecked depends on the plan and the stored probes alone, so a restart or
    /// a late repeat never reopens a finished job.
    fn call_for_rechecks(&mut self, slots: Range<u64>, now: Duration) {
        if self.recheck == Share::NONE {
            return;
        }
        let plan = self.tally.plan();
        let probes = self.probes.range(slots.clone()).map(|&slot| slot..slot + 1);
        let picked = self.recheck.pick(plan.fingerprint().to_bits(), slots).chain(probes);
        let has_units = |slots: &Range<u64>| plan.units(slots.clone()).next().is_some();
        for (slots, computer) in
            picked.filter(has_units).flat_map(|slots| self.tally.unchecked(slots))
        {
            if has_units(&slots) {
                self.rechecks.need(&slots, Some(Origin { computer, since: now }));
            }
        }
    }

    fn ended(&self, first: Vec<Lease>, rechecks: Vec<Lease>) -> Vec<Ended> {
        let plan = self.plan().fingerprint();
        let by_route = [(first, self.focus.route), (rechecks, Route::Other)].into_iter();
        let leases = by_route
            .flat_map(|(leases, route)| leases.into_iter().map(move |lease| (lease, route)));
        leases
            .map(|(Lease { slots, holders, .. }, route)| (Batch { plan, slots, route }, holders))
            .collect()
    }
}
