//! How the doubts at many rows hang together: what measuring one would teach about the others.

use jominy_base::Matrix;
use rayon::prelude::*;

use super::covariance::Covariance;
use super::pairs::{Packed, Pairs};
use super::process::Process;
use crate::algebra::{product, view};
use crate::vector::{LANES, dot};

const BLOCK: usize = 256;

/// The posterior covariance of the true values at some rows, on the process's latent scale and before calibration.
/// Use its correlations with calibrated deviations. It holds rows × training rows numbers.
pub struct Posterior {
    covariance: Covariance,
    points: Matrix,
    packed: Packed,
    /// Covariances with the training rows, whitened, in blocks of `BLOCK` rows.
    whitened: Vec<Matrix>,
    variances: Vec<f64>,
    noise: f64,
}

impl Posterior {
    /// `x` is the model's input: preprocessed, not yet warped.
    pub fn new(process: &Process, x: &Matrix) -> Self {
        let points = process.warp(x);
        let block = |start: usize| {
            let rows: Vec<usize> = (start..x.rows().min(start + BLOCK)).collect();
            process.whiten(&process.cross(&points.select_rows(&rows)))
        };
        let whitened: Vec<Matrix> = (0..x.rows()).into_par_iter().step_by(BLOCK).map(block).collect();
        let covariance = process.covariance.clone();
        let left = |(point, known)| (covariance.variance(point) - dot(known, known)).max(1e-12);
        let variances = points.iter_rows().zip(whitened.iter().flat_map(Matrix::iter_rows)).map(left).collect();
        Self { packed: Packed::new(&points), covariance, points, whitened, variances, noise: process.noise }
    }

    /// The variance that one measurement adds to the true value.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// The covariance of every row with this one.
    pub fn covariances(&self, row: usize) -> Vec<f64> {
        let mut column = vec![0.0; self.packed.blocks * LANES];
        Pairs::new(&self.covariance, &self.packed).fill(self.points.row(row), column.as_chunks_mut().0, None);
        column.truncate(self.points.rows());
        let known = self.whitened[row / BLOCK].row(row % BLOCK);
        column.par_chunks_mut(BLOCK).zip(&self.whitened).for_each(|(part, others)| {
            part.iter_mut().zip(others.iter_rows()).for_each(|(value, other)| *value -= dot(known, other));
        });
        column[row] = self.variances[row];
        column
    }

    /// The correlation of every row with this one.
    pub fn correlations(&self, row: usize) -> Vec<f64> {
        let scaled =
            |(value, variance): (f64, &f64)| (value / (variance * self.variances[row]).sqrt()).clamp(-1.0, 1.0);
        self.covariances(row).into_iter().zip(&self.variances).map(scaled).collect()
    }

    /// The covariance of every row with every other.
    pub fn matrix(&self) -> Matrix {
        let rows = self.points.rows();
        let known = self.whitened.first().map_or(0, Matrix::cols);
        let whitened = Matrix::from_rows(known, self.whitened.iter().flat_map(Matrix::iter_rows));
        let explained = product(view(&whitened), view(&whitened).transpose());
        let prior = Pairs::new(&self.covariance, &self.packed).between(&self.points);
        Matrix::from_fn(rows, rows, |a, b| if a == b { self.variances[a] } else { prior[(a, b)] - explained[(a, b)] })
    }
}
