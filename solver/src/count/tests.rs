//! What every method must do, on every back end that the CPU has, and helpers for their own tests.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, LazyLock};
use std::thread;

use super::lanes::WithLanes;
use super::method::{Engine, KnownCount};
use super::{CountError, Counter, Kernel, Method, Plan, Route, Sample};
use crate::Problem;

/// Q(0) to Q(16): OEIS A000170.
pub(super) const PUBLISHED: [u64; 17] =
    [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512];

pub(super) const ROUTES: [Route; 2] = [Route::Main, Route::Other];

pub(super) static GO_ON: AtomicBool = AtomicBool::new(false);

pub(super) fn counters() -> impl Iterator<Item = Counter> {
    static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
        use std::io::Write;
        // Unlike `eprintln!`, this shows when the tests pass.
        writeln!(std::io::stderr(), "kernels under test: {:?}", Kernel::available()).unwrap();
        Kernel::available()
    });
    KERNELS.iter().map(|&kernel| Counter::new(kernel).unwrap())
}

pub(super) fn split(size: usize) -> Plan {
    Plan::split(Problem::empty(size).unwrap()).unwrap()
}

pub(super) fn prefix(size: usize, rows: usize) -> Plan {
    Plan::prefix(Problem::empty(size).unwrap(), Some(rows)).unwrap()
}

pub(super) fn stars(size: usize, rim: usize) -> Plan {
    Plan::stars(Problem::empty(size).unwrap(), Some(rim)).unwrap()
}

pub(super) fn ids(plan: &Plan) -> impl Iterator<Item = u64> {
    plan.units(0..plan.slots()).map(|unit| unit.id)
}

pub(super) fn total(counter: &mut Counter, plan: &Plan, route: Route) -> u64 {
    counter.values(plan, route, &ids(plan).collect::<Vec<_>>(), &GO_ON).unwrap().iter().sum()
}

/// Holds the plan's first units to `oracle`, on these counters and by both routes.
pub(super) fn assert_values(
    counters: impl Iterator<Item = Counter>,
    plan: &Plan,
    units: usize,
    oracle: impl Fn(u64) -> u64,
) {
    let ids: Vec<u64> = ids(plan).take(units).collect();
    let expected: Vec<u64> = ids.iter().map(|&id| oracle(id)).collect();
    for (number, mut counter) in counters.enumerate() {
        for route in ROUTES {
            let values = counter.values(plan, route, &ids, &GO_ON).unwrap();
            assert_eq!(values, expected, "{counter:?} (number {number}), {route}, {plan}");
        }
    }
}

/// A counter for each kernel, whose engine for `method` is the one that `tactics` make.
pub(super) fn counters_with(
    method: Method,
    tactics: impl WithLanes<Made = Box<dyn Engine>> + Copy,
) -> impl Iterator<Item = Counter> {
    counters().map(move |mut counter| {
        counter.engines[method as usize] = counter.kernel().make(tactics).unwrap();
        counter
    })
}

#[test]
fn only_a_plans_units_have_values() {
    let mut counter = Counter::new(Kernel::best()).unwrap();
    for plan in [
        split(8),
        split(9).with_ids(50..300),
        prefix(7, 3),
        prefix(8, 3).with_ids(20..99),
        stars(9, 2),
        stars(10, 4).with_ids(9..50),
    ] {
        let units: Vec<u64> = ids(&plan).collect();
        for id in (0..600).chain([1 << 32, u64::MAX]) {
            let expected = (!units.contains(&id)).then_some(CountError::NotAUnit(id));
            assert_eq!(counter.values(&plan, Route::Main, &[id], &GO_ON).err(), expected);
            assert_eq!(counter.sample(&plan, id, 2.0, 0, &GO_ON).err(), expected);
        }
    }
}

/// The prefix unit would take years, and the others minutes.
#[test]
fn a_count_stops_in_mid_unit_and_the_counter_goes_on() {
    for mut counter in counters() {
        for (plan, id) in
            [(prefix(30, 1), 0), (split(32), 0x0C3C_3C3C), (stars(30, 10), 10_023_563)]
        {
            let (stop, started) = (AtomicBool::new(false), Barrier::new(2));
            thread::scope(|scope| {
                scope.spawn(|| {
                    started.wait();
                    // Some work of its own, so that the count is under way.
                    total(&mut Counter::new(Kernel::Portable).unwrap(), &split(14), Route::Main);
                    stop.store(true, Ordering::Relaxed);
                });
                started.wait();
                assert_eq!(
                    counter.values(&plan, Route::Main, &[id], &stop),
                    Err(CountError::Stopped)
                );
            });
            assert_eq!(counter.self_test(), Ok(()));
        }
    }
}

#[test]
fn samples_are_unbiased_and_do_their_share() {
    let mut counter = Counter::new(Kernel::best()).unwrap();
    let cases = [(split(20), 0x42ADD, 3.0), (prefix(15, 1), 3, 200.0), (stars(16, 6), 1776, 3.0)];
    for (route, (plan, id, thinning)) in
        ROUTES.into_iter().flat_map(|it| cases.clone().map(|case| (it, case)))
    {
        let value = counter.values(&plan, Route::Main, &[id], &GO_ON).unwrap()[0];
        let mut sample =
            |thinning, seed| counter.sample_by(&plan, route, id, thinning, seed, &GO_ON).unwrap();
        for whole in [1.0, 0.0, f64::NAN] {
            assert_eq!(sample(whole, 0), Sample { value, weight: 1.0 });
        }
        assert_eq!(sample(thinning, 7), sample(thinning, 7));
        let samples: Vec<Sample> = (0..400).map(|seed| sample(thinning, seed)).collect();
        assert!(samples.iter().all(|sample| (0.5..1.5).contains(&(sample.weight / thinning))));
        let mean = samples.iter().map(|s| s.value as f64 * s.weight).sum::<f64>() / 400.0;
        assert!((mean / value as f64 - 1.0).abs() < 0.05, "seeds 0..400: {mean} for {value}");
    }
}

#[test]
fn a_sample_of_a_vast_unit_is_small() {
    let mut counter = Counter::new(Kernel::best()).unwrap();
    let sample = counter.sample(&prefix(30, 1), 9, 1e15, 1, &GO_ON).unwrap();
    assert!((1e14..=1e15).contains(&sample.weight), "{sample:?}");
}

/// An engine whose `countdown`th answer is one too many.
struct Faulty {
    sound: Box<dyn Engine>,
    countdown: usize,
}

impl Faulty {
    fn error(&mut self) -> u64 {
        self.countdown = self.countdown.wrapping_sub(1);
        u64::from(self.countdown == 0)
    }
}

impl Engine for Faulty {
    fn values(
        &mut self,
        plan: &Plan,
        route: Route,
        ids: &[u64],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        let mut values = self.sound.values(plan, route, ids, stop)?;
        values[0] += self.error();
        Ok(values)
    }

    fn sample(
        &mut self,
        _: &Plan,
        _: Route,
        _: u64,
        _: f64,
        _: u64,
        _: &AtomicBool,
    ) -> Result<Sample, CountError> {
        unreachable!("the self-test takes no samples")
    }

    fn known_counts(&mut self) -> Vec<KnownCount> {
        let mut counts = self.sound.known_counts();
        for count in &mut counts {
            count.counted = count.counted.map(|counted| counted + self.error());
        }
        counts
    }
}

#[test]
fn the_self_test_notices_any_one_wrong_answer() {
    let counter = || Counter::new(Kernel::best()).unwrap();
    for &method in Method::ALL {
        let answers = counter().engines[method as usize].known_counts().len() + ROUTES.len();
        assert!(answers >= 4, "{method}");
        for countdown in 1..=answers + 1 {
            let mut counter = counter();
            let sound = counter.engines.remove(method as usize);
            counter.engines.insert(method as usize, Box::new(Faulty { sound, countdown }));
            assert_eq!(counter.self_test().is_ok(), countdown > answers, "{method}, {countdown}");
        }
    }
}

#[test]
fn kernels_and_routes_are_read_by_their_names() {
    for kernel in [Kernel::Avx512, Kernel::Avx2, Kernel::Neon, Kernel::Portable] {
        assert_eq!(kernel.to_string().parse(), Ok(kernel));
    }
    for route in ROUTES {
        assert_eq!(route.to_string().parse(), Ok(route));
    }
    let error = "auto".parse::<Kernel>().unwrap_err().to_string();
    assert_eq!(error, "there is no kernel `auto`: use one of avx512, avx2, neon, portable");
}

#[test]
fn a_kernel_that_the_cpu_lacks_is_refused() {
    let foreign = if cfg!(target_arch = "aarch64") { Kernel::Avx2 } else { Kernel::Neon };
    let error = Counter::new(foreign).unwrap_err().to_string();
    assert!(error.contains("which this CPU lacks") && error.ends_with("portable"), "{error}");
}
