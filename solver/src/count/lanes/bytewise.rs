//! Operations on bytes for which the back ends have very different best ways.

use fearless_simd::prelude::*;
use fearless_simd::{Fallback, u16x8};

/// The words that [`Bytewise::select`] chooses from, and some more that it may read or overwrite.
pub(crate) type Window = [u64; 72];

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

    /// Reads the vectors as 64-bit words, and puts byte `i` of every word into vector `i`. The
    /// words come in the same order in each, but which order that is depends on the back end.
    #[inline(always)]
    fn bytes_by_place(self, mut vectors: [Self::u8s; 8]) -> [Self::u8s; 8] {
        for _ in 0..3 {
            let before = vectors;
            for pair in 0..4 {
                (vectors[pair], vectors[pair + 4]) =
                    before[2 * pair].deinterleave(before[2 * pair + 1]);
            }
        }
        vectors
    }

    /// Asks for the memory around `word`, which will be needed soon. This changes no result.
    #[inline(always)]
    fn prefetch(self, _word: &u64) {}

    /// Copies the words of `from` whose bits are set in `chosen` to the start of `to`.
    ///
    /// This takes time for each word chosen and not for each word, so it suits a sparse choice.
    #[inline(always)]
    fn select(self, mut chosen: u64, from: &Window, to: &mut Window) {
        // Four at a time, needed or not, since the CPU cannot foresee where the loop ends.
        let steps = (chosen.count_ones() as usize).div_ceil(4);
        for to in &mut to.as_chunks_mut::<4>().0[..steps] {
            for to in to {
                *to = from[chosen.trailing_zeros() as usize];
                chosen &= chosen.wrapping_sub(1);
            }
        }
    }
}

impl Bytewise for Fallback {}

#[cfg(target_arch = "aarch64")]
impl Bytewise for fearless_simd::Neon {}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, Avx512, mask64x8, u8x32, u8x64, u16x8, u64x8};

    use super::{Bytewise, Window};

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
        fn prefetch(self, word: &u64) {
            prefetch(self, word);
        }

        /// Zips within each half of a vector, since crossing the halves would double the cost.
        #[inline(always)]
        fn bytes_by_place(self, mut vectors: [u8x32<Self>; 8]) -> [u8x32<Self>; 8] {
            // A zip moves the top bit of a byte's position to the number of its vector. The first
            // takes the bit that tells two words apart, and the other three take the byte's place.
            zip_all::<4>(self, &mut vectors);
            zip_all::<4>(self, &mut vectors);
            zip_all::<2>(self, &mut vectors);
            zip_all::<1>(self, &mut vectors);
            vectors
        }
    }

    impl Bytewise for Avx512 {
        #[inline(always)]
        fn sum_bytes(self, vectors: &[u8x64<Self>; 8]) -> u16x8<Self> {
            sum_wide_bytes(self, vectors)
        }

        #[inline(always)]
        fn select(self, chosen: u64, from: &Window, to: &mut Window) {
            select_by_compressing(self, chosen, from, to);
        }
    }

    /// Zips each two vectors whose numbers differ by the bit `STEP`.
    #[inline(always)]
    fn zip_all<const STEP: usize>(avx2: Avx2, vectors: &mut [u8x32<Avx2>; 8]) {
        for pair in 0..4 {
            let at = pair / STEP * 2 * STEP + pair % STEP;
            [vectors[at], vectors[at + STEP]] = zip(avx2, vectors[at], vectors[at + STEP]);
        }
    }

    fearless_simd::kernel!(
        #[inline(always)]
        fn prefetch(avx2: Avx2, word: &u64) {
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(word).cast());
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn zip(avx2: Avx2, one: u8x32<Avx2>, other: u8x32<Avx2>) -> [u8x32<Avx2>; 2] {
            let (one, other) = (one.into(), other.into());
            let (low, high) = (_mm256_unpacklo_epi8(one, other), _mm256_unpackhi_epi8(one, other));
            [low.simd_into(avx2), high.simd_into(avx2)]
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

    // The next two are for AVX-512. They are generic so that a CPU without it can test them.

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

    #[inline(always)]
    fn select_by_compressing<S: Simd>(simd: S, chosen: u64, from: &Window, to: &mut Window) {
        let mut found = 0;
        for (words, byte) in from.as_chunks::<8>().0.iter().zip(chosen.to_le_bytes()) {
            let (words, keep) =
                (u64x8::load_array_ref(simd, words), mask64x8::from_bitmask(simd, byte.into()));
            words.compress_merge(keep, words).store_slice(&mut to[found..found + 8]);
            found += byte.count_ones() as usize;
        }
    }

    #[test]
    fn the_ways_for_avx512_agree_with_plain_loops() {
        let Some(simd) = fearless_simd::Level::new().as_avx2() else { return };
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..200 {
            let mut byte = |_| if round == 0 { 127 } else { random.u8(..128) };
            let vectors = [(); 8].map(|()| u8x64::from_fn(simd, &mut byte));
            let sums = vectors.map(|vector| vector.iter().map(|&byte| u16::from(byte)).sum());
            assert_eq!(sum_wide_bytes(simd, &vectors).to_array(), sums, "seed 1");

            let chosen = if round == 0 { u64::MAX } else { random.u64(..) };
            let (from, mut to) = (std::array::from_fn(|_| random.u64(..)), [0; _]);
            select_by_compressing(simd, chosen, &from, &mut to);
            let expected: Vec<u64> = crate::bits::bits(chosen).map(|bit| from[bit]).collect();
            assert_eq!(to[..expected.len()], expected, "seed 1");
        }
    }
}
