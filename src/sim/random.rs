//! Random numbers that depend only on what they are asked about, by SplitMix64 (Steele, Lea and Flood, 2014).
//!
//! There is no state to save, and the order of the questions does not matter. Generated terrains and saved simulations
//! rest on these exact values, so they must never change.

/// The generator's step: 2^64 over the golden ratio.
const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// A random number that belongs to a seed and a key: the one at that index in the generator's sequence.
pub(super) fn hash(seed: u64, key: u64) -> u64 {
    let mut bits = seed.wrapping_add(key.wrapping_add(1).wrapping_mul(GOLDEN_GAMMA));
    // The generator's published finaliser, after which each bit depends on every other.
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// A number from 0 up to 1 that depends only on `parts`.
pub(super) fn chance(parts: [u64; 4]) -> f64 {
    let mut bits = 0;
    for part in parts {
        bits = hash(bits ^ part, 0);
    }
    // As many of the high bits as a float holds exactly.
    let kept = bits >> (u64::BITS - f64::MANTISSA_DIGITS);
    kept as f64 / (1_u64 << f64::MANTISSA_DIGITS) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_values_are_those_that_seeds_and_saves_rest_on() {
        assert_eq!(hash(0, 0), 0xe220_a839_7b1d_cdaf);
        assert_eq!(hash(1980, 7), 0xf71e_9be8_dc1e_8828);
        assert_eq!(chance([3, 40, 2, u64::MAX]), 0.6690082753197742);
    }
}
