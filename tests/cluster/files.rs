//! The ordinary accidents of files: overlapping commands, backups copied back, links and streams.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use queens_protocol::{FromWorker, Reply, ToWorker};
use rustix::process::{FlockType, Signal, fcntl_getlk};

use crate::ledgers::forge;
use crate::puppet::Puppet;
use crate::support::{Process, QUEENS, Sandbox, eventually, published, until};
use crate::{ENDLESS_JOB, LONG_JOB, SLOW};

impl Sandbox {
    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn drafts(&self) -> usize {
        let names = fs::read_dir(self.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().contains(".draft")).count()
    }

    /// A shell's command line, in which `$0` is queens.
    fn shell(&self, line: &str) -> Process {
        let mut command = self.program("sh");
        command.args(["-c", line, QUEENS]);
        Process::start(command)
    }
}

#[test]
fn overlapping_merges_leave_one_whole_ledger_and_the_next_clears_a_killed_one_s_draft() {
    let sandbox = Sandbox::new();
    sandbox.run("count 12 --prefix-rows 7 --out a").ok();
    // It may finish before it can be caught, and is then started again.
    let caught_writing = |drafts| {
        eventually("a merge is stopped while it writes", || {
            let mut merge = sandbox.start("merge a --out o");
            while merge.is_running() && sandbox.drafts() < drafts {}
            merge.is_running().then(|| merge.signal(Signal::STOP))?;
            (sandbox.drafts() == drafts).then_some(merge)
        })
    };
    let first = caught_writing(1);
    drop(caught_writing(2));
    first.signal(Signal::CONT);
    assert_eq!(first.finish().ok(), published(12));
    assert_eq!(sandbox.run("merge o --out o").ok(), published(12));
    assert_eq!(sandbox.drafts(), 0);
}

#[test]
fn losing_any_vote_needs_force() {
    let sandbox = Sandbox::new();
    sandbox.run("count 10 --out a").ok();
    sandbox.run("count 10 --out again").ok();
    sandbox.run("verify a --sample 20% --out r").ok();
    sandbox.run("merge a r --out checked").ok();
    let checked = sandbox.text("checked");
    for lesser in ["a", "again r"] {
        sandbox.run(&format!("merge {lesser} --out checked")).fails(2, "--force");
        assert_eq!(sandbox.text("checked"), checked);
    }
    sandbox.run("merge r again a --out checked").ok();
    sandbox.run("merge a --out checked --force").ok();
    assert_eq!(sandbox.run("merge checked --json").json()["units_rechecked"], 0);
}

#[test]
fn a_count_that_settles_a_disagreement_leaves_a_ledger_that_agrees_with_it() {
    let sandbox = Sandbox::new();
    sandbox.run("count 10 --out sound").ok();
    sandbox.run("count 10 --out other").ok();
    forge(&sandbox, "other", "forged", &[8]);
    let mut both = None;
    for name in ["forged", "sound"] {
        queens_ledger::Ledger::read_into(&mut both, &sandbox.path(name)).unwrap();
    }
    both.unwrap().write(&sandbox.path("b"), true).unwrap();
    sandbox.run("merge b").fails(1, "disagree");
    assert_eq!(sandbox.run("count 10 --out b").ok(), "724");
    assert_eq!(sandbox.run("merge b").ok(), "724");
    let text = sandbox.text("b");
    let values = text.lines().filter_map(|line| line.strip_prefix("unit ")?.split(' ').nth(1));
    assert_eq!(values.map(|value| value.parse::<u64>().unwrap()).sum::<u64>(), 724);
}

#[test]
fn a_count_stops_when_an_older_ledger_is_copied_over_its_own() {
    let sandbox = Sandbox::new();
    let command = format!("count {LONG_JOB} {SLOW} --threads 1 --out live");
    sandbox.run(&format!("count {LONG_JOB} --timeout 0 --out live")).fails(3, "resumes");
    let older = sandbox.text("live");
    let count = sandbox.start(&command);
    until("it has grown twice", || sandbox.text("live").matches("\ncheck ").count() > 3);
    fs::write(sandbox.path("live"), older).unwrap();
    count.finish().fails(2, "live was overwritten while in use");
}

#[test]
fn a_coordinator_acknowledges_nothing_once_an_older_store_is_copied_over_its_own() {
    let sandbox = Sandbox::new();
    let coordinator = sandbox.coordinator("");
    sandbox.run("submit 14").ok();
    let store = sandbox.state().join("store.sqlite");
    let older = fs::read(&store).unwrap();
    let mut puppet = Puppet::join(&sandbox, "host");
    let first = puppet.fetch().remove(0);
    puppet.say(FromWorker::Record(first.clone()));
    assert_eq!(puppet.hear(), Reply::Worker(ToWorker::Stored(first.batch)));
    fs::write(&store, &older).unwrap();
    coordinator.finish().fails(2, "store.sqlite was overwritten while in use");
    let _coordinator = sandbox.coordinator("");
    assert_eq!(sandbox.job(1).units_done, 0);
}

#[test]
fn a_live_store_is_locked_against_other_programs_all_the_while() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("");
    let store = File::open(sandbox.state().join("store.sqlite")).unwrap();
    let keeps_readers_out = || fcntl_getlk(&store, &FlockType::ReadLock.into()).unwrap().is_some();
    assert!(keeps_readers_out());
    sandbox.run("submit 8").ok();
    assert!(keeps_readers_out());
}

#[test]
#[cfg(target_os = "linux")]
fn export_reads_a_copy_of_a_live_directory_where_nothing_can_be_written() {
    let sandbox = Sandbox::new();
    let _coordinator = sandbox.coordinator("--state live");
    let _worker = sandbox.worker("--access live");
    sandbox.run("submit 10 --wait --access live").ok();
    sandbox.shell("cp -r live copy").finish().ok();
    // With a limit of 0 on the size of files, only a pipe can be written to.
    let rescue = "(ulimit -f 0; exec \"$0\" export 1 --state copy --out - 2>&-) | cat > rescued";
    sandbox.shell(rescue).finish().ok();
    assert_eq!(sandbox.run("merge rescued").ok(), published(10));
}

#[test]
fn a_gzipped_ledger_with_zeros_appended_merges_and_resumes() {
    let sandbox = Sandbox::new();
    sandbox.run("count 11 --shard 0/2 --out half").ok();
    sandbox.run("merge half --out crashed.gz").fails(3, "Incomplete");
    sandbox.shell("head -c 5000 /dev/zero >> crashed.gz").finish().ok();
    let units =
        |name: &str| sandbox.run(&format!("merge {name} --json")).json()["units_done"].clone();
    assert_eq!(units("crashed.gz"), units("half"));
    assert_eq!(sandbox.run("count 11 --out crashed.gz").ok(), published(11));
    assert_eq!(sandbox.run("merge crashed.gz").ok(), published(11));
}

#[test]
fn the_target_of_a_link_is_made() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("scratch")).unwrap();
    for (link, command) in [
        ("counted", "count 9 --out"),
        ("merged", "merge counted --out"),
        ("checked", "verify counted --out"),
        ("state", "count 9 --state"),
        ("exported", "export 1 --state state --out"),
    ] {
        let target = format!("scratch/{link}");
        symlink(&target, sandbox.path(link)).unwrap();
        sandbox.run(&format!("{command} {link}")).ok();
        assert!(sandbox.path(link).is_symlink() && sandbox.path(target).exists(), "{command}");
    }
}

#[test]
fn a_ledger_has_one_writer_under_any_name() {
    let sandbox = Sandbox::new();
    symlink("ledger", sandbox.path("link")).unwrap();
    let _first = sandbox.start(&format!("count {ENDLESS_JOB} --threads 1 --out link"));
    until("it has started", || sandbox.path("ledger").exists());
    sandbox.run(&format!("count {ENDLESS_JOB} --timeout 0 --out ledger")).fails(2, "in use by");
}

#[test]
fn a_ledger_goes_to_standard_output_and_erases_no_log() {
    let sandbox = Sandbox::new();
    sandbox.run("count 9 --out a").ok();
    sandbox.run("count 9 --state s").ok();
    for command in ["merge a", "count 9", "verify a", "export 1 --state s"] {
        let dashed = sandbox.run(&format!("{command} --out -"));
        assert!(dashed.ok().lines().last().unwrap().starts_with("check "), "{dashed:?}");
        fs::write(sandbox.path("piped"), &dashed.stdout).unwrap();
        assert_eq!(sandbox.run("merge piped --json").json()["count"], published(9));
        for out in ["/dev/stdout >> log", "/dev/fd/3 3>> log"] {
            fs::write(sandbox.path("log"), "earlier\n").unwrap();
            sandbox.shell(&format!("\"$0\" {command} --out {out}")).finish().ok();
            let log = sandbox.text("log");
            assert!(
                log.starts_with("earlier\nqueens-ledger 1\n") && log.contains("\nunit "),
                "{log}"
            );
        }
    }
    assert!(!sandbox.path("-").exists());
}

#[test]
fn the_gaps_among_billions_of_shards_are_ranges() {
    let sandbox = Sandbox::new();
    sandbox.run("count 12 --shard 0/4000000000 --out s").ok();
    sandbox.run("merge s").fails(3, " to 3999999999/4000000000");
    let gaps = sandbox.run("merge s --json").json();
    assert_eq!(gaps["missing_shard_ranges"][0][1], 3_999_999_999u32);
}

#[test]
fn a_merged_ledger_is_no_larger_than_its_input() {
    let sandbox = Sandbox::new();
    sandbox.run("count 10 --prefix-rows 8 --out counted").ok();
    sandbox.run("merge counted --out once").ok();
    sandbox.run("merge once --out twice").ok();
    let [counted, once, twice] = ["counted", "once", "twice"].map(|name| sandbox.text(name).len());
    assert!(twice <= once && once <= counted, "{counted}, {once}, {twice}");
}

#[test]
fn a_ledger_of_a_later_release_s_plan_is_called_newer() {
    let sandbox = Sandbox::new();
    for plan in ["version=9 n=8 method=split", "version=1 n=8 method=comets"] {
        let header = format!("queens-ledger 1\nplan {plan}\nfingerprint 0000000000000000\n");
        fs::write(sandbox.path("header"), header).unwrap();
        let seal = "(cat header; echo check $(sha256sum < header | cut -c1-16)) > later";
        sandbox.shell(seal).finish().ok();
        for command in ["merge", "verify", "count 8 --out", "submit --from"] {
            sandbox.run(&format!("{command} later")).fails(2, "upgrade queens");
        }
    }
}
