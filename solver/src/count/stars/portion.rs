//! How many outer placements to take at once, so that a block's lists stay in the cache.

use super::cover::Star;
use super::placement::{Placement, RowDiagonals};
use super::reach::Reach;
use crate::bits::bits;

/// A rough guess at the lists' lengths is enough, and so many random walks cost next to nothing.
const WALKS: usize = 256;

/// The size of equal portions of `outers`, each of which gives a block about `most` placements at
/// its fullest depth, or fewer.
pub(super) fn portion(
    size: usize,
    outers: &[Placement],
    stars: &[Star],
    reach: &Reach,
    most: usize,
) -> usize {
    // Knuth's estimate: the product of the choices on a random walk is, on average, the number of
    // placements at that depth. A whole core has one list at a time, so its depth does not count.
    let (mut random, spacing) = (fastrand::Rng::with_seed(0), outers.len().div_ceil(WALKS).max(1));
    let mut listed = vec![0.0; stars[0].core.len().saturating_sub(1)];
    for (&outer, star) in outers.iter().step_by(spacing).zip(stars.iter().cycle()) {
        let (mut placement, mut free, mut ways) = (outer, reach.all, spacing as f64);
        for (listed, &row) in listed.iter_mut().zip(&star.core) {
            let row = RowDiagonals::inner(size, row);
            let open = row.open(placement) & free;
            let choices = open.count_ones();
            let Some(column) = bits(open.into()).nth(random.usize(..choices.max(1) as usize))
            else {
                break;
            };
            (placement, free) = (placement & !row.taken_by(column), free & !(1 << column));
            ways *= f64::from(choices);
            *listed += ways;
        }
    }
    let in_block =
        listed.iter().zip(1..).map(|(listed, depth)| listed * reach.largest_share(depth));
    let portions = in_block.fold(0.0, f64::max) as usize / most + 1;
    outers.len().div_ceil(portions).max(1)
}
