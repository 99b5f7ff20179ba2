//! The worker's logic. The time and an event go in, and actions come out.

mod backlog;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use backlog::Backlog;
pub use backlog::{Computed, Task, TaskId};
use queens_ledger::{Batch, Computer, Record};
use queens_protocol::{FromWorker, MAX_HOLDING, Reply, ToWorker};
use queens_solver::Plan;

const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(4);

/// Stands in for the coordinator's timeout until that is known.
const WELCOME_TIME: Duration = Duration::from_secs(30);

/// How long a stopping worker tries to deliver. Schedulers give little more before they kill.
const LEAVING_TIME: Duration = Duration::from_millis(1500);

/// With this many records unacknowledged, it asks for no more work.
const MAX_UNACKNOWLEDGED: usize = 512;

/// Who a worker is, and how it behaves.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Its identity. The id also seeds the jitter.
    pub computer: Computer,
    /// How many tasks may run at once.
    pub threads: usize,
    /// It ends after this long with nothing to compute.
    pub idle_exit: Option<Duration>,
}

/// Something that happened.
#[derive(Debug)]
pub enum Event {
    /// The last [`Action::Connect`] succeeded.
    Connected,
    /// It failed.
    Unreachable {
        /// The cause and the way out.
        why: String,
        /// Whether it may pass without anybody's help.
        passing: bool,
    },
    /// The coordinator sent a message.
    Message(Reply),
    /// The connection ended.
    Disconnected,
    /// A task ended, whether or not it was aborted.
    Finished(TaskId, Result<Computed, String>),
    /// Time passed. It should come several times within the coordinator's timeout.
    Tick,
    /// The user or the scheduler wants it to end.
    Stop,
}

/// Something to do.
#[derive(Debug)]
pub enum Action {
    /// Tries to connect.
    Connect,
    /// Drops the connection.
    Disconnect,
    /// Sends a message.
    Send(FromWorker),
    /// Starts a task on a free thread.
    Compute(Task),
    /// Has a task end early.
    Abort(TaskId),
    /// Ends the worker.
    Exit(Ending),
}

/// Why a worker ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// It was told to.
    Stopped,
    /// It had nothing to compute for its idle time.
    Idle,
    /// It cannot go on, for this reason.
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Line {
    Down { retry_at: Duration },
    Dialing,
    Joining,
    Up,
}

/// Asks for batches, has them computed, and keeps each record until it is acknowledged.
#[derive(Debug)]
pub struct Logic {
    settings: Settings,
    now: Duration,
    actions: Vec<Action>,
    backlog: Backlog,
    unacknowledged: VecDeque<Record>,
    line: Line,
    timeout: Duration,
    last_heard: Duration,
    last_heartbeat: Duration,
    last_busy: Duration,
    asked: bool,
    /// It asks for more when no more than this many units are unstarted.
    low_water: usize,
    backoff: Duration,
    jitter: fastrand::Rng,
    last_complaint: Option<String>,
    /// Why it is ending, and by when.
    leaving: Option<(Ending, Duration)>,
}

impl Logic {
    /// A worker that connects at its first event.
    pub fn new(settings: Settings) -> Self {
        Self {
            now: Duration::ZERO,
            actions: Vec::new(),
            backlog: Backlog::new(settings.computer.id, settings.threads),
            unacknowledged: VecDeque::new(),
            line: Line::Down { retry_at: Duration::ZERO },
            timeout: WELCOME_TIME,
            last_heard: Duration::ZERO,
            last_heartbeat: Duration::ZERO,
            last_busy: Duration::ZERO,
            asked: false,
            low_water: 0,
            backoff: FIRST_BACKOFF,
            jitter: fastrand::Rng::with_seed(settings.computer.id.0),
            last_complaint: None,
            leaving: None,
            settings,
        }
    }

    /// Reacts to an event at time `now` since its start, which never goes back.
    pub fn handle(&mut self, now: Duration, event: Event) -> Vec<Action> {
        // If this process was itself stopped, the silence was its own.
        if now - std::mem::replace(&mut self.now, now) > self.timeout / 2 {
            self.last_heard = now;
        }
        if self.backlog.batches().next().is_some() {
            self.last_busy = now;
        }
        match event {
            Event::Connected => self.join(),
            Event::Unreachable { why, passing } => self.fail_to_connect(why, passing),
            Event::Message(reply) => self.hear(reply),
            Event::Disconnected => self.hang_up("the connection to the coordinator ended"),
            Event::Finished(task, outcome) => match self.backlog.finish(task, outcome) {
                Ok(records) => self.deliver(records),
                Err(why) => self.leave(Ending::Failed(why)),
            },
            Event::Tick => {}
            Event::Stop => self.leave(Ending::Stopped),
        }
        self.watch_the_clock();
        self.keep_busy();
        std::mem::take(&mut self.actions)
    }

    fn send(&mut self, message: FromWorker) {
        self.actions.push(Action::Send(message));
    }

    fn join(&mut self) {
        (self.line, self.timeout, self.last_heard) = (Line::Joining, WELCOME_TIME, self.now);
        let finished = self.unacknowledged.iter().map(|record| &record.batch);
        let holding = self.backlog.batches().chain(finished).take(MAX_HOLDING).cloned().collect();
        let (computer, threads) = (self.settings.computer.clone(), self.settings.threads as u32);
        self.send(FromWorker::Join { computer, threads, holding });
    }

    /// Even a lasting cause gets a second try: the access file may have been caught changing.
    fn fail_to_connect(&mut self, why: String, passing: bool) {
        let repeated = self.last_complaint.as_ref() == Some(&why);
        if repeated && !passing {
            return self.actions.push(Action::Exit(Ending::Failed(why)));
        }
        if !passing {
            self.backoff = FIRST_BACKOFF;
        } else if !repeated {
            tracing::warn!("waiting: {why}");
        }
        self.last_complaint = Some(why);
        self.back_off();
    }

    fn hang_up(&mut self, why: &str) {
        self.actions.push(Action::Disconnect);
        match &self.leaving {
            // The coordinator closes the connection once it has read the goodbye.
            Some((ending, _)) if self.line == Line::Up => {
                self.actions.push(Action::Exit(ending.clone()))
            }
            _ => tracing::warn!("{why}: keeping results and reconnecting"),
        }
        self.back_off();
    }

    fn back_off(&mut self) {
        let pause = self.backoff.mul_f64(0.5 + self.jitter.f64() / 2.0);
        self.line = Line::Down { retry_at: self.now + pause };
        self.backoff = LONGEST_BACKOFF.min(self.backoff * 2);
    }

    fn hear(&mut self, reply: Reply) {
        self.last_heard = self.now;
        match reply {
            Reply::Refused(why) => {
                self.actions
                    .push(Action::Exit(Ending::Failed(format!("the coordinator refused: {why}"))));
            }
            Reply::Worker(ToWorker::Welcome { timeout }) if self.line == Line::Joining => {
                self.welcomed(timeout)
            }
            Reply::Worker(ToWorker::Work { plan, batches }) if self.leaving.is_none() => {
                if let Err(why) = self.take_on(&plan, batches) {
                    self.leave(Ending::Failed(format!(
                        "{why}: run the same release as the coordinator"
                    )));
                }
            }
            Reply::Worker(ToWorker::CallOff(batch)) => self.give_up(|held| *held == batch),
            Reply::Worker(ToWorker::Stored(batch)) => self.forget(&batch),
            Reply::Worker(ToWorker::Rejected(batch)) => {
                tracing::warn!("the coordinator has no job for {batch}: dropping that result");
                self.forget(&batch);
            }
            Reply::Worker(_) | Reply::Client(_) => {}
        }
    }

    fn welcomed(&mut self, timeout: Duration) {
        tracing::info!("joined the coordinator");
        (self.line, self.timeout, self.last_heartbeat) = (Line::Up, timeout, self.now);
        (self.asked, self.backoff, self.last_complaint) = (false, FIRST_BACKOFF, None);
        let records = self.unacknowledged.iter().cloned();
        self.actions.extend(records.map(|record| Action::Send(FromWorker::Record(record))));
        if self.leaving.is_some() {
            self.send(FromWorker::Leave);
        }
    }

    fn take_on(&mut self, plan: &str, batches: Vec<Batch>) -> Result<(), String> {
        let plan = Arc::new(plan.parse::<Plan>().map_err(|error| error.to_string())?);
        if let Some(batch) = batches.iter().find(|batch| !batch.fits(&plan)) {
            return Err(format!(
                "the plan's fingerprint here is {}, which {batch} do not fit",
                plan.fingerprint()
            ));
        }
        let before = self.backlog.unstarted();
        let empty: Vec<Record> =
            batches.into_iter().filter_map(|batch| self.backlog.add(&plan, batch)).collect();
        self.deliver(empty);
        // The next delivery is fetched as soon as every thread has reached this one.
        self.low_water = (self.backlog.unstarted() - before).saturating_sub(self.settings.threads);
        (self.asked, self.last_busy) = (false, self.now);
        Ok(())
    }

    fn deliver(&mut self, records: Vec<Record>) {
        for record in records {
            if self.line == Line::Up {
                self.send(FromWorker::Record(record.clone()));
            }
            self.unacknowledged.push_back(record);
        }
    }

    fn forget(&mut self, batch: &Batch) {
        let place = self.unacknowledged.iter().position(|record| record.batch == *batch);
        place.and_then(|place| self.unacknowledged.remove(place));
    }

    fn give_up(&mut self, which: impl Fn(&Batch) -> bool) {
        let (records, tasks) = self.backlog.give_up(which);
        self.actions.extend(tasks.into_iter().map(Action::Abort));
        self.deliver(records);
    }

    /// Delivers the finished units and returns the rest.
    fn leave(&mut self, ending: Ending) {
        if self.leaving.is_some() {
            return;
        }
        self.give_up(|_| true);
        let worth_waiting = self.line == Line::Up || !self.unacknowledged.is_empty();
        self.leaving =
            Some((ending, self.now + if worth_waiting { LEAVING_TIME } else { Duration::ZERO }));
        match &mut self.line {
            Line::Up => self.send(FromWorker::Leave),
            Line::Down { retry_at } => (*retry_at, self.backoff) = (self.now, FIRST_BACKOFF),
            Line::Dialing | Line::Joining => {}
        }
    }

    fn watch_the_clock(&mut self) {
        let now = self.now;
        if self.settings.idle_exit.is_some_and(|limit| now - self.last_busy > limit) {
            self.leave(Ending::Idle);
        }
        if let Some((ending, _)) = self.leaving.as_ref().filter(|&&(_, deadline)| now >= deadline) {
            return self.actions.push(Action::Exit(ending.clone()));
        }
        match self.line {
            Line::Down { retry_at } if now >= retry_at => {
                self.line = Line::Dialing;
                self.actions.push(Action::Connect);
            }
            Line::Joining | Line::Up if now - self.last_heard > self.timeout => {
                self.hang_up("the coordinator has gone silent");
            }
            Line::Up if now - self.last_heartbeat >= self.timeout / 4 => {
                self.last_heartbeat = now;
                self.send(FromWorker::Heartbeat);
            }
            _ => {}
        }
    }

    fn keep_busy(&mut self) {
        self.actions.extend(std::iter::from_fn(|| self.backlog.next_task()).map(Action::Compute));
        let has_room = self.backlog.unstarted() <= self.low_water
            && self.unacknowledged.len() < MAX_UNACKNOWLEDGED;
        if self.line == Line::Up && self.leaving.is_none() && !self.asked && has_room {
            self.asked = true;
            self.send(FromWorker::Want);
        }
    }
}
