//! For tests: random boards, and their solutions by brute force.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Board, Line, Piece, Square};

/// Failures print "seed 1".
pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub(crate) fn pieces() -> impl Strategy<Value = Piece> {
    prop_oneof![Just(Piece::Queen), Just(Piece::Rook)]
}

/// Boards with up to two pieces, which may clash, and from no blocked squares to most.
pub(crate) fn boards(sizes: RangeInclusive<usize>) -> impl Strategy<Value = Board> {
    (sizes, 0..3usize, 0..4usize, 0..5usize, any::<u64>()).prop_map(
        |(size, pieces, blocks, lines, seed)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut squares = |count: usize| -> Vec<Square> {
                let square = |_| Square::new(random.usize(..size), random.usize(..size));
                (0..count.min(size * size)).map(square).collect()
            };
            let mut board = Board::new(size).unwrap();
            board.place(squares(pieces)).unwrap();
            board.block(squares(blocks * size * size / 5)).unwrap();
            for (square, way) in
                squares(lines / 3 * 2).into_iter().zip(&Piece::Queen.directions()[2..])
            {
                board.block_line(way.line_through(square));
            }
            board
        },
    )
}

/// Every completion of `board`, as the column of each row, in lexicographic order.
pub(crate) fn solutions(board: &Board, piece: Piece) -> Vec<Vec<usize>> {
    let mut placements = vec![Vec::new()];
    for row in 0..board.size() {
        let fits = |earlier: &[usize], column: usize| {
            let clashes = |(r, &c): (usize, &usize)| {
                c == column || piece == Piece::Queen && c.abs_diff(column) == row - r
            };
            let mut given = board.pieces().filter(|&square| Line::Row(row).contains(square));
            given.all(|square| square.column == column)
                && !board.is_blocked(Square::new(row, column))
                && !earlier.iter().enumerate().any(clashes)
        };
        let extend = |earlier: &Vec<usize>| -> Vec<Vec<usize>> {
            let columns = (0..board.size()).filter(|&column| fits(earlier, column));
            columns.map(|column| [&earlier[..], &[column]].concat()).collect()
        };
        placements = placements.iter().flat_map(extend).collect();
    }
    placements
}

pub(crate) fn columns(board: &Board) -> Vec<usize> {
    board.pieces().map(|square| square.column).collect()
}
