//! Reactions to what commands ask.

use std::collections::BTreeSet;

use queens_ledger::{Computer, ComputerId, Effort, Entry, JobId, JobSpec, Record, VoidReason};
use queens_protocol::status::JobState;
use queens_protocol::{Answer, Page, Query, Reply, Role, Stake, Target};

use super::{PeerId, Scheduler};

/// About how many values and records one page of an export holds.
const PAGE_SIZE: usize = 1 << 15;

/// The reason for a refusal, in the words that the user will see.
type Refusal = Box<dyn std::error::Error>;

impl Scheduler {
    pub(super) fn answer(&mut self, id: PeerId, query: Query) {
        let Some(peer) = self.peers.get_mut(&id) else { return };
        peer.engaged |= matches!(query, Query::Submit { .. } | Query::Watch(_));
        let changes = query.needs_admin();
        let outcome = if changes && peer.role != Role::Admin {
            Err("worker.access can only compute and read: give admin.access with --access".into())
        } else if let Some(failure) = self.outbox.failure().filter(|_| changes) {
            Err(format!("{failure}: make room on that disk or repair it, and try again").into())
        } else {
            self.obey(id, query)
        };
        match outcome {
            Ok(None) => {}
            Ok(Some(answer)) if changes => self.outbox.acknowledge(id, Reply::Client(answer)),
            Ok(Some(answer)) => self.outbox.send(id, Reply::Client(answer)),
            Err(refusal) => self.outbox.send(id, Reply::Refused(refusal.to_string())),
        }
    }

    fn obey(&mut self, peer: PeerId, query: Query) -> Result<Option<Answer>, Refusal> {
        let job = match query {
            Query::Status => return Ok(Some(Answer::Status(Box::new(self.status())))),
            Query::Import(computers, records) => return self.import(&computers, records).map(Some),
            Query::Discard { target, confirmed } => {
                return self.discard(&target, confirmed).map(Some);
            }
            Query::Export(job, from) => return Ok(Some(self.page(self.find(&job)?, from))),
            Query::Watch(job) => {
                let job = self.find(&job)?;
                self.watchers.retain(|&(other, _)| other != peer);
                self.watchers.push((peer, job));
                return Ok(None);
            }
            Query::Job(job) => self.find(&job)?,
            Query::Submit { spec, stopped } => self.submit(*spec, stopped)?,
            Query::Cancel(job) => self.change(&job, JobState::Running, Entry::Cancelled)?,
            Query::Resume(job) => self.change(&job, JobState::Cancelled, Entry::Resumed)?,
        };
        Ok(Some(Answer::Job(Box::new(self.job_status(job)))))
    }

    pub(super) fn answer_watchers(&mut self, ticked: bool) {
        for (peer, job) in std::mem::take(&mut self.watchers) {
            if ticked || self.state_of(&self.jobs[&job]) != JobState::Running {
                self.outbox.send(peer, Reply::Client(Answer::Job(Box::new(self.job_status(job)))));
            } else {
                self.watchers.push((peer, job));
            }
        }
    }

    fn named(&self, name: &str) -> Option<JobId> {
        let mut jobs = self.jobs.iter();
        jobs.find(|(_, job)| job.spec.name.as_ref().is_some_and(|it| it.as_str() == name))
            .map(|(&id, _)| id)
    }

    fn find(&self, job: &str) -> Result<JobId, Refusal> {
        let numbered = job.parse().ok().map(JobId).filter(|id| self.jobs.contains_key(id));
        let missing =
            || format!("there is no job {}: `queens status` lists the jobs", job.escape_debug());
        Ok(numbered.or_else(|| self.named(job)).ok_or_else(missing)?)
    }

    fn submit(&mut self, spec: JobSpec, stopped: bool) -> Result<JobId, Refusal> {
        if let Some(id) = spec.name.as_ref().and_then(|name| self.named(name.as_str())) {
            let existing = &self.jobs[&id].spec.plan;
            if *existing != spec.plan {
                return Err(format!(
                    "job {id} has that name and counts `{existing}`: choose another name"
                )
                .into());
            }
            return Ok(id);
        }
        let id = JobId(self.jobs.last_key_value().map_or(1, |(last, _)| last.0 + 1));
        tracing::info!("job {id} counts `{}`", spec.plan);
        self.enact(Entry::Job(id, spec))?;
        if stopped {
            self.enact(Entry::Cancelled(id))?;
        }
        Ok(id)
    }

    /// Makes the entry if the job is in the state `from`. Otherwise there is nothing to do.
    fn change(
        &mut self,
        job: &str,
        from: JobState,
        entry: fn(JobId) -> Entry,
    ) -> Result<JobId, Refusal> {
        let id = self.find(job)?;
        if self.state_of(&self.jobs[&id]) == from {
            self.enact(entry(id))?;
        }
        Ok(id)
    }

    fn import(&mut self, computers: &[Computer], records: Vec<Record>) -> Result<Answer, Refusal> {
        computers.iter().for_each(|computer| self.introduce(computer));
        for record in records {
            let plan = record.batch.plan;
            self.accept(record)?;
            self.works.entry(plan).and_modify(|work| work.pace.restart());
        }
        Ok(Answer::Imported)
    }

    fn discard(&mut self, target: &Target, confirmed: bool) -> Result<Answer, Refusal> {
        let connected = self.roster.connected().map(|worker| &worker.computer);
        let departed = self.roster.departed.iter().map(|departed| &departed.computer);
        let known = self.roster.stored.values().chain(connected).chain(departed);
        let matching = known.filter(|computer| match target {
            Target::Host(host) => computer.host == *host,
            Target::Worker(id) => computer.id == *id,
        });
        let mut computers: BTreeSet<ComputerId> = matching.map(|computer| computer.id).collect();
        if computers.is_empty() {
            return Err(match target {
                Target::Host(host) => {
                    format!("no worker has run on host {host}: `queens status` lists them")
                }
                Target::Worker(id) => {
                    format!("there is no worker {id}: `queens status` lists them")
                }
            }
            .into());
        }
        // Discarding an outvoted worker is how its warning is cleared.
        computers.retain(|id| self.roster.voided.get(id) != Some(&VoidReason::Discarded));
        let Effort { units, cpu } = computers.iter().map(|&id| self.effort_of(id)).sum();
        let stake = Stake { workers: computers.len() as u64, units, cpu };
        if confirmed {
            tracing::warn!("discarding the {units} results of {} workers", stake.workers);
            self.void(&Vec::from_iter(computers), VoidReason::Discarded);
        }
        Ok(Answer::Stake(stake))
    }

    fn page(&self, id: JobId, from: u64) -> Answer {
        let job = &self.jobs[&id];
        let tally = &self.works[&job.spec.plan.fingerprint()].tally;
        let (records, next) = tally.records_from(from, PAGE_SIZE);
        let ids: BTreeSet<ComputerId> = records.iter().map(|record| record.computer).collect();
        Answer::Page(Box::new(Page {
            plan: job.spec.plan.clone(),
            finished: self.state_of(job) == JobState::Finished,
            revision: self.roster.voided.len() as u64,
            computers: ids.iter().filter_map(|id| self.roster.stored.get(id)).cloned().collect(),
            records,
            next,
        }))
    }

    /// The jobs that were submitted, oldest first.
    pub fn specs(&self) -> impl Iterator<Item = (JobId, &JobSpec)> {
        self.jobs.iter().map(|(&id, job)| (id, &job.spec))
    }
}
