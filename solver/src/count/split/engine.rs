//! Computes units of the colour split, a vector of outer column sets at a time.

use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use super::halves::{Half, Halves};
use super::layout::{Layout, Request};
use super::tables::Tables;
use super::tactics::Tactics;
use super::units::RowSets;
use crate::count::lanes::{Lanes, WithLanes};
use crate::count::method::{Engine, KnownCount};
use crate::count::{CountError, Plan, Route, Sample};

/// (N, white rows, value before the mirrors' weight) of units that are large enough to filter lists
/// and to fill several blocks, as the units of a large board do. A test holds them to the oracle.
pub(super) const KNOWN_UNITS: [(usize, u64, u64); 2] =
    [(19, 0x356A1, 184_176), (20, 0x42ADD, 404_802)];

struct Split<L: Lanes> {
    tactics: Tactics,
    halves: Halves,
    tables: Tables<L>,
}

impl WithLanes for Tactics {
    type Made = Box<dyn Engine>;

    fn with<L: Lanes>(self, lanes: L) -> Self::Made {
        Box::new(Split { tactics: self, halves: Halves::default(), tables: Tables::new(lanes) })
    }
}

impl<L: Lanes> Split<L> {
    /// The unit's solutions, weighted for transposition, for about 1/`thinning` of the outer sets.
    fn count(&mut self, request: Request, thinning: f64, seed: u64) -> Result<Sample, CountError> {
        let layout = Layout::new(request, &mut self.halves);
        // Whole batches are drawn, since neighbouring sets are counted faster together.
        let mut batches: Vec<&[Half]> = layout.outers.chunks(L::u16s::LEN).collect();
        let mut weight = 1.0;
        let drawn = ((batches.len() as f64 / thinning).round() as usize).max(1);
        if drawn < batches.len() {
            weight = batches.len() as f64 / drawn as f64;
            batches = fastrand::Rng::with_seed(seed).choose_multiple(batches, drawn);
        }
        let value: u128 =
            batches.iter().map(|batch| self.tables.count(&layout, batch)).sum::<Result<_, _>>()?;
        Ok(Sample { value: value.try_into().map_err(|_| CountError::Overflow)?, weight })
    }
}

impl<L: Lanes> Engine for Split<L> {
    fn values(
        &mut self,
        plan: &Plan,
        route: Route,
        ids: &[u64],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        let (size, tactics) = (plan.problem().size(), self.tactics);
        let value = |&white: &u64| {
            let whole = self.count(Request { size, white, route, tactics, stop }, 1.0, 0)?;
            Ok(whole.times(RowSets::new(size).weight(white))?.value)
        };
        ids.iter().map(value).collect()
    }

    fn sample(
        &mut self,
        plan: &Plan,
        route: Route,
        white: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        let (size, tactics) = (plan.problem().size(), self.tactics);
        let request = Request { size, white, route, tactics, stop };
        self.count(request, thinning, seed)?.times(RowSets::new(size).weight(white))
    }

    fn known_counts(&mut self) -> Vec<KnownCount> {
        let (mut counts, stop) = (Vec::new(), &AtomicBool::new(false));
        for (size, white, expected) in KNOWN_UNITS {
            for (route, join) in [(Route::Main, true), (Route::Other, false)] {
                let request = Request { size, white, route, tactics: Tactics::joining(join), stop };
                let counted = self.count(request, 1.0, 0).map(|whole| whole.value);
                let case = format!("unit {white:#x} of N = {size}, route {route}");
                counts.push(KnownCount { case, expected, counted });
            }
        }
        counts
    }
}
