//! `predict`: every row of a table again, with predictions and intervals.

use jominy_learn::Prediction;
use jominy_table::{Sheet, Table};
use serde::Serialize;

use crate::{Error, Notice, Pipeline};

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub rows: usize,
    /// For each row, whether it lies beyond the training rows of any target.
    pub outside: Vec<bool>,
    pub targets: Vec<Predicted>,
    /// Targets that are computed from the inputs, by name.
    pub computed: Vec<(String, Vec<f64>)>,
    pub notices: Vec<Notice>,
    /// The table's own columns.
    #[serde(skip)]
    pub given: Sheet,
    #[serde(skip)]
    pub sheet_rows: Vec<u32>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Predicted {
    pub target: String,
    pub predictions: Vec<Prediction>,
}

pub fn predict(pipeline: &Pipeline, table: &Table) -> Result<Outcome, Error> {
    let rows = pipeline.schema.read(table)?;
    let groups = pipeline.known_groups.as_ref().map(|known| known.find(table)).unwrap_or_default();
    let predictions = pipeline.predict_in_groups(&rows.schema, &rows.values, &groups);
    let outside = (0..table.rows()).map(|row| predictions.iter().any(|target| target[row].outside)).collect();
    let targets = pipeline.targets.iter().zip(predictions);
    let computed = pipeline
        .computed
        .iter()
        .map(|computed| (computed.name.clone(), rows.values.iter_rows().map(|row| computed.expr.eval(row)).collect()));
    Ok(Outcome {
        rows: table.rows(),
        outside,
        targets: targets
            .map(|(target, predictions)| Predicted { target: target.header.clone(), predictions })
            .collect(),
        computed: computed.collect(),
        notices: rows
            .notices
            .into_iter()
            .map(Notice::from)
            .chain(pipeline.features.filled_in(&rows.schema).into_iter().map(Notice::from))
            .collect(),
        given: table.sheet(),
        sheet_rows: table.sheet_rows.clone(),
    })
}
