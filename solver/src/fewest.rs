//! The search for heavily constrained boards: it branches on the row or column with the fewest
//! open squares, and backs up as soon as any has none.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::Route;
use crate::bits::bits;
use crate::board::Square;
use crate::find::Attempt;
use crate::problem::{Problem, attacks, low_bits};

/// Columns are told apart up to this many open squares. Beyond it, a row is as good a choice.
const COLUMN_LEVELS: usize = 4;

/// Whether this search counts `problem` faster than the vector kernel does.
///
/// With AVX-512 they draw level where 3/7 of the squares still in play are open. At 1/5 this search
/// is tens of times faster, and at 4/5 ten times slower.
pub(crate) fn suits(problem: &Problem) -> bool {
    let undecided = || problem.rows().iter().map(|row| row.count_ones()).filter(|&open| open != 1);
    7 * undecided().sum::<u32>() < 3 * (undecided().count() as u32).pow(2)
}

/// The solutions of the board with these open squares in each row. `None` if stopped.
pub(crate) fn count(rows: &[u64], route: Route, stop: &AtomicBool) -> Option<u64> {
    let mut counting = Counting { stop, solutions: 0 };
    let flow = match route {
        Route::Main => search(rows, &mut counting),
        // Rows win ties, so on a board turned on its side the search takes other branches.
        Route::Other => search(&turned(rows), &mut counting),
    };
    flow.is_continue().then_some(counting.solutions)
}

/// Breaks with the first solution in a random order, or without one when the attempt is over.
pub(crate) fn first(rows: &[u64], attempt: &mut Attempt) -> ControlFlow<Option<Vec<Square>>> {
    search(rows, &mut Finding { attempt, columns: vec![0; rows.len()] })
}

fn turned(rows: &[u64]) -> Vec<u64> {
    let column = |at| rows.iter().fold(0, |mask, row| mask << 1 | row >> at & 1);
    (0..rows.len()).map(column).collect()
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::oracle::{boards, seeded, solutions};
    use crate::{Board, Counter, Kernel, Piece, Plan};

    static GO: AtomicBool = AtomicBool::new(false);

    /// Checks this search by itself, and then whichever search each back end's counter picks.
    fn assert_counts(board: &Board, expected: u64) {
        let plan = Plan::new(board.problem().unwrap()).unwrap();
        let ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
        for route in [Route::Main, Route::Other] {
            assert_eq!(count(plan.problem().rows(), route, &GO), Some(expected), "seed 1, {route}");
            for kernel in Kernel::available() {
                let values = Counter::new(kernel).unwrap().values(&plan, route, &ids, &GO).unwrap();
                assert_eq!(values.iter().sum::<u64>(), expected, "seed 1, {route}, {kernel}");
            }
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn both_searches_agree_with_brute_force(board in boards(0..=11)) {
            assert_counts(&board, solutions(&board, Piece::Queen).len() as u64);
        }
    }

    #[test]
    fn wide_boards_go_to_each_search_and_agree_with_the_list() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut suited = [0; 2];
        for size in [16, 17, 31, 32, 33, 48, 63, 64] {
            let solution =
                Board::new(size).unwrap().find(Piece::Queen, &GO).unwrap().solution.unwrap();
            let mut queens: Vec<Square> = solution.pieces().collect();
            for left in [3, 6, 9, 12, 15] {
                random.shuffle(&mut queens);
                let mut board = Board::new(size).unwrap();
                board.place(queens[left..].iter().copied()).unwrap();
                suited[usize::from(suits(&board.problem().unwrap()))] += 1;
                assert_counts(&board, board.solutions(Piece::Queen).unwrap().count() as u64);
            }
        }
        assert!(suited.iter().all(|&boards| boards >= 5), "seed 1: {suited:?}");
    }

    #[test]
    fn the_other_route_sees_the_board_on_its_side() {
        let rows = [0b0110, 0b1111, 0b1001, 0b1111];
        assert_eq!(turned(&turned(&turned(&turned(&rows)))), rows);
        assert_eq!(turned(&rows), [0b0111, 0b1101, 0b1101, 0b0111]);
    }

    #[test]
    fn a_stopped_count_gives_no_number() {
        assert_eq!(count(&[low_bits(40); 40], Route::Main, &AtomicBool::new(true)), None);
    }
}
