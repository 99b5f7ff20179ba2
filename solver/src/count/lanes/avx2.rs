//! Moving lanes on AVX2, which cannot pack them, and is slow to move them between its two halves.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, u8x16, u8x32, u16x8, u16x16, u32x8};

use super::Lanes;

/// For each choice among eight lanes, the numbers of those chosen, lowest first.
const CHOSEN_LANES: [[u32; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut choice = 0;
    while choice < table.len() {
        let (mut left, mut found) = (choice, 0);
        while left != 0 {
            table[choice][found] = left.trailing_zeros();
            (left, found) = (left & (left - 1), found + 1);
        }
        choice += 1;
    }
    table
};

/// The same for 16-bit lanes, as the numbers of their bytes.
const CHOSEN_BYTES: [[u8; 16]; 256] = {
    let mut table = [[0; 16]; 256];
    let mut at = 0;
    while at < 256 * 16 {
        let (choice, byte) = (at / 16, at % 16);
        table[choice][byte] = (2 * CHOSEN_LANES[choice][byte / 2] as usize + byte % 2) as u8;
        at += 1;
    }
    table
};

impl Lanes for Avx2 {
    #[inline(always)]
    fn pack<V: SimdInt<Self>>(self, vector: V, keep: V::Mask, to: &mut [V::Element]) {
        let (to, bytes) =
            (&mut to[..V::LEN], u8x32::from_slice(self, vector.to_bytes().as_slice()));
        let [low, high, ..] = keep.to_bitmask().to_le_bytes().map(usize::from);
        match V::LEN {
            16 => {
                // No shuffle of 16-bit lanes crosses the halves, so two stores join them.
                let shuffle = u8x16::load_array_ref(self, &CHOSEN_BYTES[low])
                    .combine(u8x16::load_array_ref(self, &CHOSEN_BYTES[high]));
                let packed: V = from_bytes(self, bytes.swizzle_dyn_within_blocks(shuffle));
                let (first, second) = packed.as_slice().split_at(8);
                to[..8].copy_from_slice(first);
                to[low.count_ones() as usize..][..8].copy_from_slice(second);
            }
            8 => {
                let lanes = u32x8::load_array_ref(self, &CHOSEN_LANES[low]);
                from_bytes::<V>(self, permute(self, bytes, lanes)).store_slice(to);
            }
            _ => vector.compress(keep).store_slice(to),
        }
    }

    /// The loads put each word in its half of a vector, so that only zips within halves are left.
    #[inline(always)]
    fn transpose_blocks<'a>(self, block: impl Fn(usize) -> &'a [u16; 16]) -> [u16x16<Self>; 16] {
        let mut vectors = [u16x16::splat(self, 0); 16];
        for (eight, vectors) in vectors.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            for (lane, vector) in vectors.iter_mut().enumerate() {
                let low = u16x8::from_slice(self, &block(lane)[8 * eight..][..8]);
                *vector = low.combine(u16x8::from_slice(self, &block(lane + 8)[8 * eight..][..8]));
            }
            *vectors = zip_words(self, zip_words(self, zip_words(self, *vectors)));
        }
        vectors
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    fn zip_words(avx2: Avx2, vectors: [u16x16<Avx2>; 8]) -> [u16x16<Avx2>; 8] {
        let mut zipped = vectors;
        for pair in 0..4 {
            let (one, other) = (vectors[pair].into(), vectors[pair + 4].into());
            zipped[2 * pair] = _mm256_unpacklo_epi16(one, other).simd_into(avx2);
            zipped[2 * pair + 1] = _mm256_unpackhi_epi16(one, other).simd_into(avx2);
        }
        zipped
    }
);

#[inline(always)]
fn from_bytes<V: SimdInt<Avx2>>(avx2: Avx2, bytes: u8x32<Avx2>) -> V {
    V::from_bytes(SimdBase::from_slice(avx2, bytes.as_slice()))
}

fearless_simd::kernel!(
    #[inline(always)]
    fn permute(avx2: Avx2, bytes: u8x32<Avx2>, lanes: u32x8<Avx2>) -> u8x32<Avx2> {
        _mm256_permutevar8x32_epi32(bytes.into(), lanes.into()).simd_into(avx2)
    }
);
