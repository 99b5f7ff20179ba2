use std::io::Read;
use std::process::{Command, Stdio};

use crate::{FORMATS, piped, queens};

#[test]
fn the_first_solutions_are_the_published_ones() {
    // OEIS A141843.
    for first in [
        "1",
        "2 4 1 3",
        "1 3 5 2 4",
        "2 4 6 1 3 5",
        "1 3 5 7 2 4 6",
        "1 5 8 6 3 7 2 4",
        "1 3 6 8 2 4 9 7 5",
        "1 3 6 8 10 5 9 2 4 7",
        "1 3 5 7 9 11 2 4 6 8 10",
        "1 3 5 8 10 12 6 11 2 7 9 4",
    ] {
        let size = first.split(' ').count();
        assert_eq!(
            queens(&format!("list {size} --limit 1 --format columns")).exits(0).trim(),
            first
        );
    }
}

#[test]
fn solutions_come_once_each_in_order() {
    let listed = queens("list 10 --format columns");
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect();
    let boards: Vec<Vec<u8>> = listed.exits(0).lines().map(numbers).collect();
    assert_eq!(boards.len(), 724);
    assert!(boards.is_sorted_by(|a, b| a < b));
}

#[test]
fn a_list_pipes_into_check_in_every_format() {
    for (board, piece, count) in [(8, "queen", 92), (2, "rook", 2), (3, "rook", 6), (4, "rook", 24)]
    {
        let formats = FORMATS.map(|format| format!("--format {format}"));
        for output in formats.iter().map(String::as_str).chain(["--json"]) {
            let listed = queens(&format!("list {board} --piece {piece} {output}"));
            let checked = piped(listed.exits(0), &format!("check - --piece {piece}"));
            assert_eq!(
                checked.exits(0),
                format!("All {count} boards are full solutions.\n"),
                "{output}"
            );
        }
    }
}

#[test]
fn unique_lists_are_as_long_as_published() {
    // OEIS A002562.
    for (size, count) in [(1, 1), (4, 1), (5, 2), (6, 1), (7, 6), (8, 12), (9, 46), (12, 1787)] {
        let listed = queens(&format!("list {size} --unique --format columns"));
        assert_eq!(listed.exits(0).lines().count(), count);
    }
    queens("list 8 --unique --place a1").is_refused("empty boards only");
}

#[test]
fn only_a_whole_list_has_a_count() {
    assert_eq!(queens("list 6 --json").json(0)["count"], "4");
    let cut = queens("list 6 --json --limit 2").json(0);
    assert_eq!((cut["solutions"].as_array().unwrap().len(), cut.get("count")), (2, None));
    assert_eq!(queens("list 3 --json").json(1)["count"], "0");
    assert_eq!(queens("list 3").says("no solution").exits(1), "");
}

#[test]
fn limits_are_refused() {
    queens("list 65").is_refused("the limit is 64");
    queens("list 9 --format svg").is_refused("--limit");
}

#[test]
fn a_closed_pipe_ends_an_endless_list_quietly() {
    for arguments in ["list 18", "list 18 --json", "tree 20 --trace --limit 100000000"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_queens"));
        command.args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // Past the first boards, which are written one by one.
        child.stdout.take().unwrap().read_exact(&mut vec![0; 300_000]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{arguments}");
    }
}

#[test]
fn a_list_that_times_out_is_exit_3_and_has_no_count() {
    let cut = queens("list 30 --timeout 50ms --json");
    assert_eq!(cut.says("Timed out").json(3).get("count"), None);
    assert_eq!(queens("list 6 --timeout 1h --json").json(0)["count"], "4");
}
