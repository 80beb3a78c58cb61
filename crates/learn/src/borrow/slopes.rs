//! How far a target follows some hints, such as what another table's model says of its rows.
//!
//!   y = constant + Σ slopeⱼ · hintⱼ + smooth(x) + noise
//!
//! A dozen rows settle neither the slopes nor the smooth part, so the answer is a posterior mean: over a grid of length
//! scales, shares of noise and variances, and over some beliefs about the slopes.

use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Seed};
use rand::seq::index;

use crate::algebra::Cholesky;
use crate::reach::Extent;
use crate::vector::{add_scaled, dot};
use crate::{Data, pick};

/// One over the length scale, where inputs count from 0 to 1 and squared gaps are averaged over them.
const RATES: [f64; 3] = [0.85, 2.1, 5.25];
const NOISE_SHARES: [f64; 3] = [0.05, 0.3, 0.8];
/// The logarithms of the unexplained variances, for a target of variance 1: the least, the step and the count.
const VARIANCES: (f64, f64, u8) = (-7.0, 0.7, 15);
/// The constant's variance, which is next to unlimited.
const CONSTANT: f64 = 100.0;
/// So many rows settle a few slopes.
const MOST_ROWS: usize = 150;

/// Each slope is normal with this mean and deviation. A deviation of zero fixes it.
pub(super) struct Belief {
    pub chance: f64,
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

pub(super) struct Slopes {
    pub means: Vec<f64>,
    /// Of each belief, once the rows have been seen.
    pub chances: Vec<f64>,
}

/// `hints` has a list for each, along the rows. Without a belief that the rows allow, the slopes are zero.
pub(super) fn slopes(data: &Data, hints: &[Vec<f64>], beliefs: &[Belief], seed: Seed) -> Slopes {
    let rows = index::sample(&mut seed.rng(), data.rows(), data.rows().min(MOST_ROWS)).into_vec();
    let width = deviation(&data.y);
    let centred = |values: &Vec<f64>| {
        let values = pick(values, &rows);
        let centre = mean(&values);
        values.iter().map(|value| (value - centre) / width).collect()
    };
    let columns: Vec<Vec<f64>> = hints.iter().chain([&data.y]).map(centred).collect();
    let distances = distances(data, &rows);
    let mut found = Vec::new();
    for (rate, noise) in RATES.into_iter().flat_map(|rate| NOISE_SHARES.map(|noise| (rate, noise))) {
        let Some(factor) = Cholesky::new(&covariance(&distances, rate, noise)) else { continue };
        let solved: Vec<Vec<f64>> = columns.iter().map(|column| factor.solve(column)).collect();
        let products = Matrix::from_fn(columns.len(), columns.len(), |a, b| dot(&columns[a], &solved[b]));
        for log_variance in (0..VARIANCES.2).map(|step| VARIANCES.0 + VARIANCES.1 * f64::from(step)) {
            let volume = factor.log_determinant() + rows.len() as f64 * log_variance;
            for (at, belief) in beliefs.iter().enumerate() {
                let updated = belief.updated(&products, log_variance.exp());
                found.extend(updated.map(|(evidence, slopes)| (evidence - 0.5 * volume, at, slopes)));
            }
        }
    }
    found.retain(|(evidence, ..)| evidence.is_finite());
    let most = found.iter().map(|(evidence, ..)| *evidence).fold(f64::MIN, f64::max);
    let total: f64 = found.iter().map(|(evidence, ..)| (evidence - most).exp()).sum();
    let mut slopes = Slopes { means: vec![0.0; hints.len()], chances: vec![0.0; beliefs.len()] };
    for (evidence, belief, means) in found {
        let chance = (evidence - most).exp() / total;
        add_scaled(&mut slopes.means, chance, &means);
        slopes.chances[belief] += chance;
    }
    slopes
}

fn distances(data: &Data, rows: &[usize]) -> Matrix {
    let extents = Extent::of_varying(data);
    let points = Matrix::from_fn(rows.len(), extents.len(), |at, input| extents[input].share(data.x.row(rows[at])));
    Matrix::from_fn(rows.len(), rows.len(), |a, b| {
        let squared: f64 = points.row(a).iter().zip(points.row(b)).map(|(a, b)| (a - b) * (a - b)).sum();
        (squared / extents.len().max(1) as f64).sqrt()
    })
}

/// Matérn 5/2.
fn covariance(distances: &Matrix, rate: f64, noise: f64) -> Matrix {
    Matrix::from_fn(distances.rows(), distances.cols(), |a, b| {
        let s = 5f64.sqrt() * rate * distances[(a, b)];
        CONSTANT + (1.0 - noise) * (1.0 + s + s * s / 3.0) * (-s).exp() + noise * f64::from(a == b)
    })
}

impl Belief {
    /// Its log evidence, less the covariance's own volume, and the slopes that it then expects. `products` are those of
    /// the hints and, last, the target, through the inverse covariance.
    fn updated(&self, products: &Matrix, variance: f64) -> Option<(f64, Vec<f64>)> {
        let count = self.means.len();
        let residual: Vec<f64> = self.means.iter().map(|mean| -mean).chain([1.0]).collect();
        let pulls: Vec<f64> = products.iter_rows().map(|row| dot(row, &residual) / variance).collect();
        let scaled: Vec<f64> = pulls.iter().zip(&self.deviations).map(|(pull, sd)| pull * sd).collect();
        let precision = Cholesky::new(&Matrix::from_fn(count, count, |a, b| {
            f64::from(a == b) + self.deviations[a] * products[(a, b)] * self.deviations[b] / variance
        }))?;
        let scores = precision.solve(&scaled);
        let misfit = dot(&pulls, &residual) - dot(&scaled, &scores) + precision.log_determinant();
        let slopes = (0..count).map(|at| self.means[at] + self.deviations[at] * scores[at]).collect();
        Some((self.chance.ln() - 0.5 * misfit, slopes))
    }
}
