//! How well `estimate` foresees a count, and how even its shards are.

use std::fs;
use std::process::Child;

use queens_ledger::published;
use serde_json::Value;

use crate::process::{queens, scratch, timed};
use crate::{at_most, show};

const SHARDS: usize = 64;

/// The unit of the times in /proc, on every Linux.
const TICKS_PER_SECOND: f64 = 100.0;

/// The user and system time of the whole process, which is reported once it has been waited for.
fn cpu_seconds(mut child: Child) -> f64 {
    let of_children = || {
        let stat = fs::read_to_string("/proc/self/stat").unwrap();
        let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
        fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
    };
    let before = of_children();
    assert!(child.wait().unwrap().success());
    (of_children() - before) / TICKS_PER_SECOND
}

pub(crate) fn estimate(arguments: &str) -> Value {
    serde_json::from_str(&timed(&mut queens(&format!("estimate {arguments} --json"))).0).unwrap()
}

fn is_foreseen(size: usize, measured: f64) -> bool {
    let foreseen = estimate(&size.to_string())["core_seconds"].as_f64().unwrap();
    show(&format!("N = {size}: estimated CPU, s"), foreseen);
    show(&format!("N = {size}: measured CPU, s"), measured);
    at_most("error, %", 100.0 * (foreseen / measured - 1.0).abs(), 25.0)
}

pub(crate) fn estimates() -> bool {
    let times = [20, 21, 22].map(|size| {
        is_foreseen(size, cpu_seconds(queens(&format!("count {size}")).spawn().unwrap()))
    });
    let forecast = estimate("28 --method split --seconds 60");
    let truth = published::count(28).unwrap().0 as f64;
    let percent =
        |name: &str| 100.0 * forecast[name].as_str().unwrap().parse::<f64>().unwrap() / truth;
    show("Q(28): the 95% interval, ± %", percent("estimated_count_margin"));
    at_most("Q(28): error, %", (percent("estimated_count") - 100.0).abs(), 10.0)
        && times == [true; 3]
}

pub(crate) fn shards() -> bool {
    let folder = scratch();
    let ledgers: Vec<_> = (0..SHARDS).map(|index| folder.path().join(index.to_string())).collect();
    let start = |(index, ledger)| {
        let mut command = queens(&format!("count 22 --threads 1 --shard {index}/{SHARDS} --out"));
        command.arg(ledger).spawn().unwrap()
    };
    // All run at once, so that a machine whose speed drifts slows them alike.
    let running: Vec<Child> = ledgers.iter().enumerate().map(start).collect();
    let mut times: Vec<f64> = running.into_iter().map(cpu_seconds).collect();
    assert_eq!(
        timed(queens("merge").args(&ledgers)).0,
        published::count(22).unwrap().0.to_string()
    );
    times.sort_by(f64::total_cmp);
    show("the lightest shard, CPU s", times[0]);
    show("the heaviest shard, CPU s", times[SHARDS - 1]);
    at_most("ratio", times[SHARDS - 1] / times[0], 1.25)
}
