//! The thread that appends to the journal, so that a slow disk holds up nothing else.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use queens_ledger::{Entry, Journal, JournalError};

const RETRY: Duration = Duration::from_secs(1);

pub(crate) struct Writer {
    groups: mpsc::Sender<Vec<Entry>>,
    thread: JoinHandle<()>,
}

impl Writer {
    /// `report` hears of every attempt. A group that cannot be written is tried until it can.
    pub(crate) fn start(
        mut journal: Box<dyn Journal>,
        report: impl Fn(Result<(), JournalError>) + Send + 'static,
    ) -> io::Result<Self> {
        let (groups, queue) = mpsc::channel::<Vec<Entry>>();
        let thread = thread::Builder::new().name("journal".into()).spawn(move || {
            while let Ok(entries) = queue.recv() {
                while let Err(error) = journal.append(&entries) {
                    let replaced = matches!(error, JournalError::Replaced(_));
                    report(Err(error));
                    if replaced || queue.recv_timeout(RETRY) == Err(RecvTimeoutError::Disconnected)
                    {
                        return;
                    }
                }
                report(Ok(()));
            }
        })?;
        Ok(Self { groups, thread })
    }

    pub(crate) fn write(&self, entries: Vec<Entry>) {
        let _ = self.groups.send(entries);
    }

    /// Returns once the journal is closed and its owner file is gone.
    pub(crate) fn finish(self) {
        drop(self.groups);
        let _ = self.thread.join();
    }
}
