//! `predict`: every row of a table again, with predictions and intervals.

use std::borrow::Cow;

use jominy_base::Progress;
use jominy_data::error::DataNotice;
use jominy_data::schema::lookup::{self, Entry};
use jominy_data::schema::{Rows, Schema};
use jominy_learn::Prediction;
use jominy_table::{Header, Sheet, Table};
use serde::Serialize;

use crate::error::FeatureNotice;
use crate::pipeline::{TargetModel, WordModel};
use crate::scoring::Score;
use crate::using::{self, Reading, Using};
use crate::words::WordPrediction;
use crate::{Error, Notice, Pipeline};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// An input or target of the model, and the column that holds it here.
    pub columns: Vec<(String, String)>,
    /// Inputs to take as blank.
    pub unknown: Vec<String>,
    /// Whether a blank input means "as above".
    pub fill_down: bool,
    /// Properties that were measured on these rows too, and are to sharpen the predictions of the others.
    pub using: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub rows: usize,
    /// For each row, whether it lies beyond the training rows of any target.
    pub outside: Vec<bool>,
    pub targets: Vec<Predicted>,
    pub word_targets: Vec<PredictedWords>,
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
pub struct PredictedWords {
    pub target: String,
    pub predictions: Vec<WordPrediction>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Predicted {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub predictions: Vec<Prediction>,
    /// Against the table's own measurements, if it has any.
    pub score: Option<Score>,
    /// Why those could not be read. The predictions do not need them.
    pub unscored: Option<Error>,
    pub using: Option<Using>,
}

pub fn predict(pipeline: &Pipeline, given: &Table, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let table = &*renamed(pipeline, given, &options.columns)?;
    let mut unknown: Vec<usize> =
        options.unknown.iter().map(|name| pipeline.schema.find(name)).collect::<Result<_, _>>()?;
    let unheaded = lacking_unheaded(&pipeline.schema, table, &unknown);
    let columns: Vec<String> = unheaded.iter().map(|&at| pipeline.schema.variables[at].header.clone()).collect();
    let taken_as_blank = (!columns.is_empty()).then_some(FeatureNotice::UnheadedInputsBlank { columns });
    unknown.extend(unheaded);
    let mut rows = read(pipeline, table, &unknown)?;
    if options.fill_down {
        fill_down(&mut rows);
    }
    let groups = pipeline.known_groups.as_ref().map(|known| known.find(table)).unwrap_or_default();
    let mut predictions = pipeline.predict_in_groups(&rows.schema, &rows.values, &groups);
    let readings: Vec<Reading> =
        options.using.iter().map(|name| Reading::new(pipeline, table, name)).collect::<Result<_, _>>()?;
    let improve =
        |(target, found): (_, &mut Vec<_>)| using::improve(pipeline, target, &readings, &rows, found, progress);
    let used: Vec<Option<Using>> =
        pipeline.targets.iter().zip(&mut predictions).map(improve).collect::<Result<_, _>>()?;
    let of_words = |model: &WordModel| PredictedWords {
        target: model.header.clone(),
        predictions: model.predict(&pipeline.features.encode(&rows.schema, &rows.values)),
    };
    let word_targets = pipeline.word_targets.iter().map(of_words).collect();
    let chances: Vec<_> = pipeline
        .word_targets
        .iter()
        .flat_map(|model| model.chances.predict_under(&rows.schema, &rows.values))
        .collect();
    let outside =
        (0..table.rows()).map(|row| predictions.iter().chain(&chances).any(|target| target[row].outside)).collect();
    let scored = |((target, predictions), using): ((&TargetModel, Vec<Prediction>), Option<Using>)| {
        let mut score = Score::new(pipeline, target, (table, &rows.values), &predictions);
        if let (Ok(Some(score)), Some(using)) = (&mut score, using.as_ref().filter(|it| it.helped && it.rows > 0)) {
            score.expected_rmse = using.rmse;
        }
        Predicted {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            predictions,
            unscored: score.as_ref().err().cloned(),
            score: score.ok().flatten(),
            using,
        }
    };
    let computed = pipeline
        .computed
        .iter()
        .map(|computed| (computed.name.clone(), rows.values.iter_rows().map(|row| computed.expr.eval(row)).collect()));
    Ok(Outcome {
        rows: table.rows(),
        outside,
        targets: pipeline.targets.iter().zip(predictions).zip(used).map(scored).collect(),
        word_targets,
        computed: computed.collect(),
        notices: rows
            .notices
            .into_iter()
            .map(Notice::from)
            .chain(pipeline.features.filled_in(&rows.schema).into_iter().chain(taken_as_blank).map(Notice::from))
            .collect(),
        given: given.sheet(),
        sheet_rows: table.sheet_rows.clone(),
    })
}

/// The table with the model's headers over the columns that the user named. Each keeps its unit, to be checked.
fn renamed<'a>(pipeline: &Pipeline, table: &'a Table, columns: &[(String, String)]) -> Result<Cow<'a, Table>, Error> {
    let inputs = pipeline.schema.sheet(&pipeline.rows.select_rows(&[]));
    let known = inputs.headers().iter().chain(pipeline.targets.iter().map(|target| &target.header));
    let known: Vec<Header> = known.map(|header| Header::parse(header)).collect();
    let entries: Vec<Entry> = known.iter().map(|own| Entry::new(&own.text, &own.name, own.unit.as_deref())).collect();
    // Only scores rest on a target's column, so `YS` may be read from `YS (0.2% offset)`.
    let loosely = pipeline.targets.iter().filter_map(|target| {
        let mut namesakes = table.columns.iter().filter(|column| column.header.name == target.header);
        let only = namesakes.next().filter(|_| namesakes.next().is_none())?;
        (only.header.text != target.header).then(|| (target.header.clone(), only.header.text.clone()))
    });
    let mut renamed = Cow::Borrowed(table);
    for (name, column) in loosely.collect::<Vec<_>>().iter().chain(columns) {
        let header = &known[lookup::find(name, &entries)?];
        let at = lookup::column(table, column)?;
        if let Some(namesake) = lookup::pair(&[Entry::new(&header.text, &header.name, None)], &renamed)?[0] {
            renamed.to_mut().columns[namesake].header = Header::default();
        }
        renamed.to_mut().columns[at].header = Header { unit: table.columns[at].header.unit.clone(), ..header.clone() };
    }
    Ok(renamed)
}

/// The inputs that had no header in training, and so cannot be expected under one here, nor are in the same place.
/// A table must still have some of the inputs.
fn lacking_unheaded(schema: &Schema, table: &Table, unknown: &[usize]) -> Vec<usize> {
    let is_lacking = |at: &usize| {
        let header = &schema.variables[*at].header;
        let letter = header.strip_prefix("column ").filter(|letter| letter.chars().all(|c| c.is_ascii_uppercase()));
        letter.is_some() && !unknown.contains(at) && table.columns.iter().all(|column| column.header.text != *header)
    };
    let given = (0..schema.variables.len()).filter(|&at| schema.variables[at].is_given());
    let (lacking, others): (Vec<usize>, Vec<usize>) = given.partition(is_lacking);
    if others.is_empty() { Vec::new() } else { lacking }
}

/// An unknown input is held at a blank, as a condition without a column is held at its value.
fn read(pipeline: &Pipeline, table: &Table, unknown: &[usize]) -> Result<Rows, Error> {
    let mut schema = pipeline.schema.clone();
    schema.held.extend(unknown.iter().map(|&variable| (variable, f64::NAN)));
    let mut rows = schema.read(table)?;
    for &variable in unknown {
        (0..rows.values.rows()).for_each(|row| rows.values[(row, variable)] = f64::NAN);
        let header = &schema.variables[variable].header;
        rows.notices.retain(|notice| {
            !matches!(notice, jominy_data::Notice::Data(DataNotice::ConditionAssumed { column, .. }) if column == header)
        });
    }
    Ok(rows)
}

fn fill_down(Rows { schema, values, notices }: &mut Rows) {
    for row in 1..values.rows() {
        let above = values.row(row - 1).to_vec();
        values.row_mut(row).iter_mut().zip(above).filter(|(own, _)| own.is_nan()).for_each(|(own, above)| *own = above);
    }
    schema.derive(values);
    notices.retain(|notice| !matches!(notice, jominy_data::Notice::Data(DataNotice::BlanksImputed(_))));
}
