//! The jobs that were submitted, by id and by name.

use std::collections::{BTreeMap, HashMap};
use std::ops::Index;

use queens_protocol::{JobId, JobSpec};
use queens_solver::Fingerprint;

/// A request to count a plan. The results belong to the plan, and not to the job.
#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) spec: JobSpec,
    /// Why it gets no workers, if it does not.
    pub(crate) stop: Option<Stop>,
    /// When it was last submitted, stopped or resumed, in the scheduler's count of changes.
    pub(crate) changed: u64,
}

#[derive(Debug)]
pub(crate) enum Stop {
    Cancelled,
    /// Which unit failed, where and why.
    Failed(String),
}

impl Job {
    pub(crate) fn plan(&self) -> Fingerprint {
        self.spec.plan.fingerprint()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Jobs {
    by_id: BTreeMap<JobId, Job>,
    by_name: HashMap<String, JobId>,
}

impl Jobs {
    pub(crate) fn add(&mut self, id: JobId, spec: JobSpec) {
        self.by_name.extend(spec.name.as_ref().map(|name| (name.to_string(), id)));
        self.by_id.insert(id, Job { spec, stop: None, changed: 0 });
    }

    pub(crate) fn get_mut(&mut self, id: JobId) -> Option<&mut Job> {
        self.by_id.get_mut(&id)
    }

    /// Oldest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (JobId, &Job)> {
        self.by_id.iter().map(|(&id, job)| (id, job))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    pub(crate) fn next_id(&self) -> JobId {
        JobId(self.by_id.last_key_value().map_or(1, |(last, _)| last.0 + 1))
    }

    pub(crate) fn named(&self, name: &str) -> Option<JobId> {
        self.by_name.get(name).copied()
    }

    /// The job that a user means by this id or name, or what to tell that user.
    pub(crate) fn find(&self, job: &str) -> Result<JobId, String> {
        let numbered = job.parse().ok().map(JobId).filter(|id| self.by_id.contains_key(id));
        let missing =
            || format!("there is no job {}: `queens status` lists the jobs", job.escape_debug());
        numbered.or_else(|| self.named(job)).ok_or_else(missing)
    }
}

impl Index<JobId> for Jobs {
    type Output = Job;

    fn index(&self, id: JobId) -> &Job {
        &self.by_id[&id]
    }
}
