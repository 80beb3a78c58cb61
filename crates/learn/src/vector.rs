//! Arithmetic on slices, written so that the compiler turns it into vector instructions.
//!
//! These are inlined into callers marked `#[multiversion]`, which pick the instruction set at run time. Sums keep a
//! fixed number of lanes, so every instruction set gives the same bits.

pub const LANES: usize = 8;

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_blocks, a_rest) = a.as_chunks::<LANES>();
    let (b_blocks, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..LANES {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7])) + rest
}

/// `sum += factor * values`
#[inline(always)]
pub fn add_scaled(sum: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// e^x to a relative 1e-15, without branches. It saturates below -700 and above 700.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to a whole number, and leaves that number in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
    const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [f64; 13] = {
        let mut terms = [1.0; 13];
        let mut power = 1;
        while power < 13 {
            terms[power] = terms[power - 1] / power as f64;
            power += 1;
        }
        terms
    };
    let x = x.clamp(-700.0, 700.0);
    let shifted = x * std::f64::consts::LOG2_E + ROUNDER;
    let halvings = shifted - ROUNDER;
    let r = (x - halvings * LN_2_HIGH) - halvings * LN_2_LOW;
    let r2 = r * r;
    let pair = |at: usize| TAYLOR[at] + TAYLOR[at + 1] * r;
    let r4 = r2 * r2;
    let four = |at: usize| pair(at) + pair(at + 2) * r2;
    let series = four(0) + r4 * (four(4) + r4 * (four(8) + r4 * TAYLOR[12]));
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    #[test]
    fn exp_matches_the_standard_library() {
        for step in -69_000..69_000 {
            let x = f64::from(step) * 0.0101;
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 1e-15, "{x}");
        }
    }
}
