//! Who gets which batch, and when.

use queens_ledger::{Batch, Share};
use queens_protocol::status::{JobState, WorkerState};
use queens_protocol::{FromWorker, Query, ToWorker};
use queens_solver::{Plan, Route};

use crate::stage::{millis, on, record, seconds};
use crate::world::{Machine, Network, Setup, World, units};

fn delivery_sizes(world: &World, plan: &Plan) -> Vec<usize> {
    let size = |batch: &Batch| plan.units(batch.slots.clone()).count();
    world.deliveries().map(|batches| batches.iter().map(size).sum()).collect()
}

#[test]
fn a_small_job_waits_only_for_the_batches_that_workers_hold() {
    let mut world = World::staged(millis(100), &[on("a"); 3]);
    let large = [20, 21, 22].map(|size| world.submit(&units::split(size), Share::NONE));
    world.run_for(seconds(120));
    let (small, submitted) = (world.submit(&units::split(10), Share::NONE), world.now);
    world.finish(small);
    // Two deliveries of 3 s are held, and the job itself is 2.4 s on three workers.
    assert!(world.now - submitted < seconds(10), "{:?}", world.now - submitted);
    let done = large.map(|job| world.job(job).units_done);
    assert!(done.iter().all(|units| (1000..1400).contains(units)), "unfair shares: {done:?}");
}

#[test]
fn a_job_that_needs_workers_again_does_not_wait_for_a_newer_one_to_catch_up() {
    let (mut world, plan) = (World::staged(seconds(1), &[on("a")]), units::split(12));
    let old = world.submit(&plan, Share::NONE);
    let volunteered = record(&plan, plan.slots() - 10..plan.slots(), Route::Main, 1, 0);
    world.volunteer(volunteered.clone());
    world.finish(old);
    world.submit(&units::split(20), Share::NONE);
    world.run_for(seconds(10));
    world.discard(volunteered.computer);
    let reopened = world.now;
    world.finish(old);
    assert!(world.now - reopened < seconds(40), "{:?}", world.now - reopened);
}

#[test]
fn idle_workers_repeat_an_open_batch_three_times_at_most_and_the_losers_are_called_off() {
    let mut world = World::staged(seconds(100), &[Machine { speed: 0.001, ..on("a") }]);
    let job = world.submit(&units::prefix(8, 1).with_ids(0..1), Share::NONE);
    for speed in 1..6 {
        world.start_worker(Machine { speed: speed.into(), ..on("a") });
    }
    world.finish(job);
    assert!(world.now < seconds(101));
    world.run_for(seconds(100));
    assert_eq!(world.deliveries().count(), 3);
    assert_eq!(world.times_told(|it| matches!(it, ToWorker::CallOff(_))), 2);
    assert_eq!(world.units_computed(), 1);
}

#[test]
fn a_delivery_grows_to_the_batch_time_and_shrinks_near_the_end() {
    let plan = units::split(18);
    let mut world = World::staged(millis(10), &[Machine { threads: 2, speed: 2.0, ..on("a") }]);
    let job = world.submit(&plan, Share::NONE);
    world.finish(job);
    let sizes = delivery_sizes(&world, &plan);
    assert_eq!(sizes[0], 2, "{sizes:?}");
    assert!((1190..=1200).contains(sizes.iter().max().unwrap()), "{sizes:?}");
    assert!(sizes.iter().rev().take(3).all(|&size| size < 300), "{sizes:?}");
    assert!(world.stored_records(Route::Main).all(|it| it.values.len() <= Batch::MAX_UNITS));
}

#[test]
fn where_units_are_long_a_delivery_is_one_for_each_thread() {
    let plan = units::split(10);
    let mut world = World::staged(seconds(20), &[Machine { threads: 4, ..on("a") }]);
    let job = world.submit(&plan, Share::NONE);
    world.finish(job);
    let sizes = delivery_sizes(&world, &plan);
    assert!(sizes.iter().rev().skip(1).all(|&size| size == 4), "{sizes:?}");
}

#[test]
fn fetching_ahead_hides_a_slow_network() {
    let (plan, cost) = (units::split(20), millis(1));
    let mut world = World::staged(cost, &[on("a"); 2]);
    world.network = Network::with_delay(millis(100));
    let job = world.submit(&plan, Share::NONE);
    let submitted = world.now;
    world.finish(job);
    let ratio = (world.now - submitted).div_duration_f64(cost * units::count(&plan) as u32 / 2);
    assert!(ratio < 1.05, "{ratio} with {:?}", delivery_sizes(&world, &plan));
}

#[test]
fn a_worker_keeps_its_batches_through_a_restart() {
    let (mut world, plan) = (World::staged(seconds(20), &[on("a")]), units::split(7));
    let job = world.submit(&plan, Share::NONE);
    world.run_for(seconds(50));
    world.restart_coordinator();
    world.finish(job);
    assert_eq!(delivery_sizes(&world, &plan).iter().sum::<usize>() as u64, units::count(&plan));
}

#[test]
fn a_cancelled_job_frees_its_workers_keeps_their_units_and_resumes_after_a_restart() {
    let (mut world, plan) = (World::staged(millis(100), &[on("a")]), units::split(12));
    let job = world.submit(&plan, Share::NONE);
    world.run_for(seconds(10));
    world.ask(Query::Cancel(job.to_string()));
    world.run_for(millis(100));
    let computed = world.units_computed();
    assert_eq!(world.status().workers[0].state, WorkerState::Idle);
    world.restart_coordinator();
    world.run_for(seconds(60));
    let cancelled = world.job(job);
    assert_eq!((cancelled.state, cancelled.units_done), (JobState::Cancelled, computed));
    world.ask(Query::Resume(job.to_string()));
    world.finish(job);
    assert_eq!(world.units_computed(), units::count(&plan));
}

#[test]
fn a_worker_whose_results_are_not_acknowledged_stops_asking_for_more() {
    let setup = Setup { write_time: seconds(1500), ..Setup::with_units_of(seconds(2)) };
    let mut world = World::new(setup);
    world.submit(&units::split(14), Share::NONE);
    world.start_worker(on("a"));
    world.run_for(seconds(1400));
    let records = world.audit.heard.iter().filter(|it| matches!(it, FromWorker::Record(_)));
    assert!((512..520).contains(&records.count()));
}

#[test]
fn the_state_does_not_grow_with_the_pending_units() {
    let state_size = |size| {
        let mut world = World::staged(seconds(10), &[on("a"); 4]);
        world.submit(&units::split(size), Share::of(0.01));
        world.run_for(seconds(100));
        format!("{:?}", world.scheduler()).len()
    };
    // 900 units, and 39 million.
    assert!(state_size(30) < 2 * state_size(14));
}
