//! The threads that compute. They never touch the network, so a long unit cannot starve a heartbeat.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::{io, thread};

use queens_solver::{Counter, Kernel, SelfTestFailed, UnsupportedKernel};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::{Computed, GuardedCounter, Task, TaskId, UnitFailed};

type Outcome = (TaskId, Result<Computed, UnitFailed>);

/// Why there is nothing to compute with.
#[derive(Debug, thiserror::Error)]
pub enum PoolError {
    /// The CPU lacks the kernel.
    #[error(transparent)]
    Unsupported(#[from] UnsupportedKernel),
    /// The kernel miscounts here.
    #[error(transparent)]
    SelfTest(#[from] SelfTestFailed),
    /// The system refused.
    #[error("cannot start a thread ({0}): ask for fewer with --threads")]
    Thread(#[from] io::Error),
}

/// Compute threads. The caller starts no more tasks than there are threads, which bounds both queues.
pub struct Pool {
    tasks: mpsc::Sender<(Task, Arc<AtomicBool>)>,
    outcomes: UnboundedReceiver<Outcome>,
    stops: HashMap<TaskId, Arc<AtomicBool>>,
}

impl Pool {
    /// Checks the kernel against known counts, and starts the threads.
    pub fn start(kernel: Kernel, threads: usize) -> Result<Self, PoolError> {
        Counter::new(kernel)?.self_test()?;
        Self::start_untested(kernel, threads)
    }

    /// For a count that is smaller than the self-test.
    pub fn start_untested(kernel: Kernel, threads: usize) -> Result<Self, PoolError> {
        let (tasks, queue) = mpsc::channel::<(Task, Arc<AtomicBool>)>();
        let (results, outcomes) = unbounded_channel();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..threads {
            let (mut counter, queue, results) =
                (GuardedCounter::new(kernel)?, queue.clone(), results.clone());
            thread::Builder::new().name("compute".into()).spawn(move || {
                let next = || queue.lock().ok()?.recv().ok();
                while let Some((task, stop)) = next() {
                    let outcome = counter.values(&task.plan, task.route, &task.ids, &stop);
                    let _ = results.send((task.id, outcome));
                }
            })?;
        }
        Ok(Self { tasks, outcomes, stops: HashMap::new() })
    }

    pub(crate) fn compute(&mut self, task: Task) {
        let stop = self.stops.entry(task.id).or_default().clone();
        let _ = self.tasks.send((task, stop));
    }

    pub(crate) fn abort(&self, task: TaskId) {
        self.stops.get(&task).inspect(|stop| stop.store(true, Ordering::Relaxed));
    }

    pub(crate) async fn next(&mut self) -> Option<Outcome> {
        self.outcomes.recv().await.inspect(|(task, _)| drop(self.stops.remove(task)))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stops.keys().for_each(|&task| self.abort(task));
    }
}
