//! Decides who computes what next.

use std::ops::Range;
use std::time::Duration;

use queens_ledger::{Batch, ComputerId};
use queens_protocol::{MAX_DELIVERY, ToWorker};
use queens_solver::{Fingerprint, Route};
use rangemap::RangeSet;

use super::Scheduler;
use super::state::{ConnectedWorker, Origin, PATIENCE, PlanState};

/// A delivery is at most this many times what the worker has finished. A short-lived worker then
/// still delivers, and one lucky unit does not earn a huge batch. Each step costs a round trip.
const GROWTH: f64 = 16.0;

/// A delivery takes at most this share of the free units that would fall to its worker. Deliveries
/// then shrink towards the end of a job, and all workers finish at about the same time.
const SHARE_OF_THE_REST: f64 = 0.5;

/// Near the end a delivery shrinks to this share of the batch time, and no further: it must still
/// outlast the round trip that fetches the next.
const SMALLEST_SHARE: f64 = 1.0 / 16.0;

/// Units can be quicker than the CPU clock can tell. They count as taking this many seconds in all,
/// so that their speed is a finite number.
const SHORTEST_MEASURE: f64 = 1e-6;

/// Bounds the time that listing a delivery's units takes where most slots are empty.
const MAX_DELIVERY_SLOTS: u64 = 4 * Batch::MAX_SLOTS;

/// A job that is new, or needs workers again, is served alone for this many CPU seconds and then
/// takes turns. So a small one does not queue behind others, and none waits for another to catch up.
const HEAD_START: f64 = 10.0;

/// How far down a queue to look for something that suits a worker. Without a bound, a worker whose
/// own results fill the rechecks would have them all searched at every event.
const LOOK_AHEAD: usize = 64;

/// Once a recheck has waited in vain for another host, it waits as long again for another worker.
const PATIENCE_FOR_ANOTHER_WORKER: Duration = PATIENCE.saturating_mul(2);

impl Scheduler {
    /// Hands out free slots, and then copies of open batches. It runs after every event, so it goes
    /// crew by crew, and spends no time on workers that know no method for which there is work.
    pub(super) fn dispatch(&mut self) {
        // Results that cannot be stored would only pile up.
        if self.outbox.failure().is_some() {
            return;
        }
        let crews = 0..self.roster.crews().len();
        crews.clone().for_each(|crew| self.serve_hungry(crew));
        crews.for_each(|crew| self.occupy_idle(crew));
    }

    /// The running plans whose method this crew knows.
    fn plans_for(&self, crew: usize) -> impl Iterator<Item = &PlanState> {
        self.plans.active().filter(move |state| self.roster.crews()[crew].knows(&state.method))
    }

    fn serve_hungry(&mut self, crew: usize) {
        let mut passed_over = 0;
        while let Some(&id) = self.roster.crews()[crew].hungry.get(passed_over)
            && self.plans_for(crew).any(PlanState::has_free_slots)
        {
            passed_over += usize::from(!self.serve(id, crew));
        }
    }

    /// Gives a worker one delivery from the least served plan that has something for it.
    fn serve(&mut self, id: ComputerId, crew: usize) -> bool {
        let mut plans: Vec<_> = self.plans_for(crew).filter(|it| it.has_free_slots()).collect();
        plans.sort_by(|a, b| a.served.total_cmp(&b.served));
        let plans: Vec<Fingerprint> = plans.iter().map(|it| it.plan().fingerprint()).collect();
        let mut deliveries = plans.into_iter().map(|plan| self.cut_delivery(plan, id));
        let Some(batches) = deliveries.find(|batches| !batches.is_empty()) else { return false };
        let state = self.plans.known_mut(batches[0].plan);
        state.served = state.served.max(self.most_served - HEAD_START);
        self.most_served = self.most_served.max(state.served);
        self.hand_over(id, batches);
        true
    }

    /// Cuts batches from a plan's free slots, and leases them to the worker.
    fn cut_delivery(&mut self, plan: Fingerprint, id: ComputerId) -> Vec<Batch> {
        let Some(worker) = self.roster.get(id) else { return Vec::new() };
        let mut units_left = self.delivery_units(worker, &self.plans[plan]);
        let (mut batches, mut slots_taken) = (Vec::new(), 0);
        while units_left > 0 && batches.len() < MAX_DELIVERY && slots_taken < MAX_DELIVERY_SLOTS {
            let state = &self.plans[plan];
            let Some((slots, route)) = self.free_for(id, state) else { break };
            let (batch, units) = Batch::cut(state.plan(), slots, route, units_left);
            units_left -= units;
            slots_taken += batch.slots.end - batch.slots.start;
            self.lend(&batch, id);
            batches.push(batch);
        }
        batches
    }

    /// The batch time's worth at this worker's measured speed, and at least one unit a thread.
    fn delivery_units(&self, worker: &ConnectedWorker, state: &PlanState) -> usize {
        let threads = f64::from(worker.threads);
        let effort = worker.efforts.get(&state.plan().fingerprint()).copied().unwrap_or_default();
        let per_thread_second =
            effort.units as f64 / effort.cpu.as_secs_f64().max(SHORTEST_MEASURE);
        let full = per_thread_second * threads * self.config.batch_time.as_secs_f64();
        let all_threads = self.roster.threads_for(&state.method) as f64;
        let own_rest = state.units_in(state.first.free().count()) * threads / all_threads;
        let near_the_end = (own_rest * SHARE_OF_THE_REST).max(full * SMALLEST_SHARE);
        full.min(near_the_end).min(effort.units as f64 * GROWTH).max(threads) as usize
    }

    /// The first stretch of free slots that this worker may have.
    fn free_for(&self, id: ComputerId, state: &PlanState) -> Option<(Range<u64>, Route)> {
        let worker = self.roster.get(id)?;
        state.queues().into_iter().find_map(|(queue, route)| {
            let barred = self.barred(worker, state, route);
            let free = queue.free().iter().take(LOOK_AHEAD);
            let mut suitable = free.filter(|&(_, origin)| self.suits(worker, origin, state));
            Some((suitable.find_map(|(slots, _)| barred.gaps(&slots).next())?, route))
        })
    }

    /// Workers that have nothing else to do repeat open batches, so that no slow one holds a job up.
    fn occupy_idle(&mut self, crew: usize) {
        let mut from = ComputerId(0);
        while let Some(&id) = self.roster.crews()[crew].idle.range(from..).next()
            && self.plans_for(crew).any(PlanState::has_repeatable)
        {
            if let Some(batch) = self.repeat_for(id, crew).filter(|batch| self.lend(batch, id)) {
                self.hand_over(id, vec![batch]);
            }
            let Some(next) = id.0.checked_add(1) else { break };
            from = ComputerId(next);
        }
    }

    fn repeat_for(&self, id: ComputerId, crew: usize) -> Option<Batch> {
        let worker = self.roster.get(id)?;
        let mut queues = self.plans_for(crew).flat_map(|it| it.queues().map(|queue| (it, queue)));
        queues.find_map(|(state, (queue, route))| {
            let barred = self.barred(worker, state, route);
            let suits = |slots: &Range<u64>| {
                let mut needed = queue.needed().within(slots);
                !barred.overlaps(slots) && needed.all(|(_, of)| self.suits(worker, of, state))
            };
            let slots = queue.repeatable().take(LOOK_AHEAD).find(suits)?;
            Some(Batch { plan: state.plan().fingerprint(), slots, route })
        })
    }

    /// The slots on which this worker could only repeat itself, or a failure of its machine.
    fn barred(&self, worker: &ConnectedWorker, state: &PlanState, route: Route) -> RangeSet<u64> {
        let computer = &worker.computer;
        let other_hosts = || self.roster.has_other_host(&computer.host, &state.method);
        let mut barred = state.failures.barred(computer, route, other_hosts, self.now);
        let has_voted = |&slot: &u64| {
            state.tally.votes(slot).iter().any(|it| (it.computer, it.route) == (computer.id, route))
        };
        barred.extend(state.undecided.filter(has_voted).map(|slot| slot..slot + 1));
        barred
    }

    /// A recheck prefers another host, then another worker, then the same one. A worker that is
    /// alone leaves its own for last: after a restart, the others are only moments behind it.
    fn suits(&self, worker: &ConnectedWorker, origin: Option<Origin>, state: &PlanState) -> bool {
        let Some(Origin { computer: first, since }) = origin else { return true };
        let (roster, checker, waited) = (&self.roster, &worker.computer, self.now - since);
        let same_host = roster.stored(first).is_some_and(|first| first.host == checker.host);
        let host_suits =
            !same_host || !roster.has_other_host(&checker.host, &state.method) || waited > PATIENCE;
        let last_resort = roster.workers_for(&state.method) == 1 && state.first.free().count() == 0;
        host_suits && (first != checker.id || last_resort || waited > PATIENCE_FOR_ANOTHER_WORKER)
    }

    fn hand_over(&mut self, id: ComputerId, batches: Vec<Batch>) {
        let plan = self.plans[batches[0].plan].plan().to_string();
        self.roster.update(id, |worker| {
            worker.hungry = false;
            self.outbox.tell(worker.peer, ToWorker::Work { plan, batches });
        });
    }
}
