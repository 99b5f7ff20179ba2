//! The coordinator's logic. The time and an event go in, and actions come out.
//!
//! State is in `work` (one for each plan), `roster` (the computers) and `outbox` (what waits for the
//! disk). The other modules are reactions. Nothing about a lease is ever stored: after a restart,
//! whatever has no record is simply free again, and workers say what they still hold.

mod dispatch;
mod facts;
mod invariants;
mod outbox;
mod pace;
mod queries;
mod queue;
mod referee;
mod report;
mod roster;
mod work;
mod workers;

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

pub use facts::Inconsistent;
use outbox::Outbox;
use pace::History;
use queens_ledger::{Batch, Computer, ComputerId, Entry, JobId, JobSpec, Record};
use queens_protocol::status::{JobState, WorkerState};
use queens_protocol::{Reply, Request, Role};
use queens_solver::{Fingerprint, Plan, Route};
use rangemap::RangeSet;
use referee::Referee;
use roster::Roster;
use work::Work;

/// A command sends no heartbeats while it waits for a slow disk.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(150);

/// A connection, for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

/// How a scheduler behaves.
#[derive(Clone, Debug)]
pub struct Config {
    /// A peer that is silent for this long is dropped.
    pub worker_timeout: Duration,
    /// How long one delivery should keep a worker busy.
    pub batch_time: Duration,
    /// The coordinator itself, for the units that it computes to settle a disagreement.
    pub referee: Computer,
    /// Narrows the one job of a shard or a verification.
    pub focus: Option<Focus>,
}

/// The part of a plan to compute.
#[derive(Clone, Debug)]
pub struct Focus {
    slots: RangeSet<u64>,
    slot_count: u64,
    route: Route,
}

impl Focus {
    /// These slots, by this route.
    pub fn new(slots: impl IntoIterator<Item = Range<u64>>, route: Route) -> Self {
        let slots: RangeSet<u64> = slots.into_iter().filter(|slots| !slots.is_empty()).collect();
        Self { slot_count: slots.iter().map(|slots| slots.end - slots.start).sum(), slots, route }
    }

    /// How many slots they are.
    pub fn slot_count(&self) -> u64 {
        self.slot_count
    }
}

/// Something that happened.
#[derive(Debug)]
pub enum Event {
    /// A peer was authenticated.
    Connected(PeerId, Role),
    /// It sent a message.
    Message(PeerId, Request),
    /// Its connection ended.
    Disconnected(PeerId),
    /// The entries of the last [`Action::Write`] are on disk.
    Written,
    /// They are not, for this reason. The writer keeps trying.
    WriteFailed(String),
    /// The outcome of the last [`Action::Compute`].
    Computed(Result<Record, String>),
    /// Time passed. It should come several times within the worker timeout.
    Tick,
}

/// Something to do.
#[derive(Debug)]
pub enum Action {
    /// Sends a message, if the peer is still there.
    Send(PeerId, Reply),
    /// Ends a connection, after what was sent to it.
    Close(PeerId),
    /// Appends to the journal. One write is under way at a time, so entries are committed in groups.
    Write(Vec<Entry>),
    /// Computes a unit here, as the referee.
    Compute(Box<Plan>, Batch),
}

#[derive(Debug)]
struct Peer {
    role: Role,
    last_heard: Duration,
    worker: Option<ComputerId>,
    /// It submitted or watches a job, so the coordinator must not exit under it.
    engaged: bool,
}

#[derive(Debug)]
struct Job {
    spec: JobSpec,
    cancelled: bool,
}

/// Cuts jobs into batches, leases them to workers, and folds what comes back.
#[derive(Debug)]
pub struct Scheduler {
    config: Config,
    /// Monotonic time since the start. The wall clock is never read.
    now: Duration,
    last_tick: Duration,
    peers: BTreeMap<PeerId, Peer>,
    watchers: Vec<(PeerId, JobId)>,
    jobs: BTreeMap<JobId, Job>,
    /// Records name a plan and not a job, so jobs of one plan share their work.
    works: BTreeMap<Fingerprint, Work>,
    /// The highest `served` that a plan had when its turn came.
    most_served: f64,
    roster: Roster,
    referee: Referee,
    history: History,
    outbox: Outbox,
}

impl Scheduler {
    /// A scheduler with no jobs. [`Scheduler::restore`] gives it those of a journal.
    pub fn new(config: Config) -> Self {
        Self {
            config,
            now: Duration::ZERO,
            last_tick: Duration::ZERO,
            peers: BTreeMap::new(),
            watchers: Vec::new(),
            jobs: BTreeMap::new(),
            works: BTreeMap::new(),
            most_served: 0.0,
            roster: Roster::default(),
            referee: Referee::default(),
            history: History::default(),
            outbox: Outbox::default(),
        }
    }

    /// How it behaves.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Reacts to an event at time `now`, which never goes back.
    pub fn handle(&mut self, now: Duration, event: Event) -> Vec<Action> {
        self.now = now;
        self.requeue();
        let ticked = matches!(event, Event::Tick);
        match event {
            Event::Connected(peer, role) => {
                self.peers
                    .insert(peer, Peer { role, last_heard: now, worker: None, engaged: false });
            }
            Event::Message(peer, request) => self.hear(peer, request),
            Event::Disconnected(peer) => self.drop_peer(peer, WorkerState::Lost),
            Event::Written => self.outbox.written(),
            Event::WriteFailed(reason) => self.outbox.failed(reason),
            Event::Computed(outcome) => self.hear_referee(outcome),
            Event::Tick => self.tick(),
        }
        self.settle_disputes();
        self.dispatch();
        self.answer_watchers(ticked);
        self.outbox.take()
    }

    fn hear(&mut self, id: PeerId, request: Request) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.last_heard = self.now;
        match request {
            Request::Worker(message) => self.hear_worker(id, message),
            Request::Client(query) => self.answer(id, query),
        }
    }

    fn tick(&mut self) {
        let (now, timeout) = (self.now, self.config.worker_timeout);
        // If this process was itself stopped, the silence was its own.
        if now - std::mem::replace(&mut self.last_tick, now) > timeout / 2 {
            self.peers.values_mut().for_each(|peer| peer.last_heard = now);
        }
        let patience = |peer: &Peer| peer.worker.map_or(timeout.max(COMMAND_TIMEOUT), |_| timeout);
        let silent = self.peers.iter().filter(|(_, peer)| now - peer.last_heard > patience(peer));
        for peer in silent.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.drop_peer(peer, WorkerState::Lost);
        }
        self.works.values_mut().for_each(|work| work.sample_pace(now));
        self.history.tick(now);
    }

    fn drop_peer(&mut self, id: PeerId, state: WorkerState) {
        let Some(peer) = self.peers.remove(&id) else { return };
        if let Some(worker) = peer.worker {
            self.part_with(worker, state, peer.last_heard);
        }
        self.outbox.close(id);
    }

    /// Each job's state, oldest first.
    pub fn job_states(&self) -> Vec<JobState> {
        self.jobs.values().map(|job| self.state_of(job)).collect()
    }

    /// Whether there are jobs, none is running, and no command still waits on one.
    pub fn is_done(&self) -> bool {
        !self.jobs.is_empty()
            && !self.job_states().contains(&JobState::Running)
            && !self.peers.values().any(|peer| peer.engaged)
    }

    /// Whether a write is under way that may still succeed soon.
    pub fn is_writing(&self) -> bool {
        self.outbox.is_writing()
    }
}
