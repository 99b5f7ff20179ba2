//! Computes prefix units, by whichever of two searches suits the board.

use std::sync::atomic::AtomicBool;

use super::complete::{self, Complete};
use super::units::Prefixes;
use crate::bits::{attacks, bits};
use crate::board::Problem;
use crate::count::method::{Engine, KnownCount};
use crate::count::self_test::EIGHT_QUEENS;
use crate::count::{CountError, Kernel, Plan, Route, Sample, UnsupportedKernel};
use crate::solve::fewest;

/// The open squares of all N rows. A placed queen is a row with one.
type Rows = Vec<u64>;

/// How many partial boards a sample keeps on its way down. More of them steady its weight.
const SAMPLED_BOARDS: usize = 64;

pub(super) struct Prefix {
    search: Box<dyn Complete>,
}

impl Engine for Prefix {
    fn values(
        &mut self,
        plan: &Plan,
        route: Route,
        ids: &[u64],
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        let (problem, prefixes) = (plan.problem(), prefixes_of(plan));
        let boards: Vec<Rows> = ids.iter().map(|&id| board_of(problem, prefixes, id)).collect();
        let counts = self.completions(problem, boards, route, stop)?;
        let weigh = |(count, &id): (u64, _)| count.checked_mul(prefixes.weight(id));
        counts.into_iter().zip(ids).map(weigh).collect::<Option<_>>().ok_or(CountError::Overflow)
    }

    /// Goes down the search tree a row at a time with a random few of each level's boards, until those
    /// are 1/`thinning` of their level, and completes them.
    fn sample(
        &mut self,
        plan: &Plan,
        route: Route,
        id: u64,
        thinning: f64,
        seed: u64,
        stop: &AtomicBool,
    ) -> Result<Sample, CountError> {
        let (problem, prefixes) = (plan.problem(), prefixes_of(plan));
        let mut random = fastrand::Rng::with_seed(seed);
        let mut boards = vec![board_of(problem, prefixes, id)];
        let mut weight = 1.0;
        for row in row_order(problem.size(), &boards, route) {
            let mut moves: Vec<(&Rows, usize)> = Vec::new();
            for board in &boards {
                moves.extend(bits(board[row]).map(|column| (board, column)));
            }
            let enough = (moves.len() as f64 * weight / thinning).ceil() as usize;
            if enough >= moves.len() {
                break;
            }
            let kept = enough.max(SAMPLED_BOARDS).min(moves.len());
            weight *= moves.len() as f64 / kept as f64;
            let chosen = random.choose_multiple(moves, kept).into_iter();
            boards =
                chosen.map(|(board, column)| with_queen(board.clone(), (row, column))).collect();
            if kept == enough {
                break;
            }
        }
        let counts = self.completions(problem, boards, route, stop)?;
        let value = counts.into_iter().try_fold(0, u64::checked_add).ok_or(CountError::Overflow)?;
        Sample { value, weight }.times(prefixes.weight(id))
    }

    /// The 8×8 board in the corner of wider ones, which take wider lanes.
    fn known_counts(&mut self) -> Vec<KnownCount> {
        let count = |size: usize| {
            let (order, boards) = ([3, 4, 2, 5, 1, 6, 0, 7], [vec![0xFF << (size - 8); size]]);
            let counts = self.search.complete(&order, &boards, &AtomicBool::new(false));
            let counted = counts.map(|counts| counts[0]);
            KnownCount { case: format!("{size}-bit lanes"), expected: EIGHT_QUEENS, counted }
        };
        [32, 64].map(count).into()
    }
}

impl Prefix {
    pub(super) fn new(kernel: Kernel) -> Result<Self, UnsupportedKernel> {
        Ok(Self { search: complete::on(kernel)? })
    }

    /// The number of solutions of each of these boards, which all come from `problem`.
    fn completions(
        &mut self,
        problem: &Problem,
        boards: Vec<Rows>,
        route: Route,
        stop: &AtomicBool,
    ) -> Result<Vec<u64>, CountError> {
        CountError::check(stop)?;
        if problem.is_ruled_out() {
            return Ok(vec![0; boards.len()]);
        }
        if is_crowded(problem) {
            let count = |board: &Rows| match route {
                Route::Main => fewest::count(board, stop),
                // Rows win ties, so on a board turned on its side the search takes other branches.
                Route::Other => fewest::count(&turned(board), stop),
            };
            return boards.iter().map(count).collect::<Option<_>>().ok_or(CountError::Stopped);
        }
        let order = row_order(problem.size(), &boards, route);
        let decided: Vec<usize> = (0..problem.size()).filter(|row| !order.contains(row)).collect();
        let place = |board: Rows, &row: &usize| match bits(board[row]).next() {
            Some(column) => with_queen(board, (row, column)),
            None => vec![0; board.len()],
        };
        let boards: Vec<Rows> =
            boards.into_iter().map(|board| decided.iter().fold(board, place)).collect();
        if order.is_empty() {
            return Ok(boards.iter().map(|board| u64::from(!board.contains(&0))).collect());
        }
        self.search.complete(&order, &boards, stop)
    }
}

fn prefixes_of(plan: &Plan) -> &Prefixes {
    plan.cut().expect("an engine gets only its own method's plans")
}

/// Whether the fewest-options search counts `problem` faster than the vector kernel does.
///
/// With AVX-512 they draw level where 3/7 of the squares still in play are open. At 1/5 that search
/// is tens of times faster, and at 4/5 ten times slower.
pub(super) fn is_crowded(problem: &Problem) -> bool {
    let undecided = || problem.rows().iter().map(|row| row.count_ones()).filter(|&open| open != 1);
    7 * undecided().sum::<u32>() < 3 * (undecided().count() as u32).pow(2)
}

/// The board after a quarter turn.
pub(super) fn turned(rows: &[u64]) -> Vec<u64> {
    let column = |at| rows.iter().fold(0, |mask, row| mask << 1 | row >> at & 1);
    (0..rows.len()).map(column).collect()
}

/// The rows that any of `boards` leaves undecided, in the order in which to fill them.
fn row_order(size: usize, boards: &[Rows], route: Route) -> Vec<usize> {
    let undecided = |&row: &usize| boards.iter().any(|board| board[row].count_ones() > 1);
    let mut rows: Vec<usize> = (0..size).filter(undecided).collect();
    rows.sort_by_key(|row| (2 * row + 1).abs_diff(size));
    if route == Route::Other {
        rows.chunks_mut(2).for_each(<[usize]>::reverse);
    }
    rows
}

fn board_of(problem: &Problem, prefixes: &Prefixes, id: u64) -> Rows {
    prefixes.queens(id).fold(problem.rows().to_vec(), with_queen)
}

fn with_queen(mut board: Rows, (row, column): (usize, usize)) -> Rows {
    for (other, open) in board.iter_mut().enumerate() {
        *open &= if other == row { 1 << column } else { !attacks(column, row.abs_diff(other)) };
    }
    board
}
