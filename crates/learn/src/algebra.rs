//! The few dense operations that the learners need, by faer.
//!
//! They run on one thread: callers are already inside parallel loops, and sums must not depend on the thread count.

use faer::linalg::solvers::{DenseSolveCore, Llt, Solve};
use faer::{Accum, MatMut, MatRef, Par, Side};
use jominy_base::Matrix;

pub fn view(matrix: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(matrix.values(), matrix.rows(), matrix.cols())
}

pub fn view_mut(matrix: &mut Matrix) -> MatMut<'_, f64> {
    let rows = matrix.rows();
    let cols = matrix.cols();
    MatMut::from_row_major_slice_mut(matrix.values_mut(), rows, cols)
}

pub fn product(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(a.nrows(), b.ncols());
    faer::linalg::matmul::matmul(view_mut(&mut out), Accum::Replace, a, b, 1.0, Par::Seq);
    out
}

/// A matrix R with RᵀR = AᵀA and no more rows than columns.
pub(crate) fn square_root_of_gram(a: Matrix) -> Matrix {
    if a.rows() <= a.cols() {
        return a;
    }
    let factors = view(&a).qr();
    Matrix::from_fn(a.cols(), a.cols(), |row, col| if row <= col { factors.thin_R()[(row, col)] } else { 0.0 })
}

/// A symmetric, positive definite matrix, factored as L Lᵀ.
pub struct Cholesky(Llt<f64>);

impl Cholesky {
    /// None where the matrix is not positive definite.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        view(matrix).llt(Side::Lower).ok().map(Self)
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = right.to_vec();
        self.0.solve_in_place(MatMut::from_column_major_slice_mut(&mut solution, right.len(), 1));
        solution
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.L().diagonal().column_vector().iter().map(|pivot| pivot.ln()).sum::<f64>()
    }

    pub fn inverse(&self) -> Matrix {
        let inverse = self.0.inverse();
        Matrix::from_fn(inverse.nrows(), inverse.ncols(), |row, col| inverse[(col, row)])
    }
}
