//! Sets of even columns and sets of odd ones, and the weights that symmetry gives a pair of them.
//!
//! A half is packed: bit j stands for column (or row) 2j + parity.
//!
//! Transposing a solution swaps its white rows R with its white columns C. So a solution counts
//! twice, once or not at all as C comes after R, ties with it or comes before it, in an order in
//! which mirror images tie. With E and O for a set's halves, ′ to reverse and ¬ to complement:
//!
//! - for odd N, a set's place is the lesser of the pairs (O, E) and (O′, E′);
//! - for even N, it is the lesser of (o, e) and (e, o), where o = min(O, ¬O) and e = min(E′, ¬E′).

use crate::bits::{bits, low_bits};

/// The Conway–Guy sequence. Subsets of it that have the same size have different sums, and those
/// lie close together: the 12,870 subsets of size 8 have sums below 18,000.
pub(super) const STEPS: [u16; 16] =
    [0, 1, 2, 4, 7, 13, 24, 44, 84, 161, 309, 594, 1164, 2284, 4484, 8807];

#[derive(Clone, Copy, Default)]
pub(super) struct Half {
    pub(super) set: u16,
    /// The sum of its members' [`STEPS`]: a table index that can be built a queen at a time.
    pub(super) index: u16,
    /// A set's place is the lesser of two pairs, and each half of the set supplies one member of
    /// each pair. A pair is kept as one number, with its first member in the high 16 bits. These are
    /// the two pairs with only this half's members filled in, so an OR with the other half's keys
    /// completes them.
    pub(super) keys: [u32; 2],
}

impl Half {
    pub(super) fn new(size: usize, parity: usize, set: u16) -> Self {
        let width = width(size, parity);
        let reversed = set.reverse_bits().unbounded_shr(16 - width as u32);
        let least = |set: u16| u32::from(set.min(set ^ low_bits(width) as u16));
        let keys = match (size % 2, parity) {
            (0, 0) => [least(reversed), least(reversed) << 16],
            (0, _) => [least(set) << 16, least(set)],
            (_, 0) => [set.into(), reversed.into()],
            (_, _) => [u32::from(set) << 16, u32::from(reversed) << 16],
        };
        Self { set, index: bits(set.into()).map(|bit| STEPS[bit]).sum(), keys }
    }

    /// How many outer sets this one stands for. On an odd board the left-right mirror keeps a
    /// solution's white rows and its weight, so the lesser of a set and its reverse stands for both.
    pub(super) fn images(&self, size: usize) -> u32 {
        let [set, reversed] = self.keys;
        if size % 2 == 1 { u32::from(set <= reversed) + u32::from(set < reversed) } else { 1 }
    }

    /// The members of `set` that have this parity.
    pub(super) fn of(size: usize, parity: usize, set: u64) -> Self {
        let members = bits(set).filter(|member| member % 2 == parity);
        Self::new(size, parity, members.map(|member| 1 << (member / 2)).sum())
    }
}

/// The place in the order of the set whose halves have these keys.
#[inline(always)]
pub(super) fn place(one: [u32; 2], other: [u32; 2]) -> u32 {
    (one[0] | other[0]).min(one[1] | other[1])
}

/// The inner sets, read as numbers, outside which nothing has any weight.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) least: u16,
    pub(super) greatest: u16,
}

impl Window {
    pub(super) const ALL: Self = Self { least: 0, greatest: u16::MAX };

    /// On an even board, a place of `limit` or later needs both O and ¬O to be at least the
    /// limit's first member. So the window for the odd columns is the same for both colours.
    pub(super) fn of_odd_columns(size: usize, limit: u32) -> Self {
        let least = (limit >> 16) as u16;
        Self { least, greatest: least ^ low_bits(size / 2) as u16 }
    }

    #[inline(always)]
    pub(super) fn is_narrow(self) -> bool {
        self.least > 0
    }

    /// About what share of the sets it holds.
    pub(super) fn share(self) -> f32 {
        let (least, greatest) = (f32::from(self.least), f32::from(self.greatest));
        (greatest - least + 1.0) / (greatest + least + 1.0)
    }

    /// Whether some superset of `columns`, which is within `reach`, may be in the window.
    pub(super) fn meets(self, columns: u16, reach: u16) -> bool {
        columns <= self.greatest && reach >= self.least
    }
}

/// How many of a board's columns have this parity.
pub(super) fn width(size: usize, parity: usize) -> usize {
    (size + 1 - parity) / 2
}

/// Every half of a board of one size, listed when first asked for.
#[derive(Default)]
pub(super) struct Halves {
    size: usize,
    /// By parity, and then by the number of members.
    lists: [[Vec<Half>; 17]; 2],
}

impl Halves {
    /// The even halves that have `members[0]` members, and the odd ones that have `members[1]`.
    pub(super) fn with(&mut self, size: usize, members: [usize; 2]) -> [&[Half]; 2] {
        if size != self.size {
            *self = Self { size, ..Self::default() };
        }
        for (parity, lists) in self.lists.iter_mut().enumerate() {
            if lists[members[parity]].is_empty() {
                lists[members[parity]] = (0..=low_bits(width(size, parity)) as u16)
                    .filter(|set| set.count_ones() as usize == members[parity])
                    .map(|set| Half::new(size, parity, set))
                    .collect();
            }
        }
        [0, 1].map(|parity| self.lists[parity][members[parity]].as_slice())
    }
}

#[test]
fn sets_of_one_size_have_different_indices() {
    let halves = (0..=u16::MAX).map(|set| (set.count_ones(), Half::new(32, 0, set).index));
    assert_eq!(halves.collect::<std::collections::HashSet<_>>().len(), 1 << 16);
}
