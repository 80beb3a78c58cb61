//! A fitted Gaussian process: its mean and its doubt at new rows.

use std::sync::{Arc, OnceLock};

use jominy_base::Matrix;
use serde::{Deserialize, Serialize};

use super::covariance::{Covariance, Shape};
use super::factor::Whitener;
use super::likelihood::gram;
use super::link::Link;
use super::observations::Observations;
use super::offsets::Offsets;
use super::pairs::{Packed, Pairs};
use super::projection::Projection;
use super::warp::{SPAN, Warp};
use crate::Estimate;
use crate::algebra::{Cholesky, product, view};
use crate::data::pick;
use crate::vector::dot;

/// With z the warped row and k(z) its covariance with each of `points`:
///
///   latent mean = weights · k(z)        latent variance = k(z, z) − |whitener · k(z)|²
///
/// The prediction is the link's target at the latent mean, and the spread is the latent one times its slope there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    pub warps: Vec<Warp>,
    pub covariance: Covariance,
    /// Warped training rows, a column for each of `warps`.
    pub points: Matrix,
    pub weights: Vec<f64>,
    pub link: Link,
    /// The latent variance of a new measurement about the true value, its group's offset included.
    pub noise: f64,
    /// That of what is known at each of `points`.
    pub noises: Vec<f64>,
    #[serde(default)]
    pub offsets: Offsets,
    #[serde(skip)]
    pub(super) cache: Cache,
}

/// Rebuilt on first use, as a whitener is far larger than the rest of a saved process.
#[derive(Clone, Debug, Default)]
pub(super) struct Cache {
    pub packed: OnceLock<Packed>,
    pub whitener: OnceLock<Whitener>,
    /// Only a process that was just fitted through inducing points has one.
    pub projection: Option<Arc<Projection>>,
}

impl PartialEq for Cache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

pub(super) fn warp(warps: &[Warp], x: &Matrix) -> Matrix {
    Matrix::from_fn(x.rows(), warps.len(), |row, at| warps[at].apply(x[(row, warps[at].column)]))
}

impl Process {
    /// A process that predicts nothing, and only tells how doubt is shared. `points` run from 0 to 1.
    pub(crate) fn stand_in(points: &Matrix, noise: f64) -> Self {
        let inputs = points.cols();
        let noise = if noise < 1.0 { noise.max(1e-4) } else { 1.0 };
        let rate = SPAN / (inputs as f64).sqrt() / 1.5;
        let none = vec![0.0; inputs];
        let covariance = Covariance {
            constant: 1.0,
            signal: 1.0,
            shape: Shape::Matern,
            rates: vec![rate; inputs],
            roughness: 0.0,
            rough_rates: none.clone(),
            additive: none.clone(),
            slopes: none,
        };
        Self {
            warps: (0..inputs).map(Warp::identity).collect(),
            covariance,
            link: Link::IDENTITY,
            points: points.clone(),
            weights: vec![0.0; points.rows()],
            noise,
            noises: vec![noise; points.rows()],
            offsets: Offsets::default(),
            cache: Cache::default(),
        }
    }

    pub fn warp(&self, x: &Matrix) -> Matrix {
        warp(&self.warps, x)
    }

    /// A lower triangle: the inverse of the Cholesky factor of the points' covariance, noise included.
    pub fn whitener(&self) -> &Matrix {
        self.factor().matrix()
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.cross(&self.warp(x)).iter_rows().map(|row| self.link.target(dot(&self.weights, row))).collect()
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let warped = self.warp(x);
        let cross = self.cross(&warped);
        let whitened = self.whiten(&cross);
        let estimate = |row: usize| {
            let latent = dot(&self.weights, cross.row(row));
            let known = whitened.row(row);
            let variance = (self.covariance.variance(warped.row(row)) - dot(known, known)).max(0.0);
            (self.link.target(latent), self.link.slope(latent) * variance.sqrt())
        };
        let (mean, spread) = (0..x.rows()).map(estimate).unzip();
        Estimate { mean, spread }
    }

    /// The deviation of a typical measurement about the true value, on the target's scale.
    pub fn noise_sd(&self) -> f64 {
        self.link.slope(0.0) * self.noise.sqrt()
    }

    /// Each point as predicted from all the others, at these settings (Rasmussen and Williams 2006, section 5.4.2).
    pub(crate) fn left_out(&self, targets: &[f64]) -> Vec<f64> {
        self.without_each(targets).into_iter().map(|(mean, _)| mean).collect()
    }

    /// How many recipes it was just fitted to.
    pub(crate) fn recipes(&self) -> usize {
        self.cache.projection.as_ref().map_or(self.points.rows(), |projection| projection.precisions.len())
    }

    /// Each recipe of some sets as predicted from those outside its set; zero for one in none. `seen` is what the process
    /// was just fitted to. None where the arithmetic fails.
    pub(crate) fn without_sets<'a>(
        &self,
        seen: &Observations,
        sets: impl Iterator<Item = &'a [usize]>,
    ) -> Option<Vec<f64>> {
        let latent = self.link.latent(&seen.y);
        let mut predictions = vec![0.0; seen.len()];
        for set in sets {
            let found = match &self.cache.projection {
                Some(projection) => projection.without(self, &seen.x, &latent, set)?,
                None => self.without_points(&latent, set)?,
            };
            set.iter().zip(found).for_each(|(&at, latent)| predictions[at] = self.link.target(latent));
        }
        Some(predictions)
    }

    /// A block of the inverse covariance turns a set's weights into its errors.
    fn without_points(&self, latent: &[f64], set: &[usize]) -> Option<Vec<f64>> {
        let whitener = self.whitener();
        let columns = Matrix::from_fn(whitener.rows(), set.len(), |row, at| whitener[(row, set[at])]);
        let block = Cholesky::new(&product(view(&columns).transpose(), view(&columns)))?;
        Some(set.iter().zip(block.solve(&pick(&self.weights, set))).map(|(&at, error)| latent[at] - error).collect())
    }

    /// Each point as predicted from all the others, with the variance of the point's own measurement about it.
    pub(super) fn without_each(&self, targets: &[f64]) -> Vec<(f64, f64)> {
        let precisions = self.factor().precisions();
        let latent = self.link.latent(targets);
        let believe = |at: usize| {
            let mean = latent[at] - self.weights[at] / precisions[at];
            (self.link.target(mean), self.link.slope(mean).powi(2) / precisions[at])
        };
        (0..targets.len()).map(believe).collect()
    }

    /// The lower triangle of the covariance of what was measured at the points.
    pub(super) fn gram(&self) -> Matrix {
        let mut gram = gram(&self.covariance, &self.points, self.packed(), &self.noises);
        self.offsets.add_to(&mut gram);
        gram
    }

    pub(super) fn cross(&self, warped: &Matrix) -> Matrix {
        Pairs::new(&self.covariance, self.packed()).between(warped)
    }

    pub(super) fn whiten(&self, cross: &Matrix) -> Matrix {
        self.factor().whiten(view(cross))
    }

    pub(super) fn packed(&self) -> &Packed {
        self.cache.packed.get_or_init(|| Packed::new(&self.points))
    }

    fn factor(&self) -> &Whitener {
        let factor = || Whitener::new(&self.gram());
        self.cache.whitener.get_or_init(|| factor().unwrap_or_default())
    }
}
