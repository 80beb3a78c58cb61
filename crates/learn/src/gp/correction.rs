//! What further rows, which a process was not fitted to, add to its mean.

use jominy_base::Matrix;

use super::link::Link;
use super::offsets::Offsets;
use super::pairs::{Packed, Pairs};
use super::process::{Cache, Process};
use crate::algebra::{product, view};
use crate::vector::dot;

/// Some further rows, as a process sees them.
pub(crate) struct Further<'a> {
    pub process: &'a Process,
    points: Matrix,
    /// Their covariances with the process's own points, whitened.
    whitened: Matrix,
}

impl<'a> Further<'a> {
    /// `x` is the model's input: preprocessed, not yet warped.
    pub fn new(process: &'a Process, x: &Matrix) -> Self {
        let points = process.warp(x);
        Self { whitened: process.whiten(&process.cross(&points)), process, points }
    }

    /// Their latent covariance before the process saw its own rows, and after.
    pub fn covariances(&self) -> [Matrix; 2] {
        let rows = self.points.rows();
        let prior = Pairs::new(&self.process.covariance, &Packed::new(&self.points)).between(&self.points);
        let explained = |a: usize, b: usize| dot(self.whitened.row(a), self.whitened.row(b));
        [0.0, 1.0].map(|seen| Matrix::from_fn(rows, rows, |a, b| prior[(a, b)] - seen * explained(a, b)))
    }

    /// The sum over these rows of each of those covariances with a new row, times these weights. Only its mean is of use.
    pub fn correction(&self, [by_prior, by_posterior]: [&[f64]; 2]) -> Process {
        let process = self.process;
        let known = process.points.rows();
        let by_posterior = Matrix::new(1, by_posterior.len(), by_posterior.to_vec());
        let whitened = product(view(&by_posterior), view(&self.whitened).subcols(0, known));
        let explained = product(view(&whitened), view(process.whitener()));
        let further = by_prior.iter().zip(by_posterior.values()).map(|(prior, posterior)| prior + posterior);
        let weights: Vec<f64> = explained.values().iter().map(|weight| -weight).chain(further).collect();
        Process {
            warps: process.warps.clone(),
            covariance: process.covariance.clone(),
            points: Matrix::from_rows(self.points.cols(), process.points.iter_rows().chain(self.points.iter_rows())),
            link: Link::IDENTITY,
            noise: process.noise,
            noises: vec![process.noise; weights.len()],
            weights,
            offsets: Offsets::default(),
            cache: Cache::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::algebra::Cholesky;

    #[test]
    fn a_correction_is_the_two_covariances_summed_the_slow_way() {
        let points =
            |rows, shift: f64| Matrix::from_fn(rows, 2, |a, b| (shift + (3 * a + 7 * b * a) as f64).sin().abs());
        let process = Process::stand_in(&points(9, 0.0), 0.1);
        let (further, new) = (points(3, 0.4), points(1, 1.1));
        let (by_prior, by_posterior) = ([0.5, -1.0, 0.2], [2.0, 0.3, -0.7]);
        let found = Further::new(&process, &further).correction([&by_prior, &by_posterior]).predict(&new)[0];

        let between = |a: &Matrix, b: &Matrix| Pairs::new(&process.covariance, &Packed::new(b)).between(a);
        let known = between(&process.points, &process.points);
        let gram = Cholesky::new(&Matrix::from_fn(9, 9, |a, b| known[(a, b)] + 0.1 * f64::from(a == b))).unwrap();
        let solved = gram.solve(&between(&new, &process.points).row(0)[..9]);
        let of_row = |at: usize| {
            let prior = between(&new, &further)[(0, at)];
            let explained = dot(&solved, &between(&further, &process.points).row(at)[..9]);
            by_prior[at] * prior + by_posterior[at] * (prior - explained)
        };
        assert!((found - (0..3).map(of_row).sum::<f64>()).abs() < 1e-9);
    }
}
