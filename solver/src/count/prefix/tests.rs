use proptest::prelude::*;

use super::complete;
use super::engine::{is_crowded, turned};
use crate::board::oracle::{boards, seeded, solutions};
use crate::count::oracle::place;
use crate::count::tests::{GO_ON, PUBLISHED, ROUTES, assert_values, counters, ids, prefix, total};
use crate::solve::fewest;
use crate::{Board, Counter, Kernel, Piece, Plan, Problem, Route, Square};

/// The ways to fill these rows of `board`.
fn completions(board: &[u64], rows: &[usize]) -> u64 {
    let mut rows: Vec<(usize, u64)> = rows.iter().map(|&row| (row, board[row])).collect();
    rows.sort_by_key(|(_, open)| open.count_ones());
    let mut ways = 0;
    place(&rows, &mut Vec::new(), &mut |_| ways += 1);
    ways
}

fn prefix_value(plan: &Plan, id: u64) -> u64 {
    let (size, queens) = (plan.problem().size(), plan.queens(id));
    let mut board = plan.problem().rows().to_vec();
    queens.iter().for_each(|&(row, column)| board[row] &= 1 << column);
    let solutions = completions(&board, &Vec::from_iter(0..size));
    let is_own_image = queens.iter().all(|&(_, column)| 2 * column + 1 == size);
    if plan.problem().is_constrained() || is_own_image { solutions } else { 2 * solutions }
}

#[test]
fn prefixes_of_any_length_give_the_published_counts() {
    for mut counter in counters() {
        for (size, &expected) in PUBLISHED[..=12].iter().enumerate() {
            for rows in 0..=size.min(6) {
                let count = total(&mut counter, &prefix(size, rows), Route::Main);
                assert_eq!(count, expected, "{counter:?}, N = {size}, {rows} rows");
            }
        }
    }
}

#[test]
fn prefix_units_have_the_values_of_the_oracle() {
    for (size, rows, units) in [(5, 5, 9), (9, 1, 9), (10, 3, 999), (16, 6, 40), (17, 7, 40)] {
        let plan = prefix(size, rows);
        assert_values(counters(), &plan, units, |id| prefix_value(&plan, id));
    }
}

/// The vector search is called directly, since a plan would give these boards to another search.
#[test]
fn boards_of_every_width_are_completed_as_the_oracle_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for size in [13, 16, 17, 31, 32, 33, 63, 64] {
        // Twelve rows far apart, which must share twelve columns far apart.
        let mut spread = || [random.choose_multiple(1..size - 1, 10), vec![0, size - 1]].concat();
        let (order, columns) = (spread(), spread());
        let mut board = vec![0; size];
        for &row in &order {
            board[row] = columns.iter().filter(|_| random.u8(..5) < 3).map(|&at| 1 << at).sum();
        }
        let expected = completions(&board, &order);
        assert!(expected > 0, "seed 1, N = {size}");
        for kernel in Kernel::available() {
            let counts = complete::on(kernel).unwrap().complete(
                &order,
                &[board.clone(), vec![0; size]],
                &GO_ON,
            );
            assert_eq!(counts.unwrap(), [expected, 0], "seed 1, {kernel}, N = {size}");
        }
    }
}

#[test]
fn placed_queens_and_blocked_squares_count_as_in_the_oracle() {
    let mut random = fastrand::Rng::with_seed(2);
    for size in 1..=11 {
        for placed in 0..4 {
            let mut rows: Vec<u64> = (0..size).map(|_| random.u64(..) | random.u64(..)).collect();
            (0..placed).for_each(|_| rows[random.usize(..size)] = 1 << random.usize(..size));
            let plan = Plan::prefix(Problem::from_rows(rows).unwrap(), None).unwrap();
            assert_values(counters(), &plan, 99, |id| prefix_value(&plan, id));
        }
    }
}

#[test]
fn more_boards_than_a_tag_can_number_keep_their_own_values() {
    let plan = prefix(13, 7);
    assert!(ids(&plan).count() > 1 << 16);
    let mut counter = Counter::new(Kernel::best()).unwrap();
    let ids: Vec<u64> = ids(&plan).take(70_000).collect();
    let values = counter.values(&plan, Route::Main, &ids, &GO_ON).unwrap();
    assert_eq!(
        values[66_000..],
        counter.values(&plan, Route::Main, &ids[66_000..], &GO_ON).unwrap()
    );
    assert!(values[66_000..].iter().any(|&value| value > 0));
}

/// Checks the fewest-options search by itself, and then whichever search each counter picks.
fn assert_counts(board: &Board, expected: u64) {
    let plan = Plan::new(board.problem().unwrap()).unwrap();
    for rows in [plan.problem().rows(), &turned(plan.problem().rows())] {
        assert_eq!(fewest::count(rows, &GO_ON), Some(expected), "seed 1");
    }
    for mut counter in counters() {
        for route in ROUTES {
            assert_eq!(total(&mut counter, &plan, route), expected, "seed 1, {route}, {counter:?}");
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
            Board::new(size).unwrap().find(Piece::Queen, &GO_ON).unwrap().solution.unwrap();
        let mut queens: Vec<Square> = solution.pieces().collect();
        for left in [3, 6, 9, 12, 15] {
            random.shuffle(&mut queens);
            let mut board = Board::new(size).unwrap();
            board.place(queens[left..].iter().copied()).unwrap();
            suited[usize::from(is_crowded(&board.problem().unwrap()))] += 1;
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
