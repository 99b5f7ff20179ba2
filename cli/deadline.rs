//! Time limits for searches that watch a stop flag.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use queens_solver::BoardError;

/// Runs `work` with a flag that is set when the time is up. `None` if that stopped it.
pub(crate) fn within<T>(
    timeout: Option<Duration>,
    work: impl FnOnce(&AtomicBool) -> Result<T, BoardError>,
) -> anyhow::Result<Option<T>> {
    let stop = &AtomicBool::new(false);
    let outcome = thread::scope(|scope| {
        // Dropping the sender wakes the timer.
        let (_working, finished) = mpsc::channel::<()>();
        if let Some(timeout) = timeout {
            scope.spawn(move || {
                let late = finished.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
                stop.store(late, Relaxed);
            });
        }
        work(stop)
    });
    match outcome {
        Err(BoardError::Stopped) => Ok(None),
        outcome => Ok(Some(outcome?)),
    }
}
