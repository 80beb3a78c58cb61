//! Turns a model's raw doubt into intervals that held-out rows bear out.
//!
//! The variance of an error is taken to be a mix of a constant and three signs of trouble: the model's own spread, the
//! distance from the data and the size of the prediction. Held-out errors choose the mix, and then how many
//! deviations hold nine errors in ten.

use jominy_base::statistics::{mean, quantile, root_mean_square};
use std::f64::consts::GOLDEN_RATIO;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::{Bound, HeldOut, Validation};

pub const COVERAGE: f64 = 0.9;
/// The mix before any error is seen. It counts for `PRIOR_ROWS` rows.
const PRIOR_MIX: [f64; 4] = [0.45, 0.3, 0.15, 0.1];
const PRIOR_ROWS: f64 = 12.0;
/// Errors are weighed as Student's t with this many degrees of freedom, so that one wild row cannot set the mix.
const TAILS: f64 = 5.0;
/// With this many rows, the errors' own 90th percentile and that of a normal curve count equally.
const ROWS_TO_TRUST_TAILS: f64 = 30.0;
const COMPLETIONS: usize = 4;

/// With every length in units of `unit`:
///
///   sd² = mix₀ + mix₁ spread² + mix₂ distance + mix₃ mean²        interval = mean ± `deviations` · sd
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The held-out RMSE.
    pub unit: f64,
    pub mix: [f64; 4],
    pub deviations: f64,
}

impl Calibration {
    /// On the target's scale. A bound's error is not known, so it is drawn from what the calibration so far leaves
    /// possible: expectation and maximisation, with evenly spread draws.
    pub fn new(validation: &Validation) -> Self {
        let count = validation.independent_rows();
        let on_scale = validation.on_scale();
        // Only a quantity that keeps one sign, such as a strength, can have errors in proportion to its size.
        let may_grow = !validation.scale.is_log() && validation.held_out.iter().all(|row| row.measured >= 0.0);
        let mut calibration = Self::of(&on_scale.held_out, count, may_grow);
        for _ in 0..if on_scale.bounded.is_empty() { 0 } else { COMPLETIONS } {
            let complete = |(at, &(row, bound)): (usize, &(HeldOut, Bound))| {
                let sd = calibration.sd(row.predicted, row.spread, row.distance);
                let share = (0.5 + GOLDEN_RATIO * at as f64).fract();
                HeldOut { measured: bound.tail(row.measured, row.predicted, sd).quantile(share), ..row }
            };
            let completed = on_scale.bounded.iter().enumerate().map(complete);
            calibration =
                Self::of(&on_scale.held_out.iter().copied().chain(completed).collect::<Vec<_>>(), count, may_grow);
        }
        calibration
    }

    /// The rows are worth `count` independent errors.
    fn of(rows: &[HeldOut], count: f64, may_grow: bool) -> Self {
        let size = root_mean_square(rows.iter().map(|row| row.measured));
        let unit = root_mean_square(rows.iter().map(HeldOut::error)).max(1e-12 * size).max(f64::MIN_POSITIVE);
        let mut signs: Vec<[f64; 4]> =
            rows.iter().map(|row| signs(row.predicted, row.spread, row.distance, unit)).collect();
        if !may_grow {
            signs.iter_mut().for_each(|signs| signs[3] = 0.0);
        }
        let errors: Vec<f64> = rows.iter().map(|row| row.error() / unit).collect();
        let mut mix = likeliest_mix(&signs, &errors, count);
        let mut scores: Vec<f64> =
            errors.iter().zip(&signs).map(|(e, signs)| e.abs() / weigh(&mix, signs).sqrt()).collect();
        let scale = root_mean_square(scores.iter().copied());
        let scale = if scale > 1e-3 { scale } else { 1.0 };
        mix.iter_mut().for_each(|part| *part *= scale * scale);
        scores.iter_mut().for_each(|score| *score /= scale);
        Self { unit, mix, deviations: deviations(&scores, count) }
    }

    /// The standard deviation of a new measurement about `mean`.
    pub fn sd(&self, mean: f64, spread: f64, distance: f64) -> f64 {
        self.unit * weigh(&self.mix, &signs(mean, spread, distance, self.unit)).sqrt()
    }
}

fn signs(mean: f64, spread: f64, distance: f64, unit: f64) -> [f64; 4] {
    [1.0, (spread / unit).powi(2), distance, (mean / unit).powi(2)]
}

fn weigh(mix: &[f64; 4], signs: &[f64; 4]) -> f64 {
    mix.iter().zip(signs).map(|(part, sign)| part * sign).sum()
}

/// Multiplicative updates of the variance components, each drawn toward its share of `PRIOR_MIX`.
fn likeliest_mix(signs: &[[f64; 4]], errors: &[f64], count: f64) -> [f64; 4] {
    let typical: [f64; 4] = std::array::from_fn(|at| mean(&signs.iter().map(|signs| signs[at]).collect::<Vec<_>>()));
    let mut mix = std::array::from_fn(|at| if typical[at] > 1e-12 { PRIOR_MIX[at] / typical[at] } else { 0.0 });
    let row_weight = count / errors.len() as f64;
    for _ in 0..30 {
        let mut seen = [0.0; 4];
        let mut expected = [0.0; 4];
        for (signs, error) in signs.iter().zip(errors) {
            let variance = weigh(&mix, signs);
            let squared = error * error / variance;
            for at in 0..4 {
                let share = row_weight * mix[at] * signs[at] / variance;
                seen[at] += share * squared * (TAILS + 1.0) / (TAILS + squared);
                expected[at] += share;
            }
        }
        let whole = weigh(&mix, &typical);
        for at in 0..4 {
            let share = mix[at] * typical[at] / whole;
            mix[at] *= (seen[at] + PRIOR_ROWS * PRIOR_MIX[at]) / (expected[at] + PRIOR_ROWS * share).max(1e-9);
        }
    }
    let whole = weigh(&mix, &typical);
    mix.map(|part| part / whole)
}

/// How many deviations hold `COVERAGE` of new errors, given scores whose mean square is 1. Both estimates allow for
/// having seen few rows: Student's t for the normal curve, and one more rank for the percentile.
fn deviations(scores: &[f64], count: f64) -> f64 {
    let by_curve = student(0.5 + COVERAGE / 2.0, count);
    let by_rank = quantile(scores, ((COVERAGE * (count + 1.0) - 1.0) / (count - 1.0).max(1.0)).min(1.0));
    let trust = count / (count + ROWS_TO_TRUST_TAILS);
    trust * by_rank + (1.0 - trust) * by_curve
}

/// A quantile of Student's t.
pub(crate) fn student(share: f64, freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.clamp(1.0, 1e4)).map_or(f64::NAN, |curve| curve.inverse_cdf(share))
}
