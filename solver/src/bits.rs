//! Sets of rows or columns, as bit masks.

/// The positions of the set bits, lowest first.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The mask of columns `0..count`.
pub(crate) fn low_bits(count: usize) -> u64 {
    ((1u128 << count) - 1) as u64
}

/// The squares that a queen in `column` attacks in a row `distance` away.
pub(crate) fn attacks(column: usize, distance: usize) -> u64 {
    let queen = 1u64 << column;
    queen | queen << distance | queen >> distance
}
