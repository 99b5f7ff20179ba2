//! Groups a family of row sets into stars, and orders each star's rows so that stars share work.
//!
//! Any cover gives the same counts, so a poor one loses time and nothing else. The search for a
//! cheap one is seeded, and a cover depends only on the family, so each is found once and kept.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::targets::subsets;
use crate::bits::bits;
use crate::count::Route;

/// What it costs to list a placement for a star, in units of counting it for one member.
const LISTING_COST: f32 = 25.0;

/// What it costs to list a placement on the way to a core, in units of filtering it for one row.
const PARENT_COST: f32 = 1.5;

/// How much longer a list is for a queen in the first or last row than for one in the middle.
const EDGE_GROWTH: f32 = 1.2;

/// Every set that has the `fixed` rows and `chosen` of the `loose` ones, on a board `size` wide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Family {
    pub(super) size: usize,
    pub(super) fixed: u32,
    pub(super) loose: u32,
    pub(super) chosen: usize,
}

/// Row sets that share all but two rows. Sets of fewer than two rows have an empty core.
#[derive(Clone)]
pub(super) struct Star {
    /// The shared rows, in the order in which they are filled.
    pub(super) core: Vec<usize>,
    /// The other rows of each member.
    pub(super) tips: Vec<u32>,
}

impl Star {
    /// The rows of each member.
    pub(super) fn members(&self) -> impl Iterator<Item = u32> {
        let core: u32 = self.core.iter().map(|row| 1 << row).sum();
        self.tips.iter().map(move |tips| core | tips)
    }
}

/// The covers found so far.
#[derive(Default)]
pub(super) struct Covers(HashMap<(Family, Route), Arc<[Star]>>);

impl Covers {
    /// Stars that hold each set of the family once. Those whose cores start alike are neighbours.
    pub(super) fn stars(&mut self, family: Family, route: Route) -> Vec<Star> {
        let growth = Growth::new(family.size, route);
        let mut shared: Vec<usize> = bits(family.fixed.into()).collect();
        shared.sort_by(|&one, &other| growth.0[one].total_cmp(&growth.0[other]));
        // Fixed rows come first in every core, unless they are needed as tips.
        let tips =
            shared.split_off(shared.len().saturating_sub(2usize.saturating_sub(family.chosen)));
        let rest = Family { fixed: tips.iter().map(|row| 1 << row).sum(), ..family };
        let stars = self.0.entry((rest, route)).or_insert_with(|| cover(rest, &growth).into());
        let whole = |star: &Star| Star { core: [&shared, &star.core[..]].concat(), ..star.clone() };
        stars.iter().map(whole).collect()
    }
}

/// For each row, about how many times longer a list is for having a queen there and not in the
/// middle row. A queen near the edge lies on shorter diagonals, and so attacks fewer squares.
struct Growth([f32; 32]);

impl Growth {
    /// The other route pretends that the middle is higher, and so gets other stars and orders.
    fn new(size: usize, route: Route) -> Self {
        let middle = if route == Route::Main { 0.02 } else { -0.15 };
        // The lean of the main route only breaks the ties between the top and the bottom.
        Self(std::array::from_fn(|row| {
            let offset = (2 * row + 1) as f32 / size.max(1) as f32 - 1.0 - middle;
            1.0 + EDGE_GROWTH * offset * offset
        }))
    }

    fn of(&self, rows: u32) -> f32 {
        bits(rows.into()).map(|row| self.0[row]).product()
    }
}

fn cover(family: Family, growth: &Growth) -> Vec<Star> {
    let members: Vec<u32> =
        subsets(family.loose, family.chosen).map(|rows| rows | family.fixed).collect();
    let rows = family.chosen + family.fixed.count_ones() as usize;
    if rows <= 2 {
        return vec![Star { core: Vec::new(), tips: members }];
    }
    // A small board is counted in less time than a long search would save.
    let effort = if family.size < 20 { 2 } else { 60 };
    let cores = choose_subsets(&members, 2, LISTING_COST, growth, effort);
    // The lists of a core are made from those of a parent that has one row less, and so on.
    let mut parents = HashMap::new();
    let mut level: Vec<u32> = cores.keys().copied().collect();
    while level != [0] {
        let above = choose_subsets(&level, 1, PARENT_COST, growth, effort);
        for (&parent, children) in &above {
            parents.extend(children.iter().map(|&child| (child, parent)));
        }
        level = above.into_keys().collect();
    }
    let star = |(core, members): (u32, Vec<u32>)| {
        let mut line: Vec<u32> =
            std::iter::successors(Some(core), |set| parents.get(set).copied()).collect();
        line.reverse();
        Star {
            core: line
                .windows(2)
                .map(|step| (step[0] ^ step[1]).trailing_zeros() as usize)
                .collect(),
            tips: members.into_iter().map(|member| member ^ core).collect(),
        }
    };
    let mut stars: Vec<Star> = cores.into_iter().map(star).collect();
    stars.sort_by(|one, other| one.core.cmp(&other.core));
    stars
}

/// Gives each of `sets` a subset with `fewer` rows less, and returns the sets by their subsets.
///
/// A subset costs its growth × (`opening` + the number of sets that it serves). This is facility
/// location, and simulated annealing gets close to the least cost.
fn choose_subsets(
    sets: &[u32],
    fewer: usize,
    opening: f32,
    growth: &Growth,
    effort: usize,
) -> BTreeMap<u32, Vec<u32>> {
    let mut serves: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (number, &set) in sets.iter().enumerate() {
        subsets(set, fewer).for_each(|rows| serves.entry(set ^ rows).or_default().push(number));
    }
    // In order of growth, so that a set's first open subset is its cheapest.
    let mut candidates: Vec<Candidate> = serves
        .into_iter()
        .map(|(rows, serves)| Candidate { rows, growth: growth.of(rows), serves, is_open: true })
        .collect();
    candidates.sort_by(|one, other| one.growth.total_cmp(&other.growth));
    let mut options = vec![Vec::new(); sets.len()];
    for (number, candidate) in candidates.iter().enumerate() {
        candidate.serves.iter().for_each(|&set| options[set].push(number));
    }
    let mut choice = Choice { candidates, options, opening };
    choice.anneal(effort);
    let mut chosen: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    for (number, &set) in sets.iter().enumerate() {
        let subset = choice.first_open(number).unwrap_or(choice.options[number][0]);
        chosen.entry(choice.candidates[subset].rows).or_default().push(set);
    }
    chosen
}

struct Candidate {
    rows: u32,
    growth: f32,
    /// The sets that contain it.
    serves: Vec<usize>,
    is_open: bool,
}

struct Choice {
    candidates: Vec<Candidate>,
    /// For each set, the candidates within it, cheapest first.
    options: Vec<Vec<usize>>,
    opening: f32,
}

impl Choice {
    /// Bounds the search for a very wide rim, which cannot be stopped, to a fraction of a second.
    const MOST_STEPS: usize = 40_000;

    fn first_open(&self, set: usize) -> Option<usize> {
        self.options[set].iter().copied().find(|&option| self.candidates[option].is_open)
    }

    /// The part of the cost that opening or closing this candidate can change. A set that no open
    /// candidate serves pays for one of its own.
    fn cost_around(&self, candidate: usize) -> f32 {
        let growth = |candidate: usize| self.candidates[candidate].growth;
        let cost = |&set: &usize| {
            let alone = || growth(self.options[set][0]) * (self.opening + 1.0);
            self.first_open(set).map_or_else(alone, growth)
        };
        let Candidate { serves, is_open, .. } = &self.candidates[candidate];
        let opened = if *is_open { growth(candidate) * self.opening } else { 0.0 };
        opened + serves.iter().map(cost).sum::<f32>()
    }

    fn anneal(&mut self, effort: usize) {
        let mut random = fastrand::Rng::with_seed(0);
        let steps = (effort * self.candidates.len()).min(Self::MOST_STEPS);
        // At first an average candidate opens now and then. The last steps take only gains.
        let hottest = 0.5 * self.opening * self.candidates[self.candidates.len() / 2].growth;
        for step in 0..steps {
            let candidate = step % self.candidates.len();
            let before = self.cost_around(candidate);
            self.candidates[candidate].is_open ^= true;
            let heat = hottest * (0.95 - step as f32 / steps as f32).max(0.0);
            if self.cost_around(candidate) - before > -heat * random.f32().ln() {
                self.candidates[candidate].is_open ^= true;
            }
        }
    }
}
