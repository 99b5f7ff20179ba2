//! The search that both methods run, and the instruction sets that it runs on.

mod choice;

use std::sync::atomic::{AtomicBool, Ordering};

pub use choice::{Kernel, UnknownKernel, UnsupportedKernel};

use crate::CountError;
use crate::problem::attacks;

/// Calls `leaf` with the columns of each way to fill the (row, open squares) of `rows`.
pub(crate) fn search(
    rows: &[(usize, u64)],
    columns: u64,
    stop: &AtomicBool,
    leaf: &mut impl FnMut(u64),
) -> Result<(), CountError> {
    let Some((&(row, mut open), later)) = rows.split_first() else {
        leaf(columns);
        return Ok(());
    };
    if stop.load(Ordering::Relaxed) {
        return Err(CountError::Stopped);
    }
    let mut child = later.to_vec();
    while open != 0 {
        let column = open.trailing_zeros() as usize;
        open &= open - 1;
        for (to, &(other, squares)) in child.iter_mut().zip(later) {
            to.1 = squares & !attacks(column, row.abs_diff(other));
        }
        if child.iter().all(|&(_, squares)| squares != 0) {
            search(&child, columns | 1 << column, stop, leaf)?;
        }
    }
    Ok(())
}
