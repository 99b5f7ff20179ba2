//! `queens merge`

use std::ops::Range;
use std::path::PathBuf;

use anyhow::ensure;
use queens_ledger::Header;

use crate::exit::{Exit, note};
use crate::ledgers::Ledgers;
use crate::options::{OverwriteArgs, parse_ids};
use crate::total::{Total, TotalArgs, leave_stdout_to, name_units};

/// Add ledgers up, and print their total
#[derive(clap::Args)]
#[command(after_help = "Example:\n  queens merge shard-*.ledger --out q24.ledger")]
pub(crate) struct Args {
    /// Ledgers of one plan; they may overlap
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Also write them as one ledger; gzipped if its name ends in .gz, and - is standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: OverwriteArgs,
    /// Print the sum of the units with ids A to B-1 only
    #[arg(long, value_name = "A..B", value_parser = parse_ids)]
    units: Option<Range<u64>>,
    #[command(flatten)]
    total: TotalArgs,
}

pub(crate) fn run(args: Args) -> anyhow::Result<Exit> {
    let printing = args.total;
    leave_stdout_to(args.out.as_deref());
    printing.report_verdict(merge(args))
}

fn merge(args: Args) -> anyhow::Result<Exit> {
    let ledgers = Ledgers::read(&args.files)?;
    let tally = &ledgers.ledger.tally;
    args.total.check(tally.plan(), args.units.is_some())?;
    if let Some((asked, held)) = args.units.clone().zip(tally.plan().ids()) {
        ensure!(
            held.start <= asked.start && asked.end <= held.end,
            "these ledgers hold only the units {held:?}: give --units within those"
        );
    }
    note!("{}", ledgers.summary());
    if let Some(out) = &args.out {
        let incomplete = tally.total().is_none();
        let header = Header { incomplete, ..Header::new(tally.plan().clone()) };
        args.overwrite.write(&ledgers.ledger, &header, out)?;
    }
    let details = ledgers.details();
    let Some(value) = args.units.clone().map_or(tally.total(), |ids| tally.total_of(ids)) else {
        note!("{}", ledgers.gaps());
        return args.total.print_without_count(details, Exit::Incomplete);
    };
    let part = args.units.map(name_units);
    args.total.print(Total { plan: tally.plan().clone(), value, part, details }, None)
}
