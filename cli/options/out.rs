//! Writes a whole ledger where the user says, unless that would destroy results.

use std::fs;
use std::path::Path;

use anyhow::{anyhow, ensure};
use queens_ledger::{Header, Ledger, LedgerError};

#[derive(clap::Args, Clone, Copy)]
pub(crate) struct OverwriteArgs {
    /// Replace the --out file even if it holds something that the new ledger does not
    #[arg(long, requires = "out")]
    force: bool,
}

impl OverwriteArgs {
    pub(crate) fn write(
        self,
        ledger: &Ledger,
        path: &Path,
        incomplete: bool,
    ) -> anyhow::Result<()> {
        let name = path.display();
        ensure!(
            self.force || loses_nothing(ledger, path),
            "{name} exists, and holds something that the new ledger does not: \
             give another --out, or add --force to replace it"
        );
        // As plain text, so that a broken pipe here is not taken for a closed standard output.
        ledger.write(path, incomplete).map_err(|error| anyhow!("cannot write {name}: {error}"))
    }
}

fn loses_nothing(ledger: &Ledger, path: &Path) -> bool {
    if !fs::metadata(path).is_ok_and(|found| found.is_file()) {
        return true;
    }
    match Header::read(path) {
        Ok(header) if header.plan == *ledger.tally.plan() => {}
        other => return matches!(other, Err(LedgerError::Empty)),
    }
    if ledger.tally.total().is_some() {
        return true;
    }
    let (mut old, covered) = (None, ledger.tally.covered());
    let is_kept = |slots: &std::ops::Range<u64>| covered.gaps(slots).next().is_none();
    Ledger::read_into(&mut old, path).is_ok()
        && old.is_none_or(|old| old.tally.covered().iter().all(is_kept))
}
