//! Finds where a trace of one input moves a model's predictions further than a trace plausibly could.
//!
//! In a table gathered from several sources, Si = 0.01 may mean "not reported" and 0.05 one maker's heats. The rows then
//! show a step that some unrecorded treatment made. It predicts held-out rows well, but it is nothing to steer by.

use jominy_base::Matrix;
use jominy_base::statistics::{median, range};
use jominy_data::schema::{Variable, tidy};
use serde::Serialize;

use crate::Pipeline;
use crate::pipeline::TargetModel;

/// A trace is a difference of at most this share of an input's range, on its scale.
const TRACE: f64 = 0.02;
/// A cliff is higher than the model's error, and than this share of the target's deviation: five times what a trace of an
/// input would do if that input explained everything along a straight line.
const HEIGHT: f64 = 0.35;
/// Fewer rows may only show their own noise.
const LEAST_ROWS: usize = 5;
const MOST_TRIED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cliff {
    pub input: String,
    #[serde(skip)]
    pub variable: usize,
    /// The input's usual value, and that of the rows beyond the cliff.
    pub usual: f64,
    pub trace: f64,
    pub rows: usize,
    /// How much higher those rows are predicted than they would be at the usual value, in the target's unit.
    pub change: f64,
}

/// The highest first.
pub fn find(pipeline: &Pipeline, model: &TargetModel) -> Vec<Cliff> {
    let rows = pipeline.rows.select_rows(&model.measured.rows);
    let is_amount = |&(_, variable): &(usize, &Variable)| variable.is_given() && variable.levels().is_empty();
    let amounts = pipeline.schema.variables.iter().enumerate().filter(is_amount);
    let mut cliffs: Vec<Cliff> = amounts.filter_map(|(at, _)| along(pipeline, model, &rows, at)).collect();
    cliffs.sort_by(|a, b| b.change.abs().total_cmp(&a.change.abs()));
    cliffs
}

fn along(pipeline: &Pipeline, model: &TargetModel, rows: &Matrix, variable: usize) -> Option<Cliff> {
    let Variable { header, scale, .. } = &pipeline.schema.variables[variable];
    let known: Vec<f64> = rows.column(variable).filter(|value| value.is_finite()).collect();
    let usual = (known.len() > LEAST_ROWS).then(|| median(&known))?;
    let (low, high) = range(known.iter().map(|&value| scale.apply(value)));
    let is_near = |value: f64| (scale.apply(value) - scale.apply(usual)).abs() <= TRACE * (high - low);
    // Only a value that many rows share, give or take a trace, can stand for "none" or "not reported".
    if 4 * known.iter().filter(|&&value| is_near(value)).count() < known.len() {
        return None;
    }
    let traces: Vec<&[f64]> = rows.iter_rows().filter(|row| row[variable] != usual && is_near(row[variable])).collect();
    let every = (traces.len() >= LEAST_ROWS).then(|| traces.len().div_ceil(MOST_TRIED))?;
    let tried = Matrix::from_rows(rows.cols(), traces.into_iter().step_by(every));
    let mut moved = tried.clone();
    for row in 0..moved.rows() {
        moved[(row, variable)] = usual;
        pipeline.schema.complete(moved.row_mut(row));
    }
    let predictor = &model.predictor;
    let [with, without] = [&tried, &moved].map(|rows| predictor.fitted.predict_on_scale(&pipeline.encode(rows)));
    let least = predictor.in_known_groups().on_scale().metrics().rmse.max(HEIGHT * predictor.target_sd);
    let beyond = |way: f64| Vec::from_iter((0..with.len()).filter(|&row| way * (with[row] - without[row]) > least));
    let beyond = [1.0, -1.0].map(beyond).into_iter().max_by_key(Vec::len).filter(|rows| rows.len() >= LEAST_ROWS)?;
    let typical = |of: &dyn Fn(usize) -> f64| median(&beyond.iter().map(|&row| of(row)).collect::<Vec<_>>());
    Some(Cliff {
        input: header.clone(),
        variable,
        usual: tidy(usual),
        trace: tidy(typical(&|row| tried[(row, variable)])),
        rows: every * beyond.len(),
        change: typical(&|row| model.scale().undo(with[row]) - model.scale().undo(without[row])),
    })
}
