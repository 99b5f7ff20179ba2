//! For tests: the values of units, straight from their definitions, by plain recursion.

use std::collections::HashMap;

use crate::Plan;

/// Calls `found` with the columns of each way to put a queen in each of `rows`, given as its number
/// and its open squares, beside the `queens` at (row, column).
fn place(rows: &[(usize, u64)], queens: &mut Vec<(usize, usize)>, found: &mut impl FnMut(u64)) {
    let Some((&(row, open), later)) = rows.split_first() else {
        return found(queens.iter().map(|&(_, column)| 1 << column).sum());
    };
    for column in crate::bits::bits(open) {
        if queens.iter().all(|&(r, c)| c != column && r.abs_diff(row) != c.abs_diff(column)) {
            queens.push((row, column));
            place(later, queens, found);
            queens.pop();
        }
    }
}

/// The ways to fill these rows of `board`.
pub(super) fn completions(board: &[u64], rows: &[usize]) -> u64 {
    let mut rows: Vec<(usize, u64)> = rows.iter().map(|&row| (row, board[row])).collect();
    rows.sort_by_key(|(_, open)| open.count_ones());
    let mut ways = 0;
    place(&rows, &mut Vec::new(), &mut |_| ways += 1);
    ways
}

pub(super) fn prefix_value(plan: &Plan, id: u64) -> u64 {
    let (size, queens) = (plan.problem().size(), plan.queens(id));
    let mut board = plan.problem().rows().to_vec();
    queens.iter().for_each(|&(row, column)| board[row] &= 1 << column);
    let solutions = completions(&board, &Vec::from_iter(0..size));
    let is_own_image = queens.iter().all(|&(_, column)| 2 * column + 1 == size);
    if plan.problem().is_constrained() || is_own_image { solutions } else { 2 * solutions }
}

pub(super) fn split_value(size: usize, white: u64) -> u64 {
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
pub(super) fn weighted_solutions(size: usize, white: u64) -> u64 {
    let all = (1 << size) - 1;
    let [whites, blacks] = [(white, 0), (white ^ all, 1)].map(|(set, colour)| {
        let squares = |row: usize| (row, 0x5555_5555 << ((row + colour) % 2) & all);
        let rows: Vec<_> = (0..size).filter(|row| set >> row & 1 == 1).map(squares).collect();
        let mut by_columns = HashMap::new();
        place(&rows, &mut Vec::new(), &mut |columns| *by_columns.entry(columns).or_insert(0) += 1);
        by_columns
    });
    let weight = |columns| (order(size, columns).cmp(&order(size, white)) as i64 + 1) as u64;
    let partners = |columns: u64| blacks.get(&(columns ^ all)).copied().unwrap_or(0);
    whites.iter().map(|(&columns, &count)| weight(columns) * count * partners(columns)).sum()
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

fn reverse(set: u64, width: usize) -> u64 {
    (0..width).map(|bit| (set >> bit & 1) << (width - 1 - bit)).sum()
}
