//! `count --white-rows`

use crate::support::Sandbox;

#[test]
fn the_count_is_that_of_the_listed_solutions_with_those_white_rows() {
    let sandbox = Sandbox::new();
    let white_rows = |solution: &str| -> u32 {
        let queens =
            solution.split(' ').map(|column| column.parse::<usize>().unwrap() - 1).enumerate();
        queens.filter(|(row, column)| (row + column) % 2 == 0).map(|(row, _)| 1 << row).sum()
    };
    for size in [9, 10] {
        let listed = sandbox.run(&format!("list {size} --format columns"));
        let masks: Vec<u32> = listed.ok().lines().map(white_rows).collect();
        for mask in masks.iter().step_by(60) {
            let expected = masks.iter().filter(|other| *other == mask).count().to_string();
            assert_eq!(sandbox.run(&format!("count {size} --white-rows {mask}")).ok(), expected);
            let json =
                sandbox.run(&format!("count {size} --white-rows {mask:#010x} --json")).json();
            assert_eq!((&json["count"], &json["partial"]), (&expected.into(), &true.into()));
        }
    }
}

#[test]
fn a_mask_that_is_probably_a_slip_is_pointed_out() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("8 --white-rows 00000011", "after 0x"),
        ("8 --white-rows 0000000f", "after 0x"),
        ("32 --white-rows 0x100000000", "up to 32 rows"),
        ("8 --white-rows 0x180", "has row 8"),
        ("33 --white-rows 1", "33"),
        ("8 --white-rows 3 --place a1", "empty board"),
        ("8 --white-rows 3 --method stars", "leave out"),
        ("8 --white-rows 3 --piece rook", "leave out"),
        ("8 --white-rows 3 --out ledger", "--out"),
        ("8 --white-rows 3 --unique", "--unique"),
    ] {
        sandbox.run(&format!("count {arguments}")).fails(2, cause);
    }
    let uneven = sandbox.run("count 8 --white-rows 5");
    assert!(uneven.ok() == "0" && uneven.stderr.contains("has 2 and 0"), "{uneven:?}");
    sandbox.run("count 32 --white-rows 0x3C3C3C3C --timeout 0s").fails(3, "Timed out");
}
