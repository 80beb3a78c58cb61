//! Seeds that are derived, never shared, so that no result depends on which thread ran first.

use rand::SeedableRng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A named generator: only those repeat across releases of `rand`.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Seed(u64);

impl Seed {
    pub const fn new(value: u64) -> Self {
        Self(value)
    }

    pub fn value(self) -> u64 {
        self.0
    }

    /// The seed of one named step.
    pub fn label(self, label: &str) -> Self {
        label.bytes().fold(self, |seed, byte| seed.index(byte.into()))
    }

    /// The seed of one of many like steps, mixed by SplitMix64's finaliser.
    pub fn index(self, index: usize) -> Self {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let mut z = self.0.rotate_left(29).wrapping_add(GOLDEN.wrapping_mul((index as u64).wrapping_add(1)));
        z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(z ^ (z >> 31))
    }

    pub fn rng(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Seed;

    #[test]
    fn derived_seeds_do_not_collide() {
        let derived =
            |seed| (0..100).flat_map(move |i| ["ab", "ba"].map(|l| Seed::new(seed).label(l).index(i).value()));
        let distinct: std::collections::HashSet<u64> = (0..100).flat_map(derived).collect();
        assert_eq!(distinct.len(), 100 * 100 * 2);
    }
}
