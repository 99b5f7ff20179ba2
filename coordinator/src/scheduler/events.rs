//! What goes into a scheduler, and what comes out.

use queens_ledger::{Batch, Day, Record};
use queens_protocol::{Reply, Request, Role};
use queens_solver::Plan;

use super::{Refold, Refolded};
use crate::JournalEntry;

/// A connection, for as long as it lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

/// Something that happened.
#[derive(Debug)]
pub enum Event {
    /// A peer was authenticated.
    Connected(PeerId, Role),
    /// A peer sent a message.
    Message(PeerId, Request),
    /// A peer's connection ended.
    Disconnected(PeerId),
    /// The entries of the last [`Action::Write`] are on disk.
    Written,
    /// Those entries could not be written, for this reason. The writer keeps trying.
    WriteFailed(String),
    /// The outcome of the last [`Action::Compute`].
    Computed(Result<Record, String>),
    /// The outcome of an [`Action::Refold`].
    Refolded(Vec<Refolded>),
    /// A day began, or this run did. The date goes into the ledger, and decides nothing.
    NewDay(Day),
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
    Write(Vec<JournalEntry>),
    /// Computes a unit here, as the referee.
    Compute(Box<Plan>, Batch),
    /// Runs each of these. That can take many seconds, during which events must go on coming.
    Refold(Vec<Refold>),
}
