//! Reads ledger files together, and explains what keeps them from having a total.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use queens_ledger::{Ledger, LedgerError, Reading, Shard};
use rangemap::RangeSet;
use serde_json::{Value, json};

use crate::exit::{Exit, Verdict, note};
use crate::human;

/// How many disagreements, or runs of missing shards, a message spells out.
const SHOWN: usize = 20;

/// The most missing shards that JSON lists one by one. It always has their ranges.
const LISTED: usize = 1 << 20;

/// The ledgers of one plan.
pub(crate) struct Ledgers {
    pub(crate) ledger: Ledger,
    pub(crate) readings: Vec<Reading>,
}

impl Ledgers {
    /// Fails with exit code 1 on an altered file or a disagreement.
    pub(crate) fn read(paths: &[PathBuf]) -> anyhow::Result<Self> {
        let (mut ledger, mut readings) = (None, Vec::new());
        for path in paths {
            let name = path.display();
            match Ledger::read_into(&mut ledger, path) {
                Ok(reading) => {
                    if let Some(line) = reading.torn_from {
                        note!("{name} is cut off: its last block, from line {line}, was left out.");
                    }
                    if reading.header.incomplete {
                        note!("{name} was written before its job was finished, rechecks included.");
                    }
                    readings.push(reading);
                }
                Err(error @ LedgerError::Empty) => note!("{name} was left out: {error}."),
                Err(error @ (LedgerError::Altered { .. } | LedgerError::Invalid { .. })) => {
                    return Err(Verdict(Exit::No, format!("{name}: {error}")).into());
                }
                Err(error) => {
                    return Err(anyhow!(error)).with_context(|| format!("cannot use {name}"));
                }
            }
        }
        let ledger = ledger.ok_or(Verdict(Exit::Incomplete, "no file holds any results".into()))?;
        check_agreement(&ledger)?;
        Ok(Self { ledger, readings })
    }

    /// What JSON says of them, whether or not they have a total.
    pub(crate) fn details(&self) -> Value {
        let tally = &self.ledger.tally;
        let plan = tally.plan();
        let missing = self.missing_shards().map(|(_, missing)| missing);
        let ranges = missing.as_ref().map(|missing| {
            Vec::from_iter(missing.iter().map(|shards| [shards.start, shards.end - 1]))
        });
        let is_short =
            |missing: &RangeSet<u32>| missing.iter().map(|it| it.len()).sum::<usize>() <= LISTED;
        let missing = missing.filter(is_short).map(|it| Vec::from_iter(it.into_iter().flatten()));
        json!({
            "n": plan.problem().size(),
            "method": plan.method().to_string(),
            "plan": plan.to_string(),
            "fingerprint": plan.fingerprint().to_string(),
            "progress": self.progress(),
            "units_done": tally.units(),
            "units_rechecked": tally.units_twice(),
            "core_hours": tally.effort().cpu.as_secs_f64() / 3600.0,
            "missing_shards": missing,
            "missing_shard_ranges": ranges,
        })
    }

    fn progress(&self) -> f64 {
        let (slots, covered) =
            (self.ledger.tally.plan().slots(), self.ledger.tally.covered_slots());
        1.0 - (slots - covered) as f64 / slots.max(1) as f64
    }

    /// One line on what they hold, with the share that was computed twice.
    pub(crate) fn summary(&self) -> String {
        let tally = &self.ledger.tally;
        format!(
            "`{}`: {}, of which {} ({}) were computed twice and agree.",
            tally.plan(),
            human::counted(tally.units(), "unit"),
            tally.units_twice(),
            human::percent(tally.units_twice() as f64 / tally.units().max(1) as f64),
        )
    }

    /// Says what is missing, by shard where these are shards.
    pub(crate) fn gaps(&self) -> String {
        let covered = human::percent(self.progress());
        let Some((count, missing)) = self.missing_shards() else {
            return format!(
                "Incomplete: only {covered} of the plan is covered. \
                 Add the other ledgers, or finish it with `queens submit N --from FILE`."
            );
        };
        let name = |shards: &std::ops::Range<u32>| match shards.end - 1 {
            last if last == shards.start => format!("{last}/{count}"),
            last => format!("{}/{count} to {last}/{count}", shards.start),
        };
        let mut names: Vec<String> = missing.iter().take(SHOWN).map(name).collect();
        names.extend((missing.len() > SHOWN).then(|| "and more, which --json lists".into()));
        format!(
            "Incomplete: only {covered} of the plan is covered. Missing or unfinished shards: {}. \
             Run each as the others were run, with its own --shard and --out.",
            names.join(", ")
        )
    }

    /// The number of shards in the finest division among the files, and the shards with a gap.
    fn missing_shards(&self) -> Option<(u32, RangeSet<u32>)> {
        let counted = self.readings.iter().filter(|reading| !reading.header.recheck);
        let shard: Shard =
            counted.filter_map(|reading| reading.header.shard).max_by_key(|it| it.count())?;
        let slots = self.ledger.tally.plan().slots();
        let holding = |slot| shard.index_holding(slot, slots);
        let (covered, all) = (self.ledger.tally.covered(), 0..slots);
        let gaps = covered.gaps(&all);
        Some((
            shard.count(),
            gaps.map(|gap| holding(gap.start)..holding(gap.end - 1) + 1).collect(),
        ))
    }
}

/// Fails with exit code 1 if any unit has two values, and says who gave which.
pub(crate) fn check_agreement(ledger: &Ledger) -> Result<(), Verdict> {
    let disputed = ledger.tally.disputed();
    if disputed.is_empty() {
        return Ok(());
    }
    let mut lines =
        vec![format!("the results disagree on {}:", human::counted(disputed.len() as u64, "unit"))];
    for unit in
        disputed.iter().take(SHOWN).flat_map(|&slot| ledger.tally.plan().units(slot..slot + 1))
    {
        lines.extend(ledger.tally.votes(unit.slot).into_iter().map(|vote| {
            let host = ledger.computers.get(&vote.computer).map(|it| format!(" on {}", it.host));
            let (id, who, host) = (unit.id, vote.computer, host.unwrap_or_default());
            format!(
                "  unit {id} is {} by the {} route of computer {who}{host}",
                vote.value, vote.route
            )
        }));
    }
    lines.push("Compute such a unit elsewhere with `queens count N --units ID..ID+1`, and replace the ledger that is wrong.".into());
    Err(Verdict(Exit::No, lines.join("\n")))
}
