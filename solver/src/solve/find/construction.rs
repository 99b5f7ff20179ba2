//! A solution of the empty board, without a search.

use crate::board::{Board, Piece, Square};

pub(super) fn solution(empty: &Board, piece: Piece) -> Option<Board> {
    let size = empty.size();
    let column = |row| match piece {
        Piece::Queen => queen_column(row, size),
        Piece::Rook => row,
    };
    let exists = piece == Piece::Rook || !matches!(size, 2 | 3);
    exists.then(|| empty.with_pieces((0..size).map(|row| Square::new(row, column(row)))))
}

/// Two staircases of knight's moves: the odd columns, then the even ones. Where N mod 6 is 2 or
/// 3 they would share a diagonal, and a few queens change places.
fn queen_column(row: usize, size: usize) -> usize {
    let (odds, evens) = (size / 2, size.div_ceil(2));
    match (row.checked_sub(odds), size % 6) {
        (None, 3) => 2 * ((row + 1) % odds) + 1,
        (None, _) => 2 * row + 1,
        (Some(step), 3) => 2 * ((step + 2) % evens),
        (Some(0), 2) => 2,
        (Some(1), 2) => 0,
        (Some(step), 2) if step == evens - 1 => 4,
        (Some(step), 2) => 2 * (step + 1),
        (Some(step), _) => 2 * step,
    }
}
