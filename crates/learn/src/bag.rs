//! Bagging: the mean of one learner's fits to many bootstrap samples, with their scatter as its doubt.

use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Estimate, Learner, Model, Prepared, Sample};

const MOST_MEMBERS: usize = 10_000;
/// Saving a bag takes about as much again.
const MOST_BYTES: usize = 1_000_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bag {
    pub members: Vec<Model>,
}

impl Learner {
    /// Bagged support vector machines share their vectors, so they come back as one kernel model.
    pub fn fit_bag(
        &self,
        prepared: &Prepared,
        members: usize,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Model, Error> {
        if members > MOST_MEMBERS {
            let name = "bootstrap".into();
            let value = members.to_string();
            let allowed = format!("0, 1, … {MOST_MEMBERS}");
            return Err(Error::BadSetting { name, value, allowed });
        }
        let sample = |member| Sample::bootstrap(prepared.rows(), seed.label("rows").index(member));
        if let Self::Svr(svr) = self {
            return Ok(Model::Kernel(svr.fit_bag(prepared, members, sample, progress)?));
        }
        let stage = progress.stage("bagging", members);
        let fit = |member| -> Result<Model, Error> {
            let model = self.fit(prepared, &sample(member), seed.index(member), stage.inner())?;
            stage.step()?;
            Ok(model)
        };
        let first = fit(0)?;
        let most = MOST_BYTES / first.bytes().max(1);
        if members > most {
            return Err(Error::BagTooLarge { members, most, limit_mb: MOST_BYTES / 1_000_000 });
        }
        let others: Vec<Model> = (1..members).into_par_iter().map(fit).collect::<Result<_, Error>>()?;
        Ok(Model::Bag(Bag { members: [first].into_iter().chain(others).collect() }))
    }
}

impl Bag {
    pub fn estimate(&self, x: &Matrix) -> Estimate {
        // Welford's running mean and sum of squares.
        let mut mean = vec![0.0; x.rows()];
        let mut squares = vec![0.0; x.rows()];
        for (seen, member) in self.members.iter().enumerate() {
            for (row, value) in member.predict(x).into_iter().enumerate() {
                let gap = value - mean[row];
                mean[row] += gap / (seen + 1) as f64;
                squares[row] += gap * (value - mean[row]);
            }
        }
        Estimate { mean, spread: squares.iter().map(|sum| (sum / self.members.len() as f64).sqrt()).collect() }
    }
}
