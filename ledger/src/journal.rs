//! What must outlive a process, and the trait of the places that keep it.

use queens_solver::{Fingerprint, Plan};
use serde::{Deserialize, Serialize};

use crate::record::fingerprint_form;
use crate::{
    Computer, ComputerId, Header, Label, OwnerError, Record, Shard, Share, json_only, text_form,
};

/// A job's number, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId(pub u32);

impl std::fmt::Display for JobId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// What a user asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobSpec {
    /// What to count, and how.
    #[serde(with = "text_form")]
    pub plan: Plan,
    /// Submitting a name again gives the same job.
    pub name: Option<Label>,
    /// The share of the slots to repeat by the other route.
    pub recheck: Share,
    /// The part of the plan to count, if not all of it.
    #[serde(default, with = "json_only", skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

impl std::fmt::Display for JobSpec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Header { shard: self.shard, ..Header::new(self.plan.clone()) }.fmt(f)
    }
}

/// Why a computer's results no longer count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VoidReason {
    /// An administrator said so.
    Discarded,
    /// It lost a disagreement.
    Outvoted,
}

/// One durable fact. All of a coordinator's state is folded from these. The store keeps them under
/// these names, so renaming one changes its format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// A job was submitted.
    Job(JobId, JobSpec),
    /// A job was stopped.
    Cancelled(JobId),
    /// A job was stopped because a unit failed: which, where and why.
    Failed(JobId, String),
    /// A stopped job was taken up again.
    Resumed(JobId),
    /// Who the next records of this id come from. A later one adds to its provenance.
    Computer(Computer),
    /// A result.
    Record(Record),
    /// A unit from a computer's first batch was picked for a recheck.
    Probe {
        /// The unit's plan.
        #[serde(with = "fingerprint_form")]
        plan: Fingerprint,
        /// The unit's slot.
        slot: u64,
        /// Who computed it.
        computer: ComputerId,
        /// Whether its value was above zero. If not, the computer is probed again.
        nonzero: bool,
    },
    /// A computer's records, past and future, no longer count.
    Void(ComputerId, VoidReason),
}

/// Why entries were not kept.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// It may pass, as when the disk is full.
    #[error("{0}")]
    Unwritable(String),
    /// The place was taken over or taken away, and this process must stop.
    #[error("{0}")]
    Replaced(String),
}

impl From<OwnerError> for JournalError {
    fn from(error: OwnerError) -> Self {
        match error {
            OwnerError::Io { .. } => Self::Unwritable(error.to_string()),
            _ => Self::Replaced(error.to_string()),
        }
    }
}

/// A place for entries: the store, or a ledger file.
pub trait Journal: Send {
    /// Confirms that the place is still this process's.
    fn check(&mut self) -> Result<(), JournalError>;

    /// Returns once the entries are on disk. After an error, the next call has the same entries.
    fn append(&mut self, entries: &[Entry]) -> Result<(), JournalError>;
}
