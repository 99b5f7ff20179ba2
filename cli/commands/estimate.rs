//! `queens estimate`

use std::sync::atomic::AtomicBool;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use queens_ledger::Estimate;
use queens_solver::{CountError, Counter, Plan};
use queens_worker::{Forecast, Survey, allowed_cores};
use serde_json::json;

use crate::board::within;
use crate::exit::{Exit, print};
use crate::human::{counted, duration, figure};
use crate::options::{ComputeArgs, PlanArgs, count_between, parse_duration};

/// A longer draw measures the time more truly, and more draws measure the count more truly.
const WANTED_DRAWS: f64 = 2000.0;
const DRAW_SECONDS: (f64, f64) = (0.001, 0.02);

/// Forecast a count's cost and result from a sample of it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  queens estimate 24
  queens estimate 29 --cores 2000 --seconds 60")]
pub(crate) struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    /// The cores to give the wall time for [default: this machine's]
    #[arg(long, value_name = "C", value_parser = count_between(1, 1_000_000_000), allow_negative_numbers = true)]
    cores: Option<usize>,
    /// How long to sample
    #[arg(long, default_value = "10", value_parser = parse_duration)]
    seconds: Duration,
    /// Picks the sample [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    compute: ComputeArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let plan = args.plan.plan()?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let Forecast { total, core_seconds, draws } =
        forecast(&plan, args.compute, seed, args.seconds, u64::MAX)?
            .context("the time was too short for a sample: give more --seconds")?;
    let (cores, kernel) = (args.cores.unwrap_or_else(allowed_cores), args.compute.kernel);
    let per = |divisor: f64| Estimate {
        value: core_seconds.value / divisor,
        margin: core_seconds.margin / divisor,
    };
    let (hours, wall) = (per(3600.0), per(cores as f64));
    if args.json {
        print(json!({
            "n": plan.problem().size(),
            "method": plan.method().to_string(),
            "plan": plan.to_string(),
            "kernel": kernel.to_string(),
            "core_seconds": core_seconds.value,
            "core_seconds_margin": core_seconds.margin,
            "core_hours": hours.value,
            "cores": cores,
            "wall_seconds": wall.value,
            "wall_seconds_margin": wall.margin,
            "estimated_count": format!("{:.0}", total.value),
            "estimated_count_margin": format!("{:.0}", total.margin),
            "samples": draws,
            "seed": seed.to_string(),
        }))?;
        return Ok(Exit::Done);
    }
    let show = |estimate: Estimate, form: fn(f64) -> String| {
        format!("{} ± {}", form(estimate.value), form(estimate.margin))
    };
    print(format!(
        "Estimates for `{plan}` on {kernel}, with 95% intervals from {} (seed {seed}):\n  \
         core-hours  {}\n  wall time   {} on {}\n  count       {}",
        counted(draws, "sample"),
        show(hours, figure),
        show(wall, duration),
        counted(cores as u64, "core"),
        show(total, figure),
    ))?;
    Ok(Exit::Done)
}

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
