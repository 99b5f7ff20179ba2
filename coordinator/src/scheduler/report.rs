//! Describes the state, for `status`.

use std::time::Duration;

use queens_ledger::{Computer, ComputerId, Effort, JobId, Tally, VoidReason, published};
use queens_protocol::status::{JobState, JobStatus, Status, WorkerState, WorkerStatus};

use super::facts::state_of_void;
use super::roster::Worker;
use super::work::Work;
use super::{Job, Scheduler};

/// So many workers in a row that go away with nothing finished are a pattern.
const FRUITLESS_WARNING: u32 = 3;

fn hours(time: Duration) -> f64 {
    time.as_secs_f64() / 3600.0
}

impl Scheduler {
    pub(super) fn state_of(&self, job: &Job) -> JobState {
        let work = &self.works[&job.spec.plan.fingerprint()];
        if job.cancelled {
            JobState::Cancelled
        } else if work.is_complete() && self.outbox.is_written(work.needs_written) {
            JobState::Finished
        } else {
            JobState::Running
        }
    }

    pub(super) fn effort_of(&self, computer: ComputerId) -> Effort {
        self.works.values().map(|work| work.tally.effort_of(computer)).sum()
    }

    pub(super) fn status(&self) -> Status {
        let outvoted =
            self.roster.voided.iter().filter(|(_, reason)| **reason == VoidReason::Outvoted);
        let outvoted = outvoted.map(|(id, _)| {
            let known = self.roster.stored.get(id);
            let who = known.map_or(String::new(), |it| format!(" ({} on {})", it.name, it.host));
            format!("worker {id}{who} was outvoted, and its results are void: check that machine, then clear this with `queens discard --worker {id} --yes`")
        });
        Status {
            warnings: self.troubles().chain(outvoted).collect(),
            jobs: self.jobs.keys().map(|&id| self.job_status(id)).collect(),
            workers: self.worker_statuses(),
            uptime_seconds: self.now.as_secs_f64(),
            throughput: self.history.throughput(self.now),
        }
    }

    /// What holds up every job.
    fn troubles(&self) -> impl Iterator<Item = String> {
        let full = self.outbox.failure().map(|failure| format!("work is paused: {failure}"));
        full.into_iter().chain(self.referee.trouble.clone())
    }

    pub(super) fn job_status(&self, id: JobId) -> JobStatus {
        let job = &self.jobs[&id];
        let (plan, state) = (&job.spec.plan, self.state_of(job));
        let work = &self.works[&plan.fingerprint()];
        let running = state == JobState::Running;
        let rate = if running { work.pace.units_per_second(self.now) } else { 0.0 };
        let units_left = work.units_in(work.first.needed().count());
        let estimate = work.tally.estimate().filter(|_| state != JobState::Finished);
        JobStatus {
            id,
            name: job.spec.name.clone(),
            state,
            count: (state == JobState::Finished).then(|| work.tally.sum().to_string()),
            n: plan.problem().size(),
            method: plan.method().to_string(),
            plan: plan.to_string(),
            fingerprint: plan.fingerprint().to_string(),
            progress: work.progress(),
            units_done: work.tally.units(),
            units_per_second: rate,
            eta_seconds: (rate > 0.0 && self.roster.threads() > 0).then(|| units_left / rate),
            core_hours: hours(work.tally.effort().cpu),
            estimated_count: estimate.map(|estimate| format!("{:.0}", estimate.value)),
            estimated_count_margin: estimate.map(|estimate| format!("{:.0}", estimate.margin)),
            recheck_percent: job.spec.recheck.percent(),
            units_rechecked: work.tally.units_twice(),
            rechecks_pending: work.rechecks.needed().count(),
            disagreements_open: work.tally.disputed().len() as u64,
            warnings: match state {
                JobState::Running => self.job_warnings(work),
                JobState::Finished => mismatch(&work.tally).into_iter().collect(),
                JobState::Cancelled => Vec::new(),
            },
        }
    }

    fn job_warnings(&self, work: &Work) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.roster.threads() == 0 {
            warnings.push("no worker is connected: start one with `queens worker`".into());
        }
        if work.fruitless_workers >= FRUITLESS_WARNING {
            warnings.push(format!(
                "the last {} workers went away before they finished a unit: \
                 give them more time, or use smaller units (a larger --prefix-rows)",
                work.fruitless_workers
            ));
        }
        warnings.extend(self.troubles());
        warnings
    }

    fn worker_statuses(&self) -> Vec<WorkerStatus> {
        let roster = &self.roster;
        let connected = roster.connected().map(|worker| {
            let state =
                if worker.batches.is_empty() { WorkerState::Idle } else { WorkerState::Working };
            let heard = self.peers.get(&worker.peer).map(|peer| peer.last_heard);
            let status = self.worker_status(&worker.computer, state, worker.threads, heard);
            WorkerStatus { units_per_second: speed(worker), ..status }
        });
        let departed =
            roster.departed.iter().filter(|gone| !roster.voided.contains_key(&gone.computer.id));
        let departed = departed.map(|gone| {
            self.worker_status(&gone.computer, gone.state, gone.threads, Some(gone.last_heard))
        });
        let voided = roster.voided.iter().filter_map(|(id, &reason)| {
            Some(self.worker_status(roster.stored.get(id)?, state_of_void(reason), 0, None))
        });
        connected.chain(departed).chain(voided).collect()
    }

    fn worker_status(
        &self,
        computer: &Computer,
        state: WorkerState,
        threads: u32,
        last_heard: Option<Duration>,
    ) -> WorkerStatus {
        let effort = self.effort_of(computer.id);
        WorkerStatus {
            computer: computer.clone(),
            state,
            threads,
            units_done: effort.units,
            core_hours: hours(effort.cpu),
            units_per_second: None,
            last_contact_seconds: last_heard.map(|heard| (self.now - heard).as_secs_f64()),
        }
    }
}

/// A finished total that is not the published one must not pass for good news.
fn mismatch(tally: &Tally) -> Option<String> {
    let size = published::whole_board(tally.plan())?;
    let (known, source) = published::count(size)?;
    (known != tally.sum())
        .then(|| format!("its count differs from the published Q({size}), {known} ({source})"))
}

fn speed(worker: &Worker) -> Option<f64> {
    let effort = worker.efforts.get(&worker.last_plan?).filter(|effort| !effort.cpu.is_zero())?;
    Some(effort.units as f64 * f64::from(worker.threads) / effort.cpu.as_secs_f64())
}
