//! Computes the values of a plan's units.

use std::fmt;
use std::sync::atomic::AtomicBool;

use super::method::Engine;
use super::{CountError, Kernel, Method, Plan, Route, Sample, UnsupportedKernel};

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
    /// One for each of [`Method::ALL`]. An engine takes its memory when it is first used.
    pub(super) engines: Vec<Box<dyn Engine>>,
}

impl fmt::Debug for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Counter").field("kernel", &self.kernel).finish_non_exhaustive()
    }
}

impl Counter {
    /// A counter on this kernel, if the CPU can run it.
    pub fn new(kernel: Kernel) -> Result<Self, UnsupportedKernel> {
        let engines = Method::ALL.iter().map(|method| (method.definition().engine)(kernel));
        Ok(Self { kernel, engines: engines.collect::<Result<_, _>>()? })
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
        self.engines[plan.method() as usize].values(plan, route, ids, stop)
    }

    /// Does about 1/`thinning` of a unit's work, chosen at random from `seed`.
    ///
    /// A `thinning` of 1 or less gives the whole unit, with weight 1. The colour split does at least
    /// a vector of column sets, which is about a hundredth of a unit at N = 30. The star method does
    /// at least one count of each colour.
    pub fn sample(
        &mut self,
        plan: &Plan,
        id: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        self.sample_by(plan, Route::Main, id, thinning, seed, stop)
    }

    /// The same as [`Counter::sample`], by either route.
    pub fn sample_by(
        &mut self,
        plan: &Plan,
        route: Route,
        id: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        check_units(plan, &[id])?;
        self.engines[plan.method() as usize].sample(plan, route, id, thinning.max(1.0), seed, stop)
    }
}

fn check_units(plan: &Plan, ids: &[u64]) -> Result<(), CountError> {
    ids.iter().find(|&&id| !plan.has_unit(id)).map_or(Ok(()), |&id| Err(CountError::NotAUnit(id)))
}
