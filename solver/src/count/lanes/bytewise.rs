//! Operations on bytes for which the back ends have very different best ways.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, u16x8};

/// The default ways suit any width of vector.
pub(crate) trait Bytewise: Simd {
    /// How many low bits of a byte [`Self::count_bits`] can count: 4 or 8.
    const COUNTED_BITS: usize = 8;

    /// The number of set bits in each byte. All but the counted bits must be clear.
    #[inline(always)]
    fn count_bits(self, bytes: Self::u8s) -> Self::u8s {
        bytes.count_ones()
    }

    /// The sum of the bytes of each vector. No byte may be above 127.
    #[inline(always)]
    fn sum_bytes(self, vectors: &[Self::u8s; 8]) -> u16x8<Self> {
        let mut sums = [0; 8];
        for (sum, vector) in sums.iter_mut().zip(vectors) {
            let (low, high) = vector.widen();
            *sum = (low + high).reduce_sum();
        }
        u16x8::load_array(self, sums)
    }

    /// Puts byte `i` of every word into vector `i`. The words come in the same order in each, but
    /// which order that is depends on the back end.
    #[inline(always)]
    fn bytes_by_place(self, words: [Self::u32s; 4]) -> [Self::u8s; 4] {
        let (even, odd) = words[0].to_bytes().deinterleave(words[1].to_bytes());
        let (more_even, more_odd) = words[2].to_bytes().deinterleave(words[3].to_bytes());
        let ((first, third), (second, fourth)) =
            (even.deinterleave(more_even), odd.deinterleave(more_odd));
        [first, second, third, fourth]
    }
}

impl Bytewise for Fallback {}

#[cfg(target_arch = "aarch64")]
impl Bytewise for fearless_simd::Neon {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, u8x32, u8x64, u16x8, u32x8};

    use super::Bytewise;

    impl Bytewise for Avx2 {
        /// It has no instruction for this, but one shuffle looks up the count of four bits.
        const COUNTED_BITS: usize = 4;

        #[inline(always)]
        fn count_bits(self, bytes: u8x32<Self>) -> u8x32<Self> {
            u8x32::from_fn(self, |nibble| (nibble % 16).count_ones() as u8)
                .swizzle_dyn_within_blocks(bytes)
        }

        #[inline(always)]
        fn sum_bytes(self, vectors: &[u8x32<Self>; 8]) -> u16x8<Self> {
            sum_bytes(self, vectors)
        }

        #[inline(always)]
        fn bytes_by_place(self, words: [u32x8<Self>; 4]) -> [u8x32<Self>; 4] {
            bytes_by_place(self, words)
        }
    }

    impl Bytewise for Avx512 {
        #[inline(always)]
        fn sum_bytes(self, vectors: &[u8x64<Self>; 8]) -> u16x8<Self> {
            sum_wide_bytes(self, vectors)
        }
    }

    fearless_simd::kernel!(
        /// Works within each half of a vector, since crossing the halves would double the cost.
        #[inline(always)]
        fn bytes_by_place(avx2: Avx2, words: [u32x8<Avx2>; 4]) -> [u8x32<Avx2>; 4] {
            // The shuffle gathers the four bytes of each place, and the zips transpose those fours.
            let gather = u8x32::from_fn(avx2, |at| (at % 4 * 4 + at % 16 / 4) as u8).into();
            let fours = |at: usize| _mm256_shuffle_epi8(words[at].into(), gather);
            let low = |at: usize| _mm256_unpacklo_epi32(fours(at), fours(at + 1));
            let high = |at: usize| _mm256_unpackhi_epi32(fours(at), fours(at + 1));
            [
                _mm256_unpacklo_epi64(low(0), low(2)).simd_into(avx2),
                _mm256_unpackhi_epi64(low(0), low(2)).simd_into(avx2),
                _mm256_unpacklo_epi64(high(0), high(2)).simd_into(avx2),
                _mm256_unpackhi_epi64(high(0), high(2)).simd_into(avx2),
            ]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn sum_bytes(avx2: Avx2, vectors: &[u8x32<Avx2>; 8]) -> u16x8<Avx2> {
            // Each vector first becomes four partial sums. Every pack then halves the room that
            // those take, and neighbours are added until each half holds one sum for each vector.
            let partial = |at: usize| _mm256_sad_epu8(vectors[at].into(), _mm256_setzero_si256());
            let two = |at: usize| _mm256_packus_epi32(partial(at), partial(at + 1));
            let four = |at: usize| {
                _mm256_madd_epi16(_mm256_packus_epi32(two(at), two(at + 2)), _mm256_set1_epi16(1))
            };
            let eight = _mm256_packus_epi32(four(0), four(4));
            _mm_add_epi16(_mm256_castsi256_si128(eight), _mm256_extracti128_si256::<1>(eight))
                .simd_into(avx2)
        }
    );

    /// This is for AVX-512, and is generic so that a CPU without that can test it.
    #[inline(always)]
    fn sum_wide_bytes<S: Simd>(simd: S, vectors: &[u8x64<S>; 8]) -> u16x8<S> {
        let avx2 = simd.level().as_avx2().expect("AVX-512 includes AVX2");
        let mut folded = [u8x32::splat(avx2, 0); 8];
        for (folded, vector) in folded.iter_mut().zip(vectors) {
            let (low, high) = vector.split();
            *folded = u8x32::load_array(avx2, (low + high).to_array());
        }
        u16x8::load_array(simd, sum_bytes(avx2, &folded).to_array())
    }

    #[test]
    fn the_sums_for_avx512_agree_with_a_plain_loop() {
        let Some(simd) = fearless_simd::Level::new().as_avx2() else { return };
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            let mut byte = |_| if round == 0 { 127 } else { random.u8(..128) };
            let vectors = [(); 8].map(|()| u8x64::from_fn(simd, &mut byte));
            let sums = vectors.map(|vector| vector.iter().map(|&byte| u16::from(byte)).sum());
            assert_eq!(sum_wide_bytes(simd, &vectors).to_array(), sums, "seed 1");
        }
    }
}
