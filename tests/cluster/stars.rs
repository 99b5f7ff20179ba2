//! The star method, wherever a method can be asked for.

use std::fs;

use crate::support::{Sandbox, published};

#[test]
fn it_counts_locally_on_workers_and_in_shards() {
    let sandbox = Sandbox::new();
    for flags in ["--method stars", "--rim 0", "--rim 2 --workers 2"] {
        assert_eq!(sandbox.run(&format!("count 12 {flags}")).ok(), published(12), "{flags}");
    }
    sandbox.run("count 12 --rim 4 --shard 0/2 --out a").ok();
    sandbox.run("count 12 --method stars --shard 1/2 --out b").ok();
    assert_eq!(sandbox.run("verify a b --sample 100%").ok(), published(12));
}

#[test]
fn a_job_of_each_method_runs_at_once_and_is_rechecked() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    for method in ["split", "prefix", "stars"] {
        sandbox.run(&format!("submit 13 --method {method} --name {method} --recheck 50%")).ok();
    }
    let _workers = [sandbox.worker(""), sandbox.worker("")];
    for (job, method) in (1..).zip(["split", "prefix", "stars"]) {
        assert_eq!(sandbox.run(&format!("wait {method}")).ok(), published(13));
        assert!(sandbox.job(job).method == method && sandbox.job(job).units_rechecked > 0);
    }
}

#[test]
fn a_rim_that_cannot_be_used_is_refused_with_the_way_out() {
    let sandbox = Sandbox::new();
    sandbox.run("count 12 --rim 3").fails(2, "use an even one from 0 to 4");
    sandbox.run("count 12 --rim 2 --method split").fails(2, "--rim is for the stars method");
    sandbox.run("count 12 --rim 2 --prefix-rows 2").fails(2, "leave one out");
    sandbox.run("count 12 --method stars --place a1").fails(2, "use the prefix method");
}

#[test]
fn a_ledger_of_plan_2_opens_whole() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("old"), include_bytes!("../fixtures/plan-2/stars.ledger")).unwrap();
    assert_eq!(sandbox.run("verify old --sample 100%").ok(), published(8));
}
