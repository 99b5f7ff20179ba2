//! A unit that fails, as a user meets it. The simulator has the scheduling of it.

use queens_ledger::Label;
use queens_protocol::{Failure, FromWorker};

use crate::puppet::Puppet;
use crate::support::{Sandbox, published};

#[test]
fn fault_23_a_job_stops_with_the_id_of_a_unit_that_fails_twice_and_can_be_resumed() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    sandbox.run("submit 8 --prefix-rows 1 --units 2..3").ok();
    let waiting = sandbox.start("wait 1");
    for host in ["first", "second"] {
        let mut puppet = Puppet::join(&sandbox, host);
        let batch = puppet.fetch().remove(0).batch;
        let (slot, cause) = (batch.slots.start, Label::new("it overflowed"));
        puppet.say(FromWorker::Failed(Failure { batch, slot, cause }));
        puppet.say(FromWorker::Heartbeat);
        puppet.hear();
    }
    let failure = "unit 0x2 failed on worker first (host first) and on worker second (host second): \
        it overflowed";
    waiting.finish().fails(2, failure);

    // This is acknowledged only after all earlier entries are on disk.
    sandbox.run("submit 9").ok();
    drop(coordinator);
    let (_coordinator, _worker) = (sandbox.coordinator(""), sandbox.worker(""));
    assert_eq!(sandbox.run("wait 2").ok(), published(9));
    assert!(sandbox.run("status").ok().contains(failure));
    assert_eq!(sandbox.run("wait 1 --json").json()["failure"], failure);
    sandbox.run("resume 1").ok();
    assert_eq!(sandbox.run("wait 1").ok(), "32");
}
