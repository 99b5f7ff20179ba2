//! The vector back ends.
//!
//! `fearless_simd` supplies the operations, and a token whose existence proves that the CPU has
//! them, so none of this is `unsafe`. Vector code is fast only when it is inlined into a call of
//! [`Simd::vectorize`]: hence the `#[inline(always)]` on everything that such a call reaches.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod bytewise;
mod kernel;

pub(crate) use bytewise::Bytewise;
use fearless_simd::prelude::*;
use fearless_simd::{Fallback, SimdIntElement};
pub(crate) use kernel::WithLanes;
pub use kernel::{Kernel, UnknownKernel, UnsupportedKernel};

/// A back end. They differ only in their quickest ways to move lanes to and from memory.
pub(crate) trait Lanes: Bytewise {
    /// Whether a copy of the search for each number of rows is worth the time to compile it.
    const UNROLLED: bool = true;

    /// Writes the lanes that `keep` selects to the start of `to`, which needs room for all lanes.
    /// The rest of that room may be overwritten.
    #[inline(always)]
    fn pack<V: SimdInt<Self>>(self, vector: V, keep: V::Mask, to: &mut [V::Element]) {
        vector.compress(keep).store_slice(&mut to[..V::LEN]);
    }

    /// Vector number `at` of the words that blocks 0, 1, 2, ... make end to end.
    #[inline(always)]
    fn load_blocks<'a>(self, at: usize, block: impl Fn(usize) -> &'a [u16; 16]) -> Self::u16s {
        let word = at * Self::u16s::LEN;
        load(self, &block(word / 16)[word % 16..])
    }

    /// Takes one block for each lane, and puts word `i` of each into that lane of vector `i`.
    #[inline(always)]
    fn transpose_blocks<'a>(self, block: impl Fn(usize) -> &'a [u16; 16]) -> [Self::u16s; 16] {
        let mut vectors = [Self::u16s::splat(self, 0); 16];
        for (at, vector) in vectors.iter_mut().enumerate() {
            *vector = self.load_blocks(at, &block);
        }
        // Each deal moves one bit of `i` from a word's lane to its vector's number.
        deal::<Self>(deal::<Self>(deal::<Self>(deal::<Self>(vectors))))
    }
}

/// Puts the words in even places before those in odd places.
#[inline(always)]
fn deal<L: Lanes>(vectors: [L::u16s; 16]) -> [L::u16s; 16] {
    let mut dealt = vectors;
    for pair in 0..8 {
        (dealt[pair], dealt[pair + 8]) = vectors[2 * pair].deinterleave(vectors[2 * pair + 1]);
    }
    dealt
}

#[cfg(target_arch = "x86_64")]
impl Lanes for fearless_simd::Avx512 {
    #[inline(always)]
    fn pack<V: SimdInt<Self>>(self, vector: V, keep: V::Mask, to: &mut [V::Element]) {
        // On AMD the zeroing form waits for its output register, and takes twice as long.
        vector.compress_merge(keep, vector).store_slice(&mut to[..V::LEN]);
    }

    #[inline(always)]
    fn load_blocks<'a>(self, at: usize, block: impl Fn(usize) -> &'a [u16; 16]) -> Self::u16s {
        let low = fearless_simd::u16x16::load_array_ref(self, block(2 * at));
        low.combine(fearless_simd::u16x16::load_array_ref(self, block(2 * at + 1)))
    }
}

#[cfg(target_arch = "aarch64")]
impl Lanes for fearless_simd::Neon {}

impl Lanes for Fallback {
    const UNROLLED: bool = false;

    #[inline(always)]
    fn pack<V: SimdInt<Self>>(self, vector: V, keep: V::Mask, to: &mut [V::Element]) {
        let (to, keep) = (&mut to[..V::LEN], keep.to_bitmask());
        let mut at = 0;
        for lane in 0..V::LEN {
            to[at] = vector[lane];
            at += (keep >> lane & 1) as usize;
        }
    }
}

/// What one lane holds: the open squares of a row.
pub(crate) trait Word: SimdIntElement + Into<u64> + Send {
    /// The widest vector of these that a back end has.
    type Vector<L: Lanes>: SimdInt<L, Element = Self>;

    /// The low bits of `bits`.
    fn truncate(bits: u64) -> Self;
}

macro_rules! words {
    ($($word:ty: $vector:ident),*) => {$(
        impl Word for $word {
            type Vector<L: Lanes> = L::$vector;

            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

words!(u16: u16s, u32: u32s, u64: u64s);

/// The vector at the start of `from`.
#[inline(always)]
pub(crate) fn load<L: Lanes, W: Word>(lanes: L, from: &[W]) -> W::Vector<L> {
    SimdBase::from_slice(lanes, &from[..W::Vector::<L>::LEN])
}

#[inline(always)]
pub(crate) fn nonzero<L: Lanes, V: SimdInt<L>>(lanes: L, vector: V) -> V::Mask {
    !vector.simd_eq(V::splat(lanes, Default::default()))
}

#[inline(always)]
pub(crate) fn count_true<L: Lanes>(mask: impl SimdMask<L>) -> usize {
    mask.to_bitmask().count_ones() as usize
}
