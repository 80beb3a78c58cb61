//! Ways to set procedures side by side: paired errors, learning curves and bootstrap error.
//!
//! Every fit here starts from the rows alone, search included, and procedures that share a seed meet the same splits.

use jominy_base::statistics::{deviation, mean, quantile, root_mean_square};
use jominy_base::{Progress, Seed};
use rayon::prelude::*;
use serde::Serialize;

use crate::calibration::student;
use crate::{Data, Error, Fitted, HeldOut, Procedure, Sample, Scheme, Split, Validation};

/// The shares of the rows that a learning curve trains on.
const SHARES: [f64; 7] = [0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
/// The chance allowed of ruling out the procedure that is truly best.
const RISK: f64 = 0.05;
const FLIPS: usize = 10_000;

/// How much more one procedure errs than the one that scored best.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Gap {
    /// In RMSE.
    pub excess: f64,
    /// The excess that chance alone could give.
    pub margin: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    pub share: f64,
    /// The mean number of training rows.
    pub rows: f64,
    /// On the held-out rows, pooled over the repeats.
    pub rmse: f64,
    /// The standard deviation of that RMSE from one repeat to the next.
    pub rmse_sd: f64,
    pub training_rmse: f64,
}

/// Models of bootstrap samples, each scored on the rows that its sample left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct BootstrapError {
    pub samples: usize,
    pub rmse: f64,
    /// Nine samples in ten scored between these.
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy)]
struct Score {
    rows: usize,
    tested: usize,
    training: f64,
    held_out: f64,
}

impl Gap {
    /// Both validations met the same folds, and `rivals` procedures in all are held against `best`.
    ///
    /// Squared errors are paired row by row and summed by block, since a block's rows and a row's repeats err
    /// together. The test is one-sided, with the risk shared among the rivals, as in comparisons with the best.
    pub fn new(validation: &Validation, best: &Validation, rivals: usize) -> Self {
        let rmse = validation.metrics().rmse;
        let best_rmse = best.metrics().rmse;
        // In these units a difference of mean squares is the difference of the RMSEs over their sum.
        let unit = (rmse + best_rmse).max(f64::MIN_POSITIVE);
        let squares = |rows: &Vec<&HeldOut>| rows.iter().map(|row| (row.error() / unit).powi(2)).sum::<f64>();
        let blocks = [validation, best].map(|validation| validation.grouped_by(|row| row.block));
        let beyond_mean = |(ours, theirs): (&Vec<&HeldOut>, _)| {
            squares(ours) - squares(theirs) - ours.len() as f64 * (rmse - best_rmse) / unit
        };
        let scatter = root_mean_square(blocks[0].iter().zip(&blocks[1]).map(beyond_mean));
        let count = blocks[0].len() as f64;
        let rows = best.held_out.len() as f64;
        let risk = RISK / rivals.max(1) as f64;
        let deviations = student(1.0 - risk, count - 1.0);
        let margin = deviations * unit * scatter * count / rows / (count - 1.0).sqrt();
        let gaps = blocks[0].iter().zip(&blocks[1]).map(|(ours, theirs)| squares(ours) - squares(theirs));
        let by_signs = by_flipping_signs(&gaps.collect::<Vec<_>>(), risk) * unit / rows;
        Self { excess: rmse - best_rmse, margin: if count > 1.0 { margin.min(by_signs) } else { f64::INFINITY } }
    }

    pub fn is_within_noise(self) -> bool {
        self.excess <= self.margin
    }
}

/// The sum that `gaps` pass with a chance of `risk` if each is as likely to be negative (Fisher's randomisation test).
///
/// A few squared errors are so uneven that a t test can miss a model that is ten times worse on every row.
fn by_flipping_signs(gaps: &[f64], risk: f64) -> f64 {
    if gaps.len() > u64::BITS as usize {
        return f64::INFINITY;
    }
    let sum = |flip: usize| {
        let signs = Seed::new(0).index(flip).value();
        gaps.iter().enumerate().map(|(at, gap)| if signs >> at & 1 == 1 { -gap } else { *gap }).sum::<f64>()
    };
    // With very few blocks this is the sum itself, which rounding must not turn into evidence.
    quantile(&(0..FLIPS).map(sum).collect::<Vec<_>>(), 1.0 - risk) * (1.0 + 1e-9)
}

/// Each repeat holds out one of ten folds and trains on ever more of the other rows. Every share is thus scored on
/// the same rows, and the curve's slope owes nothing to which those are. A share that cannot be fitted has no point.
pub fn learning_curve(
    procedure: &Procedure,
    data: &Data,
    repeats: usize,
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<CurvePoint>, Error> {
    let blocks = data.blocks();
    let seed = seed.label("learning");
    let stage = progress.stage("learning_curve", SHARES.len() * repeats);
    let point = |&share: &f64| {
        let trial = |repeat: usize| {
            let folds = Scheme::folds(10).splits(&blocks, seed.label("folds").index(repeat / 10))?;
            let split = thinned(&folds[repeat % folds.len()], &blocks, share, seed.index(repeat));
            let score = score(procedure, data, &split, seed.label("fit").index(repeat), stage.inner());
            stage.step()?;
            Ok(score)
        };
        let scores = in_parallel(repeats, trial)?;
        let held_out: Vec<f64> = scores.iter().map(|score| score.held_out).collect();
        Ok((!scores.is_empty()).then(|| CurvePoint {
            share,
            rows: mean(&scores.iter().map(|score| score.rows as f64).collect::<Vec<_>>()),
            rmse: pooled(&scores),
            rmse_sd: deviation(&held_out),
            training_rmse: root_mean_square(scores.iter().map(|score| score.training)),
        }))
    };
    SHARES.iter().map(point).filter_map(Result::transpose).collect()
}

/// Keeps whole blocks of the training side, in a random order, until they make up `share` of all rows.
fn thinned(split: &Split, blocks: &[usize], share: f64, seed: Seed) -> Split {
    let mut train = split.train.clone();
    train.sort_by_cached_key(|&row| seed.index(blocks[row]).value());
    let wanted = ((share * blocks.len() as f64).round() as usize).clamp(1, train.len());
    let rest_of_block = train[wanted..].iter().take_while(|&&row| blocks[row] == blocks[train[wanted - 1]]).count();
    train.truncate(wanted + rest_of_block);
    train.sort_unstable();
    Split { train, test: split.test.clone() }
}

/// Whole blocks are drawn. None where no sample could be both fitted and scored.
pub fn bootstrap_error(
    procedure: &Procedure,
    data: &Data,
    samples: usize,
    seed: Seed,
    progress: &Progress,
) -> Result<Option<BootstrapError>, Error> {
    let blocks = data.blocks();
    let seed = seed.label("bootstrap");
    let count = blocks.iter().max().map_or(0, |last| last + 1);
    let stage = progress.stage("bootstrap_error", samples);
    let trial = |sample| {
        let drawn = Sample::bootstrap(count, seed.index(sample));
        let mut times = vec![0; count];
        drawn.rows.iter().zip(&drawn.counts).for_each(|(&block, &count)| times[block] = count as usize);
        let split = Split {
            train: (0..data.rows()).flat_map(|row| std::iter::repeat_n(row, times[blocks[row]])).collect(),
            test: (0..data.rows()).filter(|&row| times[blocks[row]] == 0).collect(),
        };
        let score = score(procedure, data, &split, seed.label("fit").index(sample), stage.inner());
        stage.step()?;
        Ok(score)
    };
    let scores = in_parallel(samples, trial)?;
    let errors: Vec<f64> = scores.iter().map(|score| score.held_out).collect();
    Ok((!errors.is_empty()).then(|| BootstrapError {
        samples: errors.len(),
        rmse: pooled(&scores),
        low: quantile(&errors, 0.05),
        high: quantile(&errors, 0.95),
    }))
}

/// The RMSE over all held-out rows together.
fn pooled(scores: &[Score]) -> f64 {
    root_mean_square(scores.iter().flat_map(|score| std::iter::repeat_n(score.held_out, score.tested)))
}

fn in_parallel(
    count: usize,
    trial: impl Fn(usize) -> Result<Option<Score>, Error> + Send + Sync,
) -> Result<Vec<Score>, Error> {
    (0..count).into_par_iter().map(trial).filter_map(Result::transpose).collect()
}

/// None where the fit fails, or either side has no row to score.
fn score(procedure: &Procedure, data: &Data, split: &Split, seed: Seed, progress: &Progress) -> Option<Score> {
    let fitted = procedure.fit(&data.subset(&split.train), seed, progress).ok()?;
    Some(Score {
        rows: split.train.len(),
        tested: split.test.len(),
        training: rmse(&fitted, data, &split.train)?,
        held_out: rmse(&fitted, data, &split.test)?,
    })
}

fn rmse(fitted: &Fitted, data: &Data, rows: &[usize]) -> Option<f64> {
    let rows: Vec<usize> = rows.iter().copied().filter(|&row| data.bounds[row].is_none()).collect();
    let predicted = (!rows.is_empty()).then(|| fitted.predict(&data.x.select_rows(&rows)))?;
    Some(root_mean_square(predicted.iter().zip(&rows).map(|(predicted, &row)| predicted - data.y[row])))
}
