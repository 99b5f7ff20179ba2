//! Counts the tips from whole planes, one member after another.

use fearless_simd::prelude::*;

use super::super::targets::Ending;
use super::group::{Group, TOGETHER};
use super::planes::Squares;
use crate::count::lanes::Lanes;

/// For each member and ending, counts the placements that allow either row in either column.
pub(super) fn count<L: Lanes, const VECTORS: usize>(
    lanes: L,
    group: &mut Group,
    squares: &Squares<L>,
    endings: &[Ending],
) {
    let (mut rows, members) = ([[&squares[0]; 2]; TOGETHER], group.rows.len().min(TOGETHER));
    for (rows, numbers) in rows.iter_mut().zip(&group.rows) {
        *rows = numbers.map(|number| &squares[usize::from(number)]);
    }
    let rows = &rows[..members];
    lanes.vectorize(
        #[inline(always)]
        move || {
            let mut bytes = [L::u8s::splat(lanes, 0); TOGETHER];
            for &ending in endings {
                let [left, right] = ending.columns();
                for (&[upper, lower], bytes) in rows.iter().zip(&mut bytes) {
                    let mut counts = L::u8s::splat(lanes, 0);
                    for vector in 0..VECTORS {
                        counts += lanes.count_bits(upper[left][vector] & lower[right][vector])
                            + lanes.count_bits(upper[right][vector] & lower[left][vector]);
                    }
                    *bytes = counts;
                }
                let (low, high) = lanes.sum_bytes(&bytes).widen();
                group.counts.add(lanes, low.combine(high), ending);
            }
        },
    );
}
