//! One suite, run on every back end that the CPU has.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Barrier, LazyLock};
use std::thread;

use super::{CountError, Counter, Route, Sample, oracle, self_test};
use crate::engine::Engine;
use crate::split::{Tactics, Task};
use crate::{Kernel, Plan, Problem};

/// Q(0) to Q(16): OEIS A000170.
const PUBLISHED: [u64; 17] =
    [1, 1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596, 2279184, 14772512];

const ROUTES: [Route; 2] = [Route::Main, Route::Other];

static GO_ON: AtomicBool = AtomicBool::new(false);

fn counters() -> impl Iterator<Item = Counter> {
    static KERNELS: LazyLock<Vec<Kernel>> = LazyLock::new(|| {
        use std::io::Write;
        // Unlike `eprintln!`, this shows when the tests pass.
        writeln!(std::io::stderr(), "kernels under test: {:?}", Kernel::available()).unwrap();
        Kernel::available()
    });
    KERNELS.iter().map(|&kernel| Counter::new(kernel).unwrap())
}

fn split(size: usize) -> Plan {
    Plan::split(Problem::empty(size).unwrap()).unwrap()
}

fn prefix(size: usize, rows: usize) -> Plan {
    Plan::prefix(Problem::empty(size).unwrap(), Some(rows)).unwrap()
}

fn ids(plan: &Plan) -> impl Iterator<Item = u64> {
    plan.units(0..plan.slots()).map(|unit| unit.id)
}

fn total(counter: &mut Counter, plan: &Plan, route: Route) -> u64 {
    counter.values(plan, route, &ids(plan).collect::<Vec<_>>(), &GO_ON).unwrap().iter().sum()
}

/// Holds the plan's first units to `oracle`, on every back end and by both routes.
fn assert_values(plan: &Plan, units: usize, tactics: &[Tactics], oracle: impl Fn(u64) -> u64) {
    let ids: Vec<u64> = ids(plan).take(units).collect();
    let expected: Vec<u64> = ids.iter().map(|&id| oracle(id)).collect();
    for mut counter in counters() {
        for (number, &tactics) in tactics.iter().enumerate() {
            counter.tactics = tactics;
            for route in ROUTES {
                let values = counter.values(plan, route, &ids, &GO_ON).unwrap();
                assert_eq!(values, expected, "{counter:?}, {route}, tactics {number}, {plan}");
            }
        }
    }
}

fn joining(join_fuller: bool) -> Tactics {
    Tactics { join_fuller: Some(join_fuller), ..Tactics::USUAL }
}

#[test]
fn the_split_gives_the_published_counts() {
    for mut counter in counters() {
        for (size, &expected) in PUBLISHED.iter().enumerate() {
            assert_eq!(total(&mut counter, &split(size), Route::Main), expected, "{counter:?}");
        }
    }
}

#[test]
fn prefixes_of_any_length_give_the_published_counts() {
    for mut counter in counters() {
        for (size, &expected) in PUBLISHED[..=12].iter().enumerate() {
            for rows in 0..=size.min(6) {
                let count = total(&mut counter, &prefix(size, rows), Route::Main);
                assert_eq!(count, expected, "{counter:?}, N = {size}, {rows} rows");
            }
        }
    }
}

#[test]
fn split_units_have_the_values_of_the_oracle() {
    for size in 0..=21 {
        let units = if size <= 13 { usize::MAX } else { 2 * (22 - size) };
        let tactics = [joining(false), joining(true)];
        assert_values(&split(size), units, &tactics, |id| oracle::split_value(size, id));
    }
}

#[test]
fn prefix_units_have_the_values_of_the_oracle() {
    for (size, rows, units) in [(5, 5, 9), (9, 1, 9), (10, 3, 999), (16, 6, 40), (17, 7, 40)] {
        let plan = prefix(size, rows);
        assert_values(&plan, units, &[Tactics::USUAL], |id| oracle::prefix_value(&plan, id));
    }
}

/// The engine is called directly, since a plan would give these boards to another search.
#[test]
fn boards_of_every_width_are_completed_as_the_oracle_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in [13, 16, 17, 31, 32, 33, 63, 64] {
        // Twelve rows far apart, which must share twelve columns far apart.
        let mut spread = || [random.choose_multiple(1..size - 1, 10), vec![0, size - 1]].concat();
        let (order, columns) = (spread(), spread());
        let mut board = vec![0; size];
        for &row in &order {
            board[row] = columns.iter().filter(|_| random.u8(..5) < 3).map(|&at| 1 << at).sum();
        }
        let expected = oracle::completions(&board, &order);
        assert!(expected > 0, "seed 1, N = {size}");
        for mut counter in counters() {
            let counts = counter.engine.complete(&order, &[board.clone(), vec![0; size]], &GO_ON);
            assert_eq!(counts.unwrap(), [expected, 0], "seed 1, {counter:?}, N = {size}");
        }
    }
}

#[test]
fn placed_queens_and_blocked_squares_count_as_in_the_oracle() {
    let mut random = fastrand::Rng::with_seed(2);
    for size in 1..=11 {
        for placed in 0..4 {
            let mut rows: Vec<u64> = (0..size).map(|_| random.u64(..) | random.u64(..)).collect();
            (0..placed).for_each(|_| rows[random.usize(..size)] = 1 << random.usize(..size));
            let plan = Plan::prefix(Problem::from_rows(rows).unwrap(), None).unwrap();
            assert_values(&plan, 99, &[Tactics::USUAL], |id| oracle::prefix_value(&plan, id));
        }
    }
}

#[test]
fn more_boards_than_a_tag_can_number_keep_their_own_values() {
    let plan = prefix(13, 7);
    assert!(ids(&plan).count() > 1 << 16);
    let mut counter = Counter::new(Kernel::best()).unwrap();
    let ids: Vec<u64> = ids(&plan).take(70_000).collect();
    let values = counter.values(&plan, Route::Main, &ids, &GO_ON).unwrap();
    assert_eq!(
        values[66_000..],
        counter.values(&plan, Route::Main, &ids[66_000..], &GO_ON).unwrap()
    );
    assert!(values[66_000..].iter().any(|&value| value > 0));
}

/// Sums over ranges of ids, from the runs that ColorSplit published:
/// github.com/SergeyChere/colorsplit-nqueens.
#[test]
fn large_boards_give_the_published_partial_sums() {
    let sums: [(usize, Range<u64>, u64); 7] = [
        (25, 33_374_208..33_382_400, 1720),
        (25, 33_439_744..33_447_936, 384),
        (26, 33_488_896..33_505_280, 201_488),
        (26, 33_521_664..33_538_048, 19_384),
        (27, 133_824_512..133_857_280, 460_728),
        (27, 133_955_584..133_988_352, 134_992),
        (28, 132_251_648..132_317_184, 236_145_489_514),
    ];
    let mut counter = Counter::new(Kernel::best()).unwrap();
    for (size, ids, expected) in sums {
        assert_eq!(total(&mut counter, &split(size).with_ids(ids), Route::Main), expected);
    }
}

/// The published ranges stop at N = 28 and are slow there, so these values are from a separate C
/// program that visits every placement. It reproduces the published ranges of N = 25 to 28.
#[test]
fn the_largest_boards_give_the_values_of_another_program() {
    let mut counter = Counter::new(Kernel::best()).unwrap();
    let units = [
        (28, 0x2FC_F601, 745_190_548),
        (28, 0x6E8_915E, 704_460_848),
        (30, 0xABC_E5D4, 221_342_992),
        (32, 0x7FB9_C801, 206_987_464),
    ];
    for (size, id, expected) in units {
        for route in ROUTES {
            assert_eq!(counter.values(&split(size), route, &[id], &GO_ON).unwrap(), [expected]);
        }
    }
}

#[test]
fn a_join_that_does_not_fit_is_done_in_pieces() {
    let tactics =
        [Tactics { placements: 100, ..joining(true) }, Tactics { cell: 40, ..joining(true) }];
    for size in [17, 18] {
        assert_values(&split(size), 12, &tactics, |id| oracle::split_value(size, id));
    }
}

#[test]
fn a_join_that_fits_in_no_pieces_is_an_overflow() {
    let (plan, (_, id, _)) = (split(19), self_test::UNITS[0]);
    let tactics =
        [Tactics { placements: 0, ..Tactics::USUAL }, Tactics { cell: 1, ..Tactics::USUAL }];
    for mut counter in counters() {
        for tactics in tactics {
            counter.tactics = tactics;
            assert_eq!(
                counter.values(&plan, Route::Main, &[id], &GO_ON),
                Err(CountError::Overflow)
            );
        }
    }
    assert_eq!(Sample { value: 1 << 63, weight: 1.0 }.times(2), Err(CountError::Overflow));
}

#[test]
fn only_a_plans_units_have_values() {
    let mut counter = Counter::new(Kernel::best()).unwrap();
    for plan in [split(8), split(9).with_ids(50..300), prefix(7, 3), prefix(8, 3).with_ids(20..99)]
    {
        let units: Vec<u64> = ids(&plan).collect();
        for id in (0..600).chain([1 << 32, u64::MAX]) {
            let expected = (!units.contains(&id)).then_some(CountError::NotAUnit(id));
            assert_eq!(counter.values(&plan, Route::Main, &[id], &GO_ON).err(), expected);
            assert_eq!(counter.sample(&plan, id, 2.0, 0, &GO_ON).err(), expected);
        }
    }
}

/// The prefix unit would take years, and the split unit a minute.
#[test]
fn a_count_stops_in_mid_unit_and_the_counter_goes_on() {
    for mut counter in counters() {
        for (plan, id) in [(prefix(30, 1), 0), (split(32), 0x0C3C_3C3C)] {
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
    for (plan, id, thinning) in [(split(20), self_test::UNITS[1].1, 3.0), (prefix(15, 1), 3, 200.0)]
    {
        let value = counter.values(&plan, Route::Main, &[id], &GO_ON).unwrap()[0];
        let mut sample =
            |thinning, seed| counter.sample(&plan, id, thinning, seed, &GO_ON).unwrap();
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

#[test]
fn the_self_test_expects_the_values_of_the_oracle() {
    for (size, white, value) in self_test::UNITS {
        assert_eq!(oracle::weighted_solutions(size, white), value);
    }
}

/// An engine whose `countdown`th answer is one too many.
struct Faulty {
    sound: Box<dyn Engine>,
    countdown: i32,
}

impl Faulty {
    fn error(&mut self) -> u64 {
        self.countdown -= 1;
        u64::from(self.countdown == 0)
    }
}

impl Engine for Faulty {
    fn split(&mut self, task: Task, thinning: f64, seed: u64) -> Result<Sample, CountError> {
        let sample = self.sound.split(task, thinning, seed)?;
        Ok(Sample { value: sample.value + self.error(), ..sample })
    }

    fn complete(
        &mut self,
        order: &[usize],
        boards: &[Vec<u64>],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        let mut counts = self.sound.complete(order, boards, stop)?;
        counts[0] += self.error();
        Ok(counts)
    }
}

#[test]
fn the_self_test_notices_any_one_wrong_answer() {
    // Both routes for each unit of the split, for the prefixes, and for the four other cases.
    let answers = 2 * ids(&split(8)).count() as i32 + 2 + 2 + 4;
    for countdown in 1..=answers + 1 {
        let mut counter = Counter::new(Kernel::best()).unwrap();
        counter.engine = Box::new(Faulty { sound: counter.engine, countdown });
        assert_eq!(counter.self_test().is_ok(), countdown > answers, "answer {countdown}");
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
