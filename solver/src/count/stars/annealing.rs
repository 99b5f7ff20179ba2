//! Chooses a few cheap subsets, so that each of some sets contains one.

use std::collections::BTreeMap;

use super::targets::subsets;

/// Gives each of `sets` a subset with `fewer` rows less, and returns the sets by their subsets.
///
/// A subset costs its growth × (`opening` + the number of sets that it serves). This is facility
/// location, and simulated annealing gets close to the least cost.
pub(super) fn choose_subsets(
    sets: &[u32],
    fewer: usize,
    opening: f32,
    growth: impl Fn(u32) -> f32,
    effort: usize,
) -> BTreeMap<u32, Vec<u32>> {
    let mut serves: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (number, &set) in sets.iter().enumerate() {
        subsets(set, fewer).for_each(|rows| serves.entry(set ^ rows).or_default().push(number));
    }
    // In order of growth, so that a set's first open subset is its cheapest.
    let mut candidates: Vec<Candidate> = serves
        .into_iter()
        .map(|(rows, serves)| Candidate { rows, growth: growth(rows), serves, is_open: true })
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
