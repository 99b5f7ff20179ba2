//! Gives each row its own column, by augmenting paths. That is all that rooks need.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::board::BoardError;

/// A different open column for each of `size` rows, or `None` if there is no such choice.
pub(super) fn matching(
    size: usize,
    is_open: impl Fn(usize, usize) -> bool,
    stop: &AtomicBool,
) -> Result<Option<Vec<usize>>, BoardError> {
    let mut columns = Vec::with_capacity(size);
    let mut unused: VecDeque<usize> = (0..size).collect();
    while columns.len() < size {
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        if !add_row(&mut columns, &mut unused, &is_open) {
            return Ok(None);
        }
    }
    Ok(Some(columns))
}

/// Searches breadth first for a chain of rows, each taking the next one's column, of which the
/// last can take an unused column.
fn add_row(
    columns: &mut Vec<usize>,
    unused: &mut VecDeque<usize>,
    is_open: impl Fn(usize, usize) -> bool,
) -> bool {
    let new_row = columns.len();
    // Each row reached, with the place here of the row that wants its column.
    let mut reached = vec![(new_row, 0)];
    let mut unreached: Option<Vec<usize>> = None;
    let mut place = 0;
    while let Some(&(row, _)) = reached.get(place) {
        let free = unused.iter().position(|&column| is_open(row, column));
        if let Some(mut column) = free.and_then(|at| unused.remove(at)) {
            while place != 0 {
                let (row, wanted_by) = reached[place];
                std::mem::swap(&mut columns[row], &mut column);
                place = wanted_by;
            }
            columns.push(column);
            return true;
        }
        let unreached = unreached.get_or_insert_with(|| (0..new_row).collect());
        let holders = unreached.extract_if(.., |&mut holder| is_open(row, columns[holder]));
        reached.extend(holders.map(|holder| (holder, place)));
        place += 1;
    }
    false
}
