//! How badly a covariance explains the observations, and the gradient of that.
//!
//!   cost = ½ yᵀK⁻¹y + ½ ln|K|        d cost = ½ Σ Wₐᵦ dKₐᵦ,  where W = K⁻¹ − ααᵀ and α = K⁻¹y

use jominy_base::Matrix;
use multiversion::multiversion;

use super::covariance::{Covariance, Packed};
use super::factor::Whitener;
use super::observations::Observations;
use crate::vector::{LANES, add_scaled, dot};

/// Derivatives of the cost by the logarithm of each setting.
pub(super) struct Slope {
    pub signal: f64,
    pub noise: f64,
    pub rates: Vec<f64>,
    pub slopes: Vec<f64>,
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

pub(super) fn cost(covariance: &Covariance, noise: f64, points: &Matrix, seen: &Observations) -> Option<(f64, Slope)> {
    let packed = Packed::new(points);
    let noises: Vec<f64> = seen.weights.iter().map(|weight| noise / weight).collect();
    let mut pairs = gram(covariance, points, &packed, &noises);
    let whitener = Whitener::new(&pairs)?;
    let alpha = whitener.solve(&seen.y);
    let (squares, freedom) = seen.scatter.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    let cost = 0.5 * (dot(&alpha, &seen.y) + whitener.log_determinant + squares / noise + freedom * noise.ln());

    // Each pair below the diagonal stands for its mirror image too.
    whitener.invert_into(&mut pairs);
    let mut by_noise = 0.5 * (freedom - squares / noise);
    for row in 0..seen.len() {
        let (lower, upper) = pairs.row_mut(row).split_at_mut(row + 1);
        add_scaled(lower, -alpha[row], &alpha);
        lower[row] *= 0.5;
        upper.fill(0.0);
        by_noise += lower[row] * noises[row];
    }
    Some((cost, Slope { noise: by_noise, ..differentiate(covariance, points, &packed, &pairs) }))
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn differentiate(covariance: &Covariance, points: &Matrix, packed: &Packed, pairs: &Matrix) -> Slope {
    let zeros = vec![[0.0; LANES]; packed.inputs];
    let (mut signal, mut rates, mut slopes) = ([0.0; LANES], zeros.clone(), zeros);
    for (row, point) in points.iter_rows().enumerate() {
        for (block, weights) in pairs.row(row).as_chunks::<LANES>().0[..=row / LANES].iter().enumerate() {
            let (others, mut squared, mut fall) = (packed.block(block), [0.0; LANES], [0.0; LANES]);
            for ((b, a), rate) in others.iter().zip(point).zip(&covariance.rates) {
                for lane in 0..LANES {
                    squared[lane] += ((a - b[lane]) * rate).powi(2);
                }
            }
            for lane in 0..LANES {
                let (value, slope) = covariance.shape.at(squared[lane]);
                signal[lane] += weights[lane] * value;
                fall[lane] = weights[lane] * slope;
            }
            for (((b, a), rate), slope) in others.iter().zip(point).zip(&mut rates).zip(&mut slopes) {
                for lane in 0..LANES {
                    rate[lane] += fall[lane] * (a - b[lane]).powi(2);
                    slope[lane] += weights[lane] * a * b[lane];
                }
            }
        }
    }
    let total = |lanes: &[f64; LANES]| lanes.iter().sum::<f64>();
    Slope {
        signal: covariance.signal * total(&signal),
        noise: 0.0,
        rates: rates.iter().zip(&covariance.rates).map(|(sum, r)| covariance.signal * r * r * total(sum)).collect(),
        slopes: slopes.iter().zip(&covariance.slopes).map(|(sum, slope)| slope * total(sum)).collect(),
    }
}
