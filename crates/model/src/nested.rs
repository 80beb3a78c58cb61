//! The honest score that `tune` and `select` can put beside their own: the whole search, repeated inside outer folds.

use jominy_base::{Progress, Seed};
use jominy_learn::{Data, Fitted, Metrics, Procedure, Scheme, Skill, Validation};
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub nested: bool,
    /// The outer folds. Giving them asks for the nested score; by default they suit the number of rows.
    pub outer_cv: Option<Scheme>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Nested {
    pub cv: Scheme,
    pub skill: Skill,
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Of always predicting the mean.
    pub baseline: Metrics,
}

impl Options {
    /// None unless the nested score is asked for.
    pub(crate) fn scheme(&self, data: &Data) -> Option<Scheme> {
        self.outer_cv.or_else(|| self.nested.then(|| Scheme::suited_to(data)))
    }
}

impl Nested {
    /// `see` is shown each outer fold's pipeline.
    pub(crate) fn run(
        procedure: &Procedure,
        data: &Data,
        cv: Scheme,
        seed: Seed,
        progress: &Progress,
        see: impl Fn(&Fitted) + Sync,
    ) -> Result<Self, Error> {
        let validation = Validation::run_and_see(procedure, data, cv, seed, progress, see)?;
        Ok(Self { cv, skill: validation.skill(), metrics: validation.metrics(), baseline: validation.baseline() })
    }
}
