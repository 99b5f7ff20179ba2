//! The thread on which tallies forget a void computer.

use std::sync::mpsc::{self, SendError};
use std::thread;

use crate::{Event, Refold};

/// Gives `report` the outcome later. If no thread can be started, it does the work here and returns
/// the outcome, since late heartbeats are better than a job that never gets its tally back.
pub(super) fn start(
    refolds: Vec<Refold>,
    report: impl FnOnce(Event) + Send + 'static,
) -> Option<Event> {
    // A thread that fails to start drops its closure, so the tallies must not be in that.
    let (handover, handed) = mpsc::channel();
    let _ = thread::Builder::new()
        .name("refolder".into())
        .spawn(move || handed.recv().map(|refolds| report(run(refolds))));
    handover.send(refolds).err().map(|SendError(refolds)| run(refolds))
}

fn run(refolds: Vec<Refold>) -> Event {
    Event::Refolded(refolds.into_iter().map(Refold::run).collect())
}
