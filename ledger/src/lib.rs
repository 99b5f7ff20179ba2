//! Results: the record of a batch, the tally that folds records, and the files that keep them.
//!
//! This crate is a part of the `queens` command, and its API may change in any release. The library
//! for outside use is `queens-solver`.

mod atomic;
mod computer;
mod file;
mod journal;
mod owner;
mod pinned;
pub mod published;
mod record;
mod selection;
mod slot_set;
mod sparse;
mod tally;
pub mod text_form;
mod varint;

pub use atomic::replace_file;
pub use computer::{Computer, ComputerId, Label, host_name, thread_cpu_time};
pub use file::{Header, Ledger, LedgerError, LedgerFile, Reading};
pub use journal::{Entry, JobId, JobSpec, Journal, JournalError, VoidReason};
pub use owner::{Owner, OwnerError};
pub use pinned::Pinned;
pub use record::{Batch, Malformed, Record};
pub use selection::{Shard, Share};
pub use tally::{Added, Effort, Estimate, Tally, Vote};
