use proptest::prelude::*;

use super::*;
use crate::board::Line;
use crate::board::oracle::{boards, columns, pieces, seeded, solutions};

static GO: AtomicBool = AtomicBool::new(false);

fn assert_completes(board: &Board) {
    let solution = board.find(Piece::Queen, &GO).unwrap().solution.unwrap();
    assert!(solution.is_solution(Piece::Queen), "N = {}", board.size());
    assert!(board.pieces().all(|square| solution.has_piece(square) && !board.is_blocked(square)));
}

#[test]
fn consecutive_seeds_take_every_solution_of_a_small_board_once() {
    let find = |size, seed| {
        Board::new(size).unwrap().find_seeded(Piece::Queen, seed, &GO).unwrap().solution.unwrap()
    };
    let found: std::collections::HashSet<_> = (1000..1092).map(|seed| find(8, seed)).collect();
    assert_eq!(found.len(), 92);
    assert_eq!(find(13, 5), find(13, 5 + 73_712));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_solution_is_found_exactly_where_there_is_one(board in boards(0..=7), piece in pieces()) {
        let all = solutions(&board, piece);
        match board.find(piece, &GO).unwrap().solution {
            Some(solution) => prop_assert!(all.contains(&columns(&solution)), "seed 1"),
            None => prop_assert!(all.is_empty(), "seed 1"),
        }
    }

    #[test]
    fn the_searches_for_wide_boards_agree_with_brute_force(board in boards(1..=10)) {
        if !board.has_conflict(Piece::Queen) {
            let all = solutions(&board, Piece::Queen);
            let complete = wide::complete(&board, 0, &GO, &mut 0).unwrap();
            prop_assert_eq!(complete.is_some(), !all.is_empty(), "seed 1");
            let repaired = complete.as_ref().and_then(|_| repair::complete(&board, 0, &GO, &mut 0).unwrap());
            for added in complete.into_iter().chain(repaired) {
                prop_assert!(all.contains(&columns(&board.with_pieces(added.into_iter()))), "seed 1");
            }
        }
    }
}

#[test]
fn every_empty_board_but_two_has_a_solution() {
    for size in (0..2).chain(4..400) {
        assert_completes(&Board::new(size).unwrap());
    }
    for size in [2, 3] {
        assert_eq!(Board::new(size).unwrap().find(Piece::Queen, &GO).unwrap().solution, None);
    }
}

#[test]
fn boards_with_random_queens_are_completed() {
    let mut random = fastrand::Rng::with_seed(1);
    for (size, queens) in [(40, 4), (64, 10), (65, 10), (200, 20), (200, 140), (50_000, 50)] {
        let mut board = Board::new(size).unwrap();
        while board.pieces().len() < queens {
            let square = Square::new(random.usize(..size), random.usize(..size));
            if !board.pieces().any(|queen| Piece::Queen.attacks(queen, square)) {
                board.place([square]).unwrap();
            }
        }
        assert_completes(&board);
    }
}

#[test]
fn rows_that_share_too_few_columns_are_seen_at_once() {
    for size in [60, 100] {
        let mut board = Board::new(size).unwrap();
        board
            .block((0..30).flat_map(|row| (29..size).map(move |at| Square::new(row, at))))
            .unwrap();
        assert_eq!(board.find(Piece::Queen, &GO).unwrap().solution, None);
    }
}

#[test]
fn a_search_that_is_stopped_or_too_large_claims_nothing() {
    for (size, piece) in [(30, Piece::Queen), (100, Piece::Queen), (30, Piece::Rook)] {
        let mut board = Board::new(size).unwrap();
        board.block_line(Line::MajorDiagonal(0));
        assert_eq!(board.find(piece, &AtomicBool::new(true)), Err(BoardError::Stopped));
    }
    let mut board = Board::new(2001).unwrap();
    board.block_line(Line::Row(0));
    assert!(matches!(board.find(Piece::Queen, &GO), Err(BoardError::TooLarge { most: 2000, .. })));
}
