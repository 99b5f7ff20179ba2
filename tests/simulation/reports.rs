//! What the status says of rates, of the order of jobs, and of workers from before a restart.

use queens_coordinator::Scheduler;
use queens_ledger::Share;
use queens_protocol::Query;
use queens_protocol::status::{WorkerState, WorkerStatus};

use crate::stage::{millis, on, seconds};
use crate::world::{World, units};

#[test]
fn there_is_no_rate_while_nothing_can_be_computed_and_the_old_one_afterwards() {
    type Change = fn(&mut World);
    let start: Change = |world| _ = world.start_worker(on("a"));
    let pauses: [(&str, Change, Change); 4] = [
        ("stopped", |world| world.stop_worker(0), start),
        ("killed", |world| world.kill_worker(0), start),
        ("frozen", |world| world.freeze_worker(0), start),
        ("full disk", |world| world.disk_is_full = true, |world| world.disk_is_full = false),
    ];
    for (cause, pause, resume) in pauses {
        let mut world = World::staged(millis(100), &[on("a")]);
        let job = world.submit(&units::split(20), Share::NONE);
        world.run_for(seconds(60));
        let before = world.job(job).eta_seconds.unwrap();
        pause(&mut world);
        world.run_for(seconds(60));
        let paused = world.job(job);
        assert_eq!((paused.units_per_second, paused.eta_seconds), (0.0, None), "{cause}");
        resume(&mut world);
        world.run_for(seconds(10));
        let ratio = world.job(job).eta_seconds.unwrap() / before;
        assert!((0.85..1.15).contains(&ratio), "{cause}: the ETA is {ratio} times as long");
    }
}

#[test]
fn jobs_are_ordered_by_their_ends_also_after_a_restart() {
    let mut world = World::staged(millis(100), &[on("a")]);
    let [endless, long, short] =
        [20, 13, 8].map(|size| world.submit(&units::split(size), Share::NONE));
    world.finish(long);
    assert_eq!(world.job(endless).end_order, None);
    world.ask(Query::Cancel(endless.to_string()));
    let repeat = world.submit(&units::split(8), Share::NONE);
    world.finish(repeat);
    let orders = [short, long, endless, repeat].map(|job| world.job(job).end_order.unwrap());
    assert!(orders.is_sorted_by(|earlier, later| earlier < later), "{orders:?}");
    world.restart_coordinator();
    assert_eq!([short, long, endless, repeat].map(|job| world.job(job).end_order.unwrap()), orders);
}

#[test]
fn idle_time_is_no_part_of_the_time_running() {
    let mut world = World::staged(millis(100), &[on("a")]);
    let first = world.submit(&units::split(8), Share::NONE);
    world.finish(first);
    world.run_for(seconds(600));
    assert_eq!(world.status().running_seconds, None);
    world.submit(&units::split(20), Share::NONE);
    world.run_for(seconds(60));
    world.submit(&units::split(21), Share::NONE);
    assert_eq!(world.status().running_seconds.map(f64::round), Some(60.0));
}

#[test]
fn an_earlier_coordinators_worker_is_awaited_and_then_lost_unless_it_returns() {
    let hosts = |workers: &[WorkerStatus]| -> Vec<(String, WorkerState)> {
        workers.iter().map(|it| (it.computer.host.to_string(), it.state)).collect()
    };
    let mut world = World::staged(millis(100), &[on("early"), on("late"), on("stays")]);
    world.kill_worker(0);
    world.run_for(seconds(100));
    let last = world.status();
    world.kill_coordinator();
    world.kill_worker(1);
    let mut scheduler = Scheduler::new(world.config());
    scheduler.remember(last.workers, seconds(1000));
    world.start_coordinator_with(scheduler);

    let (early, stays) = (("early".into(), WorkerState::Lost), ("stays".into(), WorkerState::Idle));
    world.run_for(seconds(20));
    let status = world.status();
    assert_eq!(hosts(&status.workers), [stays.clone(), early.clone()]);
    assert_eq!(hosts(&status.workers_awaited), [("late".into(), WorkerState::Idle)]);
    assert_eq!(status.workers[1].last_contact_seconds.map(f64::round), Some(1120.0));
    world.run_for(seconds(20));
    let status = world.status();
    assert_eq!(hosts(&status.workers), [stays, ("late".into(), WorkerState::Lost), early]);
    assert_eq!(status.workers_awaited, []);
}
