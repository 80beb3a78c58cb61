//! Tries a blend's candidates on inner folds of the rows that the blend may learn from.

use jominy_base::caps::Cap;
use jominy_base::{Progress, Seed};
use rayon::prelude::*;

use super::consensus::vote;
use crate::data::{pick, renumber};
use crate::gp::{Observations, Process};
use crate::{Error, Learner, Prepared, Sample, Scheme, Split};

const FOLDS: usize = 4;
/// A forest is refitted on nearly all rows, to compete fairly with a process that leaves out only one.
const FOREST_FOLDS: usize = 10;
/// Grown over all of a forest's folds together.
const FOREST_TREES: usize = 300;
/// A process is tried at settings that have seen the rows, and trees are tried with fewer rows and trees than they will
/// have. Their errors are cut by this share to make up for it, and by less where the settings saw only a draw of the rows.
const ALLOWANCE: f64 = 0.24;
/// With many rows, further folds are not tried once this many rows have been held out.
const ENOUGH_ROWS: usize = 600;

pub(super) struct Trial {
    counts: Vec<u32>,
    seen: Observations,
    /// Over the observations.
    blocks: Vec<usize>,
    folds: Vec<Split>,
    /// What the errors of a refitted member are multiplied by.
    allowance: f64,
    /// Few recipes and no groups: each can be predicted from all the others.
    one_at_a_time: bool,
    seed: Seed,
}

impl Trial {
    /// None where the rows cannot be split.
    pub fn new(prepared: &Prepared, sample: &Sample, seed: Seed) -> Option<Self> {
        let seen = Observations::new(prepared, sample);
        let blocks = renumber(seen.rows.iter().map(|rows| prepared.blocks[rows[0]]));
        let mut folds = Scheme::folds(FOLDS).splits(&blocks, seed).ok().filter(|_| seen.len() > FOLDS)?;
        folds.truncate((ENOUGH_ROWS * FOLDS).div_ceil(seen.len()));
        let one_at_a_time = seen.len() <= Cap::ProcessTuningRecipes.most() && blocks.last() == Some(&(seen.len() - 1));
        let mut counts = vec![0; prepared.rows()];
        sample.rows.iter().zip(&sample.counts).for_each(|(&row, &count)| counts[row] = count);
        let tuned_on = (Cap::ProcessTuningRecipes.most() as f64 / seen.len() as f64).min(1.0);
        let allowance = 1.0 - ALLOWANCE * tuned_on;
        Some(Self { allowance, counts, seen, blocks, folds, one_at_a_time, seed })
    }

    /// The number of held-out blocks.
    pub fn independent_rows(&self) -> f64 {
        renumber(self.scored().map(|at| self.blocks[at])).into_iter().max().map_or(0.0, |last| (last + 1) as f64)
    }

    /// Without refitting, from a process that was fitted to the trial's own sample. None where it saw other recipes.
    pub fn errors_of(&self, process: &Process, prepared: &Prepared) -> Option<Vec<f64>> {
        if process.recipes() != self.seen.len() {
            return None;
        }
        let predictions = match self.one_at_a_time {
            true => process.left_out(&self.seen.y),
            false => process.without_sets(&self.seen, self.folds.iter().map(|fold| &fold.test[..]))?,
        };
        Some(self.misses(&predictions, prepared, 1.0))
    }

    /// One for each row that is held out, in the same order for every learner. `prepared` may lack the last columns of the
    /// one that the trial was made from.
    pub fn errors(&self, learner: &Learner, prepared: &Prepared, progress: &Progress) -> Result<Vec<f64>, Error> {
        let predictions = match learner {
            Learner::Forest(forest) => {
                let finer = self
                    .one_at_a_time
                    .then(|| Scheme::folds(FOREST_FOLDS).splits(&self.blocks, self.seed))
                    .transpose()?;
                let folds = finer.as_ref().unwrap_or(&self.folds);
                let mut forest = forest.clone();
                forest.trees = (FOREST_TREES / folds.len()).min(forest.trees / 2);
                self.refitted(&Learner::Forest(forest), prepared, folds, progress)?
            }
            _ => self.refitted(learner, prepared, &self.folds, progress)?,
        };
        Ok(self.misses(&predictions, prepared, self.allowance))
    }

    fn misses(&self, predictions: &[f64], prepared: &Prepared, allowance: f64) -> Vec<f64> {
        let errors = |at: usize| {
            let rows = self.seen.rows[at].iter();
            let predicted = predictions[at];
            rows.map(move |&row| allowance * (predicted - prepared.y[row]) * prepared.weights[row].sqrt())
        };
        self.scored().flat_map(errors).collect()
    }

    fn scored(&self) -> impl Iterator<Item = usize> {
        self.folds.iter().flat_map(|fold| fold.test.iter().copied())
    }

    fn refitted(
        &self,
        learner: &Learner,
        prepared: &Prepared,
        folds: &[Split],
        progress: &Progress,
    ) -> Result<Vec<f64>, Error> {
        let predict = |(index, fold): (usize, &Split)| {
            let mut rows: Vec<usize> = fold.train.iter().flat_map(|&at| self.seen.rows[at].iter().copied()).collect();
            rows.sort_unstable();
            let sample = Sample { counts: pick(&self.counts, &rows), rows };
            let model = learner.fit(prepared, &sample, self.seed.index(index), progress)?;
            Ok(fold.test.chunks(256).flat_map(|block| vote(&model, &self.seen.x.select_rows(block))).collect())
        };
        let parts: Vec<Vec<f64>> = folds.par_iter().enumerate().map(predict).collect::<Result<_, Error>>()?;
        let mut predictions = vec![0.0; self.seen.len()];
        folds.iter().flat_map(|fold| &fold.test).zip(parts.concat()).for_each(|(&at, value)| predictions[at] = value);
        Ok(predictions)
    }
}
