//! The cluster's commands, when nothing goes wrong but the user.

use queens_protocol::status::{JobState, WorkerState};

use crate::ENDLESS_JOB;
use crate::support::{Sandbox, published, until};

#[test]
fn three_terminals_need_no_flags() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    let join =
        format!("queens worker --access {}", sandbox.state().join("worker.access").display());
    assert!(coordinator.log().contains(&join) && coordinator.log().contains("--listen 0.0.0.0:"));
    let _worker = sandbox.worker("");
    assert_eq!(sandbox.run("submit 12 --prefix-rows 4 --wait").ok(), published(12));
    assert_eq!(sandbox.run("submit 8").ok(), "2");
    assert_eq!(sandbox.run("wait 2 --unique").ok(), "12");
    assert_eq!(sandbox.run("submit 8 --place b4,d5 --wait").ok(), "2");
    assert_eq!(sandbox.run("submit 4 --place a1,b2 --wait").ok(), "0");
    let text = sandbox.run("status");
    assert!(
        ["prefix", "split", "finished", "14200", "CORE-HOURS"]
            .iter()
            .all(|word| text.ok().contains(word))
    );
}

#[test]
fn a_name_gives_the_same_job_and_cannot_be_reused_for_another() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    for (submit, id) in [("9 --name nine", "1"), ("9 --name nine", "1"), ("9", "2")] {
        assert_eq!(sandbox.run(&format!("submit {submit}")).ok(), id);
    }
    sandbox.run("submit 10 --name nine").fails(2, "job 1 has that name");
    sandbox.run("submit 10 --name 10").fails(2, "more than digits");
    assert_eq!(sandbox.run("status nine --json").json().get("count"), None);
    let _worker = sandbox.worker("");
    assert_eq!([sandbox.run("wait nine").ok(), sandbox.run("wait 2").ok()], ["352"; 2]);
}

#[test]
fn cancel_frees_the_workers_and_resume_takes_the_job_up() {
    let sandbox = Sandbox::new();
    let (_coordinator, _worker) = (sandbox.coordinator(""), sandbox.worker(""));
    let waiting = sandbox.start(&format!("submit {ENDLESS_JOB} --wait"));
    until("the worker computes", || sandbox.workers_in(WorkerState::Working) == 1);
    sandbox.run("wait 1 --timeout 10ms").fails(3, "goes on");
    sandbox.run("cancel 1").ok();
    waiting.finish().fails(3, "queens resume 1");
    assert_eq!(sandbox.run("submit 10 --wait").ok(), published(10));
    sandbox.run("resume 1").ok();
    assert_eq!(sandbox.job(1).state, JobState::Running);
    until("the worker computes again", || sandbox.workers_in(WorkerState::Working) == 1);
}

#[test]
fn a_coordinator_exits_when_done_and_its_workers_when_idle() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("--exit-when-done");
    let waiting = sandbox.start("submit 11 --wait");
    until("the job is there", || sandbox.status().jobs.len() == 1);
    let worker = sandbox.worker("--idle-exit 2s");
    assert_eq!(waiting.finish().ok(), published(11));
    coordinator.finish().ok();
    worker.finish().ok();
    let offline = sandbox.run("status 1 --json --state .local/state/queens");
    assert_eq!(offline.json()["count"], published(11));
    let never_joined = sandbox.worker("--access missing --idle-exit 100ms").finish();
    assert!(
        never_joined.ok().is_empty() && never_joined.stderr.contains("no access file at missing")
    );
}

#[test]
fn worker_access_reads_but_changes_nothing() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.run("submit 8").ok();
    // The file's own word for its role grants nothing.
    std::fs::write(
        sandbox.path("copy"),
        sandbox.access().to_line().replace("\"worker\"", "\"admin\""),
    )
    .unwrap();
    for command in ["submit 9", "cancel 1", "resume 1", "discard --host here --yes"] {
        sandbox.run(&format!("{command} --access copy")).fails(2, "admin.access");
    }
    assert_eq!(sandbox.run("status 1 --json --access copy").json()["state"], "running");
}

#[test]
fn what_cannot_be_reached_or_found_is_named() {
    let sandbox = Sandbox::new();
    let commands = ["submit 8", "status", "wait 1", "cancel 1", "export 1 --out ledger"];
    commands.iter().for_each(|command| sandbox.run(command).fails(2, "there is no access file at"));
    sandbox.run("status --state nowhere").fails(2, "nowhere/status.json");
    sandbox.run("export 1 --state nowhere --out ledger").fails(2, "no store.sqlite");
    let coordinator = sandbox.coordinator("");
    for command in ["status 7", "wait 7", "cancel 7", "resume 7", "export 7 --out ledger"] {
        sandbox.run(command).fails(2, "there is no job 7");
    }
    sandbox.run("discard --host nowhere").fails(2, "no worker has run on host nowhere");
    let address = sandbox.access().address;
    sandbox.run(&format!("coordinator --state other --listen {address}")).fails(2, "in use");
    sandbox.run("worker --connect nowhere").fails(2, "HOST:PORT");
    sandbox
        .run("worker --access .local/state/queens/status.json")
        .fails(2, "not a whole access file");
    drop(coordinator);
    // A port that is bound but not listened on stays free of other tests.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let address = closed.local_addr().unwrap();
    for command in commands {
        sandbox
            .run(&format!("{command} --connect {address}"))
            .fails(2, &format!("cannot reach a coordinator at {address}"));
    }
}

#[test]
fn the_status_file_keeps_every_job_and_follows_one_that_had_ended() {
    let sandbox = Sandbox::new();
    let (_coordinator, _worker) = (sandbox.coordinator(""), sandbox.worker("--host faulty"));
    let file_is_current = || {
        let jobs = |flags| sandbox.run(&format!("status --json {flags}")).json()["jobs"].take();
        jobs("--state .local/state/queens") == jobs("")
    };
    for size in [6, 7, 8] {
        sandbox.run(&format!("submit {size} --wait")).ok();
    }
    until("the file has the finished jobs", file_is_current);
    sandbox.run("discard --host faulty --yes").ok();
    (1..=3).for_each(|job| _ = sandbox.run(&format!("cancel {job}")).ok());
    assert_eq!(sandbox.job(1).units_done, 0);
    until("the file has the cancelled jobs", file_is_current);
}
