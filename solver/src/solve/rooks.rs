//! Counts of rooks, by formula.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use num_bigint::BigUint;

use super::matching::matching;
use crate::board::{Board, BoardError, Piece, Square, check_size};

/// 100,000! has 456,574 digits.
const MAX_SIZE: usize = 100_000;

/// Ryser's formula takes 2^N steps, and 32! fits 128 bits.
const MAX_PERMANENT: usize = 32;

/// The ways to complete `board` with rooks.
pub(crate) fn count(board: &Board, stop: &AtomicBool) -> Result<BigUint, BoardError> {
    check_size(board.size(), MAX_SIZE, "to count rooks on")?;
    if board.has_conflict(Piece::Rook) {
        return Ok(BigUint::ZERO);
    }
    let (rows, columns) = board.free_rows_and_columns();
    if !board.has_blocks() {
        return Ok(factorial(rows.len()));
    }
    let task = "to count rooks on with blocked squares (rows with a placed rook aside)";
    check_size(rows.len(), MAX_PERMANENT, task)?;
    let is_open = |row: usize, at: usize| !board.is_blocked(Square::new(rows[row], columns[at]));
    if matching(rows.len(), is_open, stop)?.is_none() {
        return Ok(BigUint::ZERO);
    }
    let cells = |&column: &usize| {
        std::array::from_fn(|at| {
            rows.get(at).is_some_and(|&row| !board.is_blocked(Square::new(row, column))).into()
        })
    };
    permanent(&columns.iter().map(cells).collect::<Vec<_>>(), stop).map(BigUint::from)
}

/// The ways to place rooks on an empty board, up to rotation and reflection. N is at most 100,000.
///
/// ```
/// use std::sync::atomic::AtomicBool;
///
/// assert_eq!(queens_solver::unique_rooks(8, &AtomicBool::new(false))?, 5282u32.into());
/// # Ok::<(), queens_solver::BoardError>(())
/// ```
pub fn unique_rooks(size: usize, stop: &AtomicBool) -> Result<BigUint, BoardError> {
    check_size(size, MAX_SIZE, "to count rooks on")?;
    if size < 2 {
        return Ok(1u8.into());
    }
    // Burnside's lemma. A reflection in a diagonal fixes the involutions, and the others nothing.
    let (pairs, fours) = (size / 2, size / 4);
    let half_turn = factorial(pairs) << pairs;
    let quarter_turn = if size % 4 < 2 { product(fours + 1..2 * fours + 1) } else { BigUint::ZERO };
    Ok((factorial(size) + half_turn + (quarter_turn + involutions(size, stop)?) * 2u8) / 8u8)
}

fn factorial(of: usize) -> BigUint {
    product(1..of + 1)
}

/// Multiplies by halves, which keeps the factors of like size.
fn product(factors: Range<usize>) -> BigUint {
    if factors.len() <= 16 {
        return factors.product();
    }
    let middle = factors.start.midpoint(factors.end);
    product(factors.start..middle) * product(middle..factors.end)
}

/// The permutations that are their own inverse: the last item stays, or swaps with another.
fn involutions(size: usize, stop: &AtomicBool) -> Result<BigUint, BoardError> {
    let (mut before, mut now) = (BigUint::from(1u8), BigUint::from(1u8));
    for others in 1..size {
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        before = before * others + &now;
        std::mem::swap(&mut before, &mut now);
    }
    Ok(now)
}

/// Ryser's formula, over the sets of columns in Gray-code order.
///
/// The terms overflow, but the result does not, so arithmetic modulo 2^128 is exact.
fn permanent(columns: &[[u8; MAX_PERMANENT]], stop: &AtomicBool) -> Result<u128, BoardError> {
    let size = columns.len();
    // Rows beyond the matrix stay at 1, and leave each product as it is.
    let mut sums: [u8; MAX_PERMANENT] = std::array::from_fn(|row| (row >= size).into());
    let mut total = u128::from(size == 0);
    for step in 1..1u64 << size {
        if stop.load(Relaxed) {
            return Err(BoardError::Stopped);
        }
        let column = step.trailing_zeros();
        let joins = (step ^ step >> 1) >> column & 1 == 1;
        for (sum, cell) in sums.iter_mut().zip(&columns[column as usize]) {
            *sum = if joins { *sum + cell } else { *sum - cell };
        }
        let parts = sums.chunks(8).map(|sums| sums.iter().map(|&sum| u64::from(sum)).product());
        // The signs alternate, and the last term's is put right below.
        total =
            parts.fold(1u128, |all, part: u64| all.wrapping_mul(part.into())).wrapping_sub(total);
    }
    // The last set has one column, and its term has the sign of (-1)^(size - 1).
    Ok(if size > 0 && size.is_multiple_of(2) { total.wrapping_neg() } else { total })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::Line;

    static GO: AtomicBool = AtomicBool::new(false);

    #[test]
    fn unique_counts_are_the_published_ones() {
        // OEIS A000903, from N = 1.
        let published = "1 1 2 7 23 115 694 5282 46066 456454 4999004 59916028 778525516 \
            10897964660 163461964024 2615361578344 44460982752488 800296985768776 \
            15205638776753680 304112757426239984 6386367801916347184 \
            140500091137140820528 3231502093185301751456";
        for (size, expected) in (1..).zip(published.split_whitespace()) {
            assert_eq!(unique_rooks(size, &GO).unwrap().to_string(), expected, "N = {size}");
        }
    }

    #[test]
    fn a_blocked_long_diagonal_leaves_the_derangements() {
        let mut derangements = 1i128;
        for size in 1..=22 {
            derangements = derangements * size as i128 + if size % 2 == 0 { 1 } else { -1 };
            let mut board = Board::new(size).unwrap();
            board.block_line(Line::MajorDiagonal(0));
            assert_eq!(count(&board, &GO).unwrap().to_string(), derangements.to_string());
        }
    }

    #[test]
    fn a_stopped_count_gives_no_number() {
        let mut board = Board::new(32).unwrap();
        board.block_line(Line::MajorDiagonal(0));
        assert_eq!(count(&board, &AtomicBool::new(true)), Err(BoardError::Stopped));
        assert_eq!(unique_rooks(100, &AtomicBool::new(true)), Err(BoardError::Stopped));
    }
}
