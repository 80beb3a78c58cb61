//! How a forest's and a booster's errors depend on their main settings, and which columns they lean on.
//!
//! These curves are for choosing settings. They share one preparation of all rows, so none of them is an estimate of
//! accuracy. Errors are RMSE in the target's unit.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Progress, Seed};
use rayon::prelude::*;
use serde::Serialize;

use crate::boost::Boost;
use crate::forest::{Forest, Permutation};
use crate::{Data, Error, Learner, Model, Prepared, Procedure, Resampling, Sample, Scheme, Split};

/// With more columns than this, the counts of inputs tried a split are spaced on a log scale.
const MOST_MTRY_POINTS: usize = 10;
/// The forests behind each such point have about this many rows times trees, and 20 to 200 trees.
const ROWS_TIMES_TREES: usize = 200_000;
/// Above this, one split takes the place of five folds.
const MOST_ROWS_FOR_FOLDS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Diagnosis {
    Forest {
        /// Of the first tree, the first two, and so on. Empty for extra trees, which leave no row out.
        out_of_bag: Vec<f64>,
        by_mtry: Vec<Errors>,
    },
    Boost {
        by_round: Vec<Errors>,
    },
}

/// At one value of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Errors {
    pub at: usize,
    pub training: f64,
    pub validation: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Importance {
    /// Of the data.
    #[serde(skip)]
    pub column: usize,
    /// Its share of all the fall in squared error that splits brought.
    pub gain: f64,
    /// For a random forest; its rise is in the square of the target's unit.
    pub permutation: Option<Permutation>,
}

/// None for a procedure that is neither a forest nor boosting. Importances come largest first.
pub fn diagnose(
    procedure: &Procedure,
    data: &Data,
    seed: Seed,
    progress: &Progress,
) -> Result<Option<(Diagnosis, Vec<Importance>)>, Error> {
    if !matches!(procedure.kind.learner(&Default::default()), Learner::Forest(_) | Learner::Boost(_)) {
        return Ok(None);
    }
    let choices = procedure.choose(data, seed, progress)?;
    let prepared = &choices.prepared;
    let learner = procedure.kind.learner(&choices.settings);
    let all = Sample::all(data.rows());
    let folds = Resampling::new(prepared, (data.rows() <= MOST_ROWS_FOR_FOLDS).then_some(Scheme::folds(5)), seed)?;
    let model = learner.fit(prepared, &all, seed, progress)?;
    let width = prepared.unit;
    let mut out_of_bag = vec![];
    let mut permutations = vec![];
    let diagnosis = match (&learner, &model) {
        (Learner::Forest(learner), Model::Trees(forest)) => {
            if !learner.extra {
                out_of_bag = learner.out_of_bag(forest, prepared, &all, seed).error_by_trees;
                out_of_bag.iter_mut().for_each(|error| *error *= width);
                permutations = learner.permutation(forest, prepared, &all, seed);
                permutations.iter_mut().for_each(|permutation| permutation.rise *= width * width);
            }
            Diagnosis::Forest { out_of_bag, by_mtry: by_mtry(learner, prepared, folds.splits(), seed, progress)? }
        }
        (Learner::Boost(boost), _) => {
            Diagnosis::Boost { by_round: by_round(boost, prepared, folds.splits(), seed, progress)? }
        }
        _ => return Ok(None),
    };
    let gains = if let Model::Trees(trees) = &model { trees.importance() } else { vec![] };
    let importance =
        |(place, (gain, &column))| Importance { column, gain, permutation: permutations.get::<usize>(place).copied() };
    let mut importances: Vec<_> =
        gains.into_iter().zip(&choices.preprocessing.columns).enumerate().map(importance).collect();
    importances.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    Ok(Some((diagnosis, importances)))
}

fn by_mtry(
    forest: &Forest,
    prepared: &Prepared,
    splits: &[Split],
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<Errors>, Error> {
    let columns = prepared.x.cols();
    let spaced = |step: usize| (columns as f64).powf(step as f64 / (MOST_MTRY_POINTS - 1) as f64).round() as usize;
    let mut counts: Vec<usize> =
        if columns <= MOST_MTRY_POINTS { (1..=columns).collect() } else { (0..MOST_MTRY_POINTS).map(spaced).collect() };
    counts.dedup();
    let trees = forest.trees.min((ROWS_TIMES_TREES / prepared.rows()).clamp(20, 200));
    let of_split = |split: &Split| {
        let at_count = |&mtry: &usize| {
            let forest = Forest { trees, mtry: Some(mtry), ..*forest };
            let model = forest.fit(prepared, &Sample::once(split.train.clone()), seed, progress)?;
            Ok(errors(mtry, prepared, split, &model.predict(&prepared.x)))
        };
        counts.iter().map(at_count).collect()
    };
    Ok(pooled(&splits.par_iter().map(of_split).collect::<Result<Vec<_>, Error>>()?))
}

fn by_round(
    boost: &Boost,
    prepared: &Prepared,
    splits: &[Split],
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<Errors>, Error> {
    let of_split = |split: &Split| {
        let mut rounds = vec![];
        let record = |predicted: &[f64]| rounds.push(errors(rounds.len() + 1, prepared, split, predicted));
        boost.each_round(prepared, &Sample::once(split.train.clone()), seed, progress, &prepared.x, record)?;
        Ok(rounds)
    };
    Ok(pooled(&splits.par_iter().map(of_split).collect::<Result<Vec<_>, Error>>()?))
}

/// `predicted` runs along all prepared rows.
fn errors(at: usize, prepared: &Prepared, split: &Split, predicted: &[f64]) -> Errors {
    let rmse = |rows: &[usize]| {
        let scored = rows.iter().filter(|&&row| prepared.bounds[row].is_none());
        prepared.unit * root_mean_square(scored.map(|&row| predicted[row] - prepared.y[row]))
    };
    Errors { at, training: rmse(&split.train), validation: rmse(&split.test) }
}

fn pooled(by_split: &[Vec<Errors>]) -> Vec<Errors> {
    let pool = |(point, first): (usize, &Errors)| {
        let over_splits = |side: fn(&Errors) -> f64| {
            root_mean_square(by_split.iter().map(|points| side(&points[point])).filter(|error| !error.is_nan()))
        };
        Errors { at: first.at, training: over_splits(|e| e.training), validation: over_splits(|e| e.validation) }
    };
    by_split.iter().take(1).flatten().enumerate().map(pool).collect()
}
