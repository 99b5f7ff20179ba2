//! `count` on constrained boards, with rooks, and up to symmetry.

use crate::{piped, queens};

fn count(arguments: &str) -> String {
    queens(&format!("count {arguments}")).exits(0).trim_end().to_owned()
}

#[test]
fn naucks_problem_of_1850_has_two_completions() {
    assert_eq!(count("8 --place b4,d5"), "2");
    let instance = "letting n = 8\nletting init = [[3, 1], [4, 3]]\n";
    assert_eq!(piped(instance, "count --board -").exits(0), "2\n");
    assert_eq!(piped(instance, "count --board - --workers 2").exits(0), "2\n");
}

#[test]
fn counts_by_the_top_queen_are_the_published_ones() {
    // OEIS A059963: the left half of each row.
    let published: [(usize, &[u32]); 3] =
        [(5, &[2, 2, 2]), (8, &[4, 8, 16, 18]), (12, &[500, 806, 1165, 1359, 1631, 1639])];
    for (size, counts) in published {
        for (file, expected) in ('a'..).zip(counts) {
            assert_eq!(count(&format!("{size} --place {file}{size}")), expected.to_string());
        }
    }
}

#[test]
fn a_wide_board_has_as_many_completions_as_are_listed() {
    let found = queens("find 64 --block a1 --format squares");
    let kept: Vec<_> =
        found.exits(0).split_whitespace().enumerate().filter(|(row, _)| row % 3 > 0).collect();
    let board =
        format!("64 --place {}", kept.iter().map(|(_, name)| *name).collect::<Vec<_>>().join(","));
    let listed = queens(&format!("list {board} --format columns"));
    assert_eq!(count(&board), listed.exits(0).lines().count().to_string());
    queens("count 65 --place a1").is_refused("64");
}

#[test]
fn queens_in_conflict_give_zero_and_are_named() {
    assert_eq!(queens("count 8 --place a1,h8").says("minor diagonal: h8, a1").exits(0), "0\n");
    assert_eq!(queens("count 8 --place a1,b1").says("row 1: a1, b1").exits(0), "0\n");
    assert_eq!(queens("count 8 --place a1 --block a1").says("blocked square: a1").exits(0), "0\n");
    assert_eq!(queens("count 8 --piece rook --place a1,a2").says("column a").exits(0), "0\n");
    queens("count 8 --place a9").is_refused("a9 is off the 8×8 board");
}

#[test]
fn unique_counts_are_the_published_ones() {
    // OEIS A002562 and A000903.
    for (size, unique) in [(0, 1), (1, 1), (2, 0), (4, 1), (5, 2), (8, 12), (12, 1787), (13, 9233)]
    {
        assert_eq!(count(&format!("{size} --unique")), unique.to_string());
    }
    assert_eq!(count("23 --piece rook --unique"), "3231502093185301751456");
    queens("count 8 --unique --block a1").is_refused("empty board");
    queens("count 8 --unique --block a1 --piece rook").is_refused("empty board");
}

#[test]
fn rooks_are_counted_exactly_within_their_limits() {
    assert_eq!(count("0 --piece rook"), "1");
    assert_eq!(count("35 --piece rook"), "10333147966386144929666651337523200000000");
    assert_eq!(count("8 --piece rook --place a1,b2"), "720");
    assert_eq!(count("4 --piece rook --block a1,b2,c3,d4"), "9");
    queens("count 100001 --piece rook").is_refused("the limit is 100000");
    queens("count 33 --piece rook --block a1").is_refused("the limit is 32");
    assert_eq!(queens("count 32 --piece rook --block a1 --timeout 10ms").exits(3), "");
}
