//! Finds the set of a rank in a few look-ups. Reading a store or a ledger does that for every slot.

use std::sync::{LazyLock, OnceLock};

use crate::bits::low_bits;

/// A set is looked up as two parts: these lowest rows, and the rest.
pub(super) const LOW_ROWS: usize = u16::BITS as usize;

const ODD_ROWS: u16 = 0xAAAA;

/// About half as many ranks as share a high part.
const BUCKET_RANKS: usize = 1 << 12;

/// The low parts in ascending order, by how many queens they put in even columns.
static LOW_PARTS: LazyLock<[Vec<u16>; LOW_ROWS + 1]> = LazyLock::new(|| {
    let mut parts = [const { Vec::new() }; _];
    (0..=u16::MAX).for_each(|low| parts[(low ^ ODD_ROWS).count_ones() as usize].push(low));
    parts
});

pub(super) struct RowTable {
    size: usize,
    /// The first rank of each high part, and then the number of ranks.
    starts: Vec<u32>,
    /// The high part of each bucket's first rank.
    buckets: Vec<u16>,
}

impl RowTable {
    /// The table for a board of more than [`LOW_ROWS`] rows.
    pub(super) fn of(size: usize) -> &'static Self {
        static TABLES: [OnceLock<RowTable>; LOW_ROWS] = [const { OnceLock::new() }; _];
        TABLES[size - LOW_ROWS - 1].get_or_init(|| {
            let (mut starts, mut buckets, mut ranks) = (vec![0], Vec::new(), 0);
            for high in 0..=low_bits(size - LOW_ROWS) as u16 {
                ranks += low_parts(size, high).len();
                starts.push(ranks as u32);
                buckets.resize(ranks.div_ceil(BUCKET_RANKS), high);
            }
            Self { size, starts, buckets }
        })
    }

    pub(super) fn set(&self, rank: u64) -> u64 {
        let mut high = usize::from(self.buckets[rank as usize / BUCKET_RANKS]);
        while u64::from(self.starts[high + 1]) <= rank {
            high += 1;
        }
        let low = low_parts(self.size, high as u16)[rank as usize - self.starts[high] as usize];
        (high as u64) << LOW_ROWS | u64::from(low)
    }
}

/// Those that bring the queens in even columns to ⌈N/2⌉.
fn low_parts(size: usize, high: u16) -> &'static [u16] {
    let in_even_columns = (u64::from(high ^ ODD_ROWS) & low_bits(size - LOW_ROWS)).count_ones();
    let left = size.div_ceil(2).checked_sub(in_even_columns as usize);
    left.map_or(&[], |left| &LOW_PARTS[left])
}
