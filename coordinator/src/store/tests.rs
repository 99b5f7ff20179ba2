use std::ops::Range;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use queens_ledger::{Batch, Computer, ComputerId, JobId, JobSpec, Record, Share, VoidReason};
use queens_protocol::status::JobStatus;
use queens_protocol::{Answer, Query, Reply, Request, Role};
use queens_solver::{Kernel, Plan, Problem, Route};
use tempfile::TempDir;

use super::*;
use crate::{Action, Config, Event, PeerId};

const HONEST: ComputerId = ComputerId(u64::MAX);
const LIAR: ComputerId = ComputerId(2);

/// Every made-up value is this, which is as long as a real one at N = 30.
const VALUE: u64 = 1 << 44;

fn plan() -> Plan {
    Plan::new(Problem::empty(30).unwrap()).unwrap()
}

fn scheduler() -> Scheduler {
    let (time, referee) = (Duration::from_secs(1), Computer::here("", "", Kernel::Portable));
    Scheduler::new(Config { worker_timeout: time, batch_time: time, referee, focus: None })
}

fn job(scheduler: &mut Scheduler) -> JobStatus {
    scheduler.handle(Duration::ZERO, Event::Connected(PeerId(0), Role::Worker));
    let query = Event::Message(PeerId(0), Request::Client(Query::Job("1".into())));
    match scheduler.handle(Duration::ZERO, query).pop() {
        Some(Action::Send(_, Reply::Client(Answer::Job(job)))) => *job,
        other => panic!("{other:?}"),
    }
}

fn records(mut slots: Range<u64>, units_each: usize, computer: ComputerId) -> Vec<Entry> {
    let (plan, mut entries) = (plan(), Vec::new());
    while !slots.is_empty() {
        let (batch, units) = Batch::cut(&plan, slots.clone(), Route::Main, units_each);
        slots.start = batch.slots.end;
        let values = vec![VALUE + u64::from(computer == LIAR); units];
        entries.push(Entry::Record(Record { batch, values, cpu_micros: 20_000_000, computer }));
    }
    entries
}

/// A store of one job with these entries, and the number of units that it then has.
fn filled(entries: &[Entry]) -> (TempDir, u64) {
    let state = TempDir::new().unwrap();
    let mut store = Store::open(state.path(), &mut scheduler()).unwrap();
    store
        .append(&[Entry::Job(JobId(1), JobSpec { plan: plan(), name: None, recheck: Share::NONE })])
        .unwrap();
    store.append(entries).unwrap();
    drop(store);
    let mut restored = scheduler();
    Store::open(state.path(), &mut restored).unwrap();
    (state, job(&mut restored).units_done)
}

#[test]
fn fault_08_a_restart_finds_every_unit_in_at_most_10_bytes_and_48_a_record() {
    for units_each in [1, 37, 300, 512] {
        let entries = records(0..100_000, units_each, HONEST);
        let (state, units) = filled(&entries);
        assert_eq!(units, plan().units(0..100_000).count() as u64);
        let bytes = fs::metadata(state.path().join(FILE_NAME)).unwrap().len();
        assert!(
            bytes <= 10 * units + 48 * entries.len() as u64,
            "{bytes} for {units} in {units_each}s"
        );
    }
}

#[test]
fn a_newer_schema_is_refused_by_name() {
    let (state, _) = filled(&[]);
    connect(&state.path().join(FILE_NAME)).unwrap().pragma_update(None, "user_version", 2).unwrap();
    let refusal = Store::open(state.path(), &mut scheduler()).err().unwrap().to_string();
    assert!(refusal.contains("schema version 2") && refusal.contains("upgrade"), "{refusal}");
}

#[test]
fn fault_09_entries_that_vanish_without_a_trace_are_missed() {
    for number in [3, 6] {
        let (state, _) = filled(&records(0..100, 1, HONEST)[..5]);
        let database = connect(&state.path().join(FILE_NAME)).unwrap();
        assert_eq!(database.execute("DELETE FROM entries WHERE number = ?", [number]), Ok(1));
        drop(database);
        assert!(matches!(Store::open(state.path(), &mut scheduler()), Err(StoreError::Damaged(_))));
    }
}

#[test]
fn fault_11_a_store_that_was_taken_over_writes_nothing_more() {
    let (state, _) = filled(&[]);
    let mut first = Store::open(state.path(), &mut scheduler()).unwrap();
    fs::remove_file(state.path().join("owner")).unwrap();
    let second = Store::open(state.path(), &mut scheduler()).unwrap();
    assert!(matches!(first.append(&records(0..100, 9, HONEST)), Err(JournalError::Replaced(_))));
    drop((first, second));
    assert_eq!(job(&mut Store::read(state.path(), scheduler).unwrap().0).units_done, 0);
}

#[test]
fn fault_09_a_wrong_header_is_damage_and_a_swapped_file_stops_the_writer() {
    let (state, units) = filled(&records(0..100, 9, HONEST));
    let (path, copy) = (state.path().join(FILE_NAME), state.path().join("copy"));
    let sound = fs::read(&path).unwrap();
    for at in [0, 18, 61, 68] {
        fs::write(&path, [&sound[..at], &[0x41], &sound[at + 1..]].concat()).unwrap();
        let (mut kept, damage) = Store::read(state.path(), scheduler).unwrap();
        assert_eq!((job(&mut kept).units_done, damage.is_some()), (units, true), "byte {at}");
    }
    fs::write(&path, &sound).unwrap();
    let mut store = Store::open(state.path(), &mut scheduler()).unwrap();
    fs::write(&copy, &sound).unwrap();
    fs::rename(copy, path).unwrap();
    assert!(matches!(store.append(&records(100..200, 9, HONEST)), Err(JournalError::Replaced(_))));
}

#[derive(Clone, Debug)]
enum Damage {
    Truncate,
    Zero(usize),
    Flip(u8),
}

/// A store that spans a dozen pages, with a voided liar's records in it, and its units.
static SOUND: std::sync::LazyLock<(Vec<u8>, u64)> = std::sync::LazyLock::new(|| {
    let void = vec![Entry::Void(LIAR, VoidReason::Discarded)];
    let (state, units) =
        filled(&[records(0..3000, 20, LIAR), void, records(0..20_000, 20, HONEST)].concat());
    (fs::read(state.path().join(FILE_NAME)).unwrap(), units)
});

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 96, ..Default::default() })]

    #[test]
    fn fault_09_damage_is_named_and_the_sound_records_are_kept(
        damage in prop_oneof![
            Just(Damage::Truncate), (1..8192usize).prop_map(Damage::Zero), (1..=255u8).prop_map(Damage::Flip),
        ],
        // SQLite's own structures are at the start of each page.
        (page, offset) in (any::<prop::sample::Index>(), prop_oneof![0..16384usize, 0..120usize]),
    ) {
        let (mut image, units) = SOUND.clone();
        let (length, at) = (image.len(), page.index(image.len() / 16384) * 16384 + offset);
        let hurt = match damage {
            Damage::Truncate => image.drain(at..).len(),
            Damage::Zero(count) => image[at..length.min(at + count)].iter_mut().map(|byte| *byte = 0).count(),
            Damage::Flip(bits) => image[at..=at].iter_mut().map(|byte| *byte ^= bits).count(),
        };
        let state = TempDir::new().unwrap();
        fs::write(state.path().join(FILE_NAME), &image).unwrap();
        let opened = Store::open(state.path(), &mut scheduler()).map(drop);
        prop_assume!(!matches!(opened, Err(StoreError::Newer(_))));
        let (mut kept, named) = Store::read(state.path(), scheduler).unwrap();
        prop_assert_eq!(named.is_some(), matches!(opened, Err(StoreError::Damaged(_))), "seed 1");
        // Without the page of the spares, a truncated file has no job, and no records either.
        prop_assume!(image.len() >= 3 * 16384);
        let job = job(&mut kept);
        let may_be_lost = if named.is_some() { hurt as u64 / 7 + 40 } else { 0 };
        prop_assert!((units.saturating_sub(may_be_lost)..=units).contains(&job.units_done), "seed 1");
        prop_assert_eq!(job.disagreements_open, 0, "seed 1: the liar's records came back");
    }

    #[test]
    fn no_bytes_but_the_sealed_ones_open(at: prop::sample::Index, bits in 1..=255u8, noise: Vec<u8>) {
        let entry = records(0..40, 40, HONEST).remove(0);
        let mut bytes = envelope::seal(&entry);
        let amid_noise = [&noise[..], &bytes, &noise].concat();
        prop_assert_eq!(envelope::scan(&amid_noise).collect::<Vec<_>>(), [entry], "seed 1");
        *at.get_mut(&mut bytes) ^= bits;
        prop_assert_eq!(envelope::open(&bytes), None, "seed 1");
    }
}
