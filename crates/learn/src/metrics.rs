//! The usual figures for the size of a set of errors.

use jominy_base::statistics::{deviation, mean, median, root_mean_square};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metrics {
    pub rmse: f64,
    pub mse: f64,
    pub mae: f64,
    pub median_error: f64,
    pub max_error: f64,
    /// The standard deviation of the signed errors.
    pub error_sd: f64,
    pub r2: f64,
    pub explained_variance: f64,
    /// The mean of |error / measured|, as a share. None where a measurement is zero.
    pub mean_relative_error: Option<f64>,
    pub within_3_percent: f64,
}

impl Metrics {
    pub fn new(measured: &[f64], predicted: &[f64]) -> Self {
        let errors: Vec<f64> = predicted.iter().zip(measured).map(|(p, m)| p - m).collect();
        let sizes: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
        let relative: Vec<f64> = sizes.iter().zip(measured).map(|(size, m)| size / m.abs()).collect();
        let rmse = root_mean_square(errors.iter().copied());
        let error_sd = deviation(&errors);
        let spread = deviation(measured);
        // No share can be explained of values that do not vary.
        let spread = if spread > 0.0 { spread } else { f64::NAN };
        Self {
            rmse,
            mse: rmse * rmse,
            mae: mean(&sizes),
            median_error: median(&sizes),
            max_error: sizes.iter().copied().fold(0.0, f64::max),
            error_sd,
            r2: 1.0 - (rmse / spread).powi(2),
            explained_variance: 1.0 - (error_sd / spread).powi(2),
            mean_relative_error: Some(mean(&relative)).filter(|share| share.is_finite()),
            within_3_percent: relative.iter().filter(|&&share| share <= 0.03).count() as f64 / relative.len() as f64,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn figures_match_values_worked_by_hand() {
        let found = super::Metrics::new(&[10.0, 20.0, 30.0, 40.0], &[12.0, 20.0, 26.0, 41.0]);
        let pairs = [
            (found.mse, 5.25),
            (found.mae, 1.75),
            (found.median_error, 1.5),
            (found.max_error, 4.0),
            (found.r2, 1.0 - 5.25 / 125.0),
            (found.explained_variance, 1.0 - 5.1875 / 125.0),
            (found.mean_relative_error.unwrap(), (0.2 + 4.0 / 30.0 + 0.025) / 4.0),
            (found.within_3_percent, 0.5),
        ];
        assert!(pairs.iter().all(|(found, right)| (found - right).abs() < 1e-12), "{found:?}");
    }
}
