//! Names the shards, and the shards of rechecks, that have yet to be run.

use std::fmt;
use std::ops::Range;

use queens_ledger::Shard;
use rangemap::RangeSet;
use serde_json::{Value, json};

use super::Ledgers;
use super::rechecks::Recheck;
use crate::human;

/// How many runs of missing shards a message spells out.
const SHOWN: usize = 20;

/// The most missing shards that JSON lists one by one. It always has their ranges.
const LISTED: usize = 1 << 20;

/// Some of `count` shards.
pub(crate) struct Missing {
    count: u32,
    indices: RangeSet<u32>,
}

impl Missing {
    fn holding(gaps: impl Iterator<Item = Range<u64>>, count: u32, slots: u64) -> Self {
        Self {
            count,
            indices: gaps.map(|gap| Shard::indices_holding(&gap, count, slots)).collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// Adds `missing_KINDs` and `missing_KIND_ranges`, which are null where nothing is in shards.
    pub(crate) fn describe(missing: Option<&Self>, kind: &str, details: &mut Value) {
        let runs = missing.map(|missing| || missing.indices.iter().cloned());
        let listed = runs.filter(|runs| runs().map(|run| run.len()).sum::<usize>() <= LISTED);
        details[format!("missing_{kind}s")] =
            json!(listed.map(|it| Vec::from_iter(it().flatten())));
        details[format!("missing_{kind}_ranges")] =
            json!(runs.map(|runs| Vec::from_iter(runs().map(|run| [run.start, run.end - 1]))));
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.count;
        let name = |shards: &Range<u32>| match shards.end - 1 {
            last if last == shards.start => format!("{last}/{count}"),
            last => format!("{}/{count} to {last}/{count}", shards.start),
        };
        let mut names: Vec<String> = self.indices.iter().take(SHOWN).map(name).collect();
        names.extend((self.indices.len() > SHOWN).then(|| "and more, which --json lists".into()));
        f.write_str(&names.join(", "))
    }
}

impl Ledgers {
    /// Says what is missing, by shard where these are shards.
    pub(crate) fn gaps(&self) -> String {
        let (covered, whole) = (human::percent(self.progress()), self.shard);
        let whole = whole.map_or("the plan".into(), |shard| format!("shard {shard}"));
        let way_on = match self.missing_shards() {
            None => "Add the other ledgers, or finish it with `queens count --from FILE` or \
                     `queens submit --from FILE`."
                .into(),
            Some(missing) => format!(
                "Missing or unfinished shards: {missing}. \
                 Run each as the others were run, with its own --shard and --out."
            ),
        };
        format!("Incomplete: only {covered} of {whole} is covered. {way_on}")
    }

    /// The shards with a gap, in the division that was asked for, or else the finest of the files'.
    pub(crate) fn missing_shards(&self) -> Option<Missing> {
        let count = self.shard.map(Shard::count).or_else(|| self.finest_division(false))?;
        let (covered, wanted) =
            (self.ledger.tally.covered(), Shard::slots_of(self.shard, self.plan()));
        Some(Missing::holding(covered.gaps(&wanted), count, self.plan().slots()))
    }

    fn finest_division(&self, recheck: bool) -> Option<u32> {
        let headers = self.files.iter().map(|(_, reading)| &reading.header);
        headers.filter(|it| it.recheck == recheck).filter_map(|it| Some(it.shard?.count())).max()
    }

    /// The shards of `verify` that have a picked unit left to recompute. Of several rechecks, this
    /// is of the most finely divided one that is unfinished.
    pub(crate) fn missing_recheck_shards(&self) -> Option<Missing> {
        let slots = self.plan().slots();
        let rechecks = Recheck::all(&self.ledger, |sample| sample.shards.is_some());
        let of_samples = rechecks.iter().filter_map(|recheck| {
            Some(Missing::holding(recheck.left.iter().cloned(), recheck.sample.shards?, slots))
        });
        let has_sample =
            |id| self.ledger.computers.get(id).is_some_and(|it| it.provenance.sample.is_some());
        let is_sampled = |&count: &u32| {
            let files = self.files.iter().map(|(_, reading)| reading);
            let files = files
                .filter(|it| it.header.recheck && it.header.shard.map(Shard::count) == Some(count));
            files.flat_map(|reading| &reading.computers).any(has_sample)
        };
        let of_files = self.finest_division(true).filter(|count| !is_sampled(count));
        let all = of_samples.chain(of_files.map(|count| self.recheck_shards_with_no_file(count)));
        all.max_by_key(|missing| (!missing.is_empty(), missing.count))
    }

    /// Where no file says what the sample was, all that shows is which shards have no results.
    fn recheck_shards_with_no_file(&self, count: u32) -> Missing {
        let (plan, mut left) = (self.plan(), self.ledger.tally.covered());
        for (_, reading) in self.files.iter().filter(|(_, it)| it.header.recheck) {
            let slots = Shard::slots_of(reading.header.shard, plan);
            if !reading.computers.is_empty() && !slots.is_empty() {
                left.remove(slots);
            }
        }
        let has_units = |slots: &Range<u64>| plan.units(slots.clone()).next().is_some();
        Missing::holding(left.into_iter().filter(has_units), count, plan.slots())
    }
}
