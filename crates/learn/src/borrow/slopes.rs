//! How far a target follows some hints, such as what another table's model says of its rows.
//!
//!   y = constant + Σ slopeⱼ · hintⱼ + smooth(x) + noise
//!
//! A dozen rows settle neither the slopes nor the smooth part, so nothing is chosen: every answer is a posterior mean,
//! over some covariances of the smooth part, shares of noise, variances, and beliefs about the slopes.

use std::collections::BTreeMap;

use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_base::{Matrix, Seed};
use rand::seq::index;

use crate::algebra::Cholesky;
use crate::reach::Extent;
use crate::vector::{add_scaled, dot};
use crate::{Data, pick};

/// One over the length scale, where inputs count from 0 to 1 and squared gaps are averaged over them.
const RATES: [f64; 3] = [0.85, 2.1, 5.25];
const NOISE_SHARES: [f64; 3] = [0.02, 0.1, 0.4];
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

/// The user's rows, or a draw of them.
pub(super) struct Rows {
    pub places: Vec<usize>,
    /// The hints and, last, the target: about their `centres`, and in the target's deviation, which is `width`.
    columns: Vec<Vec<f64>>,
    centres: Vec<f64>,
    width: f64,
}

/// What the rows say under one account of them.
pub(super) struct Finding<'a> {
    rows: &'a Rows,
    /// The logarithm of their likelihood, up to a constant. The beliefs' chances are a factor of it.
    pub evidence: f64,
    pub slopes: Vec<f64>,
    /// Of each belief, once the rows have been seen.
    pub chances: Vec<f64>,
    cases: Vec<Case>,
}

/// One covariance of the rows.
struct Case {
    /// What each of the given covariances is multiplied by.
    factors: Vec<f64>,
    cholesky: Cholesky,
    /// Each of the rows' columns, solved by it.
    solved: Vec<Vec<f64>>,
    /// The same of what the hints leave, times the case's chance.
    pulls: Vec<f64>,
}

impl Rows {
    /// `hints` has a list for each, along the rows.
    pub fn new(data: &Data, hints: &[Vec<f64>], seed: Seed) -> Self {
        let places = index::sample(&mut seed.rng(), data.rows(), data.rows().min(MOST_ROWS)).into_vec();
        let width = deviation(&data.y);
        let mut columns: Vec<Vec<f64>> = hints.iter().chain([&data.y]).map(|values| pick(values, &places)).collect();
        let centres: Vec<f64> = columns.iter().map(|column| mean(column)).collect();
        for (column, centre) in columns.iter_mut().zip(&centres) {
            column.iter_mut().for_each(|value| *value = (*value - centre) / width);
        }
        Self { places, columns, centres, width }
    }

    /// Matérn 5/2 covariances in which all inputs count alike, one for each length scale.
    pub fn plain_covariances(&self, data: &Data) -> Vec<Matrix> {
        let extents = Extent::of_varying(data);
        let count = self.places.len();
        let points =
            Matrix::from_fn(count, extents.len(), |at, input| extents[input].share(data.x.row(self.places[at])));
        let distances = Matrix::from_fn(count, count, |a, b| {
            let squared: f64 = points.row(a).iter().zip(points.row(b)).map(|(a, b)| (a - b) * (a - b)).sum();
            (5.0 * squared / extents.len().max(1) as f64).sqrt()
        });
        let matern = |s: f64| (1.0 + s + s * s / 3.0) * (-s).exp();
        RATES.iter().map(|rate| Matrix::from_fn(count, count, |a, b| matern(rate * distances[(a, b)]))).collect()
    }

    /// Where the smooth part has any one of `covariances`.
    pub fn weigh(&self, covariances: &[Matrix], beliefs: &[Belief]) -> Finding<'_> {
        let only = |one: usize| (0..covariances.len()).map(|at| f64::from(at == one)).collect();
        self.weigh_mixtures(covariances, &Vec::from_iter((0..covariances.len()).map(only)), beliefs)
    }

    /// Each of `mixtures` gives every covariance a share. Without a belief that the rows allow, the slopes are zero.
    pub fn weigh_mixtures(&self, covariances: &[Matrix], mixtures: &[Vec<f64>], beliefs: &[Belief]) -> Finding<'_> {
        let centred: Vec<(Matrix, f64)> = covariances.iter().map(centred).collect();
        let settings = mixtures.iter().flat_map(|shares| NOISE_SHARES.map(|noise| (shares, noise)));
        let mut cases: Vec<Case> = settings.filter_map(|(shares, noise)| self.case(&centred, shares, noise)).collect();
        let mut found = Vec::new();
        for (case, Case { cholesky, solved, .. }) in cases.iter().enumerate() {
            let products = Matrix::from_fn(solved.len(), solved.len(), |a, b| dot(&self.columns[a], &solved[b]));
            for log_variance in (0..VARIANCES.2).map(|step| VARIANCES.0 + VARIANCES.1 * f64::from(step)) {
                let volume = cholesky.log_determinant() + (self.places.len() - 1) as f64 * log_variance;
                for (at, belief) in beliefs.iter().enumerate() {
                    let updated = belief.updated(&products, log_variance.exp());
                    found.extend(updated.map(|(evidence, slopes)| (evidence - 0.5 * volume, case, at, slopes)));
                }
            }
        }
        found.retain(|(evidence, ..)| evidence.is_finite());
        let total = log_sum(found.iter().map(|(evidence, ..)| *evidence));
        let mut slopes = vec![0.0; self.columns.len() - 1];
        let mut chances = vec![0.0; beliefs.len()];
        for (evidence, case, belief, means) in found {
            let chance = (evidence - total).exp();
            add_scaled(&mut slopes, chance, &means);
            chances[belief] += chance;
            let Case { solved, pulls, .. } = &mut cases[case];
            let factors = means.iter().map(|slope| -slope).chain([1.0]);
            solved.iter().zip(factors).for_each(|(solved, factor)| add_scaled(pulls, chance * factor, solved));
        }
        Finding { rows: self, evidence: total - (cases.len().max(1) as f64).ln(), slopes, chances, cases }
    }

    fn case(&self, centred: &[(Matrix, f64)], shares: &[f64], noise: f64) -> Option<Case> {
        let count = self.places.len();
        let factor =
            |((_, size), share): (&(Matrix, f64), &f64)| if *size > 1e-9 { (1.0 - noise) * share / size } else { 0.0 };
        let factors: Vec<f64> = centred.iter().zip(shares).map(factor).collect();
        let mut sum = Matrix::from_fn(count, count, |a, b| CONSTANT + noise * f64::from(a == b));
        centred.iter().zip(&factors).for_each(|((part, _), &by)| add_scaled(sum.values_mut(), by, part.values()));
        let cholesky = Cholesky::new(&sum)?;
        let solved = self.columns.iter().map(|column| cholesky.solve(column)).collect();
        Some(Case { factors, cholesky, solved, pulls: vec![0.0; count] })
    }
}

/// The covariance of the rows' departures from their mean, and the variance that it gives them.
fn centred(covariance: &Matrix) -> (Matrix, f64) {
    let means: Vec<f64> = covariance.iter_rows().map(mean).collect();
    let overall = mean(&means);
    let count = means.len();
    let centred = Matrix::from_fn(count, count, |a, b| covariance[(a, b)] - means[a] - means[b] + overall);
    let size = (0..count).map(|at| centred[(at, at)]).sum::<f64>() / (count.max(2) - 1) as f64;
    (centred, size)
}

/// ln Σ exp. Of nothing, it is far below any evidence.
pub(super) fn log_sum(logarithms: impl Iterator<Item = f64> + Clone) -> f64 {
    let most = logarithms.clone().fold(f64::MIN, f64::max);
    most + logarithms.map(|each| (each - most).exp()).sum::<f64>().max(1.0).ln()
}

impl Finding<'_> {
    /// The rows' weights in the smooth part, for one of the covariances as it was given. They sum to zero.
    pub fn duals(&self, covariance: usize) -> Vec<f64> {
        let mut duals = vec![0.0; self.rows.places.len()];
        for case in &self.cases {
            add_scaled(&mut duals, self.rows.width * case.factors[covariance], &case.pulls);
        }
        duals
    }

    /// The mean of what the hints leave.
    pub fn offset(&self) -> f64 {
        let (hints, target) = self.rows.centres.split_at(self.slopes.len());
        target[0] - dot(hints, &self.slopes)
    }

    /// That of predicting each block from the others, at slopes and chances that have seen all. `blocks` runs along all
    /// the user's rows.
    pub fn error(&self, blocks: &[usize]) -> f64 {
        let mut sets = BTreeMap::<usize, Vec<usize>>::new();
        self.rows.places.iter().enumerate().for_each(|(at, &row)| sets.entry(blocks[row]).or_default().push(at));
        let mut errors = vec![0.0; self.rows.places.len()];
        for case in &self.cases {
            let inverse = case.cholesky.inverse();
            for set in sets.values() {
                let block = Matrix::from_fn(set.len(), set.len(), |a, b| inverse[(set[a], set[b])]);
                let Some(block) = Cholesky::new(&block) else { return f64::INFINITY };
                set.iter().zip(block.solve(&pick(&case.pulls, set))).for_each(|(&at, error)| errors[at] += error);
            }
        }
        self.rows.width * root_mean_square(errors.into_iter())
    }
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
