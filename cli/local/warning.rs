//! Tells the user early that a local count will be long.

use std::time::{Duration, Instant};

use queens_protocol::status::JobStatus;
use queens_solver::Plan;

use super::Manner;
use crate::commands::estimate::forecast;
use crate::human;
use crate::options::ComputeArgs;

const LONG: f64 = 3600.0;
const FIRST_LOOK: Duration = Duration::from_secs(1);

/// Enough for the order of magnitude, and too little to slow a count that has run for a second.
const SURVEY_TIME: Duration = Duration::from_millis(400);
const SURVEY_DRAWS: u64 = 16;

/// From this many units on, the measured rate is the better guide.
const ENOUGH_UNITS: u64 = 30;

pub(super) struct LongRunWarning {
    manner: Manner,
    is_kept: bool,
    /// How many of the plan's slots the count is for, if not all.
    slots: Option<u64>,
    start: Instant,
    surveyed: bool,
    given: bool,
}

impl LongRunWarning {
    pub(super) fn new(manner: Manner, is_kept: bool, slots: Option<u64>) -> Self {
        Self { manner, is_kept, slots, start: Instant::now(), surveyed: false, given: false }
    }

    /// The warning, the first time that more than an hour seems to be left.
    pub(super) fn due(&mut self, job: &JobStatus) -> Option<String> {
        if self.given || self.start.elapsed() < FIRST_LOOK {
            return None;
        }
        let seconds = match job.eta_seconds {
            Some(eta) if job.units_done >= ENOUGH_UNITS || eta < LONG / 60.0 => eta,
            // One unit may take years, so the rate alone could come too late.
            _ if !std::mem::replace(&mut self.surveyed, true) => self.survey(job)?,
            _ => return None,
        };
        self.given = seconds > LONG;
        let keeping = if self.is_kept {
            ""
        } else {
            "Add --state DIR, so that it can be stopped and resumed. "
        };
        self.given.then(|| {
            format!(
                "This count will take more than an hour: roughly {}. {keeping}A cluster is faster: \
                 see `queens estimate --help` and `queens coordinator --help`.",
                human::duration(seconds)
            )
        })
    }

    fn survey(&self, job: &JobStatus) -> Option<f64> {
        let plan: Plan = job.plan.parse().ok()?;
        let Manner { compute, workers, .. } = self.manner;
        let one_thread = ComputeArgs { threads: Some(1), ..compute };
        let forecast = forecast(&plan, one_thread, 0, SURVEY_TIME, SURVEY_DRAWS).ok()??;
        let threads = compute.threads.map_or(compute.threads(), |each| each * workers.unwrap_or(1));
        let slots_left = self.slots.unwrap_or(plan.slots()) as f64 * (1.0 - job.progress);
        Some(forecast.core_seconds.value * slots_left / plan.slots() as f64 / threads as f64)
    }
}
