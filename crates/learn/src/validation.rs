//! The honest error of a procedure: each row predicted by a pipeline that was built without it.

use std::collections::BTreeMap;

use jominy_base::caps::Cap;
use jominy_base::statistics::{deviation, mean, weighted_mean};
use jominy_base::{Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calibration::student;
use crate::reach::Reach;
use crate::{Data, Error, Fitted, Metrics, Procedure, Scheme, Split};

/// One error has no spread to judge it by, and one lucky row would shrink every interval.
const FEWEST_SCORED: usize = 2;

/// One prediction of a row by a pipeline that never saw it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldOut {
    pub row: usize,
    pub split: usize,
    /// See [`Data::blocks`].
    pub block: usize,
    pub measured: f64,
    pub predicted: f64,
    /// What predicting the training rows' mean would have given.
    pub baseline: f64,
    /// The model's own doubt, before calibration.
    pub spread: f64,
    /// To the nearest training row.
    pub distance: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub scheme: Scheme,
    /// Censored rows are left out. Under repeats a row appears once in each.
    pub held_out: Vec<HeldOut>,
}

/// How much better than the mean a procedure predicts rows that it has not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skill {
    /// No better than chance would explain.
    None,
    /// R² below 0.5.
    Weak,
    /// R² from 0.5 to 0.8.
    Fair,
    Good,
}

impl HeldOut {
    pub fn error(&self) -> f64 {
        self.predicted - self.measured
    }
}

impl Scheme {
    /// Few rows need nearly all of them in each fold to show the final model's error; many rows need few folds.
    pub fn suited_to(data: &Data) -> Self {
        let blocks = data.blocks().into_iter().max().map_or(0, |last| last + 1);
        match data.rows() {
            ..=20 => Self::LeaveOneOut,
            21..=120 => Self::folds(10),
            5001.. if blocks > 500 => Self::Holdout { share: 0.2 },
            _ => Self::folds(5),
        }
    }
}

impl Validation {
    /// Procedures that are given the same data, scheme and seed meet the same folds.
    pub fn run(
        procedure: &Procedure,
        data: &Data,
        scheme: Scheme,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        Self::run_and_see(procedure, data, scheme, seed, progress, |_| ())
    }

    /// `see` is shown each fold's pipeline, in no set order.
    pub fn run_and_see(
        procedure: &Procedure,
        data: &Data,
        scheme: Scheme,
        seed: Seed,
        progress: &Progress,
        see: impl Fn(&Fitted) + Sync,
    ) -> Result<Self, Error> {
        let blocks = data.blocks();
        let splits = scheme.splits(&blocks, seed.label("folds"))?;
        // With as many folds as blocks, or more, that is what the splits are.
        let is_each_alone = matches!(scheme, Scheme::Folds { folds, .. } if blocks.iter().all(|&block| block < folds));
        let scheme = if is_each_alone { Scheme::LeaveOneOut } else { scheme };
        let procedure = Procedure { bootstrap: procedure.bootstrap.min(Cap::FoldMembers.most()), ..procedure.clone() };
        let stage = progress.stage("validating", splits.len());
        let hold_out = |(split, Split { train, test }): (usize, &Split)| {
            let training = data.subset(train);
            let fitted = procedure.fit(&training, seed.label("fold").index(split), stage.inner())?;
            see(&fitted);
            let baseline = weighted_mean(&training.y, &training.weights);
            let rows: Vec<usize> = test.iter().copied().filter(|&row| !data.censored[row]).collect();
            let x = data.x.select_rows(&rows);
            let estimate = fitted.estimate(&x);
            let remoteness = Reach::new(&training).measure(&x);
            stage.step()?;
            let held_out = |(at, &row): (usize, &usize)| HeldOut {
                row,
                split,
                block: blocks[row],
                measured: data.y[row],
                predicted: estimate.mean[at],
                baseline,
                spread: estimate.spread[at],
                distance: remoteness[at].distance,
            };
            Ok(rows.iter().enumerate().map(held_out).collect())
        };
        let parts: Vec<Vec<HeldOut>> = splits.par_iter().enumerate().map(hold_out).collect::<Result<_, Error>>()?;
        let validation = Self { scheme, held_out: parts.concat() };
        match validation.grouped_by(|row| row.row).len() {
            found if found < FEWEST_SCORED => Err(Error::TooFewScored { found, needed: FEWEST_SCORED }),
            _ => Ok(validation),
        }
    }

    pub fn metrics(&self) -> Metrics {
        self.score(|row| row.predicted)
    }

    pub fn baseline(&self) -> Metrics {
        self.score(|row| row.baseline)
    }

    /// Skill needs a gain over the baseline that is both sizeable and, block by block, beyond chance.
    pub fn skill(&self) -> Skill {
        let gain = |rows: &[&HeldOut]| {
            rows.iter().map(|row| (row.baseline - row.measured).abs() - row.error().abs()).sum::<f64>()
                / (rows.len() as f64).sqrt()
        };
        let gains: Vec<f64> = self.grouped_by(|row| row.block).iter().map(|rows| gain(rows)).collect();
        let freedom = gains.len() as f64 - 1.0;
        let chance = student(0.95, freedom.max(4.0)) * deviation(&gains) / freedom.max(1.0).sqrt();
        match self.metrics().r2 {
            r2 if r2.is_nan() || r2 < 0.05 || mean(&gains) <= chance => Skill::None,
            ..0.5 => Skill::Weak,
            ..0.8 => Skill::Fair,
            _ => Skill::Good,
        }
    }

    /// How many independent errors the held-out ones are worth. Repeats add none, and a block's rows err together:
    /// its size is discounted by the design effect (Kish 1965), at a correlation of one half.
    pub fn independent_rows(&self) -> f64 {
        let mut sizes = BTreeMap::new();
        self.grouped_by(|row| row.row).iter().for_each(|rows| *sizes.entry(rows[0].block).or_insert(0.0) += 1.0);
        sizes.values().map(|size| size / (1.0 + 0.5 * (size - 1.0))).sum()
    }

    pub(crate) fn grouped_by(&self, key: impl Fn(&HeldOut) -> usize) -> Vec<Vec<&HeldOut>> {
        let mut groups = BTreeMap::<usize, Vec<&HeldOut>>::new();
        self.held_out.iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
        groups.into_values().collect()
    }

    fn score(&self, prediction: impl Fn(&HeldOut) -> f64) -> Metrics {
        let (measured, predicted): (Vec<f64>, Vec<f64>) =
            self.held_out.iter().map(|row| (row.measured, prediction(row))).unzip();
        Metrics::new(&measured, &predicted)
    }
}
