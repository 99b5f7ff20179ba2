//! The messages.
//!
//! bincode sends a variant as its position and a struct as its fields in order, and peers of earlier
//! releases must go on reading both. So a released message never changes, and a new one goes at the
//! end of its enum. It needs a new [`WIRE_VERSION`], and is sent only on a link that has it.

use std::collections::BTreeSet;
use std::time::Duration;

use queens_ledger::{Batch, Computer, ComputerId, Label, Record, text_form};
use queens_solver::Plan;
use serde::{Deserialize, Serialize};

use crate::JobSpec;
use crate::status::{JobStatus, Status, json_form};

/// The version that this release speaks. It also speaks every earlier one.
pub const WIRE_VERSION: u32 = 2;

/// The version of the first release, which lacks [`FromWorker::Profile`], [`Query::Describe`] and
/// what follows each in its enum.
pub const FIRST_WIRE_VERSION: u32 = 1;

/// The most batches in one [`ToWorker::Work`].
pub const MAX_DELIVERY: usize = 256;

/// The most batches that a [`FromWorker::Join`] names.
pub const MAX_HOLDING: usize = 1024;

/// A message to the coordinator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// From a worker.
    Worker(FromWorker),
    /// From a command, which waits for the one reply to each.
    Client(Query),
}

/// A message from the coordinator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// To a worker.
    Worker(ToWorker),
    /// To a command.
    Client(Answer),
    /// No, for this reason. Asking again will not help.
    Refused(String),
}

/// What a worker says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FromWorker {
    /// It wants to work. Only its profile may come before this.
    Join {
        /// Who it is.
        computer: Computer,
        /// How many units it computes at once.
        threads: u32,
        /// What it still computes, or has computed, from earlier connections.
        holding: Vec<Batch>,
    },
    /// It has room for one delivery, now or whenever there is one.
    Want,
    /// A result. The worker keeps it until it is stored or rejected.
    Record(Record),
    /// It is alive.
    Heartbeat,
    /// It is stopping, and returns every batch that it has not delivered.
    Leave,
    /// What it can do. It comes before [`FromWorker::Join`].
    Profile(#[serde(with = "json_form")] Profile),
    /// A unit overflowed or panicked, so it returns what it has not delivered of that batch.
    Failed(Failure),
}

/// What a worker can do. It travels as JSON, so a new field needs no new version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Profile {
    /// The names of the methods that it knows. It is given plans of no other.
    pub methods: BTreeSet<String>,
    /// Its CPU's model, for which [`FromWorker::Join`] has no room.
    pub cpu: Option<Label>,
}

impl Default for Profile {
    /// What a worker of the first release can do, which sends no profile.
    fn default() -> Self {
        Self { methods: ["split", "prefix"].map(String::from).into(), cpu: None }
    }
}

/// A unit that a worker could not compute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// The batch that it belongs to.
    pub batch: Batch,
    /// The unit's slot.
    pub slot: u64,
    /// What went wrong.
    pub cause: Label,
}

/// What a worker is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToWorker {
    /// It has joined.
    Welcome {
        /// Either side gives the connection up after this much silence.
        timeout: Duration,
    },
    /// A delivery.
    Work {
        /// The text of the plan, from which the worker derives the fingerprint by itself.
        plan: String,
        /// What to compute, in order.
        batches: Vec<Batch>,
    },
    /// This batch is no longer needed.
    CallOff(Batch),
    /// The record of this batch is on disk.
    Stored(Batch),
    /// The record of this batch belongs to no job.
    Rejected(Batch),
    /// The answer to a heartbeat.
    Heartbeat,
}

/// What a command asks. A job is given by its id or its name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// Everything. Answered by [`Answer::Status`].
    Status,
    /// One job. This and the next four are answered by [`Answer::Job`].
    Job(String),
    /// One job, as soon as it is over, or else in a moment.
    Watch(String),
    /// A new job, or the one that has this name.
    Submit {
        /// What to count.
        spec: Box<JobSpec>,
        /// It starts as cancelled, so that results can be imported before any work goes out.
        stopped: bool,
    },
    /// Stops a job.
    Cancel(String),
    /// Takes a job up again.
    Resume(String),
    /// Results from a ledger. Answered by [`Answer::Imported`].
    Import(Vec<Computer>, Vec<Record>),
    /// Answered by [`Answer::Stake`].
    Discard {
        /// The computers whose results are to be voided.
        target: Target,
        /// Without this, nothing changes.
        confirmed: bool,
    },
    /// A job's results from this slot on. Answered by [`Answer::Page`].
    Export(String, u64),
    /// All that is known of these computers. Answered by [`Answer::Computers`].
    Describe(Vec<ComputerId>),
    /// The computers of an import, with the provenance that [`Query::Import`] has no room for.
    /// Answered by [`Answer::Imported`].
    ImportComputers(#[serde(with = "json_form")] Vec<Computer>),
    /// [`Query::Submit`] for a job with a shard, which that has no room for.
    SubmitShard {
        /// What to count.
        #[serde(with = "json_form")]
        spec: Box<JobSpec>,
        /// It starts as cancelled.
        stopped: bool,
    },
}

impl Query {
    /// Whether it takes admin.access.
    pub fn needs_admin(&self) -> bool {
        !matches!(
            self,
            Self::Status | Self::Job(_) | Self::Watch(_) | Self::Export(..) | Self::Describe(_)
        )
    }
}

/// The computers to discard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// All that ran on a host.
    Host(Label),
    /// The one with this id.
    Worker(ComputerId),
}

/// What a command is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The jobs and workers.
    Status(#[serde(with = "json_form")] Box<Status>),
    /// A job.
    Job(#[serde(with = "json_form")] Box<JobStatus>),
    /// The imported results are on disk.
    Imported,
    /// What a discard voids.
    Stake(Stake),
    /// Some of a job's results.
    Page(Box<Page>),
    /// Computers, with the provenance that a [`Page`] has no room for.
    Computers(#[serde(with = "json_form")] Vec<Computer>),
}

/// What a discard voids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stake {
    /// How many computers.
    pub workers: u64,
    /// How many of their values.
    pub units: u64,
    /// The CPU time of those.
    pub cpu: Duration,
}

/// Some of a job's results.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    /// The job's plan.
    #[serde(with = "text_form")]
    pub plan: Plan,
    /// Whether the job is finished.
    pub finished: bool,
    /// Changes when results are voided, which makes earlier pages stale.
    pub revision: u64,
    /// Who computed these records.
    pub computers: Vec<Computer>,
    /// The results.
    pub records: Vec<Record>,
    /// The slot to ask from next, if there is more.
    pub next: Option<u64>,
}
