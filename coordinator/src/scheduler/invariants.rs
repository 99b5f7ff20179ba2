//! Everything that must hold between two events, in one place.

use std::collections::HashSet;

use queens_ledger::Batch;
use rangemap::RangeSet;

use super::Scheduler;
use super::queue::{MAX_COPIES, Queue, Slots};

fn set_of(slots: &Slots) -> RangeSet<u64> {
    let set: RangeSet<u64> = slots.iter().map(|(slots, _)| slots).collect();
    assert_eq!(set.iter().map(|slots| slots.end - slots.start).sum::<u64>(), slots.count());
    set
}

fn assert_queue(queue: &Queue) {
    let needed = set_of(queue.needed());
    let mut unleased = needed.clone();
    for lease in queue.leases() {
        assert!(needed.overlaps(&lease.slots), "a lease covers nothing that is needed");
        assert!((1..=MAX_COPIES).contains(&lease.holders.len()), "a lease has 1 to 3 holders");
        unleased.remove(lease.slots.clone());
    }
    assert_eq!(set_of(queue.free()), unleased, "every needed slot is either free or leased");
    let spare = queue.leases().filter(|lease| lease.holders.len() < MAX_COPIES);
    assert_eq!(queue.repeatable().count(), spare.count());
}

impl Scheduler {
    /// Panics if the state contradicts itself. It is for tests, and takes time in proportion to it.
    pub fn assert_invariants(&self) {
        let mut leased = HashSet::new();
        for (&plan, work) in self.works.iter().filter(|(_, work)| !work.stale) {
            for (queue, route) in work.queues() {
                assert_queue(queue);
                for lease in queue.leases() {
                    assert!(work.wanted, "a cancelled job has no leases");
                    let batch = Batch { plan, slots: lease.slots.clone(), route };
                    leased.extend(lease.holders.iter().map(|&holder| (holder, batch.clone())));
                }
            }
            assert_eq!(set_of(work.first.needed()), work.lacking(), "the queue follows the tally");
            assert!(self.roster.voided.keys().all(|&id| work.tally.effort_of(id).units == 0));
        }
        let mut held = HashSet::new();
        for worker in self.roster.connected() {
            let id = worker.computer.id;
            held.extend(worker.batches.iter().map(|batch| (id, batch.clone())));
            assert_eq!(self.peers[&worker.peer].worker, Some(id));
            assert!(!self.roster.voided.contains_key(&id), "a void worker is connected");
            assert_eq!(self.roster.hungry().contains(&id), worker.hungry);
            assert_eq!(
                self.roster.idle().contains(&id),
                worker.hungry && worker.batches.is_empty()
            );
        }
        assert_eq!(held, leased, "workers and leases name each other");
        let threads = self.roster.connected().map(|worker| u64::from(worker.threads));
        assert_eq!(threads.sum::<u64>(), self.roster.threads());
    }
}
