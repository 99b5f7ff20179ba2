//! Counts that would never end must say so, or see their answer, at once.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

use crate::at_most;
use crate::process::{queens, timed};

pub(crate) fn run() -> bool {
    let column: Vec<String> = (1..=26).map(|rank| format!("a{rank}")).collect();
    let start = Instant::now();
    let (count, _) = timed(&mut queens(&format!("count 26 --block {}", column.join(","))));
    let answered = start.elapsed().as_secs_f64();
    assert_eq!(count.trim(), "0");

    let start = Instant::now();
    let mut count =
        queens("count 64 --place a1 --timeout 60s").stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(count.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("more than an hour")), "it never warned");
    let warned = start.elapsed().as_secs_f64();
    count.kill().unwrap();
    count.wait().unwrap();
    at_most("`count 26` with a column blocked, s", answered, 1.0)
        & at_most("`count 64 --place a1` until it warns, s", warned, 10.0)
}
