//! A unit as two colours with their stars, and the patches in which their members are paired.

use std::sync::atomic::AtomicBool;

use super::cover::Star;
use super::reach::Reach;
use super::targets::Targets;

/// One colour of a unit.
pub(super) struct Side {
    pub(super) even_columns: u32,
    /// All rows that have the parity of its outer rows.
    pub(super) outer_parity: u32,
    pub(super) stars: Vec<Star>,
    pub(super) targets: Targets,
}

/// A unit, laid out for counting.
pub(super) struct Layout<'a> {
    pub(super) size: usize,
    pub(super) sides: [Side; 2],
    /// t(C) for each target.
    pub(super) weights: Vec<u8>,
    pub(super) reach: Reach,
    pub(super) stop: &'a AtomicBool,
}

/// Some stars of each side, and those of their members that are to be paired.
pub(super) struct Patch<'a> {
    pub(super) stars: [&'a [Star]; 2],
    /// Each member's number among all those of the stars, and its rows.
    pub(super) members: [Vec<(usize, u32)>; 2],
}

impl Patch<'_> {
    pub(super) fn pairs(&self) -> usize {
        self.members[0].len() * self.members[1].len()
    }
}

impl Layout<'_> {
    /// Cuts the pairs of members into patches whose counts fit `cells`, where whole stars allow.
    pub(super) fn patches(&self, cells: usize) -> Vec<Patch<'_>> {
        if self.weights.is_empty() {
            return Vec::new();
        }
        let most = (cells / self.weights.len()).isqrt().max(1);
        let [firsts, seconds] = self.sides.each_ref().map(|side| runs(&side.stars, most));
        let pairs =
            firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second]));
        let members = |stars: &[Star]| stars.iter().flat_map(Star::members).enumerate().collect();
        pairs.map(|stars| Patch { stars, members: stars.map(members) }).collect()
    }
}

/// Cuts `stars` into runs of at most `most` members, or of one star. Stars whose cores differ only
/// in the last row share the most work, so they stay together where they fit.
fn runs(stars: &[Star], most: usize) -> Vec<&[Star]> {
    let share_parent = |one: &Star, other: &Star| {
        one.core.iter().rev().skip(1).eq(other.core.iter().rev().skip(1))
    };
    let (mut runs, mut start, mut end) = (Vec::new(), 0, 0);
    for siblings in stars.chunk_by(share_parent) {
        for next in siblings.chunks(if member_count(siblings) > most { 1 } else { siblings.len() })
        {
            if start < end && member_count(&stars[start..end + next.len()]) > most {
                runs.push(&stars[start..end]);
                start = end;
            }
            end += next.len();
        }
    }
    runs.push(&stars[start..]);
    runs
}

pub(super) fn member_count(stars: &[Star]) -> usize {
    stars.iter().map(|star| star.tips.len()).sum()
}
