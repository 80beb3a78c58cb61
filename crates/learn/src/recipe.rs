//! Every step from rows to a model. Validation repeats all of them inside each fold.

use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Data, Error, Estimate, Kind, Model, Preprocessing, Request, Requests, Sample, Scaling, Settings};

/// Rows predicted at a time. It is fixed, so that results do not depend on the thread count.
const BLOCK: usize = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub kind: Kind,
    /// With none, the learner's default search is run.
    pub requests: Requests,
    pub scaling: Scaling,
    /// How many bootstrap samples are bagged; 0 for a single fit.
    pub bootstrap: usize,
}

/// Takes and gives values in the caller's units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fitted {
    pub preprocessing: Preprocessing,
    /// What was fixed, and what the search chose.
    pub settings: Settings,
    pub model: Model,
}

impl Recipe {
    pub fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Adds what a user wrote for one setting.
    pub fn set(mut self, name: &str, text: &str) -> Result<Self, Error> {
        self.requests.extend([self.kind.request(name, text)?]);
        Ok(self)
    }

    pub fn fit(&self, data: &Data, seed: Seed, progress: &Progress) -> Result<Fitted, Error> {
        let preprocessing = Preprocessing::learn(data, self.scaling);
        let prepared = preprocessing.prepare(data);
        let fixed = self.requests.iter().filter_map(|(name, request)| match request {
            Request::Fixed(value) => Some((name.clone(), value.clone())),
            _ => None,
        });
        let settings = Settings(fixed.collect());
        let learner = self.kind.learner(&settings);
        let model = match self.bootstrap {
            0 => learner.fit(&prepared, &Sample::all(prepared.rows()), seed.label("fit"), progress)?,
            members => learner.fit_bag(&prepared, members, seed.label("bag"), progress)?,
        };
        Ok(Fitted { preprocessing, settings, model })
    }
}

impl Fitted {
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let target = self.preprocessing.target;
        self.by_blocks(x, |block| self.model.predict(block)).into_iter().flatten().map(|y| target.undo(y)).collect()
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let (target, mut whole) = (self.preprocessing.target, Estimate::default());
        for part in self.by_blocks(x, |block| self.model.estimate(block)) {
            whole.mean.extend(part.mean.iter().map(|&mean| target.undo(mean)));
            whole.spread.extend(part.spread.iter().map(|spread| spread * target.width));
        }
        whole
    }

    /// Hands preprocessed blocks of rows to `work`, in parallel, and keeps their order.
    pub(crate) fn by_blocks<T: Send>(&self, x: &Matrix, work: impl Fn(&Matrix) -> T + Sync) -> Vec<T> {
        if x.rows() <= BLOCK {
            return vec![work(&self.preprocessing.apply(x))];
        }
        let block =
            |start: usize| Matrix::from_rows(x.cols(), (start..x.rows().min(start + BLOCK)).map(|row| x.row(row)));
        (0..x.rows())
            .into_par_iter()
            .step_by(BLOCK)
            .map(|start| work(&self.preprocessing.apply(&block(start))))
            .collect()
    }
}
