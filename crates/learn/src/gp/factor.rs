//! Cholesky factors of covariance matrices whose rows are padded to whole vectors.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, Mat, MatRef, Par};
use jominy_base::Matrix;

use crate::algebra::{view, view_mut};
use crate::vector::{add_scaled, dot};

/// L⁻¹, where K = L Lᵀ. It turns covariances with the training rows into independent parts of unit variance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Whitener {
    inverse: Matrix,
    pub log_determinant: f64,
}

impl Whitener {
    /// Reads the lower triangle. None where the matrix is not positive definite.
    pub fn new(gram: &Matrix) -> Option<Self> {
        let size = gram.rows();
        let mut lower = Mat::zeros(size, size);
        lower.copy_from_triangular_lower(view(gram).subcols(0, size));
        let mut buffer = MemBuffer::new(cholesky_in_place_scratch::<f64>(size, Par::Seq, Default::default()));
        let stack = MemStack::new(&mut buffer);
        cholesky_in_place(lower.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
        let log_determinant = 2.0 * (0..size).map(|at| lower[(at, at)].ln()).sum::<f64>();
        let mut inverse = Matrix::zeros(size, size);
        invert_lower_triangular(view_mut(&mut inverse), lower.as_ref(), Par::Seq);
        log_determinant.is_finite().then_some(Self { inverse, log_determinant })
    }

    pub fn matrix(&self) -> &Matrix {
        &self.inverse
    }

    /// K⁻¹ `right`
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = vec![0.0; right.len()];
        for (at, row) in self.inverse.iter_rows().enumerate() {
            add_scaled(&mut solution, dot(&row[..=at], right), &row[..=at]);
        }
        solution
    }

    /// The diagonal of K⁻¹.
    pub fn precisions(&self) -> Vec<f64> {
        let mut precisions = vec![0.0; self.inverse.rows()];
        for row in self.inverse.iter_rows() {
            precisions.iter_mut().zip(row).for_each(|(precision, value)| *precision += value * value);
        }
        precisions
    }

    /// Writes the lower triangle of K⁻¹.
    pub fn invert_into(&self, out: &mut Matrix) {
        use BlockStructure::{TriangularLower as Lower, TriangularUpper as Upper};
        let inverse = view(&self.inverse);
        let out = view_mut(out).subcols_mut(0, inverse.ncols());
        matmul(out, Lower, Accum::Replace, inverse.transpose(), Upper, inverse, Lower, 1.0, Par::Seq);
    }

    /// L⁻¹ k for each row k.
    pub fn whiten(&self, rows: MatRef<f64>) -> Matrix {
        use BlockStructure::{Rectangular as Full, TriangularUpper as Upper};
        let size = self.inverse.rows();
        let mut out = Matrix::zeros(rows.nrows(), size);
        let right = view(&self.inverse).transpose();
        matmul(view_mut(&mut out), Full, Accum::Replace, rows.subcols(0, size), Full, right, Upper, 1.0, Par::Seq);
        out
    }
}
