//! Processes that are killed, frozen and preempted.

use std::net::SocketAddr;

use queens_protocol::status::{JobState, WorkerState};
use rustix::process::Signal;
use tokio::net::TcpSocket;

use crate::puppet::Puppet;
use crate::support::{Process, Sandbox, published, until};
use crate::{ENDLESS_JOB, LONG_JOB, LONG_JOB_SIZE, SLOW};

/// Kills the coordinator, and holds its port so that no other test's coordinator takes it while
/// the workers still dial it.
fn kill(coordinator: Process, sandbox: &Sandbox) -> TcpSocket {
    let address: SocketAddr = sandbox.access().address.as_str().parse().unwrap();
    drop(coordinator);
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    let _ = socket.bind(address);
    socket
}

#[test]
fn one_of_three_workers_is_killed_in_mid_job() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    let workers = [(); 3].map(|()| sandbox.worker(SLOW));
    until("all have joined", || sandbox.workers_in(WorkerState::Idle) == 3);
    sandbox.run(&format!("submit {LONG_JOB}")).ok();
    sandbox.await_units_beyond(0);
    workers[0].signal(Signal::KILL);
    sandbox.assert_mid_job();
    assert_eq!(sandbox.run("wait 1").ok(), published(LONG_JOB_SIZE));
    assert_eq!(sandbox.workers_in(WorkerState::Lost), 1);
}

#[test]
fn fault_01_either_side_notices_that_the_other_is_frozen() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--worker-timeout 1s");
    sandbox.run(&format!("submit {LONG_JOB}")).ok();
    let mut worker = sandbox.worker(SLOW);
    let done = sandbox.await_units_beyond(0);
    worker.signal(Signal::STOP);
    until("the worker is given up", || sandbox.workers_in(WorkerState::Lost) == 1);
    sandbox.assert_mid_job();
    worker.signal(Signal::CONT);
    sandbox.await_units_beyond(done);
    until("the worker is back", || sandbox.workers_in(WorkerState::Lost) == 0);
    coordinator.signal(Signal::STOP);
    worker.await_log("the coordinator has gone silent");
    coordinator.signal(Signal::CONT);
    assert_eq!(sandbox.run("wait 1").ok(), published(LONG_JOB_SIZE));
}

#[test]
fn fault_02_a_unit_that_outlasts_the_timeout_stays_with_its_live_worker() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--worker-timeout 2s");
    sandbox.run(&format!("submit {ENDLESS_JOB}")).ok();
    let _worker = sandbox.worker("");
    until("the worker computes", || sandbox.workers_in(WorkerState::Working) == 1);
    let started = sandbox.status().uptime_seconds;
    until("the timeout has passed", || sandbox.status().uptime_seconds > started + 3.0);
    assert!(!coordinator.log().contains("is gone"), "{}", coordinator.log());
}

#[test]
fn fault_07_what_was_acknowledged_survives_sigkill() {
    let sandbox = Sandbox::new();
    let mut acknowledged = 0;
    for _ in 0..5 {
        let _coordinator = sandbox.coordinator("");
        sandbox.run("submit 14 --name only --recheck 0").ok();
        assert_eq!(sandbox.job(1).units_done, acknowledged);
        let mut puppet = Puppet::join(&sandbox, "host");
        for record in puppet.fetch() {
            acknowledged += record.values.len() as u64;
            puppet.deliver(record);
        }
    }
    assert!(acknowledged > 0);
}

#[test]
fn fault_07_the_coordinator_and_random_workers_are_killed_twenty_times_in_one_job() {
    // How long a job lasts depends on the machine, so one that ends too soon is followed by a larger.
    assert!((16..=18).any(outlasts_twenty_kills));
}

fn outlasts_twenty_kills(size: usize) -> bool {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(7));
    let mut coordinator = sandbox.coordinator("");
    let mut waiting = sandbox.start(&format!("submit {size} --method prefix --wait"));
    waiting.await_log("Submitted");
    let mut workers = [(); 3].map(|()| sandbox.worker(SLOW));
    let (mut kills, mut old_ports) = (0, Vec::new());
    while kills < 20 {
        let mut job = sandbox.job(1);
        let restored = job.units_done;
        until("it advances", || {
            job = sandbox.job(1);
            job.units_done > restored || job.state != JobState::Running
        });
        if job.state != JobState::Running {
            break;
        }
        // Worker 0 is never restarted, and has to follow the coordinator to each new port.
        workers[random.usize(1..3)] = sandbox.worker(SLOW);
        old_ports.push(kill(coordinator, &sandbox));
        coordinator = sandbox.coordinator("");
        kills += 1;
    }
    let [_survivor, ..] = workers;
    let _fast = sandbox.worker("");
    assert_eq!(waiting.finish().ok(), published(size), "seed 7");
    until("both have joined", || sandbox.workers_in(WorkerState::Idle) >= 2);
    kills == 20
}

#[test]
fn fault_19_sigterm_delivers_the_finished_units_and_returns_the_rest() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--worker-timeout 1h");
    // Units so small that a batch has many, and so many that the job never ends.
    sandbox.run("submit 24 --recheck 0").ok();
    let delivers_on_leaving = |_| {
        let before = sandbox.job(1).units_done;
        let mut worker = sandbox.worker("");
        let done = sandbox.await_units_beyond(before + 20);
        worker.await_log("joined");
        worker.signal(Signal::TERM);
        worker.finish().ok();
        until("it has left", || sandbox.workers_in(WorkerState::Working) == 0);
        assert_eq!(sandbox.workers_in(WorkerState::Lost), 0);
        sandbox.job(1).units_done > done
    };
    assert!((0..20).any(delivers_on_leaving));
}

#[test]
fn fault_19_status_warns_when_workers_do_not_outlive_a_unit() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.run(&format!("submit {ENDLESS_JOB}")).ok();
    let warns = || sandbox.run("status").ok().contains("before they finished a unit");
    for lost in 1..=3 {
        assert!(!warns());
        let worker = sandbox.worker("");
        until("it computes", || sandbox.workers_in(WorkerState::Working) == 1);
        drop(worker);
        until("it is lost", || sandbox.workers_in(WorkerState::Lost) == lost);
    }
    assert!(warns());
}

#[test]
fn fault_22_workers_of_one_name_that_start_before_their_coordinator_all_join() {
    let sandbox = Sandbox::new();
    let mut workers = [(); 8].map(|()| sandbox.worker("--name twin"));
    workers.iter_mut().for_each(|worker| worker.await_log("waiting: there is no access file"));
    let _coordinator = sandbox.coordinator("");
    until("all have joined", || sandbox.workers_in(WorkerState::Idle) == 8);
    assert_eq!(sandbox.run("submit 13 --wait").ok(), published(13));
}

#[test]
fn a_worker_outlasts_an_access_file_that_is_late_or_half_copied() {
    let sandbox = Sandbox::new();
    let mut worker = sandbox.worker("--access later");
    worker.await_log("waiting");
    let coordinator = sandbox.coordinator("--state later");
    worker.await_log("joined the coordinator");
    std::fs::write(sandbox.path("later/worker.access"), "{ \"form").unwrap();
    drop(coordinator);
    worker.await_log("waiting: later/worker.access is not a whole access file");
    let _coordinator = sandbox.coordinator("--state later");
    assert_eq!(sandbox.run("submit 8 --wait --access later").ok(), "92");
}
