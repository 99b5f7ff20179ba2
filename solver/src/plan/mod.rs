//! Cuts a problem into units, and deals the units into slots.
//!
//! Each method ranks its candidate ids in ascending order, so that a range of ids is a range of
//! ranks. A fixed shuffle then maps slots to ranks. Everything here is a stored format: a change
//! to it needs a new plan version, with the old one kept.

mod prefixes;
mod row_sets;
mod row_table;
mod shuffle;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;
use std::ops::Range;

pub(crate) use prefixes::Prefixes;
pub(crate) use row_sets::RowSets;
use shuffle::Shuffle;
pub use text::Fingerprint;

use crate::problem::{Problem, TooWide};

/// The widest empty board: half of a row must fit a 16-bit lane.
const MAX_EMPTY_SIZE: usize = 32;

/// How a problem is cut into units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// A unit is the set of rows whose queens stand on white squares. For empty boards only.
    Split,
    /// A unit is a placement of the first few rows.
    Prefix,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Split => "split",
            Self::Prefix => "prefix",
        })
    }
}

/// Why a plan cannot be made or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    /// The board is too wide.
    #[error(transparent)]
    TooWide(#[from] TooWide),
    /// The colour split was asked for on a constrained board.
    #[error("the split method counts empty boards only: use the prefix method")]
    SplitNeedsEmptyBoard,
    /// The prefix is longer than the board, or has too many placements.
    #[error("{rows} prefix rows are too many for a board {size} wide: use at most {most}")]
    TooManyPrefixRows {
        /// The number of rows asked for.
        rows: usize,
        /// The board's width.
        size: usize,
        /// The most that this board allows.
        most: usize,
    },
    /// The text is of a plan version that this release does not know.
    #[error("the plan has version {0}, which is newer than this queens knows: upgrade queens")]
    Newer(u32),
    /// The text is not a plan.
    #[error("the text of the plan is malformed")]
    Malformed,
}

/// A unit of work, and its place in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    /// Where the plan dealt it.
    pub slot: u64,
    /// Its name, which no order or range of ids affects.
    pub id: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    Split(RowSets),
    Prefix(Prefixes),
}

impl Cut {
    fn ranks_below(&self, id: u64) -> u64 {
        match self {
            Self::Split(sets) => sets.ranks_below(id),
            Self::Prefix(prefixes) => prefixes.ranks_below(id),
        }
    }

    fn unit(&self, rank: u64) -> Option<u64> {
        match self {
            Self::Split(sets) => sets.unit(rank),
            Self::Prefix(prefixes) => prefixes.unit(rank),
        }
    }
}

/// A problem cut into units, which are dealt into slots in a fixed pseudo-random order.
///
/// Any stretch of slots is a fair sample of the whole. A slot holds one unit or none. A plan's
/// `Display` text defines it completely, and `FromStr` reads that text back.
///
/// ```
/// use queens_solver::{Plan, Problem};
///
/// let plan = Plan::prefix(Problem::empty(8)?, Some(1))?;
/// let mut ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
/// ids.sort();
/// assert_eq!(ids, [0, 1, 2, 3]); // Each stands for its mirror image too.
/// # Ok::<(), queens_solver::PlanError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    problem: Problem,
    cut: Cut,
    ids: Option<Range<u64>>,
    first_rank: u64,
    shuffle: Shuffle,
    fingerprint: Fingerprint,
}

impl Plan {
    /// The default plan: the colour split for an empty board, and prefixes for any other.
    pub fn new(problem: Problem) -> Result<Self, PlanError> {
        if problem.is_constrained() { Self::prefix(problem, None) } else { Self::split(problem) }
    }

    /// The colour split of an empty board.
    pub fn split(problem: Problem) -> Result<Self, PlanError> {
        if problem.is_constrained() {
            return Err(PlanError::SplitNeedsEmptyBoard);
        }
        check_width(&problem)?;
        let cut = Cut::Split(RowSets::new(problem.size()));
        Ok(Self::deal(problem, cut, None))
    }

    /// One unit for each placement of `rows` rows. By default that follows from the problem alone.
    pub fn prefix(problem: Problem, rows: Option<usize>) -> Result<Self, PlanError> {
        check_width(&problem)?;
        let cut = Cut::Prefix(Prefixes::choose(&problem, rows)?);
        Ok(Self::deal(problem, cut, None))
    }

    /// The same plan with only the units whose ids are in `ids`.
    pub fn with_ids(self, ids: Range<u64>) -> Self {
        Self::deal(self.problem, self.cut, Some(ids))
    }

    fn deal(problem: Problem, cut: Cut, ids: Option<Range<u64>>) -> Self {
        let bounds = ids.clone().unwrap_or(0..u64::MAX);
        let first_rank = cut.ranks_below(bounds.start);
        let shuffle = Shuffle::new(cut.ranks_below(bounds.end).saturating_sub(first_rank));
        let fingerprint = Fingerprint::from_bits(0);
        let mut plan = Self { problem, cut, ids, first_rank, shuffle, fingerprint };
        plan.fingerprint = Fingerprint::of(&plan);
        plan
    }

    /// What is counted.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// How it is cut.
    pub fn method(&self) -> Method {
        match self.cut {
            Cut::Split(_) => Method::Split,
            Cut::Prefix(_) => Method::Prefix,
        }
    }

    /// The rows that a unit places, in the order of its id's digits. `None` for the colour split.
    pub fn prefix_rows(&self) -> Option<&[usize]> {
        match &self.cut {
            Cut::Split(_) => None,
            Cut::Prefix(prefixes) => Some(prefixes.rows()),
        }
    }

    /// The (row, column) of each queen that unit `id` places. The colour split places none.
    pub fn queens(&self, id: u64) -> Vec<(usize, usize)> {
        match &self.cut {
            Cut::Split(_) => Vec::new(),
            Cut::Prefix(prefixes) => prefixes.queens(id).collect(),
        }
    }

    /// The range given to [`Plan::with_ids`], if the plan covers only a part of its problem.
    pub fn ids(&self) -> Option<Range<u64>> {
        self.ids.clone()
    }

    /// A digest of the plan's text. Results of equal fingerprints can be merged.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The number of slots.
    pub fn slots(&self) -> u64 {
        self.shuffle.len()
    }

    /// The units in these slots, in slot order.
    pub fn units(&self, slots: Range<u64>) -> impl Iterator<Item = Unit> {
        (slots.start..slots.end.min(self.slots())).filter_map(|slot| {
            let id = self.cut.unit(self.first_rank + self.shuffle.apply(slot))?;
            Some(Unit { slot, id })
        })
    }

    pub(crate) fn cut(&self) -> &Cut {
        &self.cut
    }

    pub(crate) fn has_unit(&self, id: u64) -> bool {
        let rank = self.cut.ranks_below(id);
        (self.first_rank..self.first_rank + self.slots()).contains(&rank)
            && self.cut.unit(rank) == Some(id)
    }
}

fn check_width(problem: &Problem) -> Result<(), TooWide> {
    let size = problem.size();
    if size > MAX_EMPTY_SIZE && !problem.is_constrained() {
        return Err(TooWide { size });
    }
    Ok(())
}
