//! Measures the tables of docs/performance.md, on one thread and the best kernel:
//! `cargo bench -p queens-solver --bench figures [-- SECONDS]`.
//!
//! Small boards are counted in full. Each projection samples for SECONDS, which is 20 by default.

use std::error::Error;
use std::hint::black_box;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use queens_solver::{Counter, Kernel, Method, Plan, Problem, Route};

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

/// For an even board, on which the first queen's mirror image stands for the other half.
fn print_textbook_time(size: u32) {
    let (start, all) = (Instant::now(), (1 << size) - 1);
    let half =
        (0..size / 2).map(|column| textbook(all, 1 << column, 2 << column, 1 << column >> 1));
    let count = 2 * black_box(half.sum::<u64>());
    println!("Q({size}) = {count} by the textbook: {:.3} s", start.elapsed().as_secs_f64());
}

fn print_time(method: Method, size: usize, counter: &mut Counter) -> Result<()> {
    let (start, plan) = (Instant::now(), Plan::by(method, Problem::empty(size)?)?);
    let ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
    let count: u64 = counter.values(&plan, Route::Main, &ids, &GO_ON)?.iter().sum();
    println!("Q({size}) = {count} by {method}: {:.3} s", start.elapsed().as_secs_f64());
    Ok(())
}

/// The seconds that the units of one plan would take, from a small random part of each.
struct Projection {
    plan: Plan,
    seconds: Vec<f64>,
    slots: u64,
    spent: f64,
}

impl Projection {
    fn sample(&mut self, counter: &mut Counter) -> Result<()> {
        let unit = self.plan.units(self.slots..u64::MAX).next().ok_or("the plan is used up")?;
        let start = Instant::now();
        let sample = counter.sample(&self.plan, unit.id, f64::INFINITY, unit.slot, &GO_ON)?;
        let seconds = start.elapsed().as_secs_f64();
        self.seconds.push(seconds * sample.weight);
        (self.slots, self.spent) = (unit.slot + 1, self.spent + seconds);
        Ok(())
    }

    fn print(&self) {
        // A slot without a unit is a sample too, of no time.
        let slots = self.slots as f64;
        let mean = |power| self.seconds.iter().map(|time| time.powi(power)).sum::<f64>() / slots;
        let error = 100.0 * ((mean(2) / mean(1).powi(2) - 1.0) / slots).sqrt();
        let (hours, units) = (mean(1) * self.plan.slots() as f64 / 3600.0, self.seconds.len());
        println!("{}: {hours:.0} core-hours, standard error {error:.0}%, {units} units", self.plan);
    }
}

/// The methods take turns, so that the machine's drift slows them alike.
fn print_projections(size: usize, budget: f64, counter: &mut Counter) -> Result<()> {
    let mut projections = Vec::new();
    for method in [Method::Split, Method::Stars] {
        let plan = Plan::by(method, Problem::empty(size)?)?;
        projections.push(Projection { plan, seconds: Vec::new(), slots: 0, spent: 0.0 });
    }
    while let Some(behind) = projections
        .iter_mut()
        .filter(|projection| projection.spent < budget)
        .min_by(|one, other| one.spent.total_cmp(&other.spent))
    {
        behind.sample(counter)?;
    }
    projections.iter().for_each(Projection::print);
    Ok(())
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let budget: f64 = arguments.next().map_or(Ok(20.0), |seconds| seconds.parse())?;
    let mut counter = Counter::new(Kernel::best())?;
    println!("On {}:", counter.kernel());
    print_textbook_time(16);
    for &method in Method::ALL {
        let largest = if method == Method::Prefix { 16 } else { 18 };
        (16..=largest).step_by(2).try_for_each(|size| print_time(method, size, &mut counter))?;
    }
    [29, 30].into_iter().try_for_each(|size| print_projections(size, budget, &mut counter))
}
