//! `predict --using`: a target from the inputs and from properties that the new rows have had measured, such as strength
//! from a hardness reading. It is another model than the saved one, so it is fitted and validated for that use.

use jominy_base::caps::Cap;
use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Progress};
use jominy_data::dataset::{FEWEST_ROWS, Target};
use jominy_data::error::DataError;
use jominy_data::schema::Rows;
use jominy_data::schema::lookup::{self, Entry};
use jominy_learn::{Data, Feature, HeldOut, Loan, Prediction, Predictor};
use jominy_table::Table;
use serde::Serialize;

use crate::error::FeatureError;
use crate::loans::LEAST_CHANGE;
use crate::pipeline::{Property, TargetModel};
use crate::{Error, Pipeline};

#[derive(Clone, Debug, Serialize)]
pub struct Using {
    pub properties: Vec<String>,
    /// The rows that had all of them. The others are predicted from their inputs alone.
    pub rows: usize,
    /// Whether the readings lowered the error. If not, every row is predicted from its inputs alone.
    pub helped: bool,
    /// The training rows that had them and the target, and the held-out error on those.
    pub trained_on: usize,
    pub rmse: f64,
    /// That of the saved model, on the same rows.
    pub rmse_without: f64,
}

/// A property as training had it, and along the table's rows.
pub(crate) struct Reading {
    known: Property,
    values: Vec<f64>,
}

impl Reading {
    pub fn new(pipeline: &Pipeline, table: &Table, name: &str) -> Result<Self, Error> {
        let of_target = |target: &TargetModel| {
            let mut values = vec![f64::NAN; pipeline.rows.rows()];
            let exact = target.measured.rows.iter().zip(&target.measured.values).zip(target.measured.bounds());
            exact.filter(|(_, bound)| bound.is_none()).for_each(|((&row, &value), _)| values[row] = value);
            Property { header: target.header.clone(), values }
        };
        let mut all: Vec<Property> =
            pipeline.targets.iter().map(of_target).chain(pipeline.properties.iter().cloned()).collect();
        let wanted: Vec<Target> = all.iter().map(|known| Target::new(&known.header, Default::default())).collect();
        let entries: Vec<Entry> =
            wanted.iter().map(|own| Entry::new(&own.header, &own.name, own.unit.as_deref())).collect();
        let unknown = |_| FeatureError::PropertyNotKept {
            name: name.into(),
            known: wanted.iter().map(|own| own.header.clone()).collect(),
        };
        let at = lookup::find(name, &entries).map_err(unknown)?;
        let Some((read, _)) = wanted[at].read(table, &pipeline.schema.words)? else {
            let known = table.columns.iter().map(|column| column.header.text.clone()).collect();
            let missing = vec![wanted[at].header.clone()];
            return Err(DataError::MissingColumns { at: table.source.place.clone(), missing, known }.into());
        };
        let values = read.observations.iter().map(|seen| seen.value().unwrap_or(f64::NAN)).collect();
        Ok(Self { known: all.swap_remove(at), values })
    }
}

/// Replaces the predictions of the rows that have every reading. None for a target that is itself the only one.
pub(crate) fn improve(
    pipeline: &Pipeline,
    target: &TargetModel,
    readings: &[Reading],
    rows: &Rows,
    predictions: &mut [Prediction],
    progress: &Progress,
) -> Result<Option<Using>, Error> {
    let readings: Vec<&Reading> = readings.iter().filter(|reading| reading.known.header != target.header).collect();
    if readings.is_empty() {
        return Ok(None);
    }
    let properties: Vec<String> = readings.iter().map(|reading| reading.known.header.clone()).collect();
    let known = |at: usize| readings.iter().map(move |reading| reading.known.values[target.measured.rows[at]]);
    let trained: Vec<usize> = (0..target.measured.rows.len()).filter(|&at| !known(at).any(f64::is_nan)).collect();
    if trained.len() < FEWEST_ROWS {
        let target = target.header.clone();
        return Err(
            FeatureError::TooFewWithReadings { target, properties, found: trained.len(), needed: FEWEST_ROWS }.into()
        );
    }
    let plain = pipeline.data(&target.measured).subset(&trained);
    let data = Data {
        x: behind(trained.iter().map(|&at| known(at).collect()), &plain.x, readings.len()),
        features: [vec![Feature::Number; readings.len()], plain.features.clone()].concat(),
        input_scales: [vec![Default::default(); readings.len()], plain.input_scales.clone()].concat(),
        loans: (0..readings.len().min(Cap::LentProperties.most())).map(Loan::of_column).collect(),
        ..plain
    };
    let predictor = Predictor::fit(&pipeline.procedure, &data, None, pipeline.seed, progress)?;

    let rmse = predictor.validation.metrics().rmse;
    let usual = target.predictor.validation.held_out.iter().filter(|held| trained.binary_search(&held.row).is_ok());
    let rmse_without = root_mean_square(usual.map(HeldOut::error));
    let helped = rmse < (1.0 - LEAST_CHANGE) * rmse_without || rmse_without.is_nan();

    let given = |row: usize| readings.iter().map(move |reading| reading.values[row]);
    let read: Vec<usize> = (0..predictions.len()).filter(|&row| !given(row).any(f64::is_nan)).collect();
    let x = pipeline.features.encode(&rows.schema, &rows.values.select_rows(&read));
    let x = behind(read.iter().map(|&row| given(row).collect()), &x, readings.len());
    for (&row, found) in read.iter().zip(target.shown(predictor.predict(&x))).filter(|_| helped) {
        predictions[row] = Prediction { outside: found.outside || predictions[row].outside, ..found };
    }
    Ok(Some(Using { properties, rows: read.len(), helped, trained_on: trained.len(), rmse, rmse_without }))
}

/// `x` behind `count` readings for each of its rows. Descriptors must stay the last columns.
fn behind(readings: impl Iterator<Item = Vec<f64>>, x: &Matrix, count: usize) -> Matrix {
    Matrix::from_rows(count + x.cols(), readings.zip(x.iter_rows()).map(|(readings, row)| [&readings, row].concat()))
}
