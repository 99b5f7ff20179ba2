//! For tests: plain recursion, from which each method's tests get the values of its units.

use std::collections::HashMap;

/// Calls `found` with the columns of each way to put a queen in each of `rows`, given as its number
/// and its open squares, beside the `queens` at (row, column).
pub(super) fn place(
    rows: &[(usize, u64)],
    queens: &mut Vec<(usize, usize)>,
    found: &mut impl FnMut(u64),
) {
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

/// The number of solutions with these white rows, for each set of white columns.
pub(super) fn solutions_by_columns(size: usize, white: u64) -> Vec<(u64, u64)> {
    let all = (1 << size) - 1;
    let [whites, blacks] = [(white, 0), (white ^ all, 1)].map(|(set, colour)| {
        let squares = |row: usize| (row, 0x5555_5555 << ((row + colour) % 2) & all);
        let rows: Vec<_> = (0..size).filter(|row| set >> row & 1 == 1).map(squares).collect();
        let mut by_columns = HashMap::new();
        place(&rows, &mut Vec::new(), &mut |columns| *by_columns.entry(columns).or_insert(0) += 1);
        by_columns
    });
    let partners = |columns: u64| blacks.get(&(columns ^ all)).copied().unwrap_or(0);
    whites.iter().map(|(&columns, &count)| (columns, count * partners(columns))).collect()
}

pub(super) fn reverse(set: u64, width: usize) -> u64 {
    (0..width).map(|bit| (set >> bit & 1) << (width - 1 - bit)).sum()
}
