//! The async runtime, and the signals and deadlines that end a command early.

use std::future::pending;
use std::io;
use std::time::Duration;

use tokio::runtime::Builder;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::{Instant, sleep_until};

/// Runs on the calling thread alone, and leaves the cores to the compute threads.
pub(crate) fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    run(Builder::new_current_thread(), work)
}

/// Has a few threads, so that a burst of handshakes does not hold up the scheduler.
pub(crate) fn block_on_threads<T>(
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads(queens_worker::allowed_cores().clamp(2, 4));
    run(builder, work)
}

fn run<T>(
    mut builder: Builder,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let runtime = builder.enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A name lookup that hangs must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

pub(crate) const TIMED_OUT: &str = "Timed out";

/// SIGINT, SIGTERM, and an optional time limit.
pub(crate) struct Interruptions {
    interrupt: Signal,
    terminate: Signal,
    deadline: Option<Instant>,
}

impl Interruptions {
    /// From here on the signals no longer end the process by themselves.
    pub(crate) fn catch(timeout: Option<Duration>) -> io::Result<Self> {
        // With a handler, a limit on file size fails a write as a full disk does, and kills nothing.
        let _ = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            deadline: timeout.map(|timeout| Instant::now() + timeout),
        })
    }

    /// Waits for the next one, and says what it was.
    pub(crate) async fn next(&mut self) -> &'static str {
        let deadline = async {
            match self.deadline {
                Some(deadline) => sleep_until(deadline).await,
                None => pending().await,
            }
        };
        tokio::select! {
            _ = self.interrupt.recv() => "Interrupted",
            _ = self.terminate.recv() => "Interrupted",
            () = deadline => TIMED_OUT,
        }
    }
}
