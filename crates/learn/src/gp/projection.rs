//! The subset of regressors (Rasmussen and Williams 2006, section 8.3.1): ridge regression of many rows on their
//! whitened covariances with a few inducing points.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Par};
use jominy_base::{Matrix, Progress};

use super::factor::Whitener;
use super::likelihood::gram;
use super::pairs::Pairs;
use super::process::Process;
use crate::Error;
use crate::algebra::{Cholesky, product, view, view_mut};
use crate::vector::{LANES, add_scaled, dot};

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
        Some(self.unwhitened(&Cholesky::new(&self.normal)?.solve(&self.right)))
    }

    /// The weights for all rows, of which the equations hold a draw. The draw's own solution is moved along its Newton
    /// step, to where the cost over all rows is least: two passes over them, in place of a product of matrices.
    pub fn weights_for_all(
        &self,
        process: &Process,
        x: &Matrix,
        latent: &[f64],
        precisions: &[f64],
    ) -> Option<Vec<f64>> {
        let size = self.right.len();
        let times = precisions.iter().sum::<f64>() / self.precisions.iter().sum::<f64>();
        let scaled = Matrix::from_fn(size, size, |a, b| self.normal[(a, b)] - f64::from(a == b) * (1.0 - 1.0 / times));
        let normal = Cholesky::new(&scaled)?;
        let mut solution = normal.solve(&self.right);

        let weights = self.unwhitened(&solution);
        let mut pull = vec![0.0; size];
        each_row(process, x, |row, cross| {
            add_scaled(&mut pull, precisions[row] * (latent[row] - dot(&weights, cross)), cross)
        });
        let downhill: Vec<f64> =
            self.basis.matrix().iter_rows().zip(&solution).map(|(row, own)| dot(row, &pull) - own).collect();
        let step = normal.solve(&downhill);

        let moved = self.unwhitened(&step);
        let mut curvature = dot(&step, &step);
        each_row(process, x, |row, cross| curvature += precisions[row] * dot(&moved, cross).powi(2));
        add_scaled(&mut solution, dot(&downhill, &step) / curvature.max(f64::MIN_POSITIVE), &step);
        Some(self.unwhitened(&solution))
    }

    /// The latent value of each row of `set`, as predicted from the rows outside it.
    pub fn without(&self, process: &Process, x: &Matrix, latent: &[f64], set: &[usize]) -> Option<Vec<f64>> {
        let mut rest = self.clone();
        self.used(set.iter().copied()).chunks(BLOCK).for_each(|rows| rest.add(-1.0, process, x, latent, rows));
        let weights = rest.weights()?;
        let mut predictions = Vec::with_capacity(set.len());
        each_row(process, &x.select_rows(set), |_, cross| predictions.push(dot(&weights, cross)));
        Some(predictions)
    }

    fn unwhitened(&self, solution: &[f64]) -> Vec<f64> {
        product(view(&Matrix::new(1, solution.len(), solution.to_vec())), view(self.basis.matrix())).into_values()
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

/// Hands `visit` each row's number, and its covariances with the inducing points.
fn each_row(process: &Process, x: &Matrix, mut visit: impl FnMut(usize, &[f64])) {
    let mut pairs = Pairs::new(&process.covariance, process.packed());
    let mut cross = vec![[0.0; LANES]; process.packed().blocks];
    for (row, point) in process.warp(x).iter_rows().enumerate() {
        pairs.fill(point, &mut cross, None);
        visit(row, cross.as_flattened());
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

    #[test]
    fn a_draw_of_the_rows_is_corrected_nearly_to_the_fit_of_them_all() {
        let x = Matrix::from_fn(2000, 2, |row, col| ((row * (col + 2)) as f64).sin());
        let y: Vec<f64> = (0..2000).map(|row| x[(row, 0)] * x[(row, 1)] + ((row * row) as f64).sin()).collect();
        let process = Process::stand_in(&x.select_rows(&[0, 1, 2, 3, 4, 5, 6]), 0.1);
        let fit =
            |precisions: &[f64]| Projection::new(&process, &x, &y, precisions.to_vec(), &Progress::default()).unwrap();
        let all = vec![2.0; 2000];
        let draw = fit(&Vec::from_iter((0..2000).map(|row| if row < 400 { 2.0 } else { 0.0 })));
        let exact = fit(&all).weights().unwrap();
        let gap = |weights: Vec<f64>| -> f64 {
            process.cross(&x).iter_rows().map(|row| (dot(&weights, row) - dot(&exact, row)).powi(2)).sum()
        };
        assert!(gap(draw.weights_for_all(&process, &x, &y, &all).unwrap()) < 0.05 * gap(draw.weights().unwrap()));
    }
}
