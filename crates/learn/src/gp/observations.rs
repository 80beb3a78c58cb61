//! The rows of one fit, with replicates merged so that each recipe enters the covariance matrix once.

use std::collections::HashMap;

use jominy_base::statistics::weighted_mean;
use jominy_base::{Matrix, Seed};
use rand::seq::index;

use crate::data::pick;
use crate::{Prepared, Sample};

#[derive(Clone)]
pub(crate) struct Observations {
    pub x: Matrix,
    /// The mean of each recipe's measurements.
    pub y: Vec<f64>,
    /// The noise variance of a mean is that of one measurement over this.
    pub weights: Vec<f64>,
    /// A further variance for each, where it only stands in for a bound.
    pub doubts: Vec<f64>,
    /// The group of each; empty where there are none. A recipe enters once for each group that made it.
    pub groups: Vec<usize>,
    /// The prepared rows of each recipe.
    pub rows: Vec<Vec<usize>>,
    /// The mean variance of the known measurement errors, below which the noise cannot be.
    pub floor: f64,
}

impl Observations {
    pub fn new(prepared: &Prepared, sample: &Sample) -> Self {
        Self::merged(prepared, sample, |_| false)
    }

    /// A bound is not merged with its replicates.
    pub fn with_bounds_apart(prepared: &Prepared, sample: &Sample) -> Self {
        Self::merged(prepared, sample, |row| prepared.bounds[row].is_some())
    }

    fn merged(prepared: &Prepared, sample: &Sample, stays_apart: impl Fn(usize) -> bool) -> Self {
        let group = |row: usize| prepared.groups.as_ref().map(|groups| groups[row]);
        let mut places = HashMap::with_capacity(sample.len());
        let mut rows = Vec::<Vec<usize>>::new();
        let mut sums = vec![];
        let mut weights = vec![];
        for (&row, weight) in sample.rows.iter().zip(sample.weights(&prepared.weights)) {
            let key = (prepared.recipes()[row], group(row), stays_apart(row).then_some(row));
            let place = *places.entry(key).or_insert(rows.len());
            rows.resize_with(places.len(), Vec::new);
            sums.resize(places.len(), 0.0);
            weights.resize(places.len(), 0.0);
            rows[place].push(row);
            sums[place] += weight * prepared.y[row];
            weights[place] += weight;
        }
        let floor = prepared.errors.as_ref().map_or(0.0, |errors| {
            let variances: Vec<f64> = sample.rows.iter().map(|&row| errors[row].powi(2)).collect();
            weighted_mean(&variances, &sample.weights(&vec![1.0; prepared.rows()]))
        });
        let x = Matrix::from_rows(prepared.x.cols(), rows.iter().map(|rows| prepared.x.row(rows[0])));
        let groups = rows.iter().filter_map(|rows| group(rows[0])).collect();
        Self {
            doubts: vec![0.0; rows.len()],
            groups,
            x,
            y: sums.iter().zip(&weights).map(|(sum, weight)| sum / weight).collect(),
            weights,
            rows,
            floor,
        }
    }

    pub fn len(&self) -> usize {
        self.y.len()
    }

    /// The places of all of them, or of a seeded draw of `most`, in rising order.
    pub fn at_most(&self, most: usize, seed: Seed) -> Vec<usize> {
        let mut places = index::sample(&mut seed.rng(), self.len(), most.min(self.len())).into_vec();
        places.sort_unstable();
        places
    }

    fn groups_at(&self, places: &[usize]) -> Vec<usize> {
        places.iter().filter_map(|&place| self.groups.get(place).copied()).collect()
    }

    pub fn subset(&self, places: &[usize]) -> Self {
        Self {
            x: self.x.select_rows(places),
            y: pick(&self.y, places),
            weights: pick(&self.weights, places),
            rows: places.iter().map(|&place| self.rows[place].clone()).collect(),
            doubts: pick(&self.doubts, places),
            groups: self.groups_at(places),
            floor: self.floor,
        }
    }
}
