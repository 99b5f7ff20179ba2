//! Drives a scheduler: gives it the clock and its peers' messages, and carries out its actions.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use queens_ledger::{Batch, ComputerId, Journal, JournalError, Record, thread_cpu_time};
use queens_protocol::status::{JobState, Status};
use queens_protocol::{Answer, Link, Query, Reply, Request, Role};
use queens_solver::{Counter, Kernel, Plan};
use tokio::sync::{mpsc, watch};
use tokio::task::{AbortHandle, JoinHandle};
use tokio::time::MissedTickBehavior;

use crate::writer::Writer;
use crate::{Action, Event, PeerId, Scheduler};

const TICK: Duration = Duration::from_millis(200);
const QUEUED_INPUTS: usize = 1024;

enum Input {
    Connected(PeerId, Role, Link<Reply, Request>),
    Event(Event),
    Written(Result<(), JournalError>),
    Stop,
}

/// The little that others need to know of the scheduler without asking it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outlook {
    jobs: Vec<JobState>,
    done: bool,
}

/// A handle on a running scheduler.
#[derive(Clone)]
pub struct Hub {
    inputs: mpsc::Sender<Input>,
    next_peer: Arc<AtomicU64>,
    pub(crate) outlook: watch::Receiver<Outlook>,
}

impl Hub {
    /// Runs the scheduler in a task. The task ends after [`Hub::stop`], or with an error if another
    /// process takes the journal over. Without a journal, nothing is kept.
    pub fn start(
        scheduler: Scheduler,
        journal: Option<Box<dyn Journal>>,
    ) -> io::Result<(Self, JoinHandle<Result<(), JournalError>>)> {
        let (inputs, queue) = mpsc::channel(QUEUED_INPUTS);
        let reports = inputs.clone();
        let report = move |outcome| drop(reports.blocking_send(Input::Written(outcome)));
        let writer = journal.map(|journal| Writer::start(journal, report)).transpose()?;
        let (publisher, outlook) = watch::channel(Outlook::default());
        let (peers, start) = (HashMap::new(), Instant::now());
        let driver =
            Driver { scheduler, start, writer, peers, inputs: inputs.clone(), outlook: publisher };
        Ok((Self { inputs, next_peer: Arc::default(), outlook }, tokio::spawn(driver.run(queue))))
    }

    /// A new peer's end of a link to the scheduler.
    pub async fn connect(&self, role: Role) -> Link<Request, Reply> {
        let (near, far) = Link::pair();
        let peer = PeerId(self.next_peer.fetch_add(1, Ordering::Relaxed));
        let _ = self.inputs.send(Input::Connected(peer, role, far)).await;
        near
    }

    /// The status, unless the scheduler has stopped.
    pub async fn status(&self) -> Option<Status> {
        let mut link = self.connect(Role::Worker).await;
        link.sender.send(Request::Client(Query::Status)).await.ok()?;
        match link.receiver.recv().await? {
            Reply::Client(Answer::Status(status)) => Some(*status),
            _ => None,
        }
    }

    /// Whether there are jobs, none is running, and no command still waits on one.
    pub fn is_done(&self) -> bool {
        self.outlook.borrow().done
    }

    /// Asks the scheduler to write what it has, and end.
    pub async fn stop(&self) {
        let _ = self.inputs.send(Input::Stop).await;
    }
}

struct Driver {
    scheduler: Scheduler,
    start: Instant,
    writer: Option<Writer>,
    /// The way to each peer, and the task that listens to it.
    peers: HashMap<PeerId, (mpsc::Sender<Reply>, AbortHandle)>,
    inputs: mpsc::Sender<Input>,
    outlook: watch::Sender<Outlook>,
}

impl Driver {
    async fn run(mut self, mut queue: mpsc::Receiver<Input>) -> Result<(), JournalError> {
        let outcome = self.drive(&mut queue).await;
        drop(queue);
        if let Some(writer) = self.writer {
            let _ = tokio::task::spawn_blocking(|| writer.finish()).await;
        }
        outcome
    }

    async fn drive(&mut self, queue: &mut mpsc::Receiver<Input>) -> Result<(), JournalError> {
        let mut ticks = tokio::time::interval(TICK.min(self.scheduler.config().worker_timeout / 8));
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut stopping = false;
        while !stopping || self.scheduler.is_writing() {
            let input = tokio::select! {
                _ = ticks.tick() => Input::Event(Event::Tick),
                Some(input) = queue.recv() => input,
            };
            match input {
                Input::Stop => stopping = true,
                Input::Written(Ok(())) => self.handle(Event::Written),
                Input::Written(Err(JournalError::Unwritable(why))) => {
                    self.handle(Event::WriteFailed(why))
                }
                Input::Written(Err(replaced)) => return Err(replaced),
                Input::Connected(..) | Input::Event(_) if stopping => {}
                Input::Connected(peer, role, Link { sender, receiver }) => {
                    let listener = tokio::spawn(listen(peer, receiver, self.inputs.clone()));
                    self.peers.insert(peer, (sender, listener.abort_handle()));
                    self.handle(Event::Connected(peer, role));
                }
                Input::Event(event) => self.handle(event),
            }
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) {
        let publish = matches!(event, Event::Tick | Event::Written);
        let actions = self.scheduler.handle(self.start.elapsed(), event);
        // What follows from an action is handled only after the actions that were before it.
        let consequences: Vec<Event> =
            actions.into_iter().filter_map(|action| self.act(action)).collect();
        consequences.into_iter().for_each(|event| self.handle(event));
        if publish {
            let jobs = self.scheduler.job_states();
            let outlook = Outlook { jobs, done: self.scheduler.is_done() };
            self.outlook.send_if_modified(|old| std::mem::replace(old, outlook) != *old);
        }
    }

    fn act(&mut self, action: Action) -> Option<Event> {
        match action {
            Action::Send(peer, reply) => {
                let (sender, _) = self.peers.get(&peer)?;
                // A peer that has hung up may have sent records, which its listener still brings.
                if let Err(mpsc::error::TrySendError::Full(_)) = sender.try_send(reply) {
                    self.act(Action::Close(peer));
                    return Some(Event::Disconnected(peer));
                }
            }
            Action::Close(peer) => self.peers.remove(&peer)?.1.abort(),
            Action::Write(entries) => match &self.writer {
                Some(writer) => writer.write(entries),
                None => return Some(Event::Written),
            },
            Action::Compute(plan, batch) => {
                let (referee, inputs) = (self.scheduler.config().referee.id, self.inputs.clone());
                let started = std::thread::Builder::new().name("referee".into()).spawn(move || {
                    let outcome = compute(&plan, batch, referee).map_err(|error| error.to_string());
                    let _ = inputs.blocking_send(Input::Event(Event::Computed(outcome)));
                });
                return started.err().map(|error| Event::Computed(Err(error.to_string())));
            }
        }
        None
    }
}

async fn listen(peer: PeerId, mut requests: mpsc::Receiver<Request>, inputs: mpsc::Sender<Input>) {
    let forward = async {
        while let Some(request) = requests.recv().await {
            let _ = inputs.send(Input::Event(Event::Message(peer, request))).await;
        }
        let _ = inputs.send(Input::Event(Event::Disconnected(peer))).await;
    };
    tokio::select! {
        () = forward => {}
        () = inputs.closed() => {}
    }
}

fn compute(
    plan: &Plan,
    batch: Batch,
    computer: ComputerId,
) -> Result<Record, Box<dyn std::error::Error>> {
    let mut counter = Counter::new(Kernel::best())?;
    counter.self_test()?;
    let ids: Vec<u64> = plan.units(batch.slots.clone()).map(|unit| unit.id).collect();
    let start = thread_cpu_time();
    let values = counter.values(plan, batch.route, &ids, &AtomicBool::new(false))?;
    Ok(Record {
        batch,
        values,
        cpu_micros: (thread_cpu_time() - start).as_micros() as u64,
        computer,
    })
}
