//! Runs a survey of a plan on several threads, for a set time.

mod methods;
mod survey;

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

pub(crate) use methods::Costs;
use queens_solver::{CountError, Counter, Plan, Route};
pub(crate) use survey::Forecast;
use survey::Survey;

use crate::deadline::within;
use crate::options::ComputeArgs;

/// A longer draw measures the time more truly, and more draws measure the count more truly.
const WANTED_DRAWS: f64 = 2000.0;
const DRAW_SECONDS: (f64, f64) = (0.001, 0.02);

/// How to sample.
#[derive(Clone, Copy)]
pub(crate) struct Sampler {
    compute: ComputeArgs,
    seed: u64,
    draw_time: Duration,
}

impl Sampler {
    /// A sampler whose forecasts will take about `time` in all.
    pub(crate) fn new(compute: ComputeArgs, seed: u64, time: Duration) -> Self {
        let seconds = time.as_secs_f64() * compute.threads() as f64 / WANTED_DRAWS;
        let draw_time = Duration::from_secs_f64(seconds.clamp(DRAW_SECONDS.0, DRAW_SECONDS.1));
        Self { compute, seed, draw_time }
    }

    /// Samples the plan for `time`, or until it has enough. `None` if that gave too little to go on.
    pub(crate) fn forecast(
        self,
        plan: &Plan,
        route: Route,
        time: Duration,
        is_enough: fn(&Forecast) -> bool,
    ) -> anyhow::Result<Option<Forecast>> {
        let Self { compute, seed, draw_time } = self;
        let survey = |stop: &AtomicBool| {
            let mut pilot = Counter::new(compute.kernel)?;
            let survey = match Survey::new(plan, route, seed, draw_time, &mut pilot, stop) {
                Err(CountError::Stopped) => return Ok(None),
                survey => survey?,
            };
            let advance =
                |counter: &mut Counter| anyhow::Ok(survey.advance(counter, is_enough, stop)?);
            thread::scope(|scope| {
                let help = || advance(&mut Counter::new(compute.kernel)?);
                let spawn = |_| thread::Builder::new().spawn_scoped(scope, help);
                let helpers: Vec<_> = (1..compute.threads()).map(spawn).collect();
                advance(&mut pilot)?;
                helpers.into_iter().try_for_each(|thread| {
                    thread?.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
                })
            })?;
            Ok(survey.forecast())
        };
        within(Some(time), |stop| Ok(survey(stop)))?.unwrap_or(Ok(None))
    }
}
