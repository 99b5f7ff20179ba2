//! Starts and ends leases, so that the queues and the workers always agree on who holds what.
//!
//! No lease is ever stored. After a restart, whatever has no record is simply free again, and the
//! workers say what they still hold.

use queens_ledger::{Batch, ComputerId};
use queens_protocol::ToWorker;
use queens_solver::Fingerprint;

use super::Scheduler;
use super::state::EndedLease;

impl Scheduler {
    /// Leases a batch to a worker, if it is still needed.
    pub(super) fn lend(&mut self, batch: &Batch, id: ComputerId) -> bool {
        let state = self.plans.get_mut(batch.plan);
        let Some(state) = state.filter(|it| it.is_wanted() && batch.fits(it.plan())) else {
            return false;
        };
        if state.figures().units == 0 && state.first.leases().next().is_none() {
            state.pace.restart();
        }
        let lent = state.queue_for(batch.route).lend(&batch.slots, id);
        self.roster.update(id, |worker| {
            if lent && !worker.batches.contains(batch) {
                worker.batches.push(batch.clone());
            }
        });
        lent
    }

    /// Ends one worker's hold on a batch that it will not deliver.
    pub(super) fn take_back(&mut self, batch: &Batch, id: ComputerId) {
        self.plans.known_mut(batch.plan).queue_for(batch.route).release(&batch.slots, id);
        self.roster.update(id, |worker| worker.batches.retain(|held| held != batch));
    }

    /// Brings a plan's queues up to date after a change to its jobs or its tally. Its total is not
    /// shown until that change is on disk.
    pub(super) fn requeue(&mut self, plan: Fingerprint) {
        let state = self.plans.known_mut(plan);
        state.needs_written = self.outbox.mark();
        let ended = state.requeue(self.now);
        self.call_off(ended, None);
    }

    /// Tells the holders of ended leases to stop, except the one that has just delivered.
    pub(super) fn call_off(&mut self, ended: Vec<EndedLease>, sender: Option<ComputerId>) {
        for (batch, holders) in ended {
            for holder in holders {
                self.roster.update(holder, |worker| {
                    worker.batches.retain(|held| *held != batch);
                    if Some(holder) != sender {
                        self.outbox.tell(worker.peer, ToWorker::CallOff(batch.clone()));
                    }
                });
            }
        }
    }
}
