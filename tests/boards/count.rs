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
        found.exits(0).split_whitespace().enumerate().filter(|(row, _)| row % 7 > 1).collect();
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

#[test]
fn a_range_gives_a_line_for_each_size() {
    assert_eq!(count("0-8"), "0 1\n1 1\n2 0\n3 0\n4 2\n5 10\n6 4\n7 40\n8 92");
    assert_eq!(count("7-8 --unique"), "7 6\n8 12");
    assert_eq!(count("3-4 --piece rook"), "3 6\n4 24");
    assert_eq!(count("8-8"), "8 92");
    let object = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
    let lines = count("5-6 --json");
    let seen = lines.lines().map(object).map(|it| format!("{} {}", it["n"], it["count"]));
    assert_eq!(seen.collect::<Vec<_>>(), [r#"5 "10""#, r#"6 "4""#]);
    assert!(queens("count 4-30 --timeout 2s").says("Timed out").exits(3).starts_with("4 2\n"));
    for (arguments, cause) in [
        ("count 9-8", "reversed"),
        ("count 8..9", "written 8-9"),
        ("count 8-9 --units 0..5", "for a single count"),
        ("count 8-9 --board -", "leave the range out"),
        ("find 8-9", "only `queens count` takes a range"),
    ] {
        queens(arguments).is_refused(cause);
    }
}

#[test]
fn each_board_of_a_file_gets_a_line() {
    let boards = "8x8: a8\n8x8: b4 d5\n\n4x4:\n";
    assert_eq!(piped(boards, "count --board -").exits(0), "4\n2\n2\n");
    assert_eq!(piped(boards, "count --board - --piece rook").exits(0), "5040\n720\n24\n");
    let lines = piped(boards, "count --board - --json");
    let last: serde_json::Value =
        serde_json::from_str(lines.exits(0).lines().nth(2).unwrap()).unwrap();
    assert_eq!([&last["board"], &last["line"], &last["n"]], [3, 4, 4]);
    piped(boards, "count --board - --units 0..1").is_refused("for a single count");
}

#[test]
fn a_count_says_how_its_board_was_read() {
    let counted =
        |text, words: &str| piped(text, "count --board -").says(words).exits(0).to_owned();
    let how = "read as a board 8 wide, with 2 queens (numbered from 0) and 0 blocked squares.";
    assert_eq!(counted("n = 8\n{0: 0, 1: 4}", how), "1\n");
    assert_eq!(counted("n = 8\nqueen(1,1).", "1 queen (numbered from 1)"), "4\n");
    assert_eq!(counted("n = 8\nblocks = [[1,1]]", "1 blocked square (numbered from 1)"), "88\n");
    assert_eq!(piped("queen(1,1).", "count 8 --board - --base 0").says("from 0").exits(0), "16\n");
    piped("n = 8\nobstacles = [[0,0],[1,4]]", "count --board -").is_refused("`blocks =`");
}

#[test]
fn symmetric_counts_are_the_published_ones() {
    // OEIS A032522 and A033148.
    assert_eq!(count("8 --symmetry half-turn"), "4");
    assert_eq!(count("12-13 --symmetry half-turn"), "12 80\n13 136");
    assert_eq!(count("12 --symmetry quarter-turn"), "8");
    queens("count 8 --symmetry half-turn --place a1").is_refused("empty boards only");
    queens("count 8 --symmetry half-turn --piece rook").is_refused("for queens");
    queens("count 8 --symmetry half-turn --workers 2").is_refused("in one step");
}
