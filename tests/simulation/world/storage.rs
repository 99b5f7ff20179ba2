//! Accidents that befall the disk while the coordinator is down, and what an operator does next.

use std::fs;
use std::time::Duration;

use queens_coordinator::{Action, Event, Journal, PeerId, Scheduler, Store, StoreError};
use queens_ledger::{Record, Share};
use queens_protocol::JobId;
use queens_protocol::{Answer, Query, Reply, Request, Role};
use queens_solver::Plan;

use super::World;

/// The store's header has the schema version, damage to which reads as a newer release.
const HEADER_BYTES: usize = 100;
const SECTOR_BYTES: usize = 512;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Damage {
    FlippedBit,
    ZeroedSector,
    Truncation,
}

impl World {
    /// Kills the coordinator, and puts back a copy of its store from after some earlier write.
    pub(crate) fn restore_backup(&mut self) {
        self.kill_coordinator();
        let kept = self.random.choice(&self.audit.commits).copied().unwrap_or(0);
        self.audit.roll_back(kept);
    }

    /// Kills the coordinator, damages a real store of its entries, and starts it again. If that is
    /// refused, the sound records go to a new store as the manual says, to be rechecked by this
    /// share. Gives whether it was refused.
    pub(crate) fn damage_store(&mut self, damage: Damage, recheck: Share) -> bool {
        self.kill_coordinator();
        self.disk_is_full = false;
        let (state, config) = (tempfile::tempdir().unwrap(), self.config());
        let (state, scheduler) = (state.path(), || Scheduler::new(config.clone()));
        Store::open(state, &mut scheduler()).unwrap().append(&self.audit.disk).unwrap();
        let mut bytes = fs::read(state.join("store.sqlite")).unwrap();
        self.spoil(&mut bytes, damage);
        fs::write(state.join("store.sqlite"), bytes).unwrap();

        let mut restored = scheduler();
        match Store::open(state, &mut restored).map(drop) {
            // The audit demands that this has lost nothing.
            Ok(()) => {
                self.start_coordinator_with(restored);
                return false;
            }
            Err(StoreError::Damaged(_)) => {}
            Err(error) => panic!("{damage:?} was not named as damage: {error}"),
        }
        let (mut salvaged, _) = Store::read(state, scheduler).unwrap();
        let jobs: Vec<(JobId, Plan)> =
            salvaged.specs().map(|(id, spec)| (id, spec.plan.clone())).collect();
        self.audit.roll_back(0);
        self.start_coordinator();
        for (job, plan) in jobs {
            self.submit_from(&plan, recheck, export(&mut salvaged, job));
        }
        true
    }

    /// Aims at bytes that hold something, since most of a small store is empty.
    fn spoil(&mut self, bytes: &mut Vec<u8>, damage: Damage) {
        let used: Vec<usize> = (HEADER_BYTES..bytes.len()).filter(|&at| bytes[at] != 0).collect();
        let at = self.random.choice(used).unwrap();
        match damage {
            Damage::FlippedBit => bytes[at] ^= 1 << self.random.u8(..8),
            Damage::ZeroedSector => {
                bytes[at..].iter_mut().take(SECTOR_BYTES).for_each(|it| *it = 0)
            }
            Damage::Truncation => bytes.truncate(at),
        }
    }
}

/// What `queens export --state` finds of a job.
fn export(scheduler: &mut Scheduler, job: JobId) -> Vec<Record> {
    let (peer, mut records, mut from) = (PeerId(0), Vec::new(), Some(0));
    scheduler.handle(Duration::ZERO, Event::Connected(peer, Role::Admin));
    while let Some(slot) = from {
        let query = Request::Client(Query::Export(job.to_string(), slot));
        let answer = scheduler.handle(Duration::ZERO, Event::Message(peer, query)).remove(0);
        let Action::Send(_, Reply::Client(Answer::Page(page))) = answer else { panic!("no page") };
        records.extend(page.records);
        from = page.next;
    }
    records
}
