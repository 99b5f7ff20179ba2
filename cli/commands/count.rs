//! `queens count`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use queens_coordinator::{Focus, Journal, Store};
use queens_ledger::{Header, Ledger, LedgerFile, Shard};
use queens_protocol::JobSpec;
use queens_solver::{Piece, Plan, Route};
use serde_json::json;

use crate::board::{PieceArgs, count_rooks};
use crate::exit::{Exit, note, print};
use crate::ledgers::Ledgers;
use crate::local::{self, Ended, Local, Manner, ONLY_JOB};
use crate::options::{ComputeArgs, PlanArgs, count_between, parse_duration};
use crate::total::{Total, TotalArgs, leave_stdout_to, name_shard};
use crate::{human, white_rows};

/// Count the solutions on this machine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  queens count 16
  queens count 18 --workers 2
  queens count 22 --state q22
  queens count 24 --shard 3/64 --out shard-3.ledger
  queens count 8 --place b4,d5")]
pub(crate) struct Args {
    #[command(flatten)]
    plan: PlanArgs,
    #[command(flatten)]
    piece: PieceArgs,
    #[command(flatten)]
    compute: ComputeArgs,
    /// Count through a coordinator and W worker processes on loopback, which divide the cores
    #[arg(long, value_name = "W", value_parser = count_between(1, 1024), allow_negative_numbers = true)]
    workers: Option<usize>,
    /// Keep the progress in this directory; the same command resumes
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// Count only share I of K, from 0, or the shares A-B/K, into the ledger of --out
    #[arg(long, value_name = "I/K", requires = "out")]
    shard: Option<Shard>,
    /// Keep the results in this ledger; the same command resumes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "workers"])]
    out: Option<PathBuf>,
    /// Start with the units of these ledgers done; N may then be left out
    #[arg(long, value_name = "FILE", num_args = 1..)]
    from: Vec<PathBuf>,
    /// Count only the solutions whose white queens are in exactly these rows, with no weight
    #[arg(long, value_name = "MASK", value_parser = white_rows::parse_mask, conflicts_with_all = ["workers", "state", "shard", "out", "from", "unique"])]
    white_rows: Option<u32>,
    /// Stop after this long, such as 1h, with exit code 3
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    total: TotalArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    if let Some(rows) = args.white_rows {
        ensure!(
            args.piece.piece() == Piece::Queen && !args.plan.names_units(),
            "--white-rows counts queens, and has no units: leave out --piece, --method, \
             --prefix-rows, --rim and --units"
        );
        let problem = args.plan.board(Piece::Queen)?.problem()?;
        return white_rows::count(problem, rows, args.compute.kernel, args.timeout, args.total);
    }
    if args.piece.piece() == Piece::Rook {
        return rooks(&args);
    }
    leave_stdout_to(args.out.as_deref());
    let start = Instant::now();
    let (plan, imported) = Ledgers::read_to_continue(&args.from, args.shard, &args.plan)?;
    let (asked, is_exact) = (plan.clone(), imported.is_some());
    let will_do = |stored: &Plan| {
        if is_exact { asked == *stored } else { args.plan.is_met_by(&asked, stored) }
    };
    args.total.check(&plan, args.shard.is_some())?;
    let local = match (&args.state, &args.out) {
        (Some(state), _) => in_state(state, plan, will_do)
            .with_context(|| format!("cannot use {}", state.display()))?,
        (_, Some(out)) => in_ledger(out, plan, will_do, args.shard)
            .with_context(|| format!("cannot use {}", out.display()))?,
        _ => {
            // Where nothing is kept, a board without solutions needs none of its units.
            let focus = plan.problem().is_ruled_out().then(|| Focus::new([], Route::Main));
            Local::continuing(&Ledger::new(plan), focus, None)?
        }
    };
    let local = Local { imported, ..local };
    let is_kept = local.journal.is_some();
    let Args { compute, workers, timeout, .. } = args;
    let Ended { job, cause, .. } =
        local.run(Manner { compute, workers, timeout, keep_results: false })?;
    let Some(mut total) = Total::of_job(&job)? else {
        let way_on = if is_kept {
            "The same command resumes"
        } else {
            "Nothing was kept: --state DIR does that"
        };
        note!("{cause} at {}. {way_on}.", human::percent(job.progress));
        return args.total.print_without_count(json!(job), Exit::Incomplete);
    };
    total.part = args.shard.map(name_shard);
    total.details["kernel"] = compute.kernel.to_string().into();
    total.details["seconds"] = start.elapsed().as_secs_f64().into();
    let time_left = timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
    args.total.print_using(compute.threads_of(workers), total, time_left)
}

fn in_state(state: &Path, plan: Plan, will_do: impl Fn(&Plan) -> bool) -> anyhow::Result<Local> {
    let mut scheduler = local::scheduler(None);
    let mut store = Store::open(state, &mut scheduler)?;
    let stored: Vec<_> = scheduler.specs().map(|(id, spec)| (id, spec.clone())).collect();
    let is_this = |(_, spec): &&(_, JobSpec)| spec.shard.is_none() && will_do(&spec.plan);
    let job = match (stored.iter().find(is_this), stored.first()) {
        (Some(&(id, _)), _) => id,
        (None, Some((_, other))) => bail!(
            "it holds the count of {other}, which is a different problem or plan from `{plan}`: \
             repeat the first command to resume that, or give another directory"
        ),
        (None, None) => {
            let entry = local::job_entry(plan);
            scheduler.restore(&entry)?;
            store.append(&[entry])?;
            ONLY_JOB
        }
    };
    Ok(Local {
        scheduler,
        job,
        journal: Some(Box::new(store)),
        state: Some(state.to_owned()),
        imported: None,
    })
}

fn in_ledger(
    path: &Path,
    plan: Plan,
    will_do: impl Fn(&Plan) -> bool,
    shard: Option<Shard>,
) -> anyhow::Result<Local> {
    let stored =
        path.is_file().then(|| Header::read(path).ok()).flatten().map(|header| header.plan);
    let plan = stored.filter(will_do).unwrap_or(plan);
    let focus = shard.map(|shard| Focus::new([shard.slots(plan.slots())], Route::Main));
    let (file, ledger) = LedgerFile::open(path, Header { shard, ..Header::new(plan) })?;
    Local::continuing(&ledger, focus, Some(Box::new(file)))
}

fn rooks(args: &Args) -> anyhow::Result<Exit> {
    let is_job = args.workers.is_some() || args.state.is_some() || args.out.is_some();
    ensure!(
        !is_job && args.from.is_empty() && !args.plan.names_units(),
        "rooks are counted by a formula, in one step: leave out --workers, --state, --shard, --out, \
         --from, --method, --prefix-rows and --units"
    );
    let board = args.plan.board(Piece::Rook)?;
    let mut details = json!({ "n": board.size(), "piece": "rook" });
    let Some(count) = count_rooks(&board, args.total.unique, args.timeout)? else {
        note!("Timed out.");
        return args.total.print_without_count(details, Exit::Incomplete);
    };
    if args.total.json {
        details["count"] = count.into();
        print(details)?;
    } else {
        print(count)?;
    }
    Ok(Exit::Done)
}
