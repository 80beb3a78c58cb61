//! Predictions held against the measurements that a table already has.

use std::collections::HashSet;

use jominy_base::Matrix;
use jominy_data::dataset::Target;
use jominy_learn::{Metrics, Prediction, pick};
use jominy_table::Table;
use serde::Serialize;

use crate::pipeline::TargetModel;
use crate::{Error, Pipeline};

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// Those with a plain value. A bound has no error to score.
    pub rows: usize,
    #[serde(flatten)]
    pub metrics: Metrics,
    /// The share of measurements within their 90% intervals.
    pub coverage: f64,
    /// What validation led one to expect.
    pub expected_rmse: f64,
    /// How many of the rows the model was trained on. These flatter every figure.
    pub trained_on: usize,
    /// Measurements in rows that give no input at all, which are not scored.
    pub without_inputs: usize,
    /// Along the table's rows; NaN where there is no measurement.
    pub measured: Vec<f64>,
    /// Predicted less measured, and that as a percentage of the measurement.
    pub errors: Vec<f64>,
    pub percent_errors: Vec<f64>,
}

impl Score {
    /// `rows` are the table's as lab rows. None where the table has no measurement of this target.
    pub(crate) fn new(
        pipeline: &Pipeline,
        model: &TargetModel,
        (table, rows): (&Table, &Matrix),
        predictions: &[Prediction],
    ) -> Result<Option<Self>, Error> {
        let wanted = Target {
            name: model.name.clone(),
            unit: model.unit.clone(),
            ..Target::new(&model.header, model.spec.clone())
        };
        let Some((target, _)) = wanted.read(table, &pipeline.schema.words)? else { return Ok(None) };
        let mut measured: Vec<f64> = target.observations.iter().map(|seen| seen.value().unwrap_or(f64::NAN)).collect();
        let is_bare = |&row: &usize| !measured[row].is_nan() && rows.row(row).iter().all(|value| value.is_nan());
        let bare: Vec<usize> = (0..measured.len()).filter(is_bare).collect();
        bare.iter().for_each(|&row| measured[row] = f64::NAN);
        let scored: Vec<usize> = (0..measured.len()).filter(|&row| !measured[row].is_nan()).collect();
        if scored.is_empty() {
            return Ok(None);
        }
        let predicted: Vec<f64> = predictions.iter().map(|found| found.mean).collect();
        let errors: Vec<f64> =
            predicted.iter().zip(&measured).map(|(predicted, measured)| predicted - measured).collect();
        let percent =
            |(error, measured): (&f64, &f64)| if *measured == 0.0 { f64::NAN } else { 100.0 * error / measured.abs() };
        let is_covered = |&&row: &&usize| (predictions[row].low..=predictions[row].high).contains(&measured[row]);

        let key = |row: &[f64], value: f64| -> Vec<u32> {
            // Single precision passes over the last digits, which saving a table as text may change.
            row[..pipeline.rows.cols()].iter().chain([&value]).map(|&number| (number as f32).to_bits()).collect()
        };
        let known = model.measured.rows.iter().zip(&model.measured.values);
        let known: HashSet<Vec<u32>> = known.map(|(&row, &value)| key(pipeline.rows.row(row), value)).collect();
        Ok(Some(Self {
            rows: scored.len(),
            metrics: Metrics::new(&pick(&measured, &scored), &pick(&predicted, &scored)),
            coverage: scored.iter().filter(is_covered).count() as f64 / scored.len() as f64,
            expected_rmse: model.predictor.validation.metrics().rmse,
            trained_on: scored.iter().filter(|&&row| known.contains(&key(rows.row(row), measured[row]))).count(),
            without_inputs: bare.len(),
            percent_errors: errors.iter().zip(&measured).map(percent).collect(),
            errors,
            measured,
        }))
    }
}
