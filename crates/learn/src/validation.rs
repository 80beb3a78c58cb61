//! The honest error of a procedure: each row predicted by a pipeline that was built without it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use jominy_base::caps::Cap;
use jominy_base::statistics::{deviation, mean, range, weighted_mean};
use jominy_base::{Progress, Scale, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::amend::Screening;
use crate::calibration::student;
use crate::reach::Reach;
use crate::{Bound, Data, Error, Fitted, Metrics, Procedure, Scheme, Split};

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
    /// The rows that are scored, in the target's own unit. Under repeats a row appears once in each.
    pub held_out: Vec<HeldOut>,
    /// The rows that are only bounds, each measured as its limit.
    #[serde(default)]
    pub bounded: Vec<(HeldOut, Bound)>,
    /// The rows whose decimal point has slipped. They train no model, and count in no figure.
    #[serde(default)]
    pub slips: Vec<HeldOut>,
    /// The scale on which errors are alike, and so are judged.
    #[serde(default)]
    pub scale: Scale,
}

/// What a held-out row has in common with the rows that predict it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Holding {
    /// Neither its recipe nor its group.
    Groups,
    /// Perhaps its group, of which it is told nothing.
    Recipes,
    /// Its group, whose offset it gets.
    WithinGroups,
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

impl Holding {
    fn blocks(self, data: &Data) -> Vec<usize> {
        if self == Self::Groups { data.blocks() } else { data.recipes() }
    }
}

impl HeldOut {
    pub fn error(&self) -> f64 {
        self.predicted - self.measured
    }

    /// `least` stands in for a prediction that has no place on the scale, as one from a fold that chose another may not.
    fn on(self, scale: Scale, least: f64) -> Self {
        let predicted = if scale.apply(self.predicted).is_finite() { self.predicted } else { least };
        Self {
            measured: scale.apply(self.measured),
            predicted: scale.apply(predicted),
            baseline: scale.apply(self.baseline),
            spread: self.spread / scale.slope(predicted),
            ..self
        }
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
        Self::hold_out(procedure, data, (scheme, Holding::Groups), seed, progress, see)
    }

    pub(crate) fn hold_out(
        procedure: &Procedure,
        data: &Data,
        (scheme, holding): (Scheme, Holding),
        seed: Seed,
        progress: &Progress,
        see: impl Fn(&Fitted) + Sync,
    ) -> Result<Self, Error> {
        let blocks = holding.blocks(data);
        let splits = scheme.splits(&blocks, seed.label("folds"))?;
        // With as many folds as blocks, or more, that is what the splits are.
        let is_each_alone = matches!(scheme, Scheme::Folds { folds, .. } if blocks.iter().all(|&block| block < folds));
        let scheme = if is_each_alone { Scheme::LeaveOneOut } else { scheme };
        Self::over(procedure, data, (scheme, holding), &splits, seed, progress, see)
    }

    /// Tests on these rows, and trains on those that repeat none of their inputs.
    pub fn on_rows(
        procedure: &Procedure,
        data: &Data,
        test: Vec<usize>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let recipes = data.recipes();
        let tested: BTreeSet<usize> = test.iter().map(|&row| recipes[row]).collect();
        let train: Vec<usize> = (0..data.rows()).filter(|&row| !tested.contains(&recipes[row])).collect();
        if train.len() < 2 {
            return Err(Error::TooFewToValidate { found: train.len(), needed: 2 });
        }
        let scheme = Scheme::Holdout { share: test.len() as f64 / data.rows() as f64 };
        Self::over(procedure, data, (scheme, Holding::Recipes), &[Split { train, test }], seed, progress, |_| ())
    }

    fn over(
        procedure: &Procedure,
        data: &Data,
        (scheme, holding): (Scheme, Holding),
        splits: &[Split],
        seed: Seed,
        progress: &Progress,
        see: impl Fn(&Fitted) + Sync,
    ) -> Result<Self, Error> {
        let blocks = holding.blocks(data);
        let procedure = Procedure { bootstrap: procedure.bootstrap.min(Cap::FoldMembers.most()), ..procedure.clone() };
        let data = &*procedure.with_lenders(data, seed, progress)?;
        let stage = progress.stage("validating", splits.len());
        let hold_out = |(split, Split { train, test }): (usize, &Split)| {
            let training = data.subset(train);
            let seed = seed.label("fold").index(split);
            let amended = procedure.amend(&training, seed, stage.inner())?;
            let fitted = procedure.fit_amended(&amended, seed, stage.inner())?;
            see(&fitted);
            let scale = amended.scale;
            let baseline = weighted_mean(&amended.data.y, &training.weights);
            let x = data.x.select_rows(test);
            let estimate = fitted.estimate(&x);
            let distances = Reach::distances(&training, &x);
            stage.step()?;
            let held_out = |(at, &row): (usize, &usize)| {
                let group = data.groups.as_ref().filter(|_| holding == Holding::WithinGroups).map(|groups| groups[row]);
                let offset = group.and_then(|group| fitted.offsets.get(group)).unwrap_or(&0.0);
                let drift = amended.drift.as_ref().map_or(0.0, |drift| drift.offset(data, row));
                let predicted = scale.undo(estimate.mean[at] + offset + drift);
                HeldOut {
                    row,
                    split,
                    block: blocks[row],
                    measured: data.y[row],
                    predicted,
                    baseline: scale.undo(baseline + drift),
                    spread: estimate.spread[at] * scale.slope(predicted),
                    distance: distances[at],
                }
            };
            Ok(test.iter().enumerate().map(held_out).collect())
        };
        let parts: Vec<Vec<HeldOut>> = splits.par_iter().enumerate().map(hold_out).collect::<Result<_, Error>>()?;
        let screening =
            if procedure.chances { Screening::default() } else { Screening::new(data, seed, stage.inner())? };
        let mut validation = Self { scheme, held_out: vec![], bounded: vec![], slips: vec![], scale: screening.scale };
        for held in parts.concat() {
            match data.bounds[held.row] {
                Some(bound) => validation.bounded.push((held, bound)),
                None if screening.is_slip(held.row) => validation.slips.push(held),
                None => validation.held_out.push(held),
            }
        }
        match validation.grouped_by(|row| row.row).len() {
            found if found < FEWEST_SCORED => Err(Error::TooFewScored { found, needed: FEWEST_SCORED }),
            _ => Ok(validation),
        }
    }

    /// The same with every value taken onto the scale.
    pub fn on_scale(&self) -> Cow<'_, Self> {
        if !self.scale.is_log() {
            return Cow::Borrowed(self);
        }
        let least = range(self.held_out.iter().map(|row| row.measured)).0;
        Cow::Owned(Self {
            scheme: self.scheme,
            held_out: self.held_out.iter().map(|row| row.on(self.scale, least)).collect(),
            bounded: self.bounded.iter().map(|&(row, bound)| (row.on(self.scale, least), bound)).collect(),
            slips: self.slips.iter().map(|row| row.on(self.scale, least)).collect(),
            scale: Scale::Linear,
        })
    }

    pub fn metrics(&self) -> Metrics {
        self.score(|row| row.predicted)
    }

    pub fn baseline(&self) -> Metrics {
        self.score(|row| row.baseline)
    }

    /// Skill needs a gain over the baseline that is both sizeable and, block by block, beyond chance.
    pub fn skill(&self) -> Skill {
        if self.scale.is_log() {
            return self.on_scale().skill();
        }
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
