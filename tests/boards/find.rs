use crate::{FORMATS, piped, queens};

#[test]
fn what_is_found_passes_the_check_in_every_format() {
    for size in [0, 1, 2, 4, 9, 14, 30] {
        for format in FORMATS {
            let piece = if size == 2 { "rook" } else { "queen" };
            let found = queens(&format!("find {size} --piece {piece} --format {format}"));
            let checked = piped(found.exits(0), &format!("check - --piece {piece}"));
            assert!(checked.exits(0).contains(&format!("a board {size} wide")), "{checked:?}");
        }
    }
}

#[test]
fn a_search_keeps_to_what_is_placed_and_blocked() {
    for size in [8, 64, 200] {
        for piece in ["queen", "rook"] {
            let instance = format!("--piece {piece} --place b4,d5 --block a1,h8,a{size}");
            let found = queens(&format!("find {size} {instance}"));
            piped(found.exits(0), &format!("check - {instance}")).exits(0);
        }
    }
}

#[test]
fn rooks_on_an_empty_board_take_the_diagonal() {
    assert_eq!(queens("find 3 --piece rook").exits(0), "R . .\n. R .\n. . R\n");
}

#[test]
fn no_solution_is_exit_1() {
    for arguments in ["find 2", "find 3", "find 4 --place a1", "find 2 --piece rook --block a1,a2"]
    {
        assert_eq!(queens(arguments).says("no solution").exits(1), "");
    }
    queens("find 8 --place a1,c3").says("minor diagonal: c3, a1").exits(1);
    queens("find 8 --place a1 --block a1").says("blocked square: a1").exits(1);
    assert_eq!(queens("find 3 --json").json(1)["found"], false);
}

#[test]
fn json_has_the_nodes_and_seconds_and_reads_back() {
    let found = queens("find 4 --block c4 --json");
    let json = found.json(0);
    assert_eq!(json["columns"], serde_json::json!([2, 4, 1, 3]));
    assert!(
        json["nodes"].as_str().unwrap().parse::<u64>().unwrap() >= 4 && json["seconds"].is_f64()
    );
    piped(found.out, "check -").exits(0);
    piped(queens("find 5 --piece rook --json").out, "check -").exits(0);
}

/// 70 queens need 70 minor diagonals. With 69 there is no solution, but a search cannot see why.
#[test]
fn a_search_that_times_out_is_exit_3() {
    let outer: Vec<_> = (0..35).chain(104..139).map(|sum| format!("[{sum}, 1]")).collect();
    let instance = format!("n = 70\ndiags = [{}]", outer.join(", "));
    assert_eq!(piped(instance, "find --board - --timeout 50ms").says("Timed out").exits(3), "");
}

#[test]
fn bad_arguments_are_refused_with_the_cause() {
    for (arguments, cause) in [
        ("find", "give N"),
        ("find abc", "whole number"),
        ("find -1", "negative"),
        ("find 99999999999999999999999", "too large"),
        ("find 100000001 --format columns", "the limit is 100000000"),
        ("find 10000000", "use the columns format"),
        ("find 10000001 --place a1 --format columns", "the limit is 10000000"),
        ("find 201 --format svg", "limit is 200"),
        ("find 8 --place i1", "i1 is off the 8×8 board"),
        ("find 8 --block a0", "--block: a0 is off"),
        ("find 8 --place 4b", "`4b` is not a square"),
        ("find --board no-such-file", "cannot read no-such-file"),
        ("find 8 --diagonals 3", "--board"),
    ] {
        queens(arguments).is_refused(cause);
    }
}

#[test]
fn each_seed_has_its_own_solution() {
    for board in ["5", "30", "100", "9 --piece rook", "20 --place b4 --block a1"] {
        let find = |seed| queens(&format!("find {board} --seed {seed} --format columns")).out;
        let found: std::collections::BTreeSet<_> = (0..10).map(find).collect();
        assert!(found.len() == 10 && found.contains(&find(3)), "{board}");
        piped(String::from_iter(found), &format!("check - --size {board}")).exits(0);
    }
    queens("find 3 --seed 1").says("no solution").exits(1);
}
