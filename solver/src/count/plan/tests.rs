use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::bits::{attacks, low_bits};

fn empty(size: usize) -> Problem {
    Problem::empty(size).unwrap()
}

fn sorted_ids(plan: &Plan) -> Vec<u64> {
    let mut ids: Vec<u64> = plan.units(0..plan.slots()).map(|unit| unit.id).collect();
    ids.sort_unstable();
    ids
}

/// The units by their definition, found by trying every id.
fn ids_by_definition(plan: &Plan) -> Vec<u64> {
    let size = plan.problem().size();
    let Some(rows) = plan.prefix_rows() else {
        let balanced = |set: &u64| {
            (set & 0x5555_5555).count_ones() == (set & 0xAAAA_AAAA).count_ones() + size as u32 % 2
        };
        let least = |&set: &u64| {
            let reversed: u64 = (0..size).map(|row| (set >> row & 1) << (size - 1 - row)).sum();
            let all = low_bits(size);
            set <= reversed && (size % 2 == 1 || (set <= all ^ set && set <= all ^ reversed))
        };
        return (0..1 << size).filter(balanced).filter(least).collect();
    };
    let count = (size as u64).pow(rows.len() as u32);
    let legal = |&id: &u64| {
        let queens = plan.queens(id);
        queens.iter().enumerate().all(|(place, &(row, column))| {
            let safe = |&(r, c): &(usize, usize)| attacks(c, row.abs_diff(r)) >> column & 1 == 0;
            plan.problem().rows()[row] >> column & 1 == 1 && queens[..place].iter().all(safe)
        })
    };
    let least = |&id: &u64| plan.problem().is_constrained() || id <= count - 1 - id;
    (0..count).filter(legal).filter(least).collect()
}

fn plans() -> impl Strategy<Value = Plan> {
    let split = (0..=13usize).prop_map(|size| Plan::split(empty(size)).unwrap());
    let masks = prop_oneof![
        (0..=9usize).prop_map(|size| vec![u64::MAX; size]),
        prop::collection::vec(any::<(u64, u64)>().prop_map(|(a, b)| a | b), 0..=9),
    ];
    let prefix = (masks, 0..=4usize).prop_map(|(masks, rows)| {
        let rows = rows.min(masks.len());
        Plan::prefix(Problem::from_rows(masks).unwrap(), Some(rows)).unwrap()
    });
    prop_oneof![split, prefix]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_unit_is_dealt_once(plan in plans()) {
        prop_assert_eq!(sorted_ids(&plan), ids_by_definition(&plan), "seed 1");
    }

    #[test]
    fn a_range_of_ids_keeps_exactly_its_units(plan in plans(), a in 0.0..1.2, b in 0.0..1.2) {
        let mut expected = sorted_ids(&plan);
        let top = expected.last().map_or(9.0, |&id| id as f64 + 2.0);
        let ids = (a * top) as u64..(b * top) as u64;
        expected.retain(|id| ids.contains(id));
        prop_assert_eq!(sorted_ids(&plan.with_ids(ids)), expected, "seed 1");
    }

    #[test]
    fn the_text_reads_back(plan in plans(), ids in any::<Option<Range<u64>>>()) {
        let plan = ids.map_or(plan.clone(), |ids| plan.with_ids(ids));
        prop_assert_eq!(plan.to_string().parse(), Ok(plan), "seed 1");
    }

    #[test]
    fn damaged_text_is_refused_or_is_another_plan(
        plan in plans(), at: prop::sample::Index, patch in "[0-9a-f,.= ]{0,3}",
    ) {
        let mut text = plan.to_string();
        let at = at.index(text.len());
        text.replace_range(at..=at, &patch);
        if let Ok(read) = text.parse::<Plan>() {
            prop_assert_eq!(read.to_string(), text, "seed 1");
        }
    }
}

#[test]
fn every_unit_is_dealt_once_where_low_rows_are_looked_up() {
    for size in [17, 18] {
        let plan = Plan::split(empty(size)).unwrap();
        assert!(sorted_ids(&plan) == ids_by_definition(&plan), "N = {size}");
    }
}

/// Stored state and ledgers depend on these. A change needs a new plan version.
#[test]
fn fingerprints_and_the_order_of_slots_are_pinned() {
    let blocked = Problem::from_rows(vec![0x3f, 0x1e, 0x04, 0x3b, 0x33, 0x3f]).unwrap();
    let plans = [
        Plan::split(empty(30)).unwrap(),
        Plan::split(empty(29)).unwrap().with_ids(1000..2_000_000),
        Plan::prefix(empty(17), Some(4)).unwrap(),
        Plan::prefix(blocked, Some(2)).unwrap(),
        Plan::stars(empty(30), Some(10)).unwrap(),
        Plan::stars(empty(29), None).unwrap(),
    ];
    let seen = plans.map(|plan| {
        let ids: Vec<u64> = plan.units(0..plan.slots()).take(3).map(|unit| unit.id).collect();
        format!("{plan} {} {} {ids:?}", plan.fingerprint(), plan.slots())
    });
    let pinned = [
        "version=1 n=30 method=split 27f52e6a1be1cb38 77558760 [411975897, 102605694, 135682842]",
        "version=1 n=29 method=split units=1000..2000000 6e74e2a24b99b76d 334790 \
             [1989811, 892159, 38512]",
        "version=1 n=17 method=prefix rows=0,1,2,3 375fa0a8fc1abf95 30240 [24645, 24683, 18546]",
        "version=1 n=6 method=prefix rows=1,4 open=3f,1e,4,3b,33,3f 4b78277255c2b807 16 \
             [24, 22, 16]",
        "version=2 n=30 method=stars rim=10 e7c538f333020e29 16777216 [514607, 496185, 10679000]",
        "version=2 n=29 method=stars rim=8 b5306411728105fd 268435456 \
             [227782073, 126729873, 14036137]",
    ];
    assert_eq!(seen, pinned);
}

#[test]
fn limits_are_refused_with_the_way_out() {
    let message = |plan: Result<Plan, PlanError>| plan.unwrap_err().to_string();
    assert!(message(Plan::new(empty(33))).contains("the limit is 32"));
    assert!(message(Plan::prefix(empty(8), Some(9))).contains("at most 8"));
    assert!(message(Plan::prefix(empty(30), Some(7))).contains("at most 6"));
    assert_eq!(Plan::prefix(empty(10), Some(10)).unwrap().slots(), 5 * 362_880);
}

#[test]
fn a_plan_of_a_later_release_is_newer_and_not_malformed() {
    let error = |text: &str| text.parse::<Plan>().unwrap_err();
    assert_eq!(error("version=2 n=8 method=split"), PlanError::Newer(2));
    assert_eq!(error("version=99 board=8"), PlanError::Newer(99));
    assert_eq!(error("version=1 n=8 method=rings rows=0"), PlanError::NewerMethod("rings".into()));
    for text in ["version=2 n=8 method=split", "version=1 n=8 method=rings"] {
        assert!(error(text).is_newer() && error(text).to_string().ends_with("upgrade queens"));
    }
    for text in
        ["version=1 n=8 method=split rows=0", "version=1 n=8 method=prefix", "version=1 n=8"]
    {
        assert_eq!(error(text), PlanError::Malformed, "{text}");
    }
}

#[test]
fn neighbouring_slots_hold_unrelated_ranks() {
    for len in [6435, 30_240, 352_716, 77_558_760] {
        let shuffle = Shuffle::new(len);
        let quarter = |slot| (shuffle.apply(slot) * 4 / len) as usize;
        let mut pairs = [0u32; 16];
        (0..6400).for_each(|slot| pairs[quarter(slot) * 4 + quarter(slot + 1)] += 1);
        assert!(pairs.iter().all(|count| count.abs_diff(400) < 80), "{len}: {pairs:?}");
    }
}
