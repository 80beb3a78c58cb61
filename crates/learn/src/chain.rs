//! A model that is also given each row's predicted measurement error, as Zhao et al. tried for hardness.
//!
//! Their error model read the hardness itself, which a new alloy lacks. This one reads the inputs alone.

use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Progress, Seed};
use serde::{Deserialize, Serialize};

use crate::gp::{Gp, Process};
use crate::{Error, Estimate, Model, Prepared, Sample, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chain {
    /// Predicts the standardised measurement error.
    pub errors: Process,
    /// Reads the inputs, and then that prediction.
    pub model: Model,
}

impl Chain {
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.model.predict(&with_errors(&self.errors, x))
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        self.model.estimate(&with_errors(&self.errors, x))
    }
}

pub(crate) fn learn_errors(prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Process, Error> {
    let known = prepared.errors.as_ref().ok_or(Error::NoMeasurementErrors)?;
    let centre = mean(known);
    let width = deviation(known).max(1e-9);
    let mut of_errors = prepared.narrowed(&Vec::from_iter(0..prepared.x.cols()));
    of_errors.y = known.iter().map(|error| (error - centre) / width).collect();
    of_errors.errors = None;
    of_errors.weights = vec![1.0; known.len()];
    Gp::new(&Settings::default()).fit(&of_errors, &Sample::all(known.len()), seed, progress)
}

pub(crate) fn with_errors(errors: &Process, x: &Matrix) -> Matrix {
    let predicted = errors.predict(x);
    Matrix::from_fn(x.rows(), x.cols() + 1, |row, col| if col < x.cols() { x[(row, col)] } else { predicted[row] })
}
