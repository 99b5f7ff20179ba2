//! The colour split: a unit's two colours are counted apart, and matched by their columns.
//!
//! Queens on different colours share no diagonal. A unit fixes the rows of each colour, so a white
//! placement and a black one make a solution exactly when their columns are complementary:
//!
//! ```text
//! value = Σ over column sets C of  weight(C) × white placements on C × black placements off C
//! ```
//!
//! The columns of one parity are called outer, and the others inner. The sum is taken for a few
//! outer sets at a time, so its tables need a cell only for each inner set, and stay in cache.
//!
//! The colour with fewer queens has the more placements, and [`join`] counts them in bulk. So it
//! does for the other colour, unless that is so crowded that a search finds its few placements
//! sooner, and looks each up.

mod colour;
mod cost;
mod halves;
mod join;
mod tables;
mod unit;

use std::sync::atomic::AtomicBool;

use fearless_simd::prelude::*;

use self::halves::{Half, Halves};
use self::tables::Tables;
use self::unit::Unit;
use crate::kernel::Lanes;
use crate::{CountError, Route, Sample};

/// Choices that change how a value is computed, and never the value.
#[derive(Clone, Copy)]
pub(crate) struct Tactics {
    /// Whether to join the fuller colour too. By default that depends on how crowded it is.
    pub(crate) join_fuller: Option<bool>,
    /// The most outer placements that a join takes in one piece, which bounds its memory.
    pub(crate) placements: usize,
    /// A join's cells saturate. A piece in which one reaches this is done again as two.
    pub(crate) cell: u16,
}

impl Tactics {
    pub(crate) const USUAL: Self = Self { join_fuller: None, placements: 200_000, cell: u16::MAX };
}

/// A set of white rows, and how to count it.
#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) size: usize,
    pub(crate) white: u64,
    pub(crate) route: Route,
    pub(crate) tactics: Tactics,
    pub(crate) stop: &'a AtomicBool,
}

/// Counts units of the colour split.
pub(crate) struct Split<L: Lanes> {
    halves: Halves,
    tables: Tables<L>,
}

impl<L: Lanes> Split<L> {
    pub(crate) fn new(lanes: L) -> Self {
        Self { halves: Halves::default(), tables: Tables::new(lanes) }
    }

    /// The task's solutions, weighted for transposition, for about 1/`thinning` of the outer sets.
    pub(crate) fn count(
        &mut self,
        task: Task,
        thinning: f64,
        seed: u64,
    ) -> Result<Sample, CountError> {
        let unit = Unit::new(task, &mut self.halves);
        // Whole batches are drawn, since neighbouring sets are counted faster together.
        let mut batches: Vec<&[Half]> = unit.outers.chunks(L::u16s::LEN).collect();
        let mut weight = 1.0;
        let drawn = ((batches.len() as f64 / thinning).round() as usize).max(1);
        if drawn < batches.len() {
            weight = batches.len() as f64 / drawn as f64;
            batches = fastrand::Rng::with_seed(seed).choose_multiple(batches, drawn);
        }
        let value: u128 =
            batches.iter().map(|batch| self.tables.count(&unit, batch)).sum::<Result<_, _>>()?;
        Ok(Sample { value: value.try_into().map_err(|_| CountError::Overflow)?, weight })
    }
}
