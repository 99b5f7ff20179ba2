//! `queens estimate`

use std::time::{Duration, Instant};

use anyhow::Context;
use queens_ledger::{Estimate, Share};
use queens_solver::{Kernel, Plan, Route};
use queens_worker::allowed_cores;
use serde_json::{Value, json};

use crate::exit::{Exit, note, print};
use crate::forecast::{Costs, Forecast, Sampler};
use crate::human::{counted, duration, duration_with_margin, figure, with_margin};
use crate::options::{ComputeArgs, PlanArgs, count_between, parse_duration};

/// The most of the time that goes to the other methods, and of the rest to the other route.
const SHARE_FOR_METHODS: f64 = 0.4;
const SHARE_FOR_RECHECKS: f64 = 0.4;

const TOO_SHORT: &str = "the time was too short for a sample: give more --seconds";
const HOUR: f64 = 3600.0;

/// Forecast a count's cost and result from a sample of it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  queens estimate 24
  queens estimate 29 --cores 2000 --seconds 60 --recheck 2%")]
pub(crate) struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    /// The cores to give the wall time for [default: this machine's]
    #[arg(long, value_name = "C", value_parser = count_between(1, 1_000_000_000), allow_negative_numbers = true)]
    cores: Option<usize>,
    /// Also price computing this share of the units again by the other route, such as 1%
    #[arg(long, value_name = "SHARE")]
    recheck: Option<Share>,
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
    let sampler = Sampler::new(args.compute, seed, args.seconds);
    let start = Instant::now();
    let sample = |route, time| sampler.forecast(&plan, route, time, |_| false)?.context(TOO_SHORT);
    // The other methods go first, so that the plan itself gets whatever time they do not need.
    let for_others = args.seconds.mul_f64(SHARE_FOR_METHODS);
    let others =
        (!args.plan.names_units()).then(|| Costs::of_others(&plan, sampler, for_others)).flatten();
    let (time, start) = (args.seconds - start.elapsed().min(for_others), Instant::now());
    let for_rechecks = time.mul_f64(SHARE_FOR_RECHECKS);
    let price = |share: Share| {
        if share == Share::NONE {
            return anyhow::Ok((share, Estimate { value: 0.0, margin: Some(0.0) }));
        }
        let whole = sample(Route::Other, for_rechecks)?.core_seconds;
        Ok((share, whole.times(share.percent() / 100.0)))
    };
    let rechecks = args.recheck.map(price).transpose()?;
    let forecast = sample(Route::Main, time - start.elapsed().min(for_rechecks))?;
    let (cores, kernel) = (args.cores.unwrap_or_else(allowed_cores), args.compute.kernel);
    let outlook = Outlook { plan: &plan, kernel, cores, seed, forecast, rechecks };
    if args.json { print(outlook.json()) } else { print(outlook.text()) }?;
    outlook.doubts().iter().for_each(|doubt| note!("{doubt}"));
    if let Some(others) = others {
        note!("{}", others.verdict(plan.method(), forecast));
    }
    Ok(Exit::Done)
}

/// All that is printed.
struct Outlook<'a> {
    plan: &'a Plan,
    kernel: Kernel,
    cores: usize,
    seed: u64,
    forecast: Forecast,
    /// The share to recheck, and the CPU seconds of that.
    rechecks: Option<(Share, Estimate)>,
}

impl Outlook<'_> {
    fn wall(&self, core_seconds: Estimate) -> Estimate {
        core_seconds.times(1.0 / self.cores as f64)
    }

    fn json(&self) -> Value {
        let Forecast { total, core_seconds, draws, samples } = self.forecast;
        let mut object = json!({
            "n": self.plan.problem().size(),
            "method": self.plan.method().to_string(),
            "plan": self.plan.to_string(),
            "kernel": self.kernel.to_string(),
            "cores": self.cores,
            "estimated_count": format!("{:.0}", total.value),
            "estimated_count_margin": total.margin.map(|margin| format!("{margin:.0}")),
            "samples": draws,
            "samples_with_units": samples,
            "seed": self.seed.to_string(),
        });
        let mut add_cost = |of: &str, cost: Estimate| {
            object[format!("{of}core_hours")] = (cost.value / HOUR).into();
            for (name, seconds) in [("core_seconds", cost), ("wall_seconds", self.wall(cost))] {
                object[format!("{of}{name}")] = seconds.value.into();
                object[format!("{of}{name}_margin")] = seconds.margin.into();
            }
        };
        add_cost("", core_seconds);
        if let Some((share, cost)) = self.rechecks {
            add_cost("recheck_", cost);
            object["recheck_percent"] = share.percent().into();
        }
        object
    }

    fn text(&self) -> String {
        let Self {
            plan,
            kernel,
            seed,
            forecast: Forecast { total, core_seconds, samples, .. },
            ..
        } = *self;
        let number = |Estimate { value, margin }| {
            margin.map_or(format!("about {}", figure(value)), |it| with_margin(value, it))
        };
        let hours = |cost: Estimate| number(cost.times(1.0 / HOUR));
        let wall = |cost| {
            let Estimate { value, margin } = self.wall(cost);
            margin
                .map_or(format!("about {}", duration(value)), |it| duration_with_margin(value, it))
        };
        let has_intervals = core_seconds.margin.or(total.margin).is_some();
        let mut text = format!(
            "Estimates for `{plan}` on {kernel}, with {} intervals from {} (seed {seed}):\n  \
             core-hours  {}\n  wall time   {} on {}\n  count       {}",
            if has_intervals { "95%" } else { "no" },
            counted(samples, "sample"),
            hours(core_seconds),
            wall(core_seconds),
            counted(self.cores as u64, "core"),
            if self.saw_no_solution() { "unknown".into() } else { number(total) },
        );
        if let Some((share, cost)) = self.rechecks {
            text += &format!(
                "\n  rechecks    {} more core-hours for {share}, and {} more wall time",
                hours(cost),
                wall(cost)
            );
        }
        text
    }

    fn saw_no_solution(&self) -> bool {
        self.forecast.total == Estimate { value: 0.0, margin: None }
    }

    /// Why each figure that lacks an interval does.
    fn doubts(&self) -> Vec<String> {
        let Forecast { total, core_seconds, samples, .. } = self.forecast;
        let mut doubts = Vec::new();
        let mut add = |what: &str, why: &str| {
            doubts.push(format!("There is no interval for {what}: {why}. Give more --seconds."));
        };
        let skewed = "a few samples outweigh all the others";
        let is_short = core_seconds.margin.is_none() && samples < Estimate::FEWEST_SAMPLES;
        if is_short {
            let fewest = Estimate::FEWEST_SAMPLES;
            add("any figure", &format!("{samples} samples are too few, as it takes {fewest}"));
        } else if core_seconds.margin.is_none() {
            add("the cost", skewed);
        }
        if self.saw_no_solution() {
            add("the count", "no solution was seen, which does not show that there is none");
        } else if total.margin.is_none() && !is_short {
            add("the count", skewed);
        }
        if self.rechecks.is_some_and(|(_, cost)| cost.margin.is_none()) && !is_short {
            add("the rechecks", "the other route had too few samples");
        }
        doubts
    }
}
