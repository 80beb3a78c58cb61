//! The subset of regressors (Rasmussen and Williams 2006, section 8.3.1): ridge regression of many rows on their
//! whitened covariances with a few inducing points.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Par};
use jominy_base::{Matrix, Progress};

use super::factor::Whitener;
use super::likelihood::gram;
use super::process::Process;
use crate::Error;
use crate::algebra::{Cholesky, product, view, view_mut};
use crate::vector::{add_scaled, dot};

/// Rows summed at a time into the equations.
const BLOCK: usize = 512;

/// The regression's normal equations. They are sums over the rows, so rows can be taken out of them again.
#[derive(Clone, Debug)]
pub(super) struct Projection {
    basis: Whitener,
    /// Its lower triangle.
    normal: Matrix,
    right: Vec<f64>,
    /// One over each row's noise variance; 0 for a row that is not used.
    pub precisions: Vec<f64>,
}

impl Projection {
    pub fn new(
        process: &Process,
        x: &Matrix,
        latent: &[f64],
        precisions: Vec<f64>,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let Process { covariance, points, .. } = process;
        let jitter: Vec<f64> = points.iter_rows().map(|point| 1e-8 * covariance.variance(point)).collect();
        let basis =
            Whitener::new(&gram(covariance, points, process.packed(), &jitter)).ok_or_else(super::unsolvable)?;
        let normal = Matrix::from_fn(points.rows(), points.rows(), |a, b| f64::from(a == b));
        let mut projection = Self { basis, normal, right: vec![0.0; points.rows()], precisions };
        for rows in projection.used(0..latent.len()).chunks(BLOCK) {
            progress.check()?;
            projection.add(1.0, process, x, latent, rows);
        }
        Ok(projection)
    }

    /// One for each inducing point. None where the arithmetic fails.
    pub fn weights(&self) -> Option<Vec<f64>> {
        let solution = Matrix::new(1, self.right.len(), Cholesky::new(&self.normal)?.solve(&self.right));
        Some(product(view(&solution), view(self.basis.matrix())).into_values())
    }

    /// The latent value of each row of `set`, as predicted from the rows outside it.
    pub fn without(&self, process: &Process, x: &Matrix, latent: &[f64], set: &[usize]) -> Option<Vec<f64>> {
        let mut rest = self.clone();
        self.used(set.iter().copied()).chunks(BLOCK).for_each(|rows| rest.add(-1.0, process, x, latent, rows));
        let weights = rest.weights()?;
        let predict = |rows: &[usize]| {
            let cross = process.cross(&process.warp(&x.select_rows(rows)));
            cross.iter_rows().map(|row| dot(&weights, row)).collect::<Vec<_>>()
        };
        Some(set.chunks(BLOCK).flat_map(predict).collect())
    }

    fn used(&self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        rows.filter(|&row| self.precisions[row] > 0.0).collect()
    }

    fn add(&mut self, sign: f64, process: &Process, x: &Matrix, latent: &[f64], rows: &[usize]) {
        use BlockStructure::{Rectangular as Full, TriangularUpper as Upper};
        let mut features = self.basis.whiten(view(&process.cross(&process.warp(&x.select_rows(rows)))));
        for (at, &row) in rows.iter().enumerate() {
            let precision = self.precisions[row];
            add_scaled(&mut self.right, sign * latent[row] * precision, features.row(at));
            let root = precision.sqrt();
            features.row_mut(at).iter_mut().for_each(|value| *value *= root);
        }
        let normal = view_mut(&mut self.normal).transpose_mut();
        matmul(normal, Upper, Accum::Add, view(&features).transpose(), Full, view(&features), Full, sign, Par::Seq);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn close(found: &[f64], expected: &[f64]) -> bool {
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4)
    }

    #[test]
    fn it_solves_the_textbook_equations_and_a_set_taken_out_was_never_in() {
        let x = Matrix::from_fn(60, 2, |row, col| ((row * (col + 2)) as f64).sin());
        let y: Vec<f64> = x.iter_rows().map(|row| row[0] * row[1] + row[0]).collect();
        let process = Process::stand_in(&x.select_rows(&[0, 1, 2, 3, 4, 5, 6]), 0.1);
        let fit =
            |precisions: &[f64]| Projection::new(&process, &x, &y, precisions.to_vec(), &Progress::default()).unwrap();
        let mut precisions: Vec<f64> = (0..60).map(|row| f64::from(row % 5)).collect();
        let whole = fit(&precisions);

        let [own, cross] = [&process.points, &x].map(|rows| process.cross(rows));
        let sum = |term: &dyn Fn(usize) -> f64| (0..60).map(|row| precisions[row] * term(row)).sum::<f64>();
        let normal = Matrix::from_fn(7, 7, |a, b| own[(a, b)] + sum(&|row| cross[(row, a)] * cross[(row, b)]));
        let right: Vec<f64> = (0..7).map(|a| sum(&|row| cross[(row, a)] * y[row])).collect();
        assert!(close(&whole.weights().unwrap(), &Cholesky::new(&normal).unwrap().solve(&right)));

        let set = Vec::from_iter(40..60);
        precisions[40..].fill(0.0);
        let weights = fit(&precisions).weights().unwrap();
        let refitted: Vec<f64> = set.iter().map(|&row| dot(&weights, cross.row(row))).collect();
        assert!(close(&whole.without(&process, &x, &y, &set).unwrap(), &refitted));
    }
}
