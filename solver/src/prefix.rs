//! The prefix method: a unit's value is the number of ways to complete its queens.

use std::sync::atomic::AtomicBool;

use crate::kernel::search;
use crate::plan::Prefixes;
use crate::problem::{Problem, attacks};
use crate::{CountError, Route, Sample};

/// The open squares of all N rows. A placed queen is a row with one.
type Rows = Vec<u64>;

/// How many partial boards a sample keeps on its way down. More of them steady its weight.
const SAMPLED_BOARDS: usize = 64;

pub(crate) fn values(
    problem: &Problem,
    prefixes: &Prefixes,
    route: Route,
    ids: &[u64],
    stop: &AtomicBool,
) -> Result<Vec<u64>, CountError> {
    let boards: Vec<Rows> = ids.iter().map(|&id| board_of(problem, prefixes, id)).collect();
    let counts = completions(problem, &boards, route, stop)?;
    let weigh = |(count, &id): (u64, _)| count.checked_mul(prefixes.weight(id));
    counts.into_iter().zip(ids).map(weigh).collect::<Option<_>>().ok_or(CountError::Overflow)
}

/// Goes down the search tree a row at a time with a random few of each level's boards, until those
/// are 1/`thinning` of their level, and completes them.
pub(crate) fn sample(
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
            moves.extend(columns(board[row]).map(|column| (board, column)));
        }
        let enough = (moves.len() as f64 * weight / thinning).ceil() as usize;
        if enough >= moves.len() {
            break;
        }
        let kept = enough.max(SAMPLED_BOARDS).min(moves.len());
        weight *= moves.len() as f64 / kept as f64;
        let chosen = random.choose_multiple(moves, kept).into_iter();
        boards = chosen.map(|(board, column)| with_queen(board.clone(), (row, column))).collect();
    }
    let counts = completions(problem, &boards, Route::Main, stop)?;
    let value = counts.into_iter().try_fold(0, u64::checked_add).ok_or(CountError::Overflow)?;
    Ok(Sample { value, weight })
}

/// The number of solutions of each of these boards, which all come from `problem`.
fn completions(
    problem: &Problem,
    boards: &[Rows],
    route: Route,
    stop: &AtomicBool,
) -> Result<Vec<u64>, CountError> {
    let order = row_order(problem.size(), boards, route);
    let complete = |board: &Rows| {
        let decided = (0..board.len()).filter(|row| !order.contains(row));
        let rows: Vec<_> =
            decided.chain(order.iter().copied()).map(|row| (row, board[row])).collect();
        let mut count = 0;
        search(&rows, 0, stop, &mut |_| count += 1)?;
        Ok(count)
    };
    boards.iter().map(complete).collect()
}

/// The rows that any of `boards` leaves undecided, in the order in which to fill them.
fn row_order(size: usize, boards: &[Rows], route: Route) -> Vec<usize> {
    let undecided = |&row: &usize| boards.iter().any(|board| board[row].count_ones() > 1);
    let mut rows: Vec<usize> = (0..size).filter(undecided).collect();
    if route == Route::Main {
        rows.sort_by_key(|row| (2 * row + 1).abs_diff(size));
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

fn columns(open: u64) -> impl Iterator<Item = usize> {
    (0..64).filter(move |column| open >> column & 1 == 1)
}
