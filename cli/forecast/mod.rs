//! Runs a survey of a plan on several threads, for a set time.

mod survey;

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use queens_solver::{CountError, Counter, Plan};
pub(crate) use survey::Forecast;
use survey::Survey;

use crate::deadline::within;
use crate::options::ComputeArgs;

/// A longer draw measures the time more truly, and more draws measure the count more truly.
const WANTED_DRAWS: f64 = 2000.0;
const DRAW_SECONDS: (f64, f64) = (0.001, 0.02);

/// Samples the plan for `time`, or for `most_draws`. `None` if that gave too little to go on.
pub(crate) fn forecast(
    plan: &Plan,
    compute: ComputeArgs,
    seed: u64,
    time: Duration,
    most_draws: u64,
) -> anyhow::Result<Option<Forecast>> {
    let threads = compute.threads();
    let draw_seconds =
        (time.as_secs_f64() * threads as f64 / WANTED_DRAWS).clamp(DRAW_SECONDS.0, DRAW_SECONDS.1);
    let survey = |stop: &AtomicBool| {
        let draw_time = Duration::from_secs_f64(draw_seconds);
        let survey =
            match Survey::new(plan, seed, draw_time, &mut Counter::new(compute.kernel)?, stop) {
                Err(CountError::Stopped) => return Ok(None),
                survey => survey?,
            };
        let advance =
            || anyhow::Ok(survey.advance(&mut Counter::new(compute.kernel)?, most_draws, stop)?);
        thread::scope(|scope| {
            let threads: Vec<_> =
                (0..threads).map(|_| thread::Builder::new().spawn_scoped(scope, advance)).collect();
            threads.into_iter().try_for_each(|thread| {
                thread?.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
            })
        })?;
        Ok(survey.forecast())
    };
    within(Some(time), |stop| Ok(survey(stop)))?.unwrap_or(Ok(None))
}
