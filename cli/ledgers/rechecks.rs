//! What was computed twice, how independent the second time was, and what it could have missed.

use std::collections::BTreeSet;
use std::ops::Range;

use queens_ledger::{ComputerId, Ledger, Sample, Shard};
use queens_solver::Route;
use rangemap::RangeSet;
use serde_json::{Value, json};

/// The numbers of wrong units for which the chance of an escape is given.
pub(crate) const WRONG_UNITS: [u64; 3] = [1, 10, 100];

/// The numbers of units with a second opinion, by what tells two of their opinions apart.
#[derive(Default)]
pub(crate) struct Repeats {
    pub(crate) any: u64,
    pub(crate) route: u64,
    pub(crate) host: u64,
    pub(crate) kernel: u64,
    pub(crate) all_three: u64,
    /// Mere repeats, which show a passing fault and nothing else.
    pub(crate) nothing: u64,
}

impl Repeats {
    pub(crate) fn of(ledger: &Ledger) -> Self {
        let mut repeats = Self::default();
        if ledger.tally.units_twice() == 0 {
            return repeats;
        }
        // A computer that no line describes is not known to differ in anything.
        let differences = |(one, route): &(ComputerId, Route), (other, other_route): &(_, _)| {
            let both = ledger.computers.get(one).zip(ledger.computers.get(other));
            [
                route != other_route,
                both.is_some_and(|(one, other)| one.host != other.host),
                both.is_some_and(|(one, other)| one.kernel != other.kernel),
            ]
        };
        ledger.tally.visit_repeats(|opinions| {
            let (mut differ, mut all_three) = ([false; 3], false);
            for (place, one) in opinions.iter().enumerate() {
                for pair in opinions[..place].iter().map(|other| differences(one, other)) {
                    differ = std::array::from_fn(|kind| differ[kind] | pair[kind]);
                    all_three |= pair == [true; 3];
                }
            }
            let [route, host, kernel] = differ.map(u64::from);
            repeats.any += 1;
            repeats.route += route;
            repeats.host += host;
            repeats.kernel += kernel;
            repeats.all_three += u64::from(all_three);
            repeats.nothing += u64::from(differ == [false; 3]);
        });
        repeats
    }

    pub(crate) fn to_json(&self) -> Value {
        json!({
            "units": self.any,
            "by_both_routes": self.route,
            "on_two_hosts": self.host,
            "on_two_kernels": self.kernel,
            "by_all_three": self.all_three,
            "merely_repeated": self.nothing,
        })
    }
}

/// A sample, and how far it has been recomputed.
pub(crate) struct Recheck {
    pub(crate) sample: Sample,
    /// Whether a coordinator picked it, and not `verify`.
    pub(crate) by_coordinator: bool,
    /// The number of units that it was drawn from: those of its part that have a value.
    pub(crate) drawn_from: u64,
    /// How many of those it picks.
    pub(crate) picked: u64,
    /// How many of those were recomputed.
    pub(crate) recomputed: u64,
    /// The stretches that hold the others.
    pub(crate) left: Vec<Range<u64>>,
}

impl Recheck {
    /// Those that any computer of the ledger took part in.
    pub(crate) fn all(ledger: &Ledger, is_wanted: fn(&Sample) -> bool) -> Vec<Self> {
        let mut samples: BTreeSet<Sample> = ledger.samples.clone();
        samples.extend(ledger.computers.values().filter_map(|it| it.provenance.sample));
        samples.into_iter().filter(is_wanted).map(|sample| Self::of(ledger, sample)).collect()
    }

    /// It picks the sample anew, so nothing rests on what the ledger claims but the seed and share.
    fn of(ledger: &Ledger, sample: Sample) -> Self {
        let (tally, plan) = (&ledger.tally, ledger.tally.plan());
        let by_coordinator = sample == Sample::of_job(plan, sample.share, sample.within);
        // A unit that any recheck has reached is done, whoever computed it.
        let done: RangeSet<u64> = tally.rechecked().map(|(slots, _)| slots).collect();
        let units = |slots: &Range<u64>| plan.units(slots.clone()).count() as u64;
        let (mut picked, mut missed, mut left) = (0, 0, Vec::new());
        let (covered, part) = (tally.covered(), Shard::slots_of(sample.within, plan));
        let stretches =
            || covered.overlapping(&part).map(|it| it.start.max(part.start)..it.end.min(part.end));
        let drawn_from = match sample.within {
            Some(_) => stretches().map(|slots| units(&slots)).sum(),
            None => tally.units(),
        };
        for run in stretches().flat_map(|slots| sample.share.pick(sample.seed, slots)) {
            picked += units(&run);
            for gap in done.gaps(&run) {
                let mut slots = plan.units(gap).map(|unit| unit.slot).inspect(|_| missed += 1);
                if let Some(first) = slots.next() {
                    left.push(first..slots.last().unwrap_or(first) + 1);
                }
            }
        }
        Self { sample, by_coordinator, drawn_from, picked, recomputed: picked - missed, left }
    }
}

/// The chance that `recomputed` units, drawn at random from `units`, include none of `wrong` ones.
/// `None` if there are not so many units.
pub(crate) fn escape_chance(units: u64, recomputed: u64, wrong: u64) -> Option<f64> {
    let unchecked = units - recomputed;
    let next_escapes =
        |earlier| unchecked.saturating_sub(earlier) as f64 / (units - earlier) as f64;
    (wrong <= units).then(|| (0..wrong).map(next_escapes).product())
}

#[test]
fn the_chance_of_an_escape_is_that_of_drawing_without_replacement() {
    // Of the 10 ways to pick 2 of 5 units, 6 miss one given unit, 3 miss two, and 1 misses three.
    let chances = [1, 2, 3, 4, 5].map(|wrong| (escape_chance(5, 2, wrong).unwrap() * 1e6).round());
    assert_eq!(chances, [6e5, 3e5, 1e5, 0.0, 0.0]);
    assert_eq!([escape_chance(5, 0, 5), escape_chance(5, 2, 6)], [Some(1.0), None]);
}
