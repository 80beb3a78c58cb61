//! How badly a covariance explains the observations, and the gradient of that.
//!
//!   cost = ½ yᵀK⁻¹y + ½ ln|K|        d cost = ½ Σ Wₐᵦ dKₐᵦ,  where W = K⁻¹ − ααᵀ and α = K⁻¹y

use jominy_base::Matrix;
use multiversion::multiversion;

use super::covariance::{Covariance, Lanes, Packed};
use super::factor::Whitener;
use super::offsets::Offsets;
use crate::vector::{LANES, add_scaled, dot, exp};

pub(super) struct Cost {
    pub value: f64,
    /// Each number is the derivative by the same number of the covariance.
    pub by_covariance: Covariance,
    pub by_noises: Vec<f64>,
    pub by_offsets: f64,
    pub by_targets: Vec<f64>,
}

/// The lower triangle of the covariance of `points` with themselves, noise included.
pub(super) fn gram(covariance: &Covariance, points: &Matrix, packed: &Packed, noises: &[f64]) -> Matrix {
    let mut gram = Matrix::zeros(points.rows(), packed.blocks * LANES);
    for (row, point) in points.iter_rows().enumerate() {
        covariance.fill(point, packed, &mut gram.row_mut(row).as_chunks_mut().0[..=row / LANES]);
        gram[(row, row)] += noises[row];
    }
    gram
}

pub(super) fn cost(
    covariance: &Covariance,
    noises: &[f64],
    offsets: &Offsets,
    points: &Matrix,
    packed: &Packed,
    y: &[f64],
) -> Option<Cost> {
    let mut pairs = gram(covariance, points, packed, noises);
    offsets.add_to(&mut pairs);
    let whitener = Whitener::new(&pairs)?;
    let alpha = whitener.solve(y);
    whitener.invert_into(&mut pairs);
    // Each pair below the diagonal stands for its mirror image too.
    for row in 0..y.len() {
        let (lower, upper) = pairs.row_mut(row).split_at_mut(row + 1);
        add_scaled(lower, -alpha[row], &alpha);
        lower[row] *= 0.5;
        upper.fill(0.0);
    }
    Some(Cost {
        value: 0.5 * (dot(&alpha, y) + whitener.log_determinant),
        by_covariance: differentiate(covariance, points, packed, &pairs),
        by_noises: (0..y.len()).map(|row| pairs[(row, row)]).collect(),
        by_offsets: offsets.differentiate(&pairs),
        by_targets: alpha,
    })
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn differentiate(covariance: &Covariance, points: &Matrix, packed: &Packed, pairs: &Matrix) -> Covariance {
    let [mut constant, mut signal, mut roughness] = [[0.0; LANES]; 3];
    let mut by_input = vec![[[0.0; LANES]; 4]; packed.inputs];
    // For each block of one row: W times the smooth term's slope, W times the rough term, and W itself.
    let mut factors: Vec<[Lanes; 3]> = Vec::with_capacity(packed.blocks);
    for (row, point) in points.iter_rows().enumerate() {
        factors.clear();
        for (block, &weights) in pairs.row(row).as_chunks::<LANES>().0[..=row / LANES].iter().enumerate() {
            let [squared, apart, _] = covariance.sums(point, packed.block(block));
            let (smooth, mut fall) = covariance.shape.at(&squared);
            let mut rough = [0.0; LANES];
            if covariance.roughness > 0.0 {
                for lane in 0..LANES {
                    rough[lane] = weights[lane] * exp(-apart[lane]);
                }
            }
            for lane in 0..LANES {
                constant[lane] += weights[lane];
                signal[lane] += weights[lane] * smooth[lane];
                roughness[lane] += rough[lane];
                fall[lane] *= weights[lane];
            }
            factors.push([fall, rough, weights]);
        }
        // With the blocks innermost, one input's sums stay in registers.
        for (input, (&a, sums)) in point.iter().zip(&mut by_input).enumerate() {
            let [mut by_rate, mut by_rough_rate, mut by_additive, mut by_slope] = *sums;
            for (block, [fall, rough, weights]) in factors.iter().enumerate() {
                let b = &packed.values[block * packed.inputs + input];
                for lane in 0..LANES {
                    let gap = (a - b[lane]).abs();
                    by_rate[lane] += fall[lane] * gap * gap;
                    by_rough_rate[lane] += rough[lane] * gap;
                    by_additive[lane] += weights[lane] * gap;
                    by_slope[lane] += weights[lane] * a * b[lane];
                }
            }
            *sums = [by_rate, by_rough_rate, by_additive, by_slope];
        }
    }
    let total = |lanes: &Lanes| lanes.iter().sum::<f64>();
    let each = |part: usize, factor: f64| by_input.iter().map(move |sums| factor * total(&sums[part]));
    Covariance {
        constant: total(&constant),
        signal: total(&signal),
        shape: covariance.shape,
        rates: each(0, covariance.signal).zip(&covariance.rates).map(|(sum, rate)| sum * rate).collect(),
        roughness: total(&roughness),
        rough_rates: each(1, -covariance.roughness).collect(),
        additive: each(2, -1.0).collect(),
        slopes: each(3, 1.0).collect(),
    }
}
