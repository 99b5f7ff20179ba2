//! Tells the user early that a local count will be long.

use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use queens_protocol::status::JobStatus;
use queens_solver::{Method, Plan};

use super::Manner;
use crate::forecast::forecast;
use crate::options::ComputeArgs;

const HOUR: f64 = 3600.0;
const FIRST_LOOK: Duration = Duration::from_secs(1);

/// So many units, or samples of units, give the order of magnitude.
const ENOUGH: u64 = 32;
const SURVEY_TIME: Duration = Duration::from_secs(10);

pub(super) struct LongRunWarning {
    manner: Manner,
    is_kept: bool,
    /// How many of the plan's slots the count is for, if not all.
    slots: Option<u64>,
    /// When this run began, and the units that were done by then.
    start: Option<(Instant, u64)>,
    survey: Option<Receiver<f64>>,
    given: bool,
}

impl LongRunWarning {
    pub(super) fn new(manner: Manner, is_kept: bool, slots: Option<u64>) -> Self {
        Self { manner, is_kept, slots, start: None, survey: None, given: false }
    }

    /// The warning, the first time that more than an hour seems to be left.
    pub(super) fn due(&mut self, job: &JobStatus) -> Option<String> {
        if self.given || self.seconds_left(job)? < HOUR {
            return None;
        }
        self.given = true;
        let keeping = if self.is_kept {
            ""
        } else {
            "Add --state DIR, so that it can be stopped and resumed. "
        };
        Some(format!(
            "This count will take more than an hour, and `queens estimate` says how much more. \
             {keeping}`queens coordinator` spreads it over a cluster."
        ))
    }

    fn seconds_left(&mut self, job: &JobStatus) -> Option<f64> {
        let &mut (start, done_before) = self.start.get_or_insert((Instant::now(), job.units_done));
        let elapsed = Some(start.elapsed()).filter(|&elapsed| elapsed >= FIRST_LOOK)?;
        let done = job.units_done.saturating_sub(done_before);
        if done >= ENOUGH {
            return job.eta_seconds;
        }
        let plan: Plan = job.plan.parse().ok()?;
        let Manner { compute, workers, .. } = self.manner;
        let threads = compute.threads_of(workers) as f64;
        let slots_left = self.slots.unwrap_or(plan.slots()) as f64 * (1.0 - job.progress);
        if plan.method() == Method::Split {
            // Every other slot has a unit. Even if those under way ended now, the rate would be this.
            let best_rate = (done as f64 + 2.0 * threads) / elapsed.as_secs_f64();
            return Some(slots_left / 2.0 / best_rate);
        }
        // A plan of prefixes may have a dozen units that each take years, so it is sampled.
        let share_left = slots_left / plan.slots() as f64;
        let core_seconds =
            self.survey.get_or_insert_with(|| survey(plan, compute)).try_recv().ok()?;
        Some(core_seconds * share_left / threads)
    }
}

/// Has a thread forecast the plan's CPU seconds.
fn survey(plan: Plan, compute: ComputeArgs) -> Receiver<f64> {
    let (sender, receiver) = channel();
    let one_thread = ComputeArgs { threads: Some(1), ..compute };
    let _ = std::thread::Builder::new().spawn(move || {
        let forecast = forecast(&plan, one_thread, 0, SURVEY_TIME, ENOUGH).ok()??;
        sender.send(forecast.core_seconds.value).ok()
    });
    receiver
}
