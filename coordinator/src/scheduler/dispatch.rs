//! Decides who computes what next.

use std::ops::Range;
use std::time::Duration;

use queens_ledger::{Batch, Computer, ComputerId};
use queens_protocol::{MAX_DELIVERY, ToWorker};
use queens_solver::{Fingerprint, Route};

use super::Scheduler;
use super::queue::Origin;
use super::roster::Worker;
use super::work::Work;

/// A delivery is at most this many times what the worker has finished. A short-lived worker then
/// still delivers, and one lucky unit does not earn a huge batch. Each step costs a round trip.
const GROWTH: f64 = 16.0;

/// Near the end a delivery shrinks to this share of the batch time, and no further: it must still
/// outlast the round trip that fetches the next.
const SMALLEST_SHARE: f64 = 1.0 / 16.0;

/// Bounds the time that listing a delivery's units takes where most slots are empty.
const MAX_DELIVERY_SLOTS: u64 = 4 * Batch::MAX_SLOTS;

/// A job that is new, or needs workers again, is served alone for this many CPU seconds and then
/// takes turns. So a small one does not queue behind others, and none waits for another to catch up.
const HEAD_START: f64 = 10.0;

/// A recheck waits this long for another host, and as long again for another worker. Otherwise one
/// small worker beside a large one would hold the job up.
const PATIENCE: Duration = Duration::from_secs(300);

/// How far down a queue to look for something that suits a worker.
const LOOK_AHEAD: usize = 64;

impl Scheduler {
    pub(super) fn dispatch(&mut self) {
        // Results that cannot be stored would only pile up.
        if self.outbox.failure().is_some() {
            return;
        }
        let mut passed_over = 0;
        while let Some(&id) = self.roster.hungry().get(passed_over)
            && self.works.values().any(Work::has_free_slots)
        {
            passed_over += usize::from(!self.serve(id));
        }
        let mut from = ComputerId(0);
        while let Some(&id) = self.roster.idle().range(from..).next()
            && self.works.values().any(has_repeatable)
        {
            if let Some(batch) = self.repeat_for(id).filter(|batch| self.lend(batch, id)) {
                self.hand_over(id, vec![batch]);
            }
            let Some(next) = id.0.checked_add(1) else { break };
            from = ComputerId(next);
        }
    }

    /// Gives a worker one delivery from the least served plan that has something for it.
    fn serve(&mut self, id: ComputerId) -> bool {
        let mut plans: Vec<_> =
            self.works.iter().filter(|(_, work)| work.has_free_slots()).collect();
        plans.sort_by(|(_, a), (_, b)| a.served.total_cmp(&b.served));
        let plans: Vec<Fingerprint> = plans.into_iter().map(|(&plan, _)| plan).collect();
        let mut deliveries = plans.into_iter().map(|plan| self.fill(plan, id));
        let Some(batches) = deliveries.find(|batches| !batches.is_empty()) else { return false };
        self.works.entry(batches[0].plan).and_modify(|work| {
            work.served = work.served.max(self.most_served - HEAD_START);
            self.most_served = self.most_served.max(work.served);
        });
        self.hand_over(id, batches);
        true
    }

    fn fill(&mut self, plan: Fingerprint, id: ComputerId) -> Vec<Batch> {
        let Some(worker) = self.roster.get(id) else { return Vec::new() };
        let mut units_left = self.delivery_units(worker, &self.works[&plan]);
        let (mut batches, mut slots_taken) = (Vec::new(), 0);
        while units_left > 0 && batches.len() < MAX_DELIVERY && slots_taken < MAX_DELIVERY_SLOTS {
            let work = &self.works[&plan];
            let Some((slots, route)) = self.free_for(id, work) else { break };
            let (batch, units) = Batch::cut(work.plan(), slots, route, units_left);
            units_left -= units;
            slots_taken += batch.slots.end - batch.slots.start;
            self.lend(&batch, id);
            batches.push(batch);
        }
        batches
    }

    /// The batch time's worth at this worker's measured speed, and at least one unit a thread.
    fn delivery_units(&self, worker: &Worker, work: &Work) -> usize {
        let threads = f64::from(worker.threads);
        let effort = worker.efforts.get(&work.plan().fingerprint()).copied().unwrap_or_default();
        let per_thread_second = effort.units as f64 / effort.cpu.as_secs_f64().max(1e-6);
        let full = per_thread_second * threads * self.config.batch_time.as_secs_f64();
        let own_share =
            work.units_in(work.first.free().count()) * threads / self.roster.threads() as f64;
        let near_the_end = (own_share / 2.0).max(full * SMALLEST_SHARE);
        full.min(near_the_end).min(effort.units as f64 * GROWTH).max(threads) as usize
    }

    fn free_for(&self, id: ComputerId, work: &Work) -> Option<(Range<u64>, Route)> {
        let computer = &self.roster.get(id)?.computer;
        work.queues().into_iter().find_map(|(queue, route)| {
            let mut free = queue.free().iter().take(LOOK_AHEAD);
            let (slots, _) = free.find(|&(_, origin)| self.suits(computer, origin, work))?;
            Some((slots, route))
        })
    }

    /// An open batch for a worker that has nothing else to do, so that no slow one holds a job up.
    fn repeat_for(&self, id: ComputerId) -> Option<Batch> {
        let computer = &self.roster.get(id)?.computer;
        let queues = self.works.values().flat_map(|work| work.queues().map(|queue| (work, queue)));
        queues.into_iter().find_map(|(work, (queue, route))| {
            let suits = |slots: &Range<u64>| {
                queue.needed().within(slots).all(|(_, origin)| self.suits(computer, origin, work))
            };
            let slots = queue.repeatable().take(LOOK_AHEAD).find(suits)?;
            Some(Batch { plan: work.plan().fingerprint(), slots, route })
        })
    }

    /// A recheck prefers another host, then another worker, then the same one. A worker that is
    /// alone leaves its own for last: after a restart, the others are only moments behind it.
    fn suits(&self, worker: &Computer, origin: Option<Origin>, work: &Work) -> bool {
        let Some(Origin { computer, since }) = origin else { return true };
        let (roster, waited) = (&self.roster, self.now - since);
        let same_host = roster.stored.get(&computer).is_some_and(|first| first.host == worker.host);
        let host_suits = !same_host || roster.hosts() == 1 || waited > PATIENCE;
        let last_resort = roster.connected().len() == 1 && work.first.free().count() == 0;
        host_suits && (computer != worker.id || last_resort || waited > 2 * PATIENCE)
    }

    fn hand_over(&mut self, id: ComputerId, batches: Vec<Batch>) {
        let plan = self.works[&batches[0].plan].plan().to_string();
        self.roster.update(id, |worker| {
            worker.hungry = false;
            self.outbox.tell(worker.peer, ToWorker::Work { plan, batches });
        });
    }
}

fn has_repeatable(work: &Work) -> bool {
    work.queues().iter().any(|(queue, _)| queue.repeatable().next().is_some())
}
