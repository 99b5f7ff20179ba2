//! Holds each acknowledgement back until what it acknowledges is on disk.

use std::collections::VecDeque;

use queens_ledger::Entry;
use queens_protocol::{Reply, ToWorker};

use super::{Action, PeerId};

/// A place in the journal: the number of entries that this run had made by then.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark(u64);

#[derive(Debug, Default)]
pub(super) struct Outbox {
    actions: Vec<Action>,
    unwritten: Vec<Entry>,
    made: Mark,
    writing: Option<Mark>,
    written: Mark,
    held: VecDeque<(Mark, PeerId, Reply)>,
    failure: Option<String>,
}

impl Outbox {
    pub(super) fn act(&mut self, action: Action) {
        self.actions.push(action);
    }

    pub(super) fn send(&mut self, peer: PeerId, reply: Reply) {
        self.act(Action::Send(peer, reply));
    }

    pub(super) fn tell(&mut self, peer: PeerId, message: ToWorker) {
        self.send(peer, Reply::Worker(message));
    }

    /// Sends once every entry made so far is on disk.
    pub(super) fn acknowledge(&mut self, peer: PeerId, reply: Reply) {
        if self.is_written(self.made) {
            self.send(peer, reply);
        } else {
            self.held.push_back((self.made, peer, reply));
        }
    }

    pub(super) fn close(&mut self, peer: PeerId) {
        if self.failure.is_some() {
            self.held.retain(|&(_, other, _)| other != peer);
        }
        self.act(Action::Close(peer));
    }

    pub(super) fn write(&mut self, entry: Entry) {
        self.unwritten.push(entry);
        self.made.0 += 1;
    }

    pub(super) fn mark(&self) -> Mark {
        self.made
    }

    pub(super) fn is_written(&self, mark: Mark) -> bool {
        mark <= self.written
    }

    pub(super) fn is_writing(&self) -> bool {
        self.writing.is_some() && self.failure.is_none()
    }

    pub(super) fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    pub(super) fn written(&mut self) {
        if self.failure.take().is_some() {
            tracing::info!("results can be written again, and work resumes");
        }
        self.written = self.writing.take().unwrap_or(self.written);
        let due = self.held.partition_point(|&(mark, ..)| mark <= self.written);
        self.actions
            .extend(self.held.drain(..due).map(|(_, peer, reply)| Action::Send(peer, reply)));
    }

    /// Workers wait for their acknowledgements, but a command is not left hanging.
    pub(super) fn failed(&mut self, reason: String) {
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

    pub(super) fn take(&mut self) -> Vec<Action> {
        if self.writing.is_none() && !self.unwritten.is_empty() {
            self.writing = Some(self.made);
            self.actions.push(Action::Write(std::mem::take(&mut self.unwritten)));
        }
        std::mem::take(&mut self.actions)
    }
}
