//! A fitted pipeline together with what held-out rows showed of its error.

use jominy_base::statistics::{deviation, mean, range, root_mean_square};
use jominy_base::{Matrix, Progress, Scale, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calibration::Calibration;
use crate::gp::{Posterior, Process};
use crate::reach::{Reach, Remoteness};
use crate::validation::Holding;
use crate::{Bound, Data, Error, Fitted, HeldOut, Procedure, Scheme, Suspect, Validation};

/// Rows measured against the data at a time.
const BLOCK: usize = 1024;
/// A prediction past every exact result rests on trends alone, and may miss by this share of how far past it is.
pub const UNMEASURED: f64 = 0.7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictor {
    pub fitted: Fitted,
    /// With groups, each is held out whole: this is the error on a new group, and intervals are calibrated for it.
    pub validation: Validation,
    /// The error on new rows of known groups. None unless `validation` held out groups.
    pub within_groups: Option<Validation>,
    pub calibration: Calibration,
    pub reach: Reach,
    /// The standard deviation of the target. This and all below are on its scale.
    pub target_sd: f64,
    /// The share of a typical error's variance that more data could remove.
    pub reducible: f64,
    /// The root mean square of the held-out rows' spreads, and the mean of their distances.
    pub usual_spread: f64,
    pub usual_distance: f64,
    /// What each row was learnt as: a slip replaced, a bound filled in, and drift taken out.
    #[serde(default)]
    pub learnt: Vec<f64>,
    /// On each side that has bounds, the furthest exact result.
    #[serde(default)]
    pub furthest: Vec<(Bound, f64)>,
    /// How far results moved from the first run to the last, where they drift.
    #[serde(default)]
    pub drift: Option<f64>,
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

impl Prediction {
    /// From a scale to the target's own unit. The deviations are those of a small step at the prediction.
    pub fn off(self, scale: Scale) -> Self {
        let [mean, low, high] = [self.mean, self.low, self.high].map(|value| scale.undo(value));
        let slope = scale.slope(mean);
        Self { mean, low, high, sd: slope * self.sd, sd_of_mean: slope * self.sd_of_mean, ..self }
    }

    /// With the interval and the deviation so many times as wide.
    pub fn widened(self, times: f64) -> Self {
        let [low, high] = [self.low, self.high].map(|end| self.mean + times * (end - self.mean));
        Self { sd: times * self.sd, low, high, ..self }
    }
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
        let data = &*procedure.with_lenders(data, seed, progress)?;
        let amended = procedure.amend(data, seed, progress)?;
        let (fitted, validations) = rayon::join(
            || procedure.fit_amended(&amended, seed, progress),
            || validate(procedure, data, scheme, seed, progress),
        );
        let fitted = fitted?;
        let (validation, within_groups) = validations?;
        let calibration = Calibration::new(&validation);
        let usual_spread = root_mean_square(validation.on_scale().held_out.iter().map(|row| row.spread));
        let usual_distance = mean(&validation.held_out.iter().map(|row| row.distance).collect::<Vec<_>>());
        let reducible = match (fitted.model.process(), amended.data.errors()) {
            (Some(process), _) => {
                1.0 / (1.0 + (process.noise_sd() * fitted.preprocessing.target.width / usual_spread).powi(2))
            }
            (None, Some(errors)) => 1.0 - (root_mean_square(errors.iter().copied()) / calibration.unit).powi(2),
            (None, None) => 0.5,
        };
        let (lowest, highest) = range(validation.on_scale().held_out.iter().map(|row| row.measured));
        let ends = [(Bound::Below, lowest), (Bound::Above, highest)];
        Ok(Self {
            fitted,
            validation,
            within_groups,
            calibration,
            reach: Reach::new(data),
            target_sd: deviation(&amended.data.y),
            reducible: reducible.clamp(0.05, 0.99),
            usual_spread,
            usual_distance,
            learnt: amended.data.y.clone(),
            furthest: ends.into_iter().filter(|&(side, _)| data.bounds.contains(&Some(side))).collect(),
            drift: amended.drift.map(|drift| drift.change()),
        })
    }

    pub fn scale(&self) -> Scale {
        self.fitted.scale()
    }

    /// In the target's own unit.
    pub fn predict(&self, x: &Matrix) -> Vec<Prediction> {
        self.predict_on_scale(x).into_iter().map(|found| found.off(self.scale())).collect()
    }

    /// Here errors are normal, and intervals even about the mean.
    pub fn predict_on_scale(&self, x: &Matrix) -> Vec<Prediction> {
        let estimate = self.fitted.estimate(x);
        let block = |start: usize| {
            let rows = start..x.rows().min(start + BLOCK);
            let remoteness = self.reach.measure(&Matrix::from_rows(x.cols(), rows.clone().map(|row| x.row(row))));
            let around = |(row, far)| self.around(estimate.mean[row], estimate.spread[row], far);
            rows.zip(remoteness).map(around).collect::<Vec<_>>()
        };
        (0..x.rows()).into_par_iter().step_by(BLOCK).map(block).collect::<Vec<_>>().concat()
    }

    /// The interval of each of `validation.held_out`, in the same order, on the scale.
    pub fn held_out_predictions(&self) -> Vec<Prediction> {
        let near = |row: &HeldOut| Remoteness { distance: row.distance, overshoot: 0.0, outside: false };
        self.validation
            .on_scale()
            .held_out
            .iter()
            .map(|row| self.around(row.predicted, row.spread, near(row)))
            .collect()
    }

    /// A new row of a known group has that group's offset, and errs only as rows within groups did. `predictions` are
    /// on the scale.
    pub fn place_in_groups(&self, predictions: &mut [Prediction], groups: &[Option<usize>]) {
        let error = |validation: &Validation| validation.on_scale().metrics().rmse;
        let narrowing = self.within_groups.as_ref().map_or(1.0, |within| error(within) / error(&self.validation));
        for (found, group) in predictions.iter_mut().zip(groups) {
            let Some(offset) = group.and_then(|group| self.fitted.offsets.get(group)) else { continue };
            let [mean, low, high] = [found.mean, found.low, found.high].map(|value| value + offset);
            let times = if found.outside { 1.0 } else { narrowing.min(1.0) };
            *found = Prediction { mean, low, high, sd_of_mean: times * found.sd_of_mean, ..*found }.widened(times);
        }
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

    /// The validation that speaks for a new row of a known group, as a lab's next experiment is.
    pub fn in_known_groups(&self) -> &Validation {
        self.within_groups.as_ref().unwrap_or(&self.validation)
    }

    pub fn suspects(&self) -> Vec<Suspect> {
        self.in_known_groups().suspects(self.target_sd)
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
        let past = |&(side, end): &(Bound, f64)| side.tail(end, mean, sd).expected_excess();
        let unmeasured = UNMEASURED * self.furthest.iter().map(past).sum::<f64>();
        let sd_of_mean = (sd * (odds / (1.0 + odds)).sqrt()).hypot(unmeasured);
        let sd = sd.hypot(unmeasured);
        let half = self.calibration.deviations * sd;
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
    let recipes = data.recipes();
    let blocks = data.blocks();
    let scheme = scheme.unwrap_or(Scheme::suited_to(data));
    let run = |holding| Validation::hold_out(procedure, data, (scheme, holding), seed, progress, |_| ());
    if blocks == recipes || blocks.iter().all(|&block| block == 0) {
        return Ok((run(Holding::Recipes)?, None));
    }
    let within = data.are_groups_named.then(|| run(Holding::WithinGroups)).transpose()?;
    Ok((run(Holding::Groups)?, within))
}
