//! The rows of one fit, with replicates merged so that each recipe enters the covariance matrix once.

use std::collections::HashMap;

use jominy_base::{Matrix, Seed};
use rand::seq::index;

use crate::data::pick;
use crate::statistics::weighted_mean;
use crate::{Prepared, Sample};

#[derive(Clone)]
pub(crate) struct Observations {
    pub x: Matrix,
    /// The mean of each recipe's measurements.
    pub y: Vec<f64>,
    /// The noise variance of a mean is that of one measurement over this.
    pub weights: Vec<f64>,
    /// Each recipe's squared scatter about its mean, and the degrees of freedom in it. A copied value adds neither:
    /// it is a bootstrap draw or a pasted row, and no proof that measurements are exact.
    pub scatter: Vec<(f64, f64)>,
    /// The mean variance of the known measurement errors, below which the noise cannot be.
    pub floor: f64,
}

impl Observations {
    pub fn new(prepared: &Prepared, sample: &Sample) -> Self {
        let (mut places, mut recipes) = (HashMap::new(), Vec::<Vec<(usize, f64)>>::new());
        for (&row, weight) in sample.rows.iter().zip(sample.weights(&prepared.weights)) {
            let key: Vec<u64> = prepared.x.row(row).iter().map(|value| (value + 0.0).to_bits()).collect();
            let place = *places.entry(key).or_insert(recipes.len());
            recipes.resize_with(places.len(), Vec::new);
            recipes[place].push((row, weight));
        }
        let floor = prepared.errors.as_ref().map_or(0.0, |errors| {
            let variances: Vec<f64> = sample.rows.iter().map(|&row| errors[row].powi(2)).collect();
            weighted_mean(&variances, &sample.weights(&vec![1.0; prepared.rows()]))
        });
        let x = Matrix::from_rows(prepared.x.cols(), recipes.iter().map(|rows| prepared.x.row(rows[0].0)));
        let mut merged = Self { x, y: vec![], weights: vec![], scatter: vec![], floor };
        for rows in recipes {
            let (mut values, weights): (Vec<f64>, Vec<f64>) = rows.iter().map(|&(row, w)| (prepared.y[row], w)).unzip();
            merged.y.push(weighted_mean(&values, &weights));
            merged.weights.push(weights.iter().sum());
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            let count = values.len() as f64;
            merged.scatter.push((count * crate::statistics::deviation(&values).powi(2), count - 1.0));
        }
        merged
    }

    pub fn len(&self) -> usize {
        self.y.len()
    }

    /// All of them, or a seeded draw of `most`.
    pub fn at_most(&self, most: usize, seed: Seed) -> Self {
        if self.len() <= most {
            return self.clone();
        }
        let mut rows = index::sample(&mut seed.rng(), self.len(), most).into_vec();
        rows.sort_unstable();
        Self {
            x: self.x.select_rows(&rows),
            y: pick(&self.y, &rows),
            weights: pick(&self.weights, &rows),
            scatter: pick(&self.scatter, &rows),
            floor: self.floor,
        }
    }
}
