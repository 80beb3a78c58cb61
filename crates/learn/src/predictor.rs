//! A fitted pipeline together with what held-out rows showed of its error.

use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calibration::Calibration;
use crate::gp::{Posterior, Process};
use crate::reach::{Reach, Remoteness};
use crate::{Data, Error, Fitted, HeldOut, Procedure, Scheme, Suspect, Validation};

/// Rows measured against the data at a time.
const BLOCK: usize = 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub fitted: Fitted,
    /// With groups, each is held out whole: this is the error on a new group, and intervals are calibrated for it.
    pub validation: Validation,
    /// The error on new rows of known groups. None unless `validation` held out groups.
    pub within_groups: Option<Validation>,
    pub calibration: Calibration,
    pub reach: Reach,
    /// The standard deviation of the target.
    pub target_sd: f64,
    /// The share of a typical error's variance that more data could remove.
    pub reducible: f64,
    /// The root mean square of the held-out rows' spreads, and the mean of their distances.
    pub usual_spread: f64,
    pub usual_distance: f64,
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
        procedure: &Procedure,
        data: &Data,
        scheme: Option<Scheme>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (fitted, validations) =
            rayon::join(|| procedure.fit(data, seed, progress), || validate(procedure, data, scheme, seed, progress));
        let fitted = fitted?;
        let (validation, within_groups) = validations?;
        let calibration = Calibration::new(&validation);
        let usual_spread = root_mean_square(validation.held_out.iter().map(|row| row.spread));
        let usual_distance = mean(&validation.held_out.iter().map(|row| row.distance).collect::<Vec<_>>());
        let reducible = match (fitted.model.process(), data.errors()) {
            (Some(process), _) => {
                1.0 / (1.0 + (process.noise_sd() * fitted.preprocessing.target.width / usual_spread).powi(2))
            }
            (None, Some(errors)) => 1.0 - (root_mean_square(errors.iter().copied()) / calibration.unit).powi(2),
            (None, None) => 0.5,
        };
        Ok(Self {
            fitted,
            validation,
            within_groups,
            calibration,
            reach: Reach::new(data),
            target_sd: deviation(&data.y),
            reducible: reducible.clamp(0.05, 0.99),
            usual_spread,
            usual_distance,
        })
    }

    pub fn predict(&self, x: &Matrix) -> Vec<Prediction> {
        let estimate = self.fitted.estimate(x);
        let block = |start: usize| {
            let rows = start..x.rows().min(start + BLOCK);
            let remoteness = self.reach.measure(&Matrix::from_rows(x.cols(), rows.clone().map(|row| x.row(row))));
            let around = |(row, far)| self.around(estimate.mean[row], estimate.spread[row], far);
            rows.zip(remoteness).map(around).collect::<Vec<_>>()
        };
        (0..x.rows()).into_par_iter().step_by(BLOCK).map(block).collect::<Vec<_>>().concat()
    }

    /// The interval of each of `validation.held_out`, in the same order.
    pub fn held_out_predictions(&self) -> Vec<Prediction> {
        let near = |row: &HeldOut| Remoteness { distance: row.distance, overshoot: 0.0, outside: false };
        self.validation.held_out.iter().map(|row| self.around(row.predicted, row.spread, near(row))).collect()
    }

    /// How the doubts at these rows hang together. A model without a Gaussian process borrows a plain one.
    pub fn posterior(&self, x: &Matrix) -> Posterior {
        if let Some(process) = self.fitted.model.process() {
            return Posterior::new(process, &self.fitted.preprocessing.apply(x));
        }
        let extents = &self.reach.extents;
        let shares = Matrix::from_fn(x.rows(), extents.len(), |row, at| extents[at].share(x.row(row)));
        let noise = (1.0 - self.reducible) * (self.calibration.unit / self.target_sd).powi(2);
        Posterior::new(&Process::stand_in(&self.reach.points.transposed(), noise), &shares)
    }

    pub fn suspects(&self) -> Vec<Suspect> {
        self.within_groups.as_ref().unwrap_or(&self.validation).suspects(self.target_sd)
    }

    fn around(&self, mean: f64, spread: f64, far: Remoteness) -> Prediction {
        // No held-out row vouches for what lies beyond the ranges. Straight trends that explained the whole target
        // would move it there by this variance; far out, the doubt levels off at twice the target's own deviation.
        let trend = 12.0 * far.overshoot;
        let unexplored = self.target_sd * (trend / (1.0 + trend / 4.0)).sqrt();
        let sd = self.calibration.sd(mean, spread, far.distance).max(unexplored);
        let doubt = if self.usual_spread > 0.0 {
            (spread / self.usual_spread).powi(2)
        } else {
            0.1 + 0.9 * (far.distance / self.usual_distance.max(1e-9)).powi(2)
        };
        let odds = doubt * self.reducible / (1.0 - self.reducible);
        let half = self.calibration.deviations * sd;
        let sd_of_mean = sd * (odds / (1.0 + odds)).sqrt();
        Prediction { mean, sd, sd_of_mean, low: mean - half, high: mean + half, outside: far.outside }
    }
}

/// The leading validation and, where that held out groups, the one within them.
pub fn validate(
    procedure: &Procedure,
    data: &Data,
    scheme: Option<Scheme>,
    seed: Seed,
    progress: &Progress,
) -> Result<(Validation, Option<Validation>), Error> {
    let run = |data: &Data| Validation::run(procedure, data, scheme.unwrap_or(Scheme::suited_to(data)), seed, progress);
    if data.groups.is_none() {
        return Ok((run(data)?, None));
    }
    let ungrouped = Data { groups: None, ..data.clone() };
    let blocks = data.blocks();
    if blocks.iter().all(|&block| block == 0) || blocks == ungrouped.blocks() {
        return Ok((run(&ungrouped)?, None));
    }
    Ok((run(data)?, Some(run(&ungrouped)?)))
}
