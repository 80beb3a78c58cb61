//! A fitted forest or a fitted run of boosted trees.

use jominy_base::Matrix;
use serde::{Deserialize, Serialize};

use super::{Rows, Tree};
use crate::Estimate;

/// Predicts `offset + weight() × Σ leaf values`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    pub offset: f64,
    /// Whether each tree is a prediction of its own, as in a forest, or a correction to those before it.
    pub averaged: bool,
    pub trees: Vec<Tree>,
    /// For each column, the fall in weighted squared error that its splits brought on the training rows.
    pub gains: Vec<f64>,
}

impl Ensemble {
    pub fn weight(&self) -> f64 {
        if self.averaged { 1.0 / self.trees.len() as f64 } else { 1.0 }
    }

    /// Each column's share of the gain: a forest's impurity importance, and boosting's total gain.
    pub fn importance(&self) -> Vec<f64> {
        let total = self.gains.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        self.gains.iter().map(|gain| gain / total).collect()
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let mut sums = vec![0.0; x.rows()];
        self.each_tree(x, |values| sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value)));
        sums.into_iter().map(|sum| self.offset + self.weight() * sum).collect()
    }

    /// A forest's spread is the standard deviation over its trees. Boosted trees have none.
    pub fn estimate(&self, x: &Matrix) -> Estimate {
        if !self.averaged {
            return Estimate { mean: self.predict(x), spread: vec![0.0; x.rows()] };
        }
        let mut sums = vec![0.0; x.rows()];
        let mut squares = vec![0.0; x.rows()];
        let weight = self.weight();
        self.each_tree(x, |values| {
            for ((sum, square), &value) in sums.iter_mut().zip(&mut squares).zip(values) {
                *sum += f64::from(value);
                *square += f64::from(value).powi(2);
            }
        });
        let spread = |(sum, square): (&f64, &f64)| (square * weight - (sum * weight).powi(2)).max(0.0).sqrt();
        Estimate {
            mean: sums.iter().map(|sum| self.offset + weight * sum).collect(),
            spread: sums.iter().zip(&squares).map(spread).collect(),
        }
    }

    /// Hands `visit` every row's leaf value, for one tree after another.
    pub fn each_tree(&self, x: &Matrix, mut visit: impl FnMut(&[f32])) {
        let rows = Rows::new(x);
        let mut values = vec![0.0; x.rows()];
        for tree in &self.trees {
            tree.predict(&rows, &mut values);
            visit(&values);
        }
    }
}
