//! The honest error of a recipe: each row predicted by a pipeline that was built without it.

use jominy_base::{Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::data::pick;
use crate::statistics::weighted_mean;
use crate::{Data, Error, Metrics, Recipe, Scheme, Split};

/// One prediction of a row by a pipeline that never saw it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    pub row: usize,
    pub split: usize,
    pub measured: f64,
    pub predicted: f64,
    /// What predicting the training rows' mean would have given.
    pub baseline: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub scheme: Scheme,
    /// Censored rows are left out. Under repeats a row appears once in each.
    pub held_out: Vec<HeldOut>,
}

impl Validation {
    /// Recipes that are given the same data, scheme and seed meet the same folds.
    pub fn run(recipe: &Recipe, data: &Data, scheme: Scheme, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let splits = scheme.splits(&data.blocks(), seed.label("folds"))?;
        let stage = progress.stage("validating", splits.len());
        let hold_out = |(split, Split { train, test }): (usize, &Split)| {
            let training = data.subset(train);
            let fitted = recipe.fit(&training, seed.label("fold").index(split), stage.inner())?;
            let baseline = weighted_mean(&training.y, &training.weights);
            let rows: Vec<usize> = test.iter().copied().filter(|&row| !data.censored[row]).collect();
            let pairs = pick(&data.y, &rows).into_iter().zip(fitted.predict(&data.x.select_rows(&rows)));
            stage.step()?;
            let held_out = |(&row, (measured, predicted))| HeldOut { row, split, measured, predicted, baseline };
            Ok(rows.iter().zip(pairs).map(held_out).collect())
        };
        let parts: Vec<Vec<HeldOut>> = splits.par_iter().enumerate().map(hold_out).collect::<Result<_, Error>>()?;
        Ok(Self { scheme, held_out: parts.concat() })
    }

    pub fn metrics(&self) -> Metrics {
        self.score(|row| row.predicted)
    }

    pub fn baseline(&self) -> Metrics {
        self.score(|row| row.baseline)
    }

    fn score(&self, prediction: impl Fn(&HeldOut) -> f64) -> Metrics {
        let (measured, predicted): (Vec<f64>, Vec<f64>) =
            self.held_out.iter().map(|row| (row.measured, prediction(row))).unzip();
        Metrics::new(&measured, &predicted)
    }
}
