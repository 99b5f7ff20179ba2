//! Computes the values of a plan's units.

#[cfg(test)]
mod oracle;
mod self_test;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;
use std::sync::atomic::{AtomicBool, Ordering};

pub use self::self_test::SelfTestFailed;
use crate::engine::Engine;
use crate::kernel::{Kernel, UnsupportedKernel};
use crate::plan::{Cut, Plan, RowSets};
use crate::prefix;
use crate::split::{Tactics, Task};

/// One of two different computations that give the same value for a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Route {
    /// The faster one.
    Main,
    /// For rechecks: `prefix` takes the rows in another order, and `split` swaps the roles of the
    /// even and the odd columns.
    Other,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Main => "main",
            Self::Other => "other",
        })
    }
}

/// The text names no [`Route`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no route `{0}`: use main or other")]
pub struct UnknownRoute(String);

impl FromStr for Route {
    type Err = UnknownRoute;

    fn from_str(name: &str) -> Result<Self, UnknownRoute> {
        match name {
            "main" => Ok(Self::Main),
            "other" => Ok(Self::Other),
            _ => Err(UnknownRoute(name.to_owned())),
        }
    }
}

/// Why units have no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CountError {
    /// The stop flag was raised.
    #[error("the count was stopped")]
    Stopped,
    /// A unit's value does not fit 64 bits, or a part of it does not fit a table.
    #[error("a unit has too many solutions to count: cut the board by more prefix rows")]
    Overflow,
    /// The plan has no unit with this id.
    #[error("{0:#x} is not the id of a unit of this plan")]
    NotAUnit(u64),
}

impl CountError {
    pub(crate) fn check(stop: &AtomicBool) -> Result<(), Self> {
        if stop.load(Ordering::Relaxed) { Err(Self::Stopped) } else { Ok(()) }
    }
}

/// A random part of a unit. `value` × `weight` is an unbiased estimate of the unit's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// What the part adds to the unit's value.
    pub value: u64,
    /// How many such parts the unit stands for, in value and in CPU time.
    pub weight: f64,
}

impl Sample {
    fn times(self, images: u64) -> Result<Self, CountError> {
        Ok(Self { value: self.value.checked_mul(images).ok_or(CountError::Overflow)?, ..self })
    }
}

/// Computes units on one thread. It keeps its working memory from one call to the next.
///
/// ```
/// use std::sync::atomic::AtomicBool;
/// use queens_solver::{Counter, Kernel, Plan, Problem, Route};
///
/// let plan = Plan::new(Problem::empty(12)?)?;
/// let ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
/// let mut counter = Counter::new(Kernel::best())?;
/// let values = counter.values(&plan, Route::Main, &ids, &AtomicBool::new(false))?;
/// assert_eq!(values.iter().sum::<u64>(), 14_200);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Counter {
    kernel: Kernel,
    engine: Box<dyn Engine>,
    tactics: Tactics,
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counter").field("kernel", &self.kernel).finish_non_exhaustive()
    }
}

impl Counter {
    /// A counter on this kernel, if the CPU can run it.
    pub fn new(kernel: Kernel) -> Result<Self, UnsupportedKernel> {
        Ok(Self { kernel, engine: kernel.make()?, tactics: Tactics::USUAL })
    }

    /// The kernel that it runs on.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The value of each unit in `ids`, symmetry weights included.
    ///
    /// Small units run faster when many are passed at once. Raising `stop` ends the call within
    /// milliseconds, and the counter can then be used again.
    pub fn values(
        &mut self,
        plan: &Plan,
        route: Route,
        ids: &[u64],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        check_units(plan, ids)?;
        match plan.cut() {
            Cut::Split(_) => ids
                .iter()
                .map(|&id| Ok(self.split(plan, route, id, (1.0, 0), stop)?.value))
                .collect(),
            Cut::Prefix(prefixes) => {
                prefix::values(&mut *self.engine, plan.problem(), prefixes, route, ids, stop)
            }
        }
    }

    /// Does about 1/`thinning` of a unit's work, chosen at random from `seed`.
    ///
    /// A `thinning` of 1 or less gives the whole unit, with weight 1. The colour split does at least
    /// a vector of column sets, which is about a hundredth of a unit at N = 30.
    pub fn sample(
        &mut self,
        plan: &Plan,
        id: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        check_units(plan, &[id])?;
        let (engine, problem, thinning) = (&mut *self.engine, plan.problem(), thinning.max(1.0));
        match plan.cut() {
            Cut::Split(_) => self.split(plan, Route::Main, id, (thinning, seed), stop),
            Cut::Prefix(prefixes) => {
                prefix::sample(engine, problem, prefixes, id, thinning, seed, stop)?
                    .times(prefixes.weight(id))
            }
        }
    }

    fn split(
        &mut self,
        plan: &Plan,
        route: Route,
        white: u64,
        (thinning, seed): (f64, u64),
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        let size = plan.problem().size();
        let task = Task { size, white, route, tactics: self.tactics, stop };
        self.engine.split(task, thinning, seed)?.times(RowSets::new(size).weight(white))
    }
}

fn check_units(plan: &Plan, ids: &[u64]) -> Result<(), CountError> {
    ids.iter().find(|&&id| !plan.has_unit(id)).map_or(Ok(()), |&id| Err(CountError::NotAUnit(id)))
}
