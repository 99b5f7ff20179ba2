//! The fixed pseudo-random permutation that deals ranks into slots.

/// Odd, so that multiplying by one is a bijection modulo any power of two.
const MULTIPLIERS: [u64; 3] = [0x9E37_79B9_7F4A_7C15, 0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB];

/// A permutation of `0..len`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shuffle {
    len: u64,
    bits: u32,
}

impl Shuffle {
    pub(super) fn new(len: u64) -> Self {
        Self { len, bits: len.next_power_of_two().trailing_zeros() }
    }

    pub(super) fn len(&self) -> u64 {
        self.len
    }

    /// Permutes the enclosing power of two, and walks the cycle until it is back in range.
    pub(super) fn apply(&self, slot: u64) -> u64 {
        let mask = (1 << self.bits) - 1;
        let mut value = slot;
        loop {
            for multiplier in MULTIPLIERS {
                value = (value + 1).wrapping_mul(multiplier) & mask;
                value ^= value >> (self.bits / 2 + 1);
            }
            if value < self.len {
                return value;
            }
        }
    }
}
