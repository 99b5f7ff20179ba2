//! `queens estimate`

use std::time::Duration;

use anyhow::Context;
use queens_ledger::Estimate;
use queens_worker::allowed_cores;
use serde_json::json;

use crate::exit::{Exit, print};
use crate::forecast::{Forecast, forecast};
use crate::human::{counted, duration, figure};
use crate::options::{ComputeArgs, PlanArgs, count_between, parse_duration};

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
