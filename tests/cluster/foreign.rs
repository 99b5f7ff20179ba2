//! What docs/ledger.md tells another program's author is enough to write a ledger that merges.
//!
//! The slots are dealt here from that page's words, with no help from the solver.

use std::collections::HashMap;
use std::fs;

use queens_solver::{Method, Plan, Problem};

use crate::support::{Process, Sandbox, published};

const PAGE: &str = include_str!("../../docs/ledger.md");

fn rank_of(slot: u64, ranks: u64) -> u64 {
    let bits = ranks.next_power_of_two().ilog2();
    let round = |value: u64, multiplier: &u64| {
        let value = (value + 1).wrapping_mul(*multiplier) % (1 << bits);
        value ^ value >> (bits / 2 + 1)
    };
    let multipliers = PAGE.split("`0x").skip(1).map(|rest| u64::from_str_radix(&rest[..16], 16));
    let multipliers = Vec::from_iter(multipliers.flatten());
    let step = |value: &u64| Some(multipliers.iter().fold(*value, round));
    std::iter::successors(step(&slot), step).find(|&value| value < ranks).unwrap()
}

fn reverse(set: u64, size: u64) -> u64 {
    (0..size).map(|line| (set >> line & 1) << (size - 1 - line)).sum()
}

/// Whether a set of lines among `all` is the least of its orbit under the mirrors.
fn is_least(set: u64, all: u64, size: u64) -> bool {
    let complement = if size.is_multiple_of(2) { all } else { 0 };
    [reverse(set, size), set ^ complement, reverse(set, size) ^ complement]
        .iter()
        .all(|&it| set <= it)
}

fn even_and_odd(set: u64) -> [u64; 2] {
    [0x5555_5555, 0xAAAA_AAAA].map(|lines| (set & lines).count_ones().into())
}

/// The unit of each rank, if it has one.
fn split_ranks(size: u64) -> Vec<Option<u64>> {
    let is_balanced = |&set: &u64| even_and_odd(set)[0] == even_and_odd(set)[1] + size % 2;
    let sets = (0..1 << (size - 1 + size % 2)).filter(is_balanced);
    sets.map(|set| is_least(set, (1 << size) - 1, size).then_some(set)).collect()
}

fn prefix_ranks(size: u64, rows: u32) -> Vec<Option<u64>> {
    let radices = Vec::from_iter(
        (0..rows.into()).map(|row| if row == 0 { size.div_ceil(2) } else { size - row }),
    );
    let unit = |rank: u64| {
        let mut columns: Vec<u64> = Vec::new();
        for (row, radix) in radices.iter().enumerate() {
            let digit = rank / radices[row + 1..].iter().product::<u64>() % radix;
            let is_safe = |&column: &u64| {
                let mut earlier = columns.iter().rev().zip(1..);
                earlier.all(|(&other, distance)| ![0, distance].contains(&column.abs_diff(other)))
            };
            columns.push((0..size).filter(is_safe).nth(digit as usize)?);
        }
        Some(columns.iter().fold(0, |id, column| id * size + column))
            .filter(|id| 2 * id < size.pow(rows))
    };
    (0..radices.iter().product()).map(unit).collect()
}

fn star_ranks(size: u64, rim: u64) -> Vec<Option<u64>> {
    let (half, odd, centre) = (size.div_ceil(2), size % 2, ((1 << (size - 2 * rim)) - 1) << rim);
    let even_lines = centre & 0x5555_5555;
    let key = |set: u64| {
        if odd == 1 { set & even_lines } else { (set & even_lines).min(!set & even_lines) }
    };
    let least_key = |set| key(set).min(key(reverse(set, size)));
    let is_unit = |id: &u64| {
        let rows = id >> half << rim;
        let columns: u64 = (0..half).map(|place| (id >> place & 1) << (2 * place)).sum();
        let ([even_rows, odd_rows], count) = (even_and_odd(rows), u64::from(columns.count_ones()));
        let has_weight = match odd {
            1 => columns <= reverse(columns, size) && least_key(columns) >= least_key(rows),
            _ => key(columns) >= least_key(rows),
        };
        is_least(rows, centre, size)
            && (even_rows..=even_rows + rim).contains(&count)
            && (odd_rows + odd..=odd_rows + odd + rim).contains(&count)
            && has_weight
    };
    (0..1 << (size - 2 * rim + half - 1 + odd)).map(|id| Some(id).filter(is_unit)).collect()
}

fn first_digits_of_sha256(sandbox: &Sandbox, text: &str) -> String {
    fs::write(sandbox.path("hashed"), text).unwrap();
    let mut command = sandbox.program("sha256sum");
    command.arg("hashed");
    Process::start(command).finish().ok()[..16].into()
}

#[test]
fn a_ledger_written_from_the_manual_merges() {
    for size in [10, 11] {
        for (method, flags, ranks) in [
            ("split", "--method split", split_ranks(size)),
            ("prefix rows=0,1,2", "--prefix-rows 3", prefix_ranks(size, 3)),
            ("stars rim=2", "--rim 2", star_ranks(size, 2)),
        ] {
            // The values are borrowed by their ids. How to compute one is for docs/method.md to say.
            let sandbox = Sandbox::new();
            sandbox.run(&format!("count {size} {flags} --out own")).ok();
            let own = fs::read_to_string(sandbox.path("own")).unwrap();
            let values = own.lines().filter_map(|line| line.strip_prefix("unit ")?.split_once(' '));
            let values: HashMap<&str, &str> = values.collect();

            let sealed = |block: String| {
                format!("{block}check {}\n", first_digits_of_sha256(&sandbox, &block))
            };
            let version = if method.starts_with("stars") { 2 } else { 1 };
            let plan = format!("version={version} n={size} method={method}");
            let fingerprint = first_digits_of_sha256(&sandbox, &plan);
            let mut text =
                sealed(format!("queens-ledger 1\nplan {plan}\nfingerprint {fingerprint}\n"));
            let slots = ranks.len() as u64;
            for start in (0..slots).step_by(512) {
                let batch = start..slots.min(start + 512);
                let mut block = format!("batch {batch:?} main 00000000000000ff 0\n");
                let ids = batch.filter_map(|slot| ranks[rank_of(slot, slots) as usize]);
                block.extend(ids.map(|id| format!("unit {id} {}\n", values[&*id.to_string()])));
                text += &sealed(block);
            }
            fs::write(sandbox.path("foreign"), text).unwrap();
            assert_eq!(sandbox.run("merge foreign").ok(), published(size as usize), "{plan}");
        }
    }
}

#[test]
fn the_manual_has_each_board_s_slots_and_units() {
    for size in 0..=32 {
        let row = PAGE.lines().find_map(|line| line.strip_prefix(&format!("| {size} |"))).unwrap();
        let mut cells = row.split('|').map(|cell| cell.trim().parse::<u64>().unwrap());
        for method in [Method::Split, Method::Prefix, Method::Stars] {
            let plan = Plan::by(method, Problem::empty(size).unwrap()).unwrap();
            let rim = plan.to_string().split_once("rim=").map(|(_, rim)| rim.parse().unwrap());
            if let Some(setting) = plan.prefix_rows().map(|rows| rows.len() as u64).or(rim) {
                assert_eq!(cells.next(), Some(setting), "the default of `{plan}`");
            }
            let (units, slots) = (cells.next().unwrap(), cells.next().unwrap());
            assert_eq!(slots, plan.slots(), "the slots of `{plan}`");
            // Listing a large plan takes a minute, but any stretch of its slots is a fair sample.
            let listed = slots.min(400_000);
            let expected = plan.units(0..listed).count() as u64 * slots / listed;
            let slack = if listed < slots { units / 30 } else { 0 };
            assert!(units.abs_diff(expected) <= slack, "`{plan}` has about {expected} units");
        }
    }
}
