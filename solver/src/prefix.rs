//! The prefix method: a unit's value is the number of ways to complete its queens.

use std::sync::atomic::AtomicBool;

use crate::bits::bits;
use crate::engine::Engine;
use crate::plan::Prefixes;
use crate::problem::{Problem, attacks};
use crate::{CountError, Route, Sample, fewest};

/// The open squares of all N rows. A placed queen is a row with one.
type Rows = Vec<u64>;

/// How many partial boards a sample keeps on its way down. More of them steady its weight.
const SAMPLED_BOARDS: usize = 64;

pub(crate) fn values(
    engine: &mut dyn Engine,
    problem: &Problem,
    prefixes: &Prefixes,
    route: Route,
    ids: &[u64],
    stop: &AtomicBool,
) -> Result<Vec<u64>, CountError> {
    let boards: Vec<Rows> = ids.iter().map(|&id| board_of(problem, prefixes, id)).collect();
    let counts = completions(engine, problem, boards, route, stop)?;
    let weigh = |(count, &id): (u64, _)| count.checked_mul(prefixes.weight(id));
    counts.into_iter().zip(ids).map(weigh).collect::<Option<_>>().ok_or(CountError::Overflow)
}

/// Goes down the search tree a row at a time with a random few of each level's boards, until those
/// are 1/`thinning` of their level, and completes them.
pub(crate) fn sample(
    engine: &mut dyn Engine,
    problem: &Problem,
    prefixes: &Prefixes,
    id: u64,
    thinning: f64,
    seed: u64,
    stop: &AtomicBool,
) -> Result<Sample, CountError> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut boards = vec![board_of(problem, prefixes, id)];
    let mut weight = 1.0;
    for row in row_order(problem.size(), &boards, Route::Main) {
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
        boards = chosen.map(|(board, column)| with_queen(board.clone(), (row, column))).collect();
        if kept == enough {
            break;
        }
    }
    let counts = completions(engine, problem, boards, Route::Main, stop)?;
    let value = counts.into_iter().try_fold(0, u64::checked_add).ok_or(CountError::Overflow)?;
    Ok(Sample { value, weight })
}

/// The number of solutions of each of these boards, which all come from `problem`.
fn completions(
    engine: &mut dyn Engine,
    problem: &Problem,
    boards: Vec<Rows>,
    route: Route,
    stop: &AtomicBool,
) -> Result<Vec<u64>, CountError> {
    CountError::check(stop)?;
    if fewest::suits(problem) {
        let count = |board: &Rows| fewest::count(board, route, stop).ok_or(CountError::Stopped);
        return boards.iter().map(count).collect();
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
    engine.complete(&order, &boards, stop)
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
