//! The search for heavily constrained boards: it branches on the row or column with the fewest
//! open squares, and backs up as soon as any has none.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Route;
use crate::bits::bits;
use crate::problem::{Problem, attacks, low_bits};

/// Columns are told apart up to this many open squares. Beyond it, a row is as good a choice.
const COLUMN_LEVELS: usize = 4;

/// Whether this search counts `problem` faster than the vector kernel does.
pub(crate) fn suits(problem: &Problem) -> bool {
    let undecided = || problem.rows().iter().map(|row| row.count_ones()).filter(|&open| open != 1);
    2 * undecided().sum::<u32>() < (undecided().count() as u32).pow(2)
}

/// The solutions of the board with these open squares in each row. `None` if stopped.
pub(crate) fn count(rows: &[u64], route: Route, stop: &AtomicBool) -> Option<u64> {
    let mut count = 0;
    let on_solution = |_: &[u8]| {
        count += 1;
        ControlFlow::Continue(())
    };
    let mut search = Search { stop, nodes: 0, columns: [0; Problem::MAX_SIZE], on_solution };
    let flow = match route {
        Route::Main => search.run(rows),
        // Rows win ties, so on a board turned on its side the search takes other branches.
        Route::Other => search.run(&turned(rows)),
    };
    flow.is_continue().then_some(count)
}

fn turned(rows: &[u64]) -> Vec<u64> {
    let column = |at| rows.iter().fold(0, |mask, row| mask << 1 | row >> at & 1);
    (0..rows.len()).map(column).collect()
}

#[derive(Clone, Copy, Default)]
struct Row {
    open: u64,
    index: usize,
}

/// Where the next queen must go.
enum Branch {
    /// The row at this place among those left.
    Row(usize),
    Column(usize),
}

/// The line with the fewest open squares. A row wins a tie, and the earlier of two rows does.
fn choose(rows: &[Row], free_columns: u64) -> Option<Branch> {
    let mut more_than = [0u64; COLUMN_LEVELS];
    let mut least = usize::MAX;
    for (place, row) in rows.iter().enumerate() {
        for level in (1..COLUMN_LEVELS).rev() {
            more_than[level] |= more_than[level - 1] & row.open;
        }
        more_than[0] |= row.open;
        least = least.min((row.open.count_ones() as usize) << 8 | place);
    }
    let (fewest, place) = (least >> 8, least & 0xff);
    if fewest == 0 || more_than[0] != free_columns {
        return None;
    }
    let mut scarce = (1..fewest.min(COLUMN_LEVELS)).map(|level| free_columns & !more_than[level]);
    Some(match scarce.find(|&columns| columns != 0) {
        Some(columns) => Branch::Column(columns.trailing_zeros() as usize),
        None => Branch::Row(place),
    })
}

struct Search<'a, F> {
    stop: &'a AtomicBool,
    nodes: u64,
    columns: [u8; Problem::MAX_SIZE],
    on_solution: F,
}

impl<F: FnMut(&[u8]) -> ControlFlow<()>> Search<'_, F> {
    fn run(&mut self, masks: &[u64]) -> ControlFlow<()> {
        let size = masks.len();
        let mut rows: Vec<Row> = (0..size).map(|index| Row { open: masks[index], index }).collect();
        // Central queens attack the most squares.
        rows.sort_by_key(|row| (2 * row.index + 1).abs_diff(size));
        self.descend(&rows, low_bits(size), &mut vec![Row::default(); size * size / 2])
    }

    fn descend(&mut self, rows: &[Row], free_columns: u64, spare: &mut [Row]) -> ControlFlow<()> {
        if rows.is_empty() {
            return (self.on_solution)(&self.columns);
        }
        let Some(branch) = choose(rows, free_columns) else { return ControlFlow::Continue(()) };
        if self.stop.load(Relaxed) {
            return ControlFlow::Break(());
        }
        let (others, spare) = spare.split_at_mut(rows.len() - 1);
        let mut try_square = |place: usize, column: usize| {
            let queen = rows[place].index;
            for (at, other) in others.iter_mut().enumerate() {
                let Row { open, index } = rows[at + usize::from(at >= place)];
                *other = Row { open: open & !attacks(column, index.abs_diff(queen)), index };
            }
            self.nodes += 1;
            self.columns[queen] = column as u8;
            self.descend(others, free_columns & !(1 << column), spare)
        };
        match branch {
            Branch::Row(place) => bits(rows[place].open).try_for_each(|at| try_square(place, at)),
            Branch::Column(column) => {
                let places =
                    rows.iter().rev().fold(0, |mask, row| mask << 1 | row.open >> column & 1);
                bits(places).try_for_each(|place| try_square(place, column))
            }
        }
    }
}
