//! How far a model of words understates its chances, as held-out rows show it.
//!
//! Where a process is all but free of luck, an average of models says 90% of what never fails. That is an allowance for
//! the model's own error already, and a window that made its whole allowance on top of it would shrink to a point.

use jominy_base::statistics::mean;
use jominy_learn::{HeldOut, Validation};
use jominy_model::pipeline::WordModel;
use jominy_plan::normal;

/// The deviation of ln b before any row is seen, and the quantile of b that is relied on.
const PRIOR_DEVIATION: f64 = 0.5;
const RELIED_ON: f64 = 0.3;
/// A window allows for about so many times the doubt.
const USUAL_CAUTION: f64 = 2.0;
/// A pass tells nothing of a trend, so this much doubt stays at one range from the data, and less by the square nearer
/// to them. Chosen with `benchmarks/window.py`, where less gives wider windows that hold less often.
const LEAST_DOUBT: f64 = 5.0;

/// With z a stated chance as a normal deviate, results follow Φ(b z).
#[derive(Clone, Copy)]
pub(crate) struct Modesty {
    /// b − 1, and never below zero.
    excess: f64,
}

impl Modesty {
    pub fn of(model: &WordModel) -> Self {
        let parts = &model.chances.targets;
        let slopes: Vec<f64> = (-20..=30).map(|step| (0.05 * f64::from(step)).exp()).collect();
        let log_weight = |&slope: &f64| {
            let each: Vec<f64> = parts.iter().map(|part| log_likelihood(&part.predictor.validation, slope)).collect();
            mean(&each) - 0.5 * (slope.ln() / PRIOR_DEVIATION).powi(2)
        };
        let log_weights: Vec<f64> = slopes.iter().map(log_weight).collect();
        let most = log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let weights: Vec<f64> = log_weights.iter().map(|log_weight| (log_weight - most).exp()).collect();
        let mut left = RELIED_ON * weights.iter().sum::<f64>();
        let passed = weights.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        });
        Self { excess: passed.map_or(0.0, |at| (slopes[at] - 1.0).max(0.0)) }
    }

    /// What is still to be allowed for, of the doubt about a stated `z`, at some distance from the data.
    pub fn doubt_left(self, doubt: f64, z: f64, distance: f64) -> f64 {
        (doubt - self.excess * z.max(0.0) / USUAL_CAUTION).max(doubt.min(LEAST_DOUBT * distance.max(0.05).powi(2)))
    }
}

fn log_likelihood(validation: &Validation, slope: f64) -> f64 {
    let of_row = |row: &HeldOut| {
        let deviate = normal::quantile(row.predicted.clamp(1e-4, 1.0 - 1e-4));
        normal::log_cdf(slope * if row.measured > 0.5 { deviate } else { -deviate })
    };
    mean(&validation.held_out.iter().map(of_row).collect::<Vec<_>>()) * validation.independent_rows()
}
