//! All of N = 28 in the simulator, on ten thousand unequal workers that keep being preempted.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use queens_ledger::Share;
use queens_solver::{Counter, Kernel, Plan};
use queens_worker::thread_cpu_time;

use crate::world::{Machine, Setup, World, units};
use crate::{at_least, show};

const WORKERS: usize = 10_000;
const SAMPLES: usize = 300;
const THINNING: f64 = 300.0;

/// A tenth of the workers in an hour.
const BETWEEN_PREEMPTIONS: Duration = Duration::from_millis(3_600_000 * 10 / WORKERS as u64);

/// What some units would take on this CPU, each projected from a random part of it.
fn sample_costs(plan: &Plan) -> Vec<Duration> {
    let (mut counter, stop) = (Counter::new(Kernel::best()).unwrap(), AtomicBool::new(false));
    let costs = plan.units(0..plan.slots()).take(SAMPLES).map(|unit| {
        let start = thread_cpu_time();
        let sample = counter.sample(plan, unit.id, THINNING, unit.slot, &stop).unwrap();
        (thread_cpu_time() - start).mul_f64(sample.weight)
    });
    costs.collect()
}

/// Its speed is between a tenth of this CPU's and all of it.
fn start_worker(world: &mut World) -> usize {
    let speed = 0.1 + 0.9 * world.random.f64();
    world.start_worker(Machine { speed, ..Machine::default() })
}

pub(crate) fn run() -> bool {
    let plan = units::split(28);
    let costs = sample_costs(&plan);
    show("mean unit, s", costs.iter().sum::<Duration>().as_secs_f64() / SAMPLES as f64);
    show("longest unit, s", costs.iter().max().unwrap().as_secs_f64());
    let cost = move |id| costs[fastrand::Rng::with_seed(id).usize(..SAMPLES)];
    let needed: Duration = plan.units(0..plan.slots()).map(|unit| cost(unit.id)).sum();

    // A long timeout saves simulating heartbeats, and only slows the recovery from a preemption.
    let mut world = World::new(Setup {
        worker_timeout: Duration::from_secs(240),
        tick: Duration::from_secs(60),
        cost: Box::new(cost),
        audited: false,
        ..Setup::with_units_of(Duration::ZERO)
    });
    world.network.delay = Duration::from_millis(10);
    let job = world.submit(&plan, Share::of(0.01));
    let mut alive: Vec<usize> = (0..WORKERS).map(|_| start_worker(&mut world)).collect();
    while !world.is_finished(job) {
        world.run_for(BETWEEN_PREEMPTIONS);
        let victim = &mut alive[world.random.usize(..WORKERS)];
        world.workers[*victim].cut_off = true;
        world.kill_worker(*victim);
        *victim = start_worker(&mut world);
    }
    world.finish(job);

    let capacities = world.workers.iter().map(|worker| {
        (worker.ended.unwrap_or(world.now) - worker.started).mul_f64(worker.machine.speed)
    });
    let useful = needed.div_duration_f64(capacities.sum());
    show("simulated time, h", world.now.as_secs_f64() / 3600.0);
    show("preemptions", (world.workers.len() - WORKERS) as f64);
    at_least("useful share of all CPU time, %", 100.0 * useful, 95.0)
}
