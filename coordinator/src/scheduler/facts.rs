//! Applies the journal's entries, as they are made and again after a restart.

use std::collections::hash_map;

use queens_ledger::{Added, Computer, ComputerId, Entry, JobId, Malformed, Record, VoidReason};
use queens_protocol::status::WorkerState;
use queens_protocol::{Reply, ToWorker};
use queens_solver::Fingerprint;

use super::work::{Ended, Work};
use super::{Job, Scheduler};

/// An entry that does not follow from those before it.
#[derive(Debug, thiserror::Error)]
pub enum Inconsistent {
    /// It names a job that was never submitted.
    #[error("there is no job {0}")]
    NoJob(JobId),
    /// It names a plan that no job has.
    #[error("no job has the plan {0}")]
    NoPlan(Fingerprint),
    /// It does not fit its plan.
    #[error(transparent)]
    Malformed(#[from] Malformed),
}

impl Scheduler {
    /// Applies an entry of the journal, before the first event. Giving the voids first is fastest.
    pub fn restore(&mut self, entry: &Entry) -> Result<(), Inconsistent> {
        match entry {
            Entry::Job(id, spec) => {
                let work = || Work::new(spec.plan.clone(), self.config.focus.clone());
                self.works.entry(spec.plan.fingerprint()).or_insert_with(work);
                self.jobs.insert(*id, Job { spec: spec.clone(), cancelled: false });
                self.set_cancelled(*id, false)?;
            }
            Entry::Cancelled(id) => self.set_cancelled(*id, true)?,
            Entry::Resumed(id) => self.set_cancelled(*id, false)?,
            Entry::Computer(computer) => {
                drop(self.roster.stored.insert(computer.id, computer.clone()))
            }
            Entry::Record(record) if self.roster.voided.contains_key(&record.computer) => {}
            Entry::Record(record) => drop(self.work_of(record.batch.plan)?.tally.add(record)?),
            &Entry::Probe { plan, slot, computer, nonzero } => {
                self.work_of(plan)?.add_probe(slot, computer, nonzero);
            }
            &Entry::Void(computer, reason) => self.forget_results(&[computer], reason),
        }
        Ok(())
    }

    /// Applies a new entry, and has it written.
    pub(super) fn enact(&mut self, entry: Entry) -> Result<(), Inconsistent> {
        self.restore(&entry)?;
        self.outbox.write(entry);
        self.requeue();
        Ok(())
    }

    fn work_of(&mut self, plan: Fingerprint) -> Result<&mut Work, Inconsistent> {
        self.works.get_mut(&plan).ok_or(Inconsistent::NoPlan(plan))
    }

    fn set_cancelled(&mut self, id: JobId, cancelled: bool) -> Result<(), Inconsistent> {
        let job = self.jobs.get_mut(&id).ok_or(Inconsistent::NoJob(id))?;
        job.cancelled = cancelled;
        let plan = job.spec.plan.fingerprint();
        let live =
            self.jobs.values().filter(|job| !job.cancelled && job.spec.plan.fingerprint() == plan);
        let recheck = live.map(|job| job.spec.recheck).max();
        let work = self.work_of(plan)?;
        (work.wanted, work.recheck, work.stale) =
            (recheck.is_some(), recheck.unwrap_or_default(), true);
        Ok(())
    }

    /// Describes a computer in the journal, once.
    pub(super) fn introduce(&mut self, computer: &Computer) {
        if let hash_map::Entry::Vacant(place) = self.roster.stored.entry(computer.id) {
            place.insert(computer.clone());
            self.outbox.write(Entry::Computer(computer.clone()));
        }
    }

    /// Takes any well-formed record of a known plan, whether or not its batch was leased.
    pub(super) fn accept(&mut self, record: Record) -> Result<Added, Inconsistent> {
        if self.roster.voided.contains_key(&record.computer) {
            return Ok(Added::Nothing);
        }
        let plan = record.batch.plan;
        let work = self.works.get_mut(&plan).ok_or(Inconsistent::NoPlan(plan))?;
        let was_complete = work.is_complete();
        let added = work.tally.add(&record)?;
        if added == Added::Coverage {
            work.fruitless_workers = 0;
        }
        // A disputed value is left standing alone if its opponent is voided for something else.
        let may_stand = added == Added::Coverage || !work.tally.disputed().is_empty();
        if may_stand
            && added != Added::Nothing
            && let Some(probe @ Entry::Probe { slot, nonzero, .. }) = work.probe_for(&record)
        {
            work.add_probe(slot, record.computer, nonzero);
            self.outbox.write(probe);
        }
        let (ended, sender) = (work.satisfy(&record.batch, self.now), record.computer);
        if added != Added::Nothing {
            self.outbox.write(Entry::Record(record));
        }
        if !was_complete {
            work.needs_written = self.outbox.mark();
        }
        self.call_off(ended, Some(sender));
        Ok(added)
    }

    /// Voids these computers' results for good, and sends those that are connected away.
    pub(super) fn void(&mut self, computers: &[ComputerId], reason: VoidReason) {
        for &id in computers {
            if let Some((peer, computer)) =
                self.roster.get(id).map(|it| (it.peer, it.computer.clone()))
            {
                self.introduce(&computer);
                self.outbox.send(peer, banishment(reason));
                self.drop_peer(peer, state_of_void(reason));
            }
            self.outbox.write(Entry::Void(id, reason));
        }
        self.forget_results(computers, reason);
        self.requeue();
    }

    fn forget_results(&mut self, computers: &[ComputerId], reason: VoidReason) {
        self.roster.voided.extend(computers.iter().map(|&id| (id, reason)));
        for work in self.works.values_mut() {
            work.stale |= work.tally.void(computers);
        }
    }

    /// Brings the queues of every changed plan up to date.
    pub(super) fn requeue(&mut self) {
        let mut ended = Vec::new();
        for work in self.works.values_mut().filter(|work| work.stale) {
            ended.extend(work.requeue(self.now));
            work.needs_written = self.outbox.mark();
        }
        self.call_off(ended, None);
    }

    /// Tells the holders of ended leases to stop, except the one that has just delivered.
    fn call_off(&mut self, ended: Vec<Ended>, sender: Option<ComputerId>) {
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

pub(super) fn state_of_void(reason: VoidReason) -> WorkerState {
    match reason {
        VoidReason::Discarded => WorkerState::Discarded,
        VoidReason::Outvoted => WorkerState::Outvoted,
    }
}

pub(super) fn banishment(reason: VoidReason) -> Reply {
    let cause = match reason {
        VoidReason::Discarded => "was discarded by an administrator",
        VoidReason::Outvoted => "returned a wrong value and was outvoted",
    };
    Reply::Refused(format!(
        "this worker {cause}, so its results are void: check this machine before starting another"
    ))
}
