//! Workers that compute wrongly.

use queens_ledger::Record;
use queens_protocol::Reply;
use queens_protocol::status::{JobState, WorkerState};
use queens_solver::Route;

use crate::puppet::Puppet;
use crate::support::{Sandbox, published, until};

fn add_eight(record: &mut Record) {
    record.values.iter_mut().for_each(|value| *value += 8);
}

fn assert_outvoted(sandbox: &Sandbox, refusal: &str) {
    assert!(refusal.contains("outvoted"), "{refusal}");
    assert_eq!(sandbox.run("wait 1").ok(), published(13));
    let status = sandbox.status();
    let outvoted: Vec<_> =
        status.workers.iter().filter(|it| it.state == WorkerState::Outvoted).collect();
    assert!(
        matches!(outvoted[..], [liar] if liar.computer.host.as_str() == "bad" && liar.units_done == 0)
    );
    assert!(sandbox.run("status").ok().contains("(bad on bad) was outvoted"));
    sandbox.run("discard --host bad --yes").ok();
    assert_eq!(sandbox.status().warnings, [""; 0]);
    sandbox.run("export 1 --out ledger").ok();
    assert_eq!(sandbox.run("verify ledger --sample 100%").ok(), published(13));
}

#[test]
fn fault_21_a_liar_beside_one_or_two_honest_workers_is_outvoted() {
    for honest in 1..=2 {
        let sandbox = Sandbox::new();
        let _coordinator = sandbox.coordinator("");
        sandbox.run("submit 13").ok();
        let mut liar = Puppet::join(&sandbox, "bad");
        for mut record in liar.fetch() {
            add_eight(&mut record);
            liar.deliver(record);
        }
        let _workers: Vec<_> = (0..honest).map(|_| sandbox.worker("")).collect();
        until("an honest worker has joined", || sandbox.status().workers.len() > 1);
        assert_outvoted(&sandbox, &liar.work_until_refused(add_eight));
    }
}

#[test]
fn fault_21_a_lone_worker_whose_routes_differ_is_outvoted_by_the_coordinator() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    sandbox.run("submit 13").ok();
    let refusal = Puppet::join(&sandbox, "bad").work_until_refused(|record| {
        if record.batch.route == Route::Main {
            add_eight(record);
        }
    });
    sandbox.assert_mid_job();
    let _worker = sandbox.worker("");
    assert_outvoted(&sandbox, &refusal);
}

#[test]
fn unchecked_lies_are_a_mismatch_until_their_host_is_discarded_for_good() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    sandbox.run("submit 13 --recheck 0").ok();
    let mut liar = Puppet::join(&sandbox, "bad");
    let mut record = liar.fetch().remove(0);
    add_eight(&mut record);
    liar.deliver(record);
    let worker = sandbox.worker("");
    let wrong = sandbox.run("wait 1");
    assert_eq!(wrong.code, Some(1));
    assert!(
        wrong.stderr.contains("this total is 73744, but the published Q(13) is 73712 (OEIS"),
        "{wrong:?}"
    );
    drop(worker);

    assert_eq!(sandbox.run("discard --host bad").ok(), "1 worker, 4 units, 0.00100 core-hours");
    assert_eq!(sandbox.job(1).state, JobState::Finished);
    sandbox.run(&format!("discard --worker {} --yes", liar.computer.id)).ok();
    drop(coordinator);
    let _coordinator = sandbox.coordinator("");
    assert_eq!((sandbox.job(1).state, sandbox.job(1).count), (JobState::Running, None));
    let again = Puppet::connect(&sandbox, liar.computer).hear();
    assert!(matches!(again, Reply::Refused(why) if why.contains("discarded")));
    let _worker = sandbox.worker("");
    assert_eq!(sandbox.run("wait 1").ok(), published(13));
}
