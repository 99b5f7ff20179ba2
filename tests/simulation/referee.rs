//! A coordinator that is itself wrong when it settles a disagreement.

use queens_coordinator::JournalEntry;
use queens_ledger::Share;
use queens_protocol::JobId;
use queens_protocol::status::JobState;
use queens_solver::Route;

use crate::stage::{on, record, seconds};
use crate::world::{World, units};

/// Computer 1 is wrong about the one unit of a job, and computer 2 is right.
fn dispute(referee_errors: [u64; 2]) -> (World, JobId) {
    let (mut world, plan) = (World::staged(seconds(1), &[]), units::prefix(8, 1).with_ids(0..1));
    world.referee_errors = referee_errors;
    let job = world.submit(&plan, Share::of(1.0));
    world.volunteer(record(&plan, 0..1, Route::Main, 1, 1));
    world.volunteer(record(&plan, 0..1, Route::Other, 2, 0));
    (world, job)
}

#[track_caller]
fn assert_stays_open(world: &mut World, job: JobId, warning: &str) {
    world.run_for(seconds(20));
    let open = world.job(job);
    assert!(
        open.state == JobState::Running && open.warnings.concat().contains(warning),
        "{open:?}"
    );
    assert!(!world.audit.disk.iter().any(|entry| matches!(entry, JournalEntry::Void(..))));
}

fn move_to_a_sound_machine(world: &mut World) {
    (world.referee_errors, world.coordinator_host) = ([0, 0], "sound");
    world.restart_coordinator();
    world.start_worker(on("a"));
}

#[test]
fn a_referee_whose_routes_differ_settles_nothing_until_it_is_moved() {
    for errors in [[7, 0], [0, 7], [1, 0]] {
        let (mut world, job) = dispute(errors);
        assert_stays_open(&mut world, job, "its two routes differ");
        move_to_a_sound_machine(&mut world);
        world.finish(job);
    }
}

#[test]
fn a_referee_that_is_wrong_alike_by_both_routes_overrules_nobody() {
    let (mut world, job) = dispute([7, 7]);
    assert_stays_open(&mut world, job, "no worker agrees");
    for _ in 0..2 {
        world.start_worker(on("a"));
    }
    assert_stays_open(&mut world, job, "it was outvoted");
    move_to_a_sound_machine(&mut world);
    world.finish(job);
}

#[test]
fn a_referee_is_no_witness_for_itself_after_a_restart_on_the_same_machine() {
    let (mut world, job) = dispute([7, 7]);
    world.run_for(seconds(20));
    world.restart_coordinator();
    assert_stays_open(&mut world, job, "no worker agrees");
}

#[test]
fn a_sound_referee_between_two_liars_settles_it_with_a_third_worker() {
    let (mut world, plan) = (World::staged(seconds(1), &[]), units::prefix(8, 1).with_ids(0..1));
    let job = world.submit(&plan, Share::of(1.0));
    world.volunteer(record(&plan, 0..1, Route::Main, 1, 1));
    world.volunteer(record(&plan, 0..1, Route::Other, 2, 2));
    assert_stays_open(&mut world, job, "no worker agrees");
    world.start_worker(on("a"));
    world.finish(job);
}
