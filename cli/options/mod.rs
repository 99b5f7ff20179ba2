//! Arguments that several commands share.

mod access;
mod compute;
mod out;
mod plan;

use std::time::Duration;

pub(crate) use access::{AccessArgs, default_state};
pub(crate) use compute::{ComputeArgs, count_between};
pub(crate) use out::OverwriteArgs;
pub(crate) use plan::{PlanArgs, parse_ids};

/// Keeps every deadline within what a clock can hold.
const LONGEST: Duration = Duration::from_secs(100 * 365 * 86_400);

/// A time such as `90s`, `1.5h` or `2h 30m`. A bare number is seconds.
pub(crate) fn parse_duration(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.map(|time| time.min(LONGEST)).ok_or("a time is written as 500ms, 30s, 5m, 1h or 2d".into())
}
