//! Scoring one learner on folds of rows that are already prepared, as a search or a selection does many times over.
//!
//! Whatever is chosen by this score has seen every row, so the score is no estimate of accuracy.

use jominy_base::{Progress, Seed};
use rayon::prelude::*;

use crate::{Error, Learner, Prepared, Sample, Scheme, Split};

/// The same folds and the same seed for every candidate, so that luck favours none.
pub struct Resampling {
    pub scheme: Scheme,
    splits: Vec<Split>,
    seed: Seed,
}

impl Resampling {
    /// Without a scheme, one that suits the number of rows is used.
    pub fn new(prepared: &Prepared, scheme: Option<Scheme>, seed: Seed) -> Result<Self, Error> {
        let scheme = scheme.unwrap_or(match prepared.rows() {
            ..=500 => Scheme::folds(5),
            501..=2000 => Scheme::folds(3),
            _ => Scheme::Holdout { share: 0.25 },
        });
        Ok(Self { scheme, splits: scheme.splits(&prepared.blocks, seed.label("folds"))?, seed })
    }

    /// Predictions for each split's test rows, one split after another, on the scale of `prepared.y`.
    pub fn predictions(&self, learner: &Learner, prepared: &Prepared, progress: &Progress) -> Result<Vec<f64>, Error> {
        if let Learner::Svr(svr) = learner {
            return svr.held_out(prepared, &self.splits, progress);
        }
        let predict = |(index, split): (usize, &Split)| {
            let model = learner.fit(prepared, &Sample::once(split.train.clone()), self.seed.index(index), progress)?;
            Ok(model.predict(&prepared.x.select_rows(&split.test)))
        };
        Ok(self.splits.par_iter().enumerate().map(predict).collect::<Result<Vec<_>, Error>>()?.concat())
    }

    /// The weighted RMSE in the target's unit. A bound counts as the value to be expected beyond it.
    pub fn score(&self, learner: &Learner, prepared: &Prepared, progress: &Progress) -> Result<f64, Error> {
        progress.check()?;
        let mut squares = 0.0;
        let mut total = 0.0;
        for (row, predicted) in self.tested().zip(self.predictions(learner, prepared, progress)?) {
            let weight = prepared.weights[row];
            squares += weight * (predicted - prepared.y[row]).powi(2);
            total += weight;
        }
        Ok((squares / total).sqrt() * prepared.unit)
    }

    /// The rows that [`Self::predictions`] runs along.
    pub fn tested(&self) -> impl Iterator<Item = usize> {
        self.splits.iter().flat_map(|split| split.test.iter().copied())
    }

    pub fn splits(&self) -> &[Split] {
        &self.splits
    }
}
