//! Counts the ways to add a star's last two queens to the placements of a list.
//!
//! The list is turned on its side, so that each square of the tips' rows has a *plane*: a bit for
//! each placement that leaves the square open. The placements that allow two queens are then the
//! set bits in the AND of two planes, unless the two attack each other.

use fearless_simd::prelude::*;
use fearless_simd::{u16x8, u32x8};

use super::cover::Star;
use super::list::Halves;
use super::placement::RowDiagonals;
use super::targets::{Columns, Targets};
use crate::bits::bits;
use crate::count::lanes::{Lanes, load};

/// The members of a star whose counts are summed and stored together.
pub(super) const TOGETHER: usize = 8;

/// The counts of that many members, for one set of columns.
pub(super) type Cells = [u32; TOGETHER];

/// The most vectors of a plane that are counted at once. Two planes' worth stay in registers.
const MOST_VECTORS: usize = 6;

/// A star, laid out for counting.
pub(super) struct Tips {
    /// The rows in which any member has a tip.
    rows: Vec<RowDiagonals>,
    groups: Vec<Group>,
}

/// Up to [`TOGETHER`] members.
struct Group {
    /// For each member, where the planes of its two rows start.
    planes: Vec<[u8; 2]>,
    /// By the gap between two columns: 0 for a member whose tips would attack each other there,
    /// and all ones for the others.
    apart: [[u16; TOGETHER]; 16],
}

impl Tips {
    pub(super) fn new(size: usize, star: &Star) -> Self {
        let all = star.tips.iter().fold(0, |all, tips| all | tips);
        let start = |row: u32| 16 * (all & ((1 << row) - 1)).count_ones() as u8;
        let group = |members: &[u32]| {
            let mut group = Group { planes: Vec::new(), apart: [[u16::MAX; _]; _] };
            for (member, tips) in members.iter().enumerate() {
                let (upper, lower) = (tips.trailing_zeros(), tips.ilog2());
                group.planes.push([start(upper), start(lower)]);
                group.apart[(lower - upper) as usize / 2][member] = 0;
            }
            group
        };
        Self {
            rows: bits(all.into()).map(|row| RowDiagonals::inner(size, row)).collect(),
            groups: star.tips.chunks(TOGETHER).map(group).collect(),
        }
    }
}

/// Two free columns that complete a target.
#[derive(Clone, Copy, Default)]
struct Partner {
    /// The second column's place among the free ones.
    place: u8,
    gap: u8,
    cell: u16,
}

/// The working memory for counting tips.
pub(super) struct Planes<L: Lanes> {
    lanes: L,
    /// The columns that the list leaves free.
    free: Vec<usize>,
    /// For each of those, the others that it is paired with. Each has about as many.
    partners: [Vec<Partner>; 16],
    /// A plane for each diagonal.
    diagonals: Box<[[L::u8s; MOST_VECTORS]; 64]>,
    /// A plane for each square: 16 for each row, by the column's place among the free ones.
    squares: Box<[[L::u8s; MOST_VECTORS]; 256]>,
    /// The counts in each byte, by partner and member.
    bytes: Box<[[L::u8s; TOGETHER]; 8]>,
}

impl<L: Lanes> Planes<L> {
    /// The placements in one vector of a plane. A list must be padded to a multiple of this.
    pub(super) const PLACEMENTS: usize = L::u8s::LEN * L::COUNTED_BITS;

    pub(super) fn new(lanes: L) -> Self {
        let zero = L::u8s::splat(lanes, 0);
        Self {
            lanes,
            free: Vec::new(),
            partners: Default::default(),
            diagonals: Box::new([[zero; _]; _]),
            squares: Box::new([[zero; _]; _]),
            bytes: Box::new([[zero; _]; _]),
        }
    }

    /// Takes up the lists whose queens have the columns `used`, out of `all`.
    #[inline(always)]
    pub(super) fn start(&mut self, used: Columns, all: Columns, targets: &Targets) {
        self.free.clear();
        self.free.extend(bits((all & !used).into()));
        let count = self.free.len();
        for (first, partners) in self.partners[..count].iter_mut().enumerate() {
            partners.clear();
            // Round a circle, each column is paired with the half that follows it.
            for ahead in 1..=(count - usize::from(2 * first >= count)) / 2 {
                let place =
                    if first + ahead < count { first + ahead } else { first + ahead - count };
                let (one, other) = (self.free[first], self.free[place]);
                if let Some(cell) = targets.cell(used | 1 << one | 1 << other) {
                    let gap = one.abs_diff(other) as u8;
                    partners.push(Partner { place: place as u8, gap, cell: cell as u16 });
                }
            }
        }
    }

    /// Adds the list's counts to `cells`, which has a run of targets for each group of members.
    pub(super) fn count(&mut self, tips: &Tips, mut list: Halves, cells: &mut [Cells]) {
        let mut parts = (list[0].len() / Self::PLACEMENTS).div_ceil(MOST_VECTORS);
        while parts > 0 {
            let vectors = (list[0].len() / Self::PLACEMENTS).div_ceil(parts);
            let [(falling, more_falling), (rising, more_rising)] =
                list.map(|half| half.split_at(vectors * Self::PLACEMENTS));
            self.slice([falling, rising]);
            match vectors {
                1 => self.count_sliced::<1>(tips, cells),
                2 => self.count_sliced::<2>(tips, cells),
                3 => self.count_sliced::<3>(tips, cells),
                4 => self.count_sliced::<4>(tips, cells),
                5 => self.count_sliced::<5>(tips, cells),
                _ => self.count_sliced::<MOST_VECTORS>(tips, cells),
            }
            (list, parts) = ([more_falling, more_rising], parts - 1);
        }
    }

    /// Makes the plane of each diagonal. Only the counted bits of each byte are used.
    fn slice(&mut self, list: Halves) {
        let (lanes, diagonals) = (self.lanes, self.diagonals.as_chunks_mut::<32>().0);
        lanes.vectorize(
            #[inline(always)]
            move || {
                for (half, diagonals) in list.into_iter().zip(diagonals) {
                    for (words, vector) in half.chunks_exact(Self::PLACEMENTS).zip(0..MOST_VECTORS)
                    {
                        slice_vector(lanes, words, diagonals, vector);
                    }
                }
            },
        );
    }

    fn count_sliced<const VECTORS: usize>(&mut self, tips: &Tips, cells: &mut [Cells]) {
        let Self { lanes, free, partners, diagonals, squares, bytes } = self;
        let (lanes, diagonals, squares, bytes) =
            (*lanes, &**diagonals, &mut **squares, &mut **bytes);
        lanes.vectorize(
            #[inline(always)]
            move || {
                for (row, squares) in tips.rows.iter().zip(squares.as_chunks_mut::<16>().0) {
                    for (square, column) in squares.iter_mut().zip(free.iter()) {
                        let [falling, rising] =
                            row.first.map(|first| &diagonals[(first + column) % 64]);
                        for vector in 0..VECTORS {
                            square[vector] = falling[vector] & rising[vector];
                        }
                    }
                }
                let targets = cells.len() / tips.groups.len();
                for (group, cells) in tips.groups.iter().zip(cells.chunks_exact_mut(targets)) {
                    for (first, partners) in partners[..free.len()].iter().enumerate() {
                        count_bytes::<L, VECTORS>(
                            lanes,
                            squares,
                            group,
                            first as u8,
                            partners,
                            bytes,
                        );
                        for (partner, bytes) in partners.iter().zip(bytes.iter()) {
                            let apart = &group.apart[usize::from(partner.gap) % 16];
                            let counts =
                                lanes.sum_bytes(bytes) & u16x8::load_array_ref(lanes, apart);
                            let cells = &mut cells[usize::from(partner.cell)];
                            let (low, high) = counts.widen();
                            (u32x8::load_array_ref(lanes, cells) + low.combine(high))
                                .store_array(cells);
                        }
                    }
                }
            },
        );
    }
}

/// For each member and partner, counts the placements that allow queens in both columns, with
/// either row in either column.
#[inline(always)]
fn count_bytes<L: Lanes, const VECTORS: usize>(
    lanes: L,
    squares: &[[L::u8s; MOST_VECTORS]; 256],
    group: &Group,
    first: u8,
    partners: &[Partner],
    bytes: &mut [[L::u8s; TOGETHER]; 8],
) {
    for (member, &[upper, lower]) in (0..TOGETHER).zip(&group.planes) {
        let (upper, lower) = (usize::from(upper & 0xF0), usize::from(lower & 0xF0));
        let (upper, lower) = (&squares[upper..upper + 16], &squares[lower..lower + 16]);
        let (upper_first, lower_first) =
            (upper[usize::from(first % 16)], lower[usize::from(first % 16)]);
        for (partner, bytes) in partners.iter().zip(bytes.iter_mut()) {
            let place = usize::from(partner.place % 16);
            let mut counts = L::u8s::splat(lanes, 0);
            for vector in 0..VECTORS {
                counts += lanes.count_bits(upper_first[vector] & lower[place][vector])
                    + lanes.count_bits(lower_first[vector] & upper[place][vector]);
            }
            bytes[member] = counts;
        }
    }
}

/// Transposes one half of a vector's worth of placements, first by bytes and then by the bits in each byte.
#[inline(always)]
fn slice_vector<L: Lanes>(
    lanes: L,
    words: &[u32],
    diagonals: &mut [[L::u8s; MOST_VECTORS]; 32],
    vector: usize,
) {
    let width = L::u32s::LEN;
    let mut by_place = [[L::u8s::splat(lanes, 0); 4]; 8];
    for bit in 0..L::COUNTED_BITS {
        let words = &words[4 * bit * width..];
        let (first, second) = (load(lanes, words), load(lanes, &words[width..]));
        let (third, fourth) = (load(lanes, &words[2 * width..]), load(lanes, &words[3 * width..]));
        by_place[bit] = lanes.bytes_by_place([first, second, third, fourth]);
    }
    for (place, diagonals) in diagonals.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut planes = [L::u16s::splat(lanes, 0); 8];
        for bit in 0..L::COUNTED_BITS {
            planes[bit] = L::u16s::from_bytes(by_place[bit][place]);
        }
        exchange::<L>(&mut planes, 1, 0x5555);
        exchange::<L>(&mut planes, 2, 0x3333);
        if L::COUNTED_BITS == 8 {
            exchange::<L>(&mut planes, 4, 0x0F0F);
        } else {
            for bit in 0..4 {
                (planes[bit], planes[bit + 4]) =
                    (planes[bit] & 0x0F0F, (planes[bit] >> 4) & 0x0F0F);
            }
        }
        for bit in 0..8 {
            diagonals[bit][vector] = planes[bit].to_bytes();
        }
    }
}

/// Exchanges the bit of value `step` in a plane's number with the same bit of a bit's number.
#[inline(always)]
fn exchange<L: Lanes>(planes: &mut [L::u16s; 8], step: usize, lower_bits: u16) {
    for pair in 0..L::COUNTED_BITS / 2 {
        let at = pair / step * 2 * step + pair % step;
        let differing = ((planes[at] >> step as u32) ^ planes[at + step]) & lower_bits;
        planes[at + step] ^= differing;
        planes[at] ^= differing << step as u32;
    }
}
