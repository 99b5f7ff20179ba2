//! The computers: those that are connected, those that gave results, and those that are void.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use queens_ledger::{Batch, Computer, ComputerId, Effort, Label, VoidReason};
use queens_protocol::status::WorkerState;
use queens_solver::Fingerprint;

use super::PeerId;

/// How many departed workers `status` lists.
const REMEMBERED: usize = 200;

#[derive(Debug)]
pub(super) struct Worker {
    pub(super) peer: PeerId,
    pub(super) computer: Computer,
    pub(super) threads: u32,
    pub(super) batches: Vec<Batch>,
    /// It has asked for a delivery, and has not had it.
    pub(super) hungry: bool,
    /// What it delivered on this connection, by plan.
    pub(super) efforts: BTreeMap<Fingerprint, Effort>,
    pub(super) last_plan: Option<Fingerprint>,
}

#[derive(Debug)]
pub(super) struct Departed {
    pub(super) computer: Computer,
    pub(super) threads: u32,
    pub(super) state: WorkerState,
    pub(super) last_heard: Duration,
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    connected: BTreeMap<ComputerId, Worker>,
    hosts: HashMap<Label, usize>,
    threads: u64,
    /// The hungry workers, as they asked.
    hungry: VecDeque<ComputerId>,
    /// The hungry workers that hold no batch.
    idle: BTreeSet<ComputerId>,
    pub(super) departed: VecDeque<Departed>,
    /// The computers that the journal describes.
    pub(super) stored: HashMap<ComputerId, Computer>,
    pub(super) voided: BTreeMap<ComputerId, VoidReason>,
}

impl Roster {
    pub(super) fn get(&self, id: ComputerId) -> Option<&Worker> {
        self.connected.get(&id)
    }

    pub(super) fn connected(&self) -> impl ExactSizeIterator<Item = &Worker> {
        self.connected.values()
    }

    /// How many hosts the connected workers are on.
    pub(super) fn hosts(&self) -> usize {
        self.hosts.len()
    }

    /// The threads of all connected workers.
    pub(super) fn threads(&self) -> u64 {
        self.threads
    }

    pub(super) fn hungry(&self) -> &VecDeque<ComputerId> {
        &self.hungry
    }

    pub(super) fn idle(&self) -> &BTreeSet<ComputerId> {
        &self.idle
    }

    pub(super) fn join(&mut self, peer: PeerId, computer: Computer, threads: u32) {
        self.departed.retain(|departed| departed.computer.id != computer.id);
        *self.hosts.entry(computer.host.clone()).or_default() += 1;
        self.threads += u64::from(threads);
        let (batches, efforts, id) = (Vec::new(), BTreeMap::new(), computer.id);
        let worker =
            Worker { peer, computer, threads, batches, hungry: false, efforts, last_plan: None };
        self.connected.insert(id, worker);
    }

    pub(super) fn leave(
        &mut self,
        id: ComputerId,
        state: WorkerState,
        last_heard: Duration,
    ) -> Option<Worker> {
        self.update(id, |worker| worker.hungry = false);
        let worker = self.connected.remove(&id)?;
        let (computer, threads) = (worker.computer.clone(), worker.threads);
        self.threads -= u64::from(threads);
        match self.hosts.get_mut(&computer.host) {
            Some(count) if *count > 1 => *count -= 1,
            _ => drop(self.hosts.remove(&computer.host)),
        }
        self.departed.truncate(REMEMBERED - 1);
        self.departed.push_front(Departed { computer, threads, state, last_heard });
        Some(worker)
    }

    /// Changes a connected worker, and keeps the lists of hungry and idle ones true.
    pub(super) fn update(&mut self, id: ComputerId, change: impl FnOnce(&mut Worker)) {
        let Some(worker) = self.connected.get_mut(&id) else { return };
        let was_hungry = worker.hungry;
        change(worker);
        if worker.hungry && !was_hungry {
            self.hungry.push_back(id);
        } else if was_hungry && !worker.hungry {
            let place = self.hungry.iter().position(|&other| other == id);
            place.and_then(|place| self.hungry.remove(place));
        }
        if worker.hungry && worker.batches.is_empty() {
            self.idle.insert(id);
        } else {
            self.idle.remove(&id);
        }
    }
}
