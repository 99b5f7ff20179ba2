//! Decides who computes what next.

use std::ops::Range;

use queens_ledger::{Batch, ComputerId};
use queens_protocol::{MAX_DELIVERY, ToWorker};
use queens_solver::{Fingerprint, Route};

use super::Scheduler;
use super::roster::Worker;
use super::work::Work;

/// A delivery is at most this many times what the worker has finished. A short-lived worker then
/// still delivers, and one lucky unit does not earn a huge batch.
const GROWTH: f64 = 4.0;

/// Near the end a delivery shrinks to this share of the batch time, and no further: it must still
/// outlast the round trip that fetches the next.
const SMALLEST_SHARE: f64 = 1.0 / 16.0;

/// Bounds the time that listing a delivery's units takes where most slots are empty.
const MAX_DELIVERY_SLOTS: u64 = 4 * Batch::MAX_SLOTS;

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
        let delivery =
            plans.into_iter().map(|plan| self.fill(plan, id)).find(|batches| !batches.is_empty());
        delivery.map(|batches| self.hand_over(id, batches)).is_some()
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
            let (slots, _) =
                free.find(|&(_, origin)| self.roster.suits(computer, origin, self.now))?;
            Some((slots, route))
        })
    }

    /// An open batch for a worker that has nothing else to do, so that no slow one holds a job up.
    fn repeat_for(&self, id: ComputerId) -> Option<Batch> {
        let computer = &self.roster.get(id)?.computer;
        let queues =
            self.works.iter().flat_map(|(&plan, work)| work.queues().map(|queue| (plan, queue)));
        queues.into_iter().find_map(|(plan, (queue, route))| {
            let suits = |slots: &Range<u64>| {
                queue
                    .needed()
                    .within(slots)
                    .all(|(_, origin)| self.roster.suits(computer, origin, self.now))
            };
            queue.repeatable().take(LOOK_AHEAD).find(suits).map(|slots| Batch {
                plan,
                slots,
                route,
            })
        })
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
