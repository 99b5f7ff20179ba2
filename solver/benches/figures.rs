//! Measures the tables of docs/performance.md, on one thread:
//! `cargo bench -p queens-solver --bench figures [-- SECONDS]`.
//!
//! A count that takes longer than SECONDS (1 by default) is projected from the part that was done.

use std::error::Error;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use queens_solver::{Counter, Kernel, Plan, Problem, Route};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

static GO_ON: AtomicBool = AtomicBool::new(false);

/// The usual backtracker on three bit masks.
fn textbook(all: u32, columns: u32, left: u32, right: u32) -> u64 {
    if columns == all {
        return 1;
    }
    let (mut open, mut solutions) = (all & !(columns | left | right), 0);
    while open != 0 {
        let queen = open & open.wrapping_neg();
        open ^= queen;
        solutions += textbook(all, columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    solutions
}

/// The textbook counter's work on one unit of a prefix plan, which gives it the mirror too.
fn textbook_unit(plan: &Plan, id: u64) -> u64 {
    let (mut columns, mut left, mut right) = (0, 0, 0);
    for (_, column) in plan.queens(id) {
        let queen = 1 << column;
        (columns, left, right) = (columns | queen, (left | queen) << 1, (right | queen) >> 1);
    }
    textbook((1 << plan.problem().size()) - 1, columns, left, right)
}

/// The seconds that a whole plan takes, and whether that is a projection.
struct Time(f64, bool);

/// Gives `count` ever longer stretches of slots, which are fair samples, until the time is up.
fn time(plan: &Plan, budget: f64, mut count: impl FnMut(&[u64]) -> Result<()>) -> Result<Time> {
    let (start, mut done) = (Instant::now(), 0);
    while done < plan.slots() && start.elapsed().as_secs_f64() < budget {
        let end = plan.slots().min(done + done / 8 + 1);
        count(&plan.units(done..end).map(|unit| unit.id).collect::<Vec<_>>())?;
        done = end;
    }
    Ok(Time(start.elapsed().as_secs_f64() * plan.slots() as f64 / done as f64, done < plan.slots()))
}

fn time_kernel(plan: &Plan, kernel: Kernel, budget: f64) -> Result<Time> {
    let mut counter = Counter::new(kernel)?;
    time(plan, budget, |ids| Ok(counter.values(plan, Route::Main, ids, &GO_ON).map(drop)?))
}

fn print_times(size: usize, budget: f64) -> Result<()> {
    let split = Plan::split(Problem::empty(size)?)?;
    // Units of about a millisecond for the textbook counter, so that a second samples many.
    let prefixes = Plan::prefix(Problem::empty(size)?, Some((size - 12).min(7)))?;
    let mut times = Vec::new();
    for kernel in Kernel::available() {
        times.push(time_kernel(&split, kernel, budget)?);
    }
    times.push(time_kernel(&prefixes, Kernel::best(), budget)?);
    let plain = time(&prefixes, budget, |ids| {
        black_box(ids.iter().map(|&id| textbook_unit(&prefixes, id)).sum::<u64>());
        Ok(())
    })?;
    let cell = |&Time(seconds, projected): &Time| {
        let decimals = (2 - seconds.log10().floor() as i32).max(0) as usize;
        format!("{seconds:.decimals$}{}", if projected { "†" } else { "" })
    };
    let cells = times.iter().map(|time| format!("{} ({:.0}×)", cell(time), plain.0 / time.0));
    println!("| {size} | {} | {} |", cells.collect::<Vec<_>>().join(" | "), cell(&plain));
    Ok(())
}

/// Does a small random part of the units in the first slots.
fn print_projection(size: usize, budget: f64) -> Result<()> {
    let (plan, mut counter) = (Plan::split(Problem::empty(size)?)?, Counter::new(Kernel::best())?);
    let (start, mut seconds, mut slots) = (Instant::now(), Vec::new(), 0);
    for unit in plan.units(0..plan.slots()).take_while(|_| start.elapsed().as_secs_f64() < budget) {
        let began = Instant::now();
        let sample = counter.sample(&plan, unit.id, f64::INFINITY, unit.slot, &GO_ON)?;
        seconds.push(began.elapsed().as_secs_f64() * sample.weight);
        slots = unit.slot + 1;
    }
    // A slot without a unit is a sample too, of no time.
    let mean = |power| seconds.iter().map(|time| time.powi(power)).sum::<f64>() / slots as f64;
    let error = ((mean(2) / mean(1).powi(2) - 1.0) / slots as f64).sqrt();
    let hours = mean(1) * plan.slots() as f64 / 3600.0;
    let decimals = (1 - hours.log10().floor() as i32).max(0) as usize;
    println!("| {size} | {hours:.decimals$} | {:.0}% | {} |", 100.0 * error, seconds.len());
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let budget: f64 = arguments.next().map_or(Ok(1.0), |seconds| seconds.parse())?;
    let splits: String =
        Kernel::available().iter().map(|name| format!(" split, {name} |")).collect();
    println!("| N |{splits} prefix, {} | textbook |", Kernel::best());
    println!("|{}", "--:|".repeat(Kernel::available().len() + 3));
    (16..=22).try_for_each(|size| print_times(size, budget))?;
    println!("\n| N | Projected core-hours | Standard error | Units sampled |\n|--:|--:|--:|--:|");
    (23..=30)
        .try_for_each(|size| print_projection(size, budget * (1 + (size - 22).pow(2) / 5) as f64))
}
