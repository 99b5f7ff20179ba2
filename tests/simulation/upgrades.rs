//! A fleet whose workers are of several releases.

use queens_ledger::Share;
use queens_protocol::{FIRST_WIRE_VERSION, FromWorker};
use queens_solver::{Method, Plan, Problem};

use crate::stage::{millis, on, seconds};
use crate::world::{Machine, World, units};

fn of_the_first_release() -> Machine {
    Machine { wire_version: FIRST_WIRE_VERSION, ..on("old") }
}

#[test]
fn a_worker_gets_only_the_methods_that_it_knows() {
    let mut world = World::staged(millis(100), &[Machine { lacks: Some("split"), ..on("a") }]);
    let (unknown, known) = (units::split(10), units::prefix(8, 2));
    let [unknown, known] = [unknown, known].map(|plan| world.submit(&plan, Share::of(0.2)));
    world.finish(known);
    let waiting = world.job(unknown);
    assert!(
        waiting.units_done == 0 && waiting.warnings.concat().contains("knows the method split")
    );
    // Its rechecks must not wait for the other host, which cannot compute them.
    let joined = world.now;
    world.start_worker(on("b"));
    world.finish(unknown);
    assert!(world.now - joined < seconds(30), "{:?}", world.now - joined);
}

#[test]
fn a_worker_of_the_first_release_gets_split_and_prefix_and_nothing_else() {
    let mut world = World::staged(millis(10), &[of_the_first_release()]);
    let plans = Method::ALL.iter().map(|&it| Plan::by(it, Problem::empty(11).unwrap()).unwrap());
    let jobs: Vec<_> = plans.map(|plan| world.submit(&plan, Share::NONE)).collect();
    world.run_for(seconds(100));
    assert!(!world.audit.heard.iter().any(|it| matches!(it, FromWorker::Profile(_))));
    for job in jobs {
        let job = world.job(job);
        assert_eq!(job.count.is_some(), ["split", "prefix"].contains(&job.method.as_str()));
    }
}

#[test]
fn a_worker_that_cannot_report_a_failure_ends_and_names_the_unit() {
    let sick = Machine { fails_on: |_| true, ..of_the_first_release() };
    let mut world = World::staged(millis(10), &[sick]);
    world.submit(&units::prefix(8, 1).with_ids(0..1), Share::NONE);
    world.await_failure(0, "unit 0x0 failed: it overflowed");
}
