//! The state directory when it is damaged, full, shared, wiped or restored.

use std::fs;

use queens_protocol::status::WorkerState;
use queens_protocol::{FromWorker, Reply, ToWorker};

use crate::puppet::Puppet;
use crate::support::{Sandbox, published, until};

#[test]
fn fault_09_a_damaged_store_is_named_and_its_sound_records_go_on_in_a_new_one() {
    let sandbox = Sandbox::new();
    sandbox.run("count 14 --prefix-rows 6 --state kept").ok();
    let path = sandbox.path("kept/store.sqlite");
    let sound = fs::read(&path).unwrap();
    let (mut flipped, mut zeroed, late) = (sound.clone(), sound.clone(), sound.len() - 100);
    flipped[late] ^= 1;
    zeroed[late - 3000..late].fill(0);
    for damaged in [flipped, zeroed, sound[..sound.len() * 3 / 4].to_vec()] {
        fs::write(&path, &damaged).unwrap();
        sandbox.run("count 14 --state kept").fails(2, "is damaged");
        sandbox.run("coordinator --listen 127.0.0.1:0 --state kept").fails(2, "queens export");
        sandbox.run("export 1 --state kept --out sound --force").fails(3, "damaged");
        assert_eq!(fs::read(&path).unwrap(), damaged);
    }
    let _coordinator = sandbox.coordinator("");
    sandbox.run("submit --from sound --recheck 0").ok();
    assert!((0.3..1.0).contains(&sandbox.job(1).progress));
    let _worker = sandbox.worker("");
    assert_eq!(sandbox.run("wait 1").ok(), published(14));
}

#[test]
#[cfg(target_os = "linux")]
fn fault_10_nothing_is_acknowledged_while_the_disk_is_full() {
    use rustix::process::{Pid, Resource, Rlimit, prlimit};
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    let limit_files = |current| {
        let limit = Rlimit { current, maximum: None };
        prlimit(Pid::from_raw(coordinator.pid() as i32), Resource::Fsize, limit).unwrap();
    };
    sandbox.run("submit 12").ok();
    let mut puppet = Puppet::join(&sandbox, "host");
    let record = puppet.fetch().remove(0);
    limit_files(Some(8192));
    puppet.say(FromWorker::Record(record.clone()));
    until("status says why", || sandbox.run("status").ok().contains("work is paused"));
    sandbox.run("submit 9").fails(2, "make room");
    assert!(coordinator.log().contains("File too large"), "it gives the system's reason");
    let (_worker, paused) = (sandbox.worker(""), sandbox.status().uptime_seconds);
    until("it has tried again", || sandbox.status().uptime_seconds > paused + 2.0);
    assert_eq!(puppet.try_hear(), None);
    assert_eq!(coordinator.log().matches("cannot write").count(), 1);
    limit_files(None);
    assert_eq!(puppet.hear(), Reply::Worker(ToWorker::Stored(record.batch)));
    drop(puppet);
    assert_eq!(sandbox.run("wait 1").ok(), published(12));
    drop(coordinator);
    sandbox.run("export 1 --state .local/state/queens --out ledger").ok();
}

#[test]
fn fault_11_a_second_process_on_the_same_state_is_refused_and_told_of_the_first() {
    let sandbox = Sandbox::new();
    let first = sandbox.coordinator("--state kept");
    let access = fs::read(sandbox.path("kept/worker.access")).unwrap();
    for second in ["coordinator --listen 127.0.0.1:0", "count 8", "export 1 --out ledger"] {
        sandbox
            .run(&format!("{second} --state kept"))
            .fails(2, &format!("process {} on host", first.pid()));
    }
    assert_eq!(fs::read(sandbox.path("kept/worker.access")).unwrap(), access);
    // What a successor on another host does once the heartbeat is stale.
    fs::remove_file(sandbox.path("kept/owner")).unwrap();
    first.finish().fails(2, "no longer names this process");
}

#[test]
fn fault_20_a_record_from_before_the_state_was_wiped_is_credited_to_no_other_job() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    sandbox.run("submit 11").ok();
    let mut puppet = Puppet::join(&sandbox, "host");
    let stale = puppet.fetch().remove(0);
    drop(coordinator);
    fs::remove_dir_all(sandbox.state()).unwrap();

    let _coordinator = sandbox.coordinator("");
    assert_eq!(sandbox.run("submit 12").ok(), "1");
    let mut puppet = Puppet::connect(&sandbox, puppet.computer).welcomed();
    puppet.say(FromWorker::Record(stale.clone()));
    assert_eq!(puppet.hear(), Reply::Worker(ToWorker::Rejected(stale.batch)));
    let mut malformed = puppet.fetch().remove(0);
    malformed.values.push(1);
    puppet.say(FromWorker::Record(malformed));
    assert!(
        matches!(puppet.hear(), Reply::Refused(why) if why.contains("one value for each unit"))
    );
    assert_eq!((sandbox.job(1).units_done, sandbox.workers_in(WorkerState::Working)), (0, 0));
    let _worker = sandbox.worker("");
    assert_eq!(sandbox.run("wait 1").ok(), published(12));
}
