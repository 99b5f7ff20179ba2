use std::ops::Range;

use super::Tactics;
use super::engine::KNOWN_UNITS;
use crate::count::oracle::{reverse, solutions_by_columns};
use crate::count::tests::{
    GO_ON, PUBLISHED, ROUTES, assert_values, counters, counters_with, split, total,
};
use crate::{CountError, Counter, Kernel, Method, Route, Sample};

fn split_value(size: usize, white: u64) -> u64 {
    let (all, reversed) = ((1 << size) - 1, reverse(white, size));
    let mut orbit = vec![white, reversed];
    if size.is_multiple_of(2) {
        orbit.extend([white ^ all, reversed ^ all]);
    }
    orbit.sort();
    orbit.dedup();
    orbit.len() as u64 * weighted_solutions(size, white)
}

/// The solutions with these white rows, each counted 2, 1 or 0 times for transposition.
fn weighted_solutions(size: usize, white: u64) -> u64 {
    let weight = |columns| (order(size, columns).cmp(&order(size, white)) as i64 + 1) as u64;
    solutions_by_columns(size, white)
        .into_iter()
        .map(|(columns, count)| weight(columns) * count)
        .sum()
}

fn order(size: usize, set: u64) -> (u64, u64) {
    let pack =
        |parity: usize| (0..16usize).map(|bit| (set >> (2 * bit + parity) & 1) << bit).sum::<u64>();
    let (even, odd, half) = (pack(0), pack(1), size / 2);
    if size % 2 == 1 {
        return (odd, even).min((reverse(odd, half), reverse(even, half + 1)));
    }
    let [one, other] = [odd, reverse(even, half)].map(|set| set.min(set ^ ((1 << half) - 1)));
    (one.min(other), one.max(other))
}

fn with_each(tactics: [Tactics; 2]) -> impl Iterator<Item = Counter> {
    tactics.into_iter().flat_map(|tactics| counters_with(Method::Split, tactics))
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
fn split_units_have_the_values_of_the_oracle() {
    for size in 0..=21 {
        let units = if size <= 13 { usize::MAX } else { 2 * (22 - size) };
        let tactics = [Tactics::joining(false), Tactics::joining(true)];
        assert_values(with_each(tactics), &split(size), units, |id| split_value(size, id));
    }
}

/// Sums over ranges of ids, from the runs that ColorSplit published:
/// github.com/SergeyChere/colorsplit-nqueens.
#[test]
#[ignore = "it takes a minute with AVX2, so only .ci/run asks for it"]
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

/// The published ranges stop at N = 28 and are slow there. So the even boards' values are from a
/// separate C counter for AVX-512 that reproduces the published ranges of N = 25 to 28, and the odd
/// boards' are from audit/audit.c. Both visit every placement, and share no code with this one.
fn assert_largest_boards(is_wanted: impl Fn(Kernel, usize, Route) -> bool) {
    let units = [
        (28, 0x2FC_F601, 745_190_548),
        (28, 0x6E8_915E, 704_460_848),
        (29, 0x27F_FFC1, 18_891_400),
        (29, 0xE50_009F, 20_880),
        (30, 0xABC_E5D4, 221_342_992),
        (31, 0x7190_002F, 322_064),
        (32, 0x7FB9_C801, 206_987_464),
    ];
    for mut counter in counters() {
        let kernel = counter.kernel();
        for (size, id, expected) in units {
            for route in ROUTES.into_iter().filter(|&route| is_wanted(kernel, size, route)) {
                let values = counter.values(&split(size), route, &[id], &GO_ON);
                assert_eq!(values, Ok(vec![expected]), "{counter:?}, N = {size}, {route}");
            }
        }
    }
}

/// On an odd board the other route can skip no column set.
fn is_slow(size: usize, route: Route) -> bool {
    size == 31 && route == Route::Other
}

#[test]
fn the_largest_boards_give_the_values_of_another_program() {
    assert_largest_boards(|kernel, size, route| kernel == Kernel::best() && !is_slow(size, route));
}

#[test]
#[ignore = "it takes a minute, so only .ci/run asks for it"]
fn the_largest_boards_do_so_on_the_other_kernels_and_by_the_slow_route() {
    assert_largest_boards(|kernel, size, route| (kernel == Kernel::best()) == is_slow(size, route));
}

#[test]
fn a_join_that_does_not_fit_is_done_in_portions() {
    let tactics = [
        Tactics { placements: 100, ..Tactics::joining(true) },
        Tactics { cell: 40, ..Tactics::joining(true) },
    ];
    for size in [17, 18] {
        assert_values(with_each(tactics), &split(size), 12, |id| split_value(size, id));
    }
}

#[test]
fn a_join_that_fits_in_no_portions_is_an_overflow() {
    let (plan, (_, id, _)) = (split(19), KNOWN_UNITS[0]);
    let tactics =
        [Tactics { placements: 0, ..Tactics::USUAL }, Tactics { cell: 1, ..Tactics::USUAL }];
    for mut counter in with_each(tactics) {
        assert_eq!(counter.values(&plan, Route::Main, &[id], &GO_ON), Err(CountError::Overflow));
    }
    assert_eq!(Sample { value: 1 << 63, weight: 1.0 }.times(2), Err(CountError::Overflow));
}

#[test]
fn the_self_test_expects_the_values_of_the_oracle() {
    for (size, white, value) in KNOWN_UNITS {
        assert_eq!(weighted_solutions(size, white), value);
    }
}

#[test]
fn any_white_rows_have_the_unweighted_count_of_the_oracle() {
    let every_mask = (0..=11).flat_map(|size| (0..1 << size).map(move |rows| (size, rows)));
    let known = KNOWN_UNITS.into_iter().map(|(size, rows, _)| (size, rows));
    // A reversed set is no unit, and has the same count as the set.
    let large = known.flat_map(|(size, rows)| [(size, rows), (size, reverse(rows, size))]);
    let mut counters: Vec<Counter> = counters().collect();
    for (size, rows) in every_mask.chain(large) {
        let expected = solutions_by_columns(size, rows).into_iter().map(|(_, count)| count).sum();
        for counter in &mut counters {
            let counted = counter.white_rows(size, rows as u32, &GO_ON);
            assert_eq!(counted, Ok(expected), "N = {size}, rows {rows:#x}, {counter:?}");
        }
    }
    assert_eq!(counters[0].white_rows(8, 0x30F, &GO_ON), Ok(0));
    assert_eq!(counters[0].white_rows(33, 1, &GO_ON), Err(CountError::Overflow));
}
