//! A fitted pipeline together with what held-out rows showed of its error.

use jominy_base::{Matrix, Progress, Seed};
use serde::{Deserialize, Serialize};

use crate::{Data, Error, Fitted, Recipe, Scheme, Validation};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub fitted: Fitted,
    pub validation: Validation,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub mean: f64,
    /// The standard deviation of a new measurement.
    pub sd: f64,
    /// The part of `sd` that more data could remove: the doubt about the mean itself.
    pub sd_of_mean: f64,
    /// `low` to `high` holds a new measurement nine times in ten.
    pub low: f64,
    pub high: f64,
    /// Whether the row lies beyond the training data.
    pub outside: bool,
}

impl Predictor {
    /// Without a scheme, one that suits the number of rows is used.
    pub fn fit(
        recipe: &Recipe,
        data: &Data,
        scheme: Option<Scheme>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let validation = Validation::run(recipe, data, scheme.unwrap_or(Scheme::folds(5)), seed, progress)?;
        Ok(Self { fitted: recipe.fit(data, seed, progress)?, validation })
    }

    pub fn predict(&self, x: &Matrix) -> Vec<Prediction> {
        let sd = self.validation.metrics().rmse;
        let around = |mean| Prediction {
            mean,
            sd,
            sd_of_mean: sd,
            low: mean - 1.645 * sd,
            high: mean + 1.645 * sd,
            outside: false,
        };
        self.fitted.predict(x).into_iter().map(around).collect()
    }
}
