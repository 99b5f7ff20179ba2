//! Units that overflow or panic.

use queens_coordinator::{Config, Scheduler};
use queens_ledger::Share;
use queens_protocol::status::JobState;
use queens_protocol::{FromWorker, Query};
use queens_solver::Plan;

use crate::stage::{millis, on, seconds};
use crate::world::{Machine, World, units};

/// A unit of [`plan`], and of no smaller board.
const BAD_UNIT: u64 = 0x70e;

fn plan() -> Plan {
    let plan = units::split(12);
    assert!(plan.units(0..plan.slots()).any(|unit| unit.id == BAD_UNIT));
    plan
}

fn failing_on(host: &'static str) -> Machine {
    Machine { fails_on: |id| id == BAD_UNIT, ..on(host) }
}

fn reports(world: &World) -> usize {
    world.audit.heard.iter().filter(|it| matches!(it, FromWorker::Failed(_))).count()
}

#[test]
fn fault_23_a_unit_that_fails_on_two_computers_stops_its_job_and_nothing_else() {
    let mut world = World::staged(millis(100), &[failing_on("a"); 3]);
    let (doomed, other) =
        (world.submit(&plan(), Share::NONE), world.submit(&units::split(10), Share::NONE));
    world.run_until("the job stops", |world| world.job(doomed).state != JobState::Running);
    world.finish(other);
    world.run_for(seconds(1));
    world.restart_coordinator();
    let stopped = world.job(doomed);
    assert_eq!((stopped.state, reports(&world)), (JobState::Cancelled, 2));
    let failure = stopped.failure.unwrap();
    assert!(failure.starts_with("unit 0x70e failed on") && failure.ends_with("it overflowed"));
    assert!(stopped.warnings.concat().contains(&failure));
    assert!(world.workers.iter().all(|worker| worker.ended.is_none()));

    world.workers.iter_mut().for_each(|worker| worker.machine.fails_on = |_| false);
    world.ask(Query::Resume(doomed.to_string()));
    assert_eq!(world.finish(doomed).failure, None);
}

#[test]
fn fault_23_a_unit_that_fails_on_one_machine_goes_to_another() {
    let mut world = World::staged(millis(100), &[failing_on("a"), failing_on("a")]);
    world.start_worker(Machine { speed: 0.01, ..on("b") });
    let job = world.submit(&plan(), Share::NONE);
    world.finish(job);
    assert_eq!(reports(&world), 1);
}

#[test]
fn fault_23_a_lone_worker_goes_on_warns_and_tries_its_unit_again_later() {
    let (mut world, plan) = (World::staged(millis(100), &[failing_on("a")]), plan());
    let job = world.submit(&plan, Share::NONE);
    world.run_for(seconds(500));
    let waiting = world.job(job);
    assert_eq!((waiting.state, waiting.units_done), (JobState::Running, units::count(&plan) - 1));
    assert!(waiting.warnings.concat().contains("unit 0x70e failed") && reports(&world) == 2);
    world.workers[0].machine.fails_on = |_| false;
    assert_eq!(world.finish(job).warnings.iter().filter(|it| it.contains("failed")).count(), 0);
}

#[test]
fn fault_23_a_machine_on_which_everything_fails_does_not_run_through_the_job() {
    let mut world = World::staged(millis(1), &[Machine { fails_on: |_| true, ..on("a") }]);
    let job = world.submit(&plan(), Share::NONE);
    world.run_for(seconds(100));
    assert!(reports(&world) < 10, "{}", reports(&world));
    world.start_worker(on("b"));
    world.finish(job);
}

#[test]
fn fault_23_a_local_count_stops_at_its_first_failure() {
    let mut world = World::staged(millis(100), &[failing_on("a")]);
    world.kill_coordinator();
    world.start_coordinator_with(Scheduler::new(Config { failures_to_stop: 1, ..world.config() }));
    let job = world.submit(&plan(), Share::NONE);
    world.run_for(seconds(100));
    assert!(world.job(job).failure.is_some() && reports(&world) == 1);
}
