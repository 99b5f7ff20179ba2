//! An array that is quick to index, and takes next to no memory where it was never written.

use std::ops::Range;

/// The items of one allocation. A tiny plan wastes little, and a huge one needs few pointers.
const BLOCK: usize = 64;

/// Every item is the default until it is changed. Items are allocated a block at a time.
#[derive(Debug, Default)]
pub(crate) struct Sparse<T>(Vec<Option<Box<[T; BLOCK]>>>);

impl<T: Default> Sparse<T> {
    pub(crate) fn get(&self, index: u64) -> Option<&T> {
        Some(&self.0.get(index as usize / BLOCK)?.as_ref()?[index as usize % BLOCK])
    }

    pub(crate) fn get_mut(&mut self, index: u64) -> &mut T {
        let block = index as usize / BLOCK;
        if block >= self.0.len() {
            self.0.resize_with(block + 1, || None);
        }
        let fresh = || Box::new(std::array::from_fn(|_| T::default()));
        &mut self.0[block].get_or_insert_with(fresh)[index as usize % BLOCK]
    }

    /// The indices beyond which nothing was changed.
    pub(crate) fn extent(&self) -> Range<u64> {
        0..(self.0.len() * BLOCK) as u64
    }

    /// The items at `indices`, less some that were never changed.
    pub(crate) fn range(&self, indices: Range<u64>) -> impl Iterator<Item = (u64, &T)> {
        let indices = indices.start..indices.end.min(self.extent().end);
        indices.filter_map(|index| Some((index, self.get(index)?)))
    }

    /// Frees each block once it is through.
    pub(crate) fn into_items(self) -> impl Iterator<Item = (u64, T)> {
        let blocks = (0..).step_by(BLOCK).zip(self.0);
        blocks.filter_map(|(first, block)| Some((first..).zip(*block?))).flatten()
    }
}
