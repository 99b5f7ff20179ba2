//! The colour split: a unit's two colours are searched apart, and joined by their column sets.

use std::sync::atomic::AtomicBool;

use crate::kernel::search;
use crate::problem::low_bits;
use crate::{CountError, Route, Sample};

const EVEN: u64 = 0x5555_5555_5555_5555;

fn pack(set: u64) -> u64 {
    (0..16).fold(0, |packed, bit| packed | (set >> (2 * bit) & 1) << bit)
}

fn order(size: usize, set: u64) -> (u64, u64) {
    let reverse = |set: u64, width: usize| set.reverse_bits().unbounded_shr(64 - width as u32);
    let (even, odd) = (pack(set), pack(set >> 1));
    let image = reverse(even, size.div_ceil(2));
    if size % 2 == 1 {
        return (odd, even).min((reverse(odd, size / 2), image));
    }
    let [u, v] = [odd, image].map(|half| half.min(half ^ low_bits(size / 2)));
    (u.min(v), u.max(v))
}

/// The solutions whose white queens are in the rows `white`, weighted for transposition.
pub(crate) fn count(
    size: usize,
    white: u64,
    route: Route,
    thinning: f64,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Sample, CountError> {
    let (all, limit) = (low_bits(size), order(size, white));
    let sets =
        (0..1u64 << (size / 2)).filter(|set| set.count_ones() == (white & !EVEN).count_ones());
    let mut sets: Vec<u64> = sets.collect();
    let whole = sets.len() as f64;
    fastrand::Rng::with_seed(seed).shuffle(&mut sets);
    sets.truncate((whole / thinning).ceil().max(1.0) as usize);
    let mut value = 0;
    for set in &sets {
        let odd = (0..16).fold(0, |odd, bit| odd | (set >> bit & 1) << (2 * bit + 1));
        let side = |black: bool| {
            let mut rows: Vec<(usize, u64)> = (0..size)
                .filter(|row| (white >> row & 1 == 0) == black)
                .map(|row| match ((row % 2 == 1) != black, black) {
                    (true, false) => (row, odd),
                    (true, true) => (row, all & !EVEN & !odd),
                    (false, _) => (row, all & EVEN),
                })
                .collect();
            rows.sort_by_key(|&(row, open)| (open & EVEN, (2 * row + 1).abs_diff(size)));
            rows
        };
        let black_first = route == Route::Other;
        let whites = |columns: u64, black: bool| if black { all ^ columns } else { columns };
        let mut table = vec![0u64; 1 << size.div_ceil(2)];
        search(&side(black_first), 0, stop, &mut |columns| {
            table[pack(whites(columns, black_first)) as usize] += 1;
        })?;
        search(&side(!black_first), 0, stop, &mut |columns| {
            let columns = whites(columns, !black_first);
            let place = order(size, columns);
            let weight = u64::from(place > limit) + u64::from(place >= limit);
            value += weight * table[pack(columns) as usize];
        })?;
    }
    Ok(Sample { value, weight: whole / sets.len() as f64 })
}
