//! The faults that need no operating system.

use std::collections::BTreeSet;

use bytes::BytesMut;
use queens_coordinator::{Journal, JournalEntry, Scheduler, Store};
use queens_ledger::{Batch, Record, Share};
use queens_protocol::status::{JobState, WorkerState};
use queens_protocol::{Answer, Codec, FromWorker, Reply, Request, ToWorker};
use queens_solver::Route;
use queens_worker::{Ending, Event};
use tokio_util::codec::{Decoder, Encoder};

use crate::stage::{millis, on, record, seconds};
use crate::world::{Machine, Setup, World, units};

#[test]
fn fault_02_a_unit_that_outlasts_the_timeout_stays_with_its_worker() {
    let (mut world, plan) = (World::staged(seconds(200), &[on("a")]), units::split(6));
    let job = world.submit(&plan, Share::NONE);
    world.finish(job);
    assert_eq!((world.joins(), world.units_computed()), (1, units::count(&plan)));
}

#[test]
fn fault_03_a_result_that_comes_after_its_lease_expired_counts_once() {
    let (mut world, plan) = (World::staged(seconds(1), &[on("a")]), units::split(10));
    let job = world.submit(&plan, Share::NONE);
    world.run_for(millis(9500));
    world.freeze_worker(0);
    world.run_for(seconds(32));
    assert_eq!(world.status().workers[0].state, WorkerState::Lost);
    world.start_worker(on("b"));
    assert_eq!(world.finish(job).units_rechecked, 0);
    world.thaw_worker(0);
    world.run_until("the late result arrives", |world| world.job(job).units_rechecked > 0);
    assert_eq!(world.finish(job).units_done, units::count(&plan));
}

#[test]
fn fault_04_workers_of_one_name_both_work_and_are_told_apart() {
    let mut world = World::staged(seconds(1), &[on("a"), on("a")]);
    let job = world.submit(&units::split(10), Share::NONE);
    world.finish(job);
    let [first, second] = &world.status().workers[..] else { panic!("not two workers") };
    assert_eq!(first.computer.name, second.computer.name);
    assert_ne!(first.computer.id, second.computer.id);
    assert!(first.units_done > 20 && second.units_done > 20 && world.joins() == 2);
}

#[test]
fn fault_05_a_worker_rejoins_after_a_cut_and_delivers_what_it_finished() {
    let (mut world, plan) = (World::staged(millis(100), &[on("a")]), units::split(12));
    let job = world.submit(&plan, Share::NONE);
    world.run_for(seconds(10));
    let before = world.units_computed();
    world.workers[0].cut_off = true;
    world.run_for(seconds(300));
    assert!(world.units_computed() > before + 20, "it keeps computing");
    world.workers[0].cut_off = false;
    world.finish(job);
    assert_eq!((world.joins(), world.units_computed()), (2, units::count(&plan)));
}

/// Here the wall clock all but stands still while ten minutes pass. clippy.toml forbids reading it.
#[test]
fn fault_06_leases_and_the_eta_do_not_follow_the_wall_clock() {
    let mut world = World::staged(seconds(2), &[on("a")]);
    let job = world.submit(&units::split(12), Share::NONE);
    world.run_for(seconds(200));
    let (asked, eta) = (world.now, world.job(job).eta_seconds.unwrap());
    world.finish(job);
    let taken = (world.now - asked).as_secs_f64();
    assert!((0.8..1.25).contains(&(eta / taken)), "{eta} s were promised, and {taken} s taken");
    assert_eq!(world.joins(), 1);
}

#[test]
fn fault_10_a_full_disk_acknowledges_nothing_and_work_resumes_with_room() {
    let (mut world, plan) = (World::staged(millis(100), &[on("a")]), units::split(12));
    let job = world.submit(&plan, Share::NONE);
    world.run_for(seconds(5));
    world.disk_is_full = true;
    world.run_for(seconds(100));
    let paused = world.job(job);
    assert!(paused.warnings.concat().contains("the disk is full") && paused.progress < 0.7);
    world.disk_is_full = false;
    world.finish(job);
    assert_eq!((world.joins(), world.units_computed()), (1, units::count(&plan)));
}

#[test]
fn fault_14_a_worker_refuses_a_batch_of_another_fingerprint() {
    let mut world = World::staged(seconds(1), &[on("a")]);
    let batch = Batch { plan: units::split(9).fingerprint(), slots: 0..9, route: Route::Main };
    let work = ToWorker::Work { plan: units::split(8).to_string(), batches: vec![batch] };
    world.interrupt_worker(0, Event::Message(Reply::Worker(work)));
    world.await_failure(0, "fingerprint");
    assert_eq!(world.units_computed(), 0);
}

#[test]
fn fault_18_huge_values_are_exact_on_the_wire_on_disk_and_in_json() {
    let (mut world, plan) = (World::staged(millis(10), &[on("a")]), units::split(10));
    let job = world.submit(&plan, Share::NONE);
    let finished = world.finish(job);
    assert!(units::total(&plan).parse::<u128>().unwrap() > 1 << 64);
    assert_eq!(serde_json::json!(finished)["count"], units::total(&plan));

    let state = tempfile::tempdir().unwrap();
    let mut store = Store::open(state.path(), &mut Scheduler::new(world.config())).unwrap();
    store.append(&world.audit.disk).unwrap();
    drop(store);
    let (restored, _) = Store::read(state.path(), || Scheduler::new(world.config())).unwrap();
    world.kill_coordinator();
    world.start_coordinator_with(restored);
    let reply = Reply::Client(Answer::Job(Box::new(world.job(job))));

    let mut wire = BytesMut::new();
    Codec::<Request>::default().encode(reply, &mut wire).unwrap();
    let received = Codec::<Reply>::default().decode(&mut wire).unwrap();
    let Some(Reply::Client(Answer::Job(received))) = received else { panic!("no job") };
    assert_eq!(received.count, Some(units::total(&plan)));
    for record in world.stored_records(Route::Main) {
        let request = Request::Worker(FromWorker::Record(record.clone()));
        Codec::<Reply>::default().encode(request.clone(), &mut wire).unwrap();
        assert_eq!(Codec::<Request>::default().decode(&mut wire).unwrap(), Some(request));
    }
}

/// Starts a worker, and kills it without warning after `life`.
fn preempt_after(world: &mut World, life: u64) {
    let worker = world.start_worker(Machine { threads: 2, ..on("a") });
    world.run_for(millis(life));
    world.kill_worker(worker);
    world.run_for(millis(10));
}

#[test]
fn fault_19_a_job_finishes_on_workers_that_barely_outlive_a_unit() {
    let (mut world, plan) = (World::staged(millis(200), &[]), units::split(9));
    let job = world.submit(&plan, Share::of(0.01));
    for _ in 0..2 * units::count(&plan) {
        preempt_after(&mut world, 250);
    }
    assert!(world.is_finished(job));
}

#[test]
fn fault_19_status_warns_while_no_worker_outlives_a_unit() {
    let mut world = World::staged(seconds(1), &[]);
    let job = world.submit(&units::split(9), Share::NONE);
    let warns = |world: &mut World| world.job(job).warnings.concat().contains("finished a unit");
    assert!(!warns(&mut world));
    (0..3).for_each(|_| preempt_after(&mut world, 900));
    assert!(warns(&mut world));
    preempt_after(&mut world, 1100);
    assert!(!warns(&mut world));
}

#[test]
fn fault_19_sigterm_delivers_the_finished_units_and_returns_the_rest_within_two_seconds() {
    for cut_off in [false, true] {
        let mut world = World::new(Setup { tick: millis(100), ..Setup::with_units_of(millis(70)) });
        let job = world.submit(&units::split(14), Share::NONE);
        world.start_worker(Machine { threads: 3, ..on("a") });
        world.run_for(seconds(10));
        assert!(world.job(job).units_done < world.units_computed(), "a batch is half done");
        world.workers[0].cut_off = cut_off;
        world.stop_worker(0);
        world.run_for(seconds(2));
        assert_eq!(world.workers[0].ending, Some(Ending::Stopped));
        if !cut_off {
            assert_eq!(world.job(job).units_done, world.units_computed());
            assert_eq!(world.status().workers[0].state, WorkerState::Left);
        }
    }
}

#[test]
fn fault_20_a_malformed_record_is_refused() {
    let (mut world, plan) = (World::staged(seconds(1), &[]), units::split(10));
    let job = world.submit(&plan, Share::NONE);
    let good = record(&plan, 0..20, Route::Main, 1, 0);
    let with_slots =
        |slots| Record { batch: Batch { slots, ..good.batch.clone() }, ..good.clone() };
    for bad in [
        Record { values: good.values[1..].to_vec(), ..good.clone() },
        Record { values: [&good.values[..], &[1]].concat(), ..good.clone() },
        record(&plan, plan.slots() - 5..plan.slots() + 1, Route::Main, 1, 0),
        with_slots(std::ops::Range { start: 20, end: 0 }),
        with_slots(0..u64::MAX),
    ] {
        let peer = world.volunteer(bad);
        let last = std::iter::from_fn(|| world.take_reply(peer)).last();
        assert!(matches!(last, Some(Reply::Refused(_))), "{last:?}");
    }
    assert_eq!(world.job(job).progress, 0.0);
}

#[test]
fn fault_20_results_from_before_a_wipe_are_not_credited_to_the_next_job() {
    let mut world = World::staged(millis(100), &[on("a")]);
    let first = world.submit(&units::split(12), Share::NONE);
    world.run_for(seconds(10));
    world.kill_coordinator();
    world.run_for(seconds(10));
    world.audit = Default::default();
    world.start_coordinator();
    // The same number, and the same slots.
    assert_eq!(world.submit(&units::split(12).with_ids(0..u64::MAX), Share::NONE), first);
    world.finish(first);
    let rejected = |world: &World| world.times_told(|it| matches!(it, ToWorker::Rejected(_)));
    let once = rejected(&world);
    world.restart_coordinator();
    world.run_for(seconds(10));
    assert!(once > 0 && rejected(&world) == once, "a rejected record is dropped");
    assert_eq!(world.workers[0].ended, None);
}

/// The liar is the first worker. With the least share, only the probe can catch it.
fn catch_a_liar(errors: [u64; 2], honest: &[Machine]) {
    let mut world =
        World::staged(millis(500), &[&[Machine { errors, ..on("a") }], honest].concat());
    let job = world.submit(&units::split(11), Share::of(1e-9));
    world.await_failure(0, "outvoted");
    assert_eq!(world.job(job).state, JobState::Running);
    if honest.is_empty() {
        world.start_worker(on("a"));
    }
    world.finish(job);
    world.restart_coordinator();
    let (status, liar) = (world.status(), world.workers[0].id);
    assert!(status.warnings.concat().contains(&format!("{liar} (worker on a) was outvoted")));
    let listed = status.workers.iter().find(|worker| worker.computer.id == liar).unwrap();
    assert_eq!((listed.state, listed.units_done), (WorkerState::Outvoted, 0));
    assert_eq!(
        world.audit.disk.iter().filter(|it| matches!(it, JournalEntry::Void(..))).count(),
        1
    );
}

#[test]
fn fault_21_a_lone_worker_is_caught_by_its_own_other_route() {
    catch_a_liar([1, 0], &[]);
}

#[test]
fn fault_21_one_of_two_workers_lies() {
    catch_a_liar([1, 1], &[on("a")]);
}

#[test]
fn fault_21_one_of_three_workers_lies() {
    catch_a_liar([1, 1], &[on("a"), on("b")]);
}

#[test]
fn fault_22_a_thousand_workers_that_start_before_the_coordinator_all_join() {
    let setup = Setup { tick: millis(200), audited: false, ..Setup::with_units_of(seconds(1)) };
    let mut world = World::new(setup);
    world.kill_coordinator();
    for _ in 0..1000 {
        world.start_worker(on("a"));
    }
    world.run_for(seconds(15));
    world.start_coordinator();
    let mut joined = BTreeSet::new();
    for _ in 0..10 {
        world.run_for(millis(500));
        let before = joined.len();
        joined.extend(world.status().workers.iter().map(|worker| worker.computer.id));
        assert!(joined.len() - before < 400, "they do not all come at once");
    }
    assert_eq!(joined.len(), 1000);
}
