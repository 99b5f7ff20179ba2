//! Rechecks, disagreements and discards.

use std::collections::{BTreeMap, BTreeSet};

use queens_coordinator::JournalEntry;
use queens_ledger::{ComputerId, Share};
use queens_protocol::Query;
use queens_protocol::status::{JobState, WorkerState};
use queens_solver::{Plan, Route};

use crate::stage::{millis, on, record, seconds};
use crate::world::{Machine, World, units};

/// So small that only the probes are rechecked.
fn least_share() -> Share {
    Share::of(1e-9)
}

/// Each recheck: the unit's value, who computed it first, and who checked it.
fn rechecks(world: &World, plan: &Plan) -> Vec<(u64, ComputerId, ComputerId)> {
    let votes = |route| {
        world.stored_records(route).flat_map(|record| {
            let slots = plan.units(record.batch.slots.clone()).map(|unit| unit.slot);
            slots.zip(record.values.iter().map(|&value| (value, record.computer)))
        })
    };
    let mut first = BTreeMap::new();
    for (slot, (_, computer)) in votes(Route::Main) {
        first.entry(slot).or_insert(computer);
    }
    votes(Route::Other).map(|(slot, (value, checker))| (value, first[&slot], checker)).collect()
}

/// Which worker checked which, by their places in `machines`.
fn who_checks_whom(machines: &[Machine]) -> Vec<(usize, usize)> {
    let (mut world, plan) = (World::staged(millis(100), machines), units::split(13));
    let job = world.submit(&plan, Share::of(0.2));
    let finished = world.finish(job);
    let share = finished.units_rechecked as f64 / finished.units_done as f64;
    assert!((0.15..0.3).contains(&share), "{share}");
    let place = |id| world.workers.iter().position(|worker| worker.id == id).unwrap();
    let pairs = rechecks(&world, &plan).into_iter().map(|(_, of, by)| (place(by), place(of)));
    BTreeSet::from_iter(pairs).into_iter().collect()
}

#[test]
fn a_recheck_prefers_another_host_then_another_worker_then_the_same_one() {
    assert_eq!(who_checks_whom(&[on("a"), on("a"), on("b")]), [(0, 2), (1, 2), (2, 0), (2, 1)]);
    assert_eq!(who_checks_whom(&[on("a"), on("a")]), [(0, 1), (1, 0)]);
    assert_eq!(who_checks_whom(&[on("a")]), [(0, 0)]);
}

#[test]
fn a_liar_that_is_alone_for_a_while_does_not_get_to_vouch_for_itself() {
    let mut world = World::staged(seconds(1), &[Machine { errors: [1, 1], ..on("a") }]);
    let job = world.submit(&units::split(11), least_share());
    world.run_for(seconds(60));
    world.kill_worker(0);
    world.start_worker(on("b"));
    world.finish(job);
}

#[test]
fn a_slow_second_host_does_not_hold_the_rechecks_up() {
    let mut world = World::staged(millis(100), &[on("a"), Machine { speed: 1e-6, ..on("b") }]);
    let job = world.submit(&units::split(10), Share::of(0.5));
    world.finish(job);
    assert!(world.now < seconds(700), "{:?}", world.now);
}

#[test]
fn one_nonzero_unit_of_every_worker_is_rechecked() {
    let (mut world, plan) = (World::staged(seconds(1), &[on("a"); 12]), units::split(12));
    let job = world.submit(&plan, least_share());
    world.finish(job);
    let rechecks = rechecks(&world, &plan);
    let nonzero = rechecks.iter().filter(|(value, ..)| *value > 0).map(|&(_, first, _)| first);
    assert_eq!(BTreeSet::from_iter(nonzero).len(), 12);
    assert!(rechecks.len() <= 2 * 12, "{rechecks:?}");
}

#[test]
fn a_share_of_zero_turns_every_recheck_off() {
    let mut world = World::staged(seconds(1), &[on("a"), on("b")]);
    let job = world.submit(&units::split(10), Share::NONE);
    world.finish(job);
    assert!(world.deliveries().flatten().all(|batch| batch.route == Route::Main));
    assert!(!world.audit.disk.iter().any(|entry| matches!(entry, JournalEntry::Probe { .. })));
}

#[test]
fn a_job_with_an_open_disagreement_is_not_finished() {
    let (mut world, plan) = (World::staged(seconds(10), &[on("a")]), units::prefix(8, 1));
    let job = world.submit(&plan, Share::NONE);
    world.finish(job);
    world.volunteer(record(&plan, 0..plan.slots(), Route::Main, 1, 1));
    world.run_for(seconds(5));
    world.restart_coordinator();
    let open = world.job(job);
    assert_eq!((open.state, open.disagreements_open), (JobState::Running, 4));
    assert_eq!(world.finish(job).disagreements_open, 0);
}

/// As when one faulty build runs on many machines.
#[test]
fn a_majority_against_both_routes_of_the_coordinator_leaves_the_disagreement_open() {
    let (mut world, plan) = (World::staged(seconds(1), &[]), units::prefix(8, 1).with_ids(0..1));
    let job = world.submit(&plan, least_share());
    (1..=4).for_each(|liar| _ = world.volunteer(record(&plan, 0..1, Route::Main, liar, 1)));
    world.volunteer(record(&plan, 0..1, Route::Other, 5, 0));
    world.run_for(seconds(10));
    let open = world.job(job);
    assert!(open.state == JobState::Running && open.warnings.concat().contains("outvoted"));
    world.restart_coordinator();
    world.finish(job);
}

#[test]
fn a_wrong_value_does_not_stand_because_its_opponent_was_discarded() {
    for route in [Route::Main, Route::Other] {
        let (mut world, plan) = (World::staged(seconds(1), &[]), units::split(8));
        let job = world.submit(&plan, least_share());
        world.volunteer(record(&plan, 0..10, Route::Main, 1, 0));
        world.volunteer(record(&plan, 5..10, route, 2, 1));
        world.discard(ComputerId(1));
        world.restart_coordinator();
        world.start_worker(on("a"));
        world.finish(job);
    }
}

#[test]
fn a_discard_reopens_a_finished_job_and_outlasts_a_restart() {
    let (mut world, plan) = (World::staged(seconds(1), &[on("a"), on("b")]), units::split(10));
    let job = world.submit(&plan, Share::NONE);
    world.finish(job);
    let records = world.stored_records(Route::Main).count();
    world.workers[0].cut_off = true;
    world.discard(world.workers[0].id);
    world.restart_coordinator();
    let reopened = world.job(job);
    assert!(reopened.state == JobState::Running && reopened.progress < 0.7);
    assert!(world.stored_records(Route::Main).count() >= records, "no record is deleted");
    world.workers[0].cut_off = false;
    world.await_failure(0, "discarded");
    world.finish(job);
    let listed = world.status().workers.pop().unwrap();
    assert_eq!((listed.state, listed.units_done), (WorkerState::Discarded, 0));
}

#[test]
fn what_a_liar_delivers_to_a_cancelled_job_is_probed_once_that_is_resumed() {
    let (mut world, plan) = (World::staged(seconds(1), &[]), units::split(8));
    let job = world.submit(&plan, least_share());
    world.ask(Query::Cancel(job.to_string()));
    world.volunteer(record(&plan, 0..10, Route::Main, 1, 1));
    world.ask(Query::Resume(job.to_string()));
    world.start_worker(on("a"));
    world.finish(job);
}
