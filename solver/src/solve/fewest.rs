//! The search for heavily constrained boards: it branches on the row or column with the fewest
//! open squares, and backs up as soon as any has none.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::restarts::Attempt;
use crate::bits::{attacks, bits, low_bits};
use crate::board::Square;

/// Columns are told apart up to this many open squares. Beyond it, a row is as good a choice.
const COLUMN_LEVELS: usize = 4;

/// The solutions of the board with these open squares in each row. `None` if stopped.
pub(crate) fn count(rows: &[u64], stop: &AtomicBool) -> Option<u64> {
    let mut counting = Counting { stop, solutions: 0 };
    search(rows, &mut counting).is_continue().then_some(counting.solutions)
}

/// Breaks with the first solution in a random order, or without one when the attempt is over.
pub(super) fn first(rows: &[u64], attempt: &mut Attempt) -> ControlFlow<Option<Vec<Square>>> {
    search(rows, &mut Finding { attempt, columns: vec![0; rows.len()] })
}

/// What a search is for.
trait Goal {
    type End;

    /// Where, of 64 places, to start on a line's open squares.
    fn start(&mut self) -> u32;
    fn place(&mut self, row: usize, column: usize) -> ControlFlow<Self::End>;
    fn solved(&mut self) -> ControlFlow<Self::End>;
}

struct Counting<'a> {
    stop: &'a AtomicBool,
    solutions: u64,
}

impl Goal for Counting<'_> {
    type End = ();

    fn start(&mut self) -> u32 {
        0
    }

    fn place(&mut self, _: usize, _: usize) -> ControlFlow<()> {
        if self.stop.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn solved(&mut self) -> ControlFlow<()> {
        self.solutions += 1;
        ControlFlow::Continue(())
    }
}

struct Finding<'a, 'b> {
    attempt: &'a mut Attempt<'b>,
    columns: Vec<usize>,
}

impl Goal for Finding<'_, '_> {
    type End = Option<Vec<Square>>;

    fn start(&mut self) -> u32 {
        self.attempt.random.u32(..self.columns.len() as u32)
    }

    fn place(&mut self, row: usize, column: usize) -> ControlFlow<Self::End> {
        self.columns[row] = column;
        self.attempt.spend()
    }

    fn solved(&mut self) -> ControlFlow<Self::End> {
        let squares = self.columns.iter().enumerate().map(|(row, &at)| Square::new(row, at));
        ControlFlow::Break(Some(squares.collect()))
    }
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

fn search<G: Goal>(masks: &[u64], goal: &mut G) -> ControlFlow<G::End> {
    let size = masks.len();
    let mut rows: Vec<Row> = (0..size).map(|index| Row { open: masks[index], index }).collect();
    // Central queens attack the most squares.
    rows.sort_by_key(|row| (2 * row.index + 1).abs_diff(size));
    descend(&rows, low_bits(size), &mut vec![Row::default(); size * size / 2], goal)
}

/// Fills `rows`. The rows of the boards below this one are kept in `spare`.
fn descend<G: Goal>(
    rows: &[Row],
    free_columns: u64,
    spare: &mut [Row],
    goal: &mut G,
) -> ControlFlow<G::End> {
    if rows.is_empty() {
        return goal.solved();
    }
    let Some(branch) = choose(rows, free_columns) else { return ControlFlow::Continue(()) };
    let options = match branch {
        Branch::Row(place) => rows[place].open,
        Branch::Column(at) => rows.iter().rev().fold(0, |mask, row| mask << 1 | row.open >> at & 1),
    };
    let (others, spare) = spare.split_at_mut(rows.len() - 1);
    let start = goal.start();
    for option in bits(options.rotate_right(start)).map(|bit| (bit + start as usize) % 64) {
        let (place, column) = match branch {
            Branch::Row(place) => (place, option),
            Branch::Column(column) => (option, column),
        };
        let queen = rows[place].index;
        goal.place(queen, column)?;
        for (at, other) in others.iter_mut().enumerate() {
            let Row { open, index } = rows[at + usize::from(at >= place)];
            *other = Row { open: open & !attacks(column, index.abs_diff(queen)), index };
        }
        descend(others, free_columns & !(1 << column), spare, goal)?;
    }
    ControlFlow::Continue(())
}

#[test]
fn a_stopped_count_gives_no_number() {
    assert_eq!(count(&[low_bits(40); 40], &AtomicBool::new(true)), None);
}
