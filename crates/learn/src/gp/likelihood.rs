//! How badly a covariance explains the observations, and the gradient of that.
//!
//!   cost = ½ yᵀK⁻¹y + ½ ln|K|        d cost = ½ Σ Wₐᵦ dKₐᵦ,  where W = K⁻¹ − ααᵀ and α = K⁻¹y

use jominy_base::Matrix;

use super::covariance::Covariance;
use super::factor::Whitener;
use super::gradient::differentiate;
use super::offsets::Offsets;
use super::pairs::{Packed, Pairs, Terms};
use crate::vector::{LANES, add_scaled, dot};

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
    gram_keeping(covariance, points, packed, noises, None)
}

fn gram_keeping(
    covariance: &Covariance,
    points: &Matrix,
    packed: &Packed,
    noises: &[f64],
    mut kept: Option<&mut Vec<Terms>>,
) -> Matrix {
    let mut pairs = Pairs::new(covariance, packed);
    let mut gram = Matrix::zeros(points.rows(), packed.blocks * LANES);
    for (row, point) in points.iter_rows().enumerate() {
        pairs.fill(point, &mut gram.row_mut(row).as_chunks_mut().0[..=row / LANES], kept.as_deref_mut());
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
    let mut terms = Vec::with_capacity(y.len() * (packed.blocks + 1) / 2);
    let mut pairs = gram_keeping(covariance, points, packed, noises, Some(&mut terms));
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
        by_covariance: differentiate(covariance, points, packed, terms, &pairs),
        by_noises: (0..y.len()).map(|row| pairs[(row, row)]).collect(),
        by_offsets: offsets.differentiate(&pairs),
        by_targets: alpha,
    })
}
