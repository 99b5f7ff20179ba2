//! Holds each acknowledgement back until what it acknowledges is on disk.

use std::collections::VecDeque;

use queens_protocol::{Reply, ToWorker};

use crate::JournalEntry;
use crate::scheduler::{Action, PeerId};

/// A place in the journal: the number of entries that this run had made by then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mark(u64);

#[derive(Debug, Default)]
pub(crate) struct Outbox {
    actions: Vec<Action>,
    /// The entries that wait for the next write.
    unwritten: Vec<JournalEntry>,
    made: Mark,
    /// Where the write that is under way ends.
    writing: Option<Mark>,
    written: Mark,
    /// Each reply waits until the journal is on disk up to its mark.
    held: VecDeque<(Mark, PeerId, Reply)>,
    /// Why the write that is under way has failed so far.
    failure: Option<String>,
}

impl Outbox {
    pub(crate) fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub(crate) fn send(&mut self, peer: PeerId, reply: Reply) {
        self.act(Action::Send(peer, reply));
    }

    pub(crate) fn tell(&mut self, peer: PeerId, message: ToWorker) {
        self.send(peer, Reply::Worker(message));
    }

    /// Sends once every entry made so far is on disk.
    pub(crate) fn acknowledge(&mut self, peer: PeerId, reply: Reply) {
        if self.is_written(self.made) {
            self.send(peer, reply);
        } else {
            self.held.push_back((self.made, peer, reply));
        }
    }

    /// While the disk is full nothing is released, so replies to departed peers would pile up.
    pub(crate) fn close(&mut self, peer: PeerId) {
        if self.failure.is_some() {
            self.held.retain(|&(_, other, _)| other != peer);
        }
        self.act(Action::Close(peer));
    }

    pub(crate) fn write(&mut self, entry: JournalEntry) {
        self.unwritten.push(entry);
        self.made.0 += 1;
    }

    pub(crate) fn mark(&self) -> Mark {
        self.made
    }

    pub(crate) fn is_written(&self, mark: Mark) -> bool {
        mark <= self.written
    }

    pub(crate) fn is_writing(&self) -> bool {
        self.writing.is_some() && self.failure.is_none()
    }

    pub(crate) fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub(crate) fn on_written(&mut self) {
        if self.failure.take().is_some() {
            tracing::info!("results can be written again, and work resumes");
        }
        self.written = self.writing.take().unwrap_or(self.written);
        let due = self.held.partition_point(|&(mark, ..)| mark <= self.written);
        self.actions
            .extend(self.held.drain(..due).map(|(_, peer, reply)| Action::Send(peer, reply)));
    }

    /// Workers wait for their acknowledgements, but a command is not left hanging.
    pub(crate) fn on_write_failed(&mut self, reason: String) {
        if self.failure.is_none() {
            tracing::error!(
                "{reason}. Work is paused, and resumes by itself once writing succeeds"
            );
        }
        self.held.retain(|(_, peer, reply)| {
            let waits = matches!(reply, Reply::Worker(_));
            if !waits {
                let refusal =
                    format!("{reason}. The change is kept only if writing succeeds later");
                self.actions.push(Action::Send(*peer, Reply::Refused(refusal)));
            }
            waits
        });
        self.failure = Some(reason);
    }

    /// The actions so far, and a write of all waiting entries unless one is under way.
    pub(crate) fn take(&mut self) -> Vec<Action> {
        if self.writing.is_none() && !self.unwritten.is_empty() {
            self.writing = Some(self.made);
            self.actions.push(Action::Write(std::mem::take(&mut self.unwritten)));
        }
        std::mem::take(&mut self.actions)
    }
}
