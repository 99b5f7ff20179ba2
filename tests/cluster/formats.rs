//! Files that earlier releases wrote must keep opening. Never rewrite a fixture: add a folder.

use std::fs;
use std::path::Path;

use queens_protocol::status::{JobState, WorkerState};

use crate::support::{Sandbox, published};

fn with_format_1() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.state()).unwrap();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    for (folder, target) in [("state", sandbox.state()), ("files", sandbox.path(""))] {
        for file in fs::read_dir(fixtures.join(folder)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), target.join(file.file_name())).unwrap();
        }
    }
    sandbox
}

#[test]
fn a_state_directory_and_an_access_file_of_format_1_open_whole() {
    let sandbox = with_format_1();
    let offline = sandbox.run("status eight --json --state .local/state/queens");
    assert_eq!(offline.json()["count"], "92");
    let _coordinator = sandbox.coordinator("");
    let jobs = sandbox.status().jobs;
    let seen: Vec<_> = jobs.iter().map(|job| (job.state, job.count.as_deref())).collect();
    let finished = |count| (JobState::Finished, Some(count));
    assert_eq!(seen, [finished("92"), finished("2"), (JobState::Cancelled, None)]);
    assert_eq!(sandbox.workers_in(WorkerState::Discarded), 1);
    assert!(jobs[0].units_rechecked > 0 && jobs[2].units_done > 0);

    let _worker =
        sandbox.worker(&format!("--access worker.access --connect {}", sandbox.access().address));
    sandbox.run("resume 3").ok();
    assert_eq!(sandbox.run("wait 3").ok(), published(10));
}

#[test]
fn ledgers_of_format_1_open_whole() {
    let sandbox = with_format_1();
    assert_eq!(sandbox.run("verify eight.ledger recheck.ledger").ok(), "92");
    assert_eq!(sandbox.run("verify nauck.ledger").ok(), "2");
    sandbox.run("merge incomplete.ledger").fails(3, "Incomplete");
    sandbox.run("count 10 --shard 1/2 --out second").ok();
    assert_eq!(sandbox.run("merge shard.ledger second incomplete.ledger").ok(), published(10));
}
