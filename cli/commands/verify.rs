//! `queens verify`

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use queens_coordinator::Focus;
use queens_ledger::{Header, Journal, Ledger, LedgerFile, Shard, Share, Tally, published};
use queens_solver::Route;
use serde_json::json;

use crate::exit::{Exit, Verdict, note};
use crate::human;
use crate::ledgers::{Ledgers, check_agreement};
use crate::local::{Ended, Local, Manner};
use crate::options::ComputeArgs;
use crate::runtime::TIMED_OUT;
use crate::total::{Total, TotalArgs, leave_stdout_to};

/// The default sample's CPU time by the ledger's own figures, and the wall time that it may take.
const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// Check a ledger, recompute a sample of it by the other route, and print its total
#[derive(clap::Args)]
#[command(after_help = "Examples:
  queens verify q24.ledger
  queens verify q24.ledger --sample 5% --seed 7
  queens verify q29.ledger --sample 1% --shard 3/64 --out recheck-3.ledger")]
pub(crate) struct Args {
    /// The ledger, or several of one plan
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The share of the units to recompute; 0 for none [default: a minute's worth]
    #[arg(long, value_name = "SHARE")]
    sample: Option<Share>,
    /// Picks the sample [default: from the ledger's SHA-256]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Recompute only share I of K of the sample, from 0
    #[arg(long, value_name = "I/K", requires = "out")]
    shard: Option<Shard>,
    /// Keep the recomputed units in this ledger; the same command resumes
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    compute: ComputeArgs,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let printing = TotalArgs { unique: false, json: args.json };
    leave_stdout_to(args.out.as_deref());
    printing.report_verdict(verify(&args, printing))
}

fn verify(args: &Args, printing: TotalArgs) -> anyhow::Result<Exit> {
    let mut ledgers = Ledgers::read(&args.files)?;
    note!("{}", ledgers.summary());
    let digests: Vec<&str> =
        ledgers.readings.iter().map(|reading| reading.digest.as_str()).collect();
    note!("Checksums: all match. SHA-256: {}", digests.join(", "));
    let seed_of = |digest: &&str| u64::from_str_radix(&digest[..16], 16).unwrap_or_default();
    let seed = args.seed.unwrap_or(digests.iter().map(seed_of).fold(0, u64::wrapping_add));
    let mut details = ledgers.details();
    details["sha256"] = json!(digests);
    details["seed"] = seed.to_string().into();

    let (plan, total) = (ledgers.ledger.tally.plan().clone(), ledgers.ledger.tally.total());
    let size = plan.problem().size();
    let (recomputed, is_done) = recompute(&mut ledgers.ledger, seed, args)?;
    details["units_recomputed"] = recomputed.into();
    // After the sample, which can name the unit at fault.
    if let Some(total) = total {
        note!("Coverage: complete.");
        if let Some(residue) = published::whole_board(&plan).and_then(published::residue) {
            check_residue(total, residue, size)?;
        }
    }
    match total {
        Some(value) if is_done => printing.print(Total { plan, value, part: None, details }, None),
        Some(_) => printing.print_without_count(details, Exit::Incomplete),
        None => {
            note!("{}", ledgers.gaps());
            printing.print_without_count(details, Exit::Incomplete)
        }
    }
}

fn check_residue(total: u128, residue: u8, size: usize) -> Result<(), Verdict> {
    if total % 8 != residue.into() {
        let published = published::count(size)
            .map(|(count, source)| format!(" The published Q({size}) is {count} ({source})."));
        return Err(Verdict(
            Exit::No,
            format!(
                "mismatch: the total {total} is {} modulo 8, but the board's symmetries demand {residue}.{} \
                 A unit is wrong: --sample 100% finds it.",
                total % 8,
                published.unwrap_or_default()
            ),
        ));
    }
    note!("Congruence: the total is {residue} modulo 8, as the board's symmetries demand.");
    Ok(())
}

/// Compares a sample with the ledger. Gives the number of units, and whether that was enough.
fn recompute(ledger: &mut Ledger, seed: u64, args: &Args) -> anyhow::Result<(u64, bool)> {
    let plan = ledger.tally.plan().clone();
    let budget = DEFAULT_TIME * args.shard.map_or(1, Shard::count);
    let share =
        args.sample.unwrap_or(Share::of(budget.div_duration_f64(ledger.tally.effort().cpu)));
    let within = args.shard.map_or(0..plan.slots(), |shard| shard.slots(plan.slots()));
    let focus = Focus::new(sample(&ledger.tally, share, seed, within), Route::Other);
    let (journal, earlier): (Option<Box<dyn Journal>>, _) = match &args.out {
        None => (None, Ledger::new(plan)),
        Some(out) => {
            let header = Header { shard: args.shard, recheck: true, ..Header::new(plan) };
            let (file, earlier) = LedgerFile::open(out, header)
                .with_context(|| format!("cannot use {}", out.display()))?;
            (Some(Box::new(file)), earlier)
        }
    };
    let timeout = args.sample.is_none().then_some(DEFAULT_TIME);
    let manner = Manner { compute: args.compute, workers: None, timeout, keep_results: true };
    let Ended { job, cause, results } =
        Local::continuing(&earlier, Some(focus), journal)?.run(manner)?;
    let results = results.unwrap_or(earlier);
    note_repeated_routes(&ledger.tally, &results.tally);
    results.tally.records().try_for_each(|record| ledger.tally.add(&record).map(drop))?;
    ledger.computers.extend(results.computers);
    check_agreement(ledger)?;
    let units = results.tally.units();
    let share = human::figure(100.0 * units as f64 / ledger.tally.units().max(1) as f64);
    note!(
        "Recomputed by the other route: {} ({share}%, seed {seed}). None differs.",
        human::counted(units, "unit")
    );
    // The default sample is whatever fits its minute.
    let is_done = job.count.is_some() || (cause == TIMED_OUT && units > 0);
    if !is_done {
        note!(
            "{cause} before the sample was through. --sample sets its size, and --out keeps its progress."
        );
    }
    Ok((units, is_done))
}

/// A ledger may hold a unit by the other route alone, as when its first computer was voided.
fn note_repeated_routes(ledger: &Tally, recomputed: &Tally) {
    let units = recomputed.covered().into_iter().flat_map(|slots| ledger.plan().units(slots));
    let repeated =
        units.filter(|unit| ledger.votes(unit.slot).iter().all(|vote| vote.route == Route::Other));
    if let count @ 1.. = repeated.count() {
        note!(
            "The ledger has {count} of the sampled units by the other route only, so those repeat it."
        );
    }
}

/// The picked slots that have a value, and at least one unit unless the share is none.
fn sample(tally: &Tally, share: Share, seed: u64, within: Range<u64>) -> Vec<Range<u64>> {
    let clip = |slots: &Range<u64>| slots.start.max(within.start)..slots.end.min(within.end);
    let covered = tally.covered();
    let covered = || covered.iter().map(clip);
    let units = |slots| tally.plan().units(slots);
    let picked = covered().flat_map(|slots| share.pick(seed, slots));
    let mut picked: Vec<_> = picked.filter(|slots| units(slots.clone()).next().is_some()).collect();
    if picked.is_empty() && share != Share::NONE {
        let from = within.start + seed % (within.end - within.start).max(1);
        let later = covered().map(|slots| slots.start.max(from)..slots.end);
        picked.extend(
            later.chain(covered()).flat_map(units).next().map(|unit| unit.slot..unit.slot + 1),
        );
    }
    picked
}
