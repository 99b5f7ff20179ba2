//! Reactions to what workers say.

use std::time::Duration;

use queens_ledger::{Added, Batch, Computer, ComputerId, Effort, Record};
use queens_protocol::status::WorkerState;
use queens_protocol::{FromWorker, MAX_HOLDING, Reply, ToWorker};

use super::facts::{Inconsistent, banishment};
use super::{PeerId, Scheduler};

impl Scheduler {
    pub(super) fn hear_worker(&mut self, peer: PeerId, message: FromWorker) {
        match (self.peers[&peer].worker, message) {
            (None, FromWorker::Join { computer, threads, holding }) => {
                self.join(peer, computer, threads.max(1), holding);
            }
            (None, _) => self.refuse(peer, "a worker must join first".into()),
            (Some(_), FromWorker::Join { .. }) => {}
            (Some(id), FromWorker::Want) => self.roster.update(id, |worker| worker.hungry = true),
            (Some(id), FromWorker::Record(record)) if record.computer == id => {
                self.deliver(peer, record)
            }
            (Some(_), FromWorker::Record(_)) => {
                self.refuse(peer, "the record is another worker's".into())
            }
            (Some(_), FromWorker::Heartbeat) => self.outbox.tell(peer, ToWorker::Heartbeat),
            (Some(_), FromWorker::Leave) => self.drop_peer(peer, WorkerState::Left),
        }
    }

    fn refuse(&mut self, peer: PeerId, reason: String) {
        tracing::warn!("refused a worker: {reason}");
        self.outbox.send(peer, Reply::Refused(reason));
        self.drop_peer(peer, WorkerState::Lost);
    }

    fn join(&mut self, peer: PeerId, computer: Computer, threads: u32, holding: Vec<Batch>) {
        let id = computer.id;
        if let Some(&reason) = self.roster.voided.get(&id) {
            self.outbox.send(peer, banishment(reason));
            return self.drop_peer(peer, WorkerState::Lost);
        }
        // The worker may give a dead connection up before this side does.
        if let Some(earlier) = self.roster.get(id).map(|worker| worker.peer) {
            self.drop_peer(earlier, WorkerState::Lost);
        }
        let Computer { name, host, kernel, .. } = &computer;
        tracing::info!("worker {name} ({id}) joined from {host}: {threads} threads, {kernel}");
        self.peers.entry(peer).and_modify(|peer| peer.worker = Some(id));
        self.roster.join(peer, computer, threads);
        self.outbox.tell(peer, ToWorker::Welcome { timeout: self.config.worker_timeout });
        for batch in holding.into_iter().take(MAX_HOLDING) {
            if !self.lend(&batch, id) {
                self.outbox.tell(peer, ToWorker::CallOff(batch));
            }
        }
    }

    /// Leases a batch to a worker, if it is still needed.
    pub(super) fn lend(&mut self, batch: &Batch, id: ComputerId) -> bool {
        let work =
            self.works.get_mut(&batch.plan).filter(|work| work.wanted && batch.fits(work.plan()));
        let Some(work) = work else { return false };
        if work.tally.effort().units == 0 && work.first.leases().next().is_none() {
            work.pace.restart();
        }
        let lent = work.queue_for(batch.route).lend(&batch.slots, id);
        self.roster.update(id, |worker| {
            if lent && !worker.batches.contains(batch) {
                worker.batches.push(batch.clone());
            }
        });
        lent
    }

    fn deliver(&mut self, peer: PeerId, record: Record) {
        let (batch, id) = (record.batch.clone(), record.computer);
        let effort = Effort { units: record.values.len() as u64, cpu: record.cpu() };
        if let Some(worker) = self.roster.get(id).filter(|_| !self.roster.stored.contains_key(&id))
        {
            self.introduce(&worker.computer.clone());
        }
        match self.accept(record) {
            Ok(added) => {
                if added != Added::Nothing {
                    self.credit(id, &batch, effort);
                }
                self.outbox.acknowledge(peer, Reply::Worker(ToWorker::Stored(batch)));
            }
            Err(Inconsistent::Malformed(error)) => self.refuse(peer, error.to_string()),
            Err(error) => {
                tracing::debug!("rejected a record of worker {id}: {error}");
                self.outbox.tell(peer, ToWorker::Rejected(batch));
            }
        }
    }

    fn credit(&mut self, id: ComputerId, batch: &Batch, effort: Effort) {
        self.history.add(effort);
        self.works.entry(batch.plan).and_modify(|work| work.served += effort.cpu.as_secs_f64());
        self.roster.update(id, |worker| {
            *worker.efforts.entry(batch.plan).or_default() += effort;
            worker.last_plan = Some(batch.plan);
        });
    }

    /// Frees the batches of a worker whose connection has ended.
    pub(super) fn part_with(&mut self, id: ComputerId, state: WorkerState, last_heard: Duration) {
        let Some(worker) = self.roster.leave(id, state, last_heard) else { return };
        let how = queens_protocol::status::state_name(state);
        tracing::info!("worker {} ({id}) is gone: {how}", worker.computer.name);
        for (plan, work) in &mut self.works {
            let mut held = worker.batches.iter().filter(|batch| batch.plan == *plan).peekable();
            if held.peek().is_some() && !worker.efforts.contains_key(plan) {
                work.fruitless_workers += 1;
            }
            held.for_each(|batch| work.queue_for(batch.route).release(&batch.slots, id));
        }
    }
}
