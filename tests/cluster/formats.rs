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

#[test]
fn a_range_of_shards_and_provenance_open_from_a_ledger_and_a_store() {
    let sandbox = Sandbox::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/provenance-1");
    for name in ["store.sqlite", "range.ledger"] {
        fs::copy(fixtures.join(name), sandbox.path(name)).unwrap();
    }
    sandbox.run("export 1 --state . --out exported").ok();
    sandbox.run("count 9 --shard 0/4 --out rest").ok();
    for name in ["range.ledger", "exported"] {
        let report = sandbox.run(&format!("report {name} --json")).json();
        let (count, recheck) = (&report["counts"][0], &report["counts"][0]["rechecks"][0]);
        let (shard, cpu) =
            (&count["ledgers"][0]["shard"], &count["core_hours_by"]["cpu"][0]["name"]);
        assert_eq!(
            [shard, &recheck["within"], cpu, &count["last_date"]],
            ["1-3/4", "1-3/4", "AMD EPYC", "2026-12-25"]
        );
        assert_eq!(recheck["percent"], 25.0);
        assert_eq!(sandbox.run(&format!("merge {name} rest")).ok(), published(9));
    }
}
