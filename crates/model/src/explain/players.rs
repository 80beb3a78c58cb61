//! What is explained, and among whom it is shared.

use jominy_base::{Matrix, Scale, Seed};
use jominy_data::schema::{Role, Schema, Variable};
use jominy_learn::Fitted;
use jominy_learn::shapley::Game;
use serde::Serialize;

use super::Options;
use crate::Pipeline;
use crate::error::ExplainError;
use crate::features::Source;
use crate::pipeline::TargetModel;

/// One target's model, and the training rows that it is explained on.
pub(super) struct Subject<'a> {
    pub pipeline: &'a Pipeline,
    pub target: &'a TargetModel,
    /// Their numbers among the pipeline's rows, in rising order.
    pub chosen: Vec<usize>,
    pub rows: Matrix,
    pub predictions: Vec<f64>,
    seed: Seed,
}

/// The free inputs and conditions, over lab rows; or else the model's own columns, over encoded rows.
pub(super) struct Players<'a> {
    pub subject: &'a Subject<'a>,
    pub inputs: Vec<Input>,
    /// Each player's columns in `rows`.
    pub columns: Vec<Vec<usize>>,
    pub rows: Matrix,
    is_encoded: bool,
}

/// A player, or whatever else a curve runs along.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Input {
    #[serde(rename = "input")]
    pub header: String,
    pub name: String,
    pub unit: Option<String>,
    /// Empty for a number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    #[serde(skip)]
    pub scale: Scale,
    /// None for a descriptor or a ratio.
    #[serde(skip)]
    pub(super) variable: Option<usize>,
    /// In each explained row.
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl Input {
    pub(super) fn computed(name: &str, values: Vec<f64>) -> Self {
        Self {
            header: name.into(),
            name: name.into(),
            unit: None,
            levels: Vec::new(),
            scale: Scale::Linear,
            variable: None,
            values,
        }
    }

    /// On the input's scale.
    pub(super) fn known(&self) -> Vec<f64> {
        self.values.iter().map(|&value| self.scale.apply(value)).filter(|value| value.is_finite()).collect()
    }
}

impl<'a> Subject<'a> {
    /// Where there are too many rows, some are taken evenly from the lowest prediction to the highest.
    pub fn new(pipeline: &'a Pipeline, target: &'a TargetModel, options: &Options) -> Result<Self, ExplainError> {
        let measured = &target.measured.rows;
        let predictions = target.predictor.fitted.predict(&pipeline.encode(&pipeline.rows.select_rows(measured)));
        let mut order: Vec<usize> = (0..measured.len()).collect();
        order.sort_by(|&a, &b| predictions[a].total_cmp(&predictions[b]));
        let mut kept = evenly(&order, options.most_rows());
        if let Some(row) = options.row {
            let place = measured.iter().position(|&known| pipeline.sheet_rows[known] == row);
            kept.push(place.ok_or_else(|| ExplainError::RowNotInModel { row, target: target.name.clone() })?);
        }
        kept.extend(target.measured.sources.iter().flat_map(|_| target.measured.own()));
        kept.sort_unstable();
        kept.dedup();
        let chosen: Vec<usize> = kept.iter().map(|&place| measured[place]).collect();
        let predictions = kept.iter().map(|&place| predictions[place]).collect();
        let seed = options.seed.map_or(pipeline.seed, Seed::new).label("explain");
        Ok(Self { pipeline, target, rows: pipeline.rows.select_rows(&chosen), chosen, predictions, seed })
    }

    pub fn schema(&self) -> &'a Schema {
        &self.pipeline.schema
    }

    pub fn seed(&self, step: &str) -> Seed {
        self.seed.label(step)
    }

    pub fn free(&self) -> Vec<usize> {
        (0..self.schema().variables.len()).filter(|&at| self.schema().variables[at].is_given()).collect()
    }

    pub fn input(&self, at: usize) -> Input {
        let variable @ Variable { header, name, unit, .. } = &self.schema().variables[at];
        let levels = variable.levels().to_vec();
        let values = self.rows.column(at).collect();
        Input {
            header: header.clone(),
            name: name.clone(),
            unit: unit.clone(),
            levels,
            scale: variable.scale,
            variable: Some(at),
            values,
        }
    }

    /// The model's input for lab rows that were changed, leaving the variables `kept` as they are.
    pub fn encode(&self, mut rows: Matrix, kept: &[usize]) -> Matrix {
        for row in 0..rows.rows() {
            restore_total(self.schema(), rows.row_mut(row), kept);
            self.schema().complete(rows.row_mut(row));
        }
        self.pipeline.encode(&rows)
    }
}

impl<'a> Players<'a> {
    pub fn of_inputs(subject: &'a Subject<'a>) -> Self {
        let free = subject.free();
        let (inputs, columns) = free.into_iter().map(|variable| (subject.input(variable), vec![variable])).unzip();
        Self { subject, inputs, columns, rows: subject.rows.clone(), is_encoded: false }
    }

    /// Only the columns that the model reads. A category's are one player.
    pub fn of_features(subject: &'a Subject<'a>) -> Self {
        let features = &subject.pipeline.features;
        let rows = subject.pipeline.encode(&subject.rows);
        let names = features.names(subject.schema());
        let mut inputs = Vec::new();
        let mut columns = Vec::<Vec<usize>>::new();
        for column in subject.target.predictor.fitted.columns() {
            let input = match features.sources.get(column) {
                Some(&(Source::Number { variable } | Source::Level { variable, .. })) => subject.input(variable),
                Some(Source::Foreign(_)) => continue,
                None => Input::computed(&names[column], rows.column(column).collect()),
            };
            if inputs.last().is_none_or(|last: &Input| last.variable.is_none() || last.variable != input.variable) {
                inputs.push(input);
                columns.push(Vec::new());
            }
            columns[inputs.len() - 1].push(column);
        }
        Self { subject, inputs, columns, rows, is_encoded: true }
    }

    pub fn recomputed(&self) -> Vec<String> {
        let variables = self.subject.schema().variables.iter();
        variables.filter(|variable| !self.is_encoded && !variable.is_given()).map(|found| found.name.clone()).collect()
    }

    /// Some of the pipeline's rows, in the form of `self.rows`.
    pub fn select(&self, rows: &[usize]) -> Matrix {
        let rows = self.subject.pipeline.rows.select_rows(rows);
        if self.is_encoded { self.subject.pipeline.encode(&rows) } else { rows }
    }

    /// The model's input for rows mixed from others.
    fn encode(&self, mixed: Matrix) -> Matrix {
        if self.is_encoded { mixed } else { self.subject.encode(mixed, &[]) }
    }

    /// For rows mixed from others, each much like the one before.
    pub fn predict(&self, fitted: &Fitted, mixed: Matrix) -> Vec<f64> {
        fitted.predict_variations(&self.encode(mixed)).into_iter().map(|value| fitted.scale().undo(value)).collect()
    }

    pub fn play<T>(&self, play: impl FnOnce(Game) -> T) -> T {
        let predict = |mixed| self.predict(&self.subject.target.predictor.fitted, mixed);
        play(Game {
            rows: &self.rows,
            predictions: &self.subject.predictions,
            players: &self.columns,
            predict: &predict,
        })
    }

    /// For each of the model's `width` columns, the one player that it depends on, if there is just one.
    pub fn owners(&self, width: usize) -> Vec<Option<usize>> {
        let player = |column: usize| self.columns.iter().position(|columns| columns.contains(&column));
        let owner = |column: usize| match self.subject.pipeline.features.sources.get(column) {
            _ if self.is_encoded => player(column),
            Some(&(Source::Number { variable } | Source::Level { variable, .. })) => {
                player(sole_source(self.subject.schema(), variable)?)
            }
            _ => None,
        };
        (0..width).map(owner).collect()
    }
}

/// At most `count` of the items, the first and last among them.
pub(super) fn evenly<T: Copy>(items: &[T], count: usize) -> Vec<T> {
    let count = count.min(items.len());
    (0..count).map(|at| items[at * (items.len() - 1) / (count - 1).max(1)]).collect()
}

/// The one free variable that settles this one.
fn sole_source(schema: &Schema, variable: usize) -> Option<usize> {
    let is_part = schema.composition.as_ref().is_some_and(|whole| whole.parts.contains(&variable));
    match &schema.variables[variable].role {
        Role::Derived(expr) => {
            let mut sources = expr.variables().into_iter().map(|source| sole_source(schema, source));
            sources.next()?.filter(|&first| sources.all(|source| source == Some(first)))
        }
        Role::Balance => None,
        _ if is_part
            && schema.composition.as_ref().is_some_and(|whole| whole.total.is_some())
            && !schema.has_rest() =>
        {
            None
        }
        _ => Some(variable),
    }
}

/// Scales the parts to their total where no balance can make it up: there is none, or it would fall below zero.
fn restore_total(schema: &Schema, row: &mut [f64], kept: &[usize]) {
    let Some((whole, total)) = schema.composition.as_ref().and_then(|whole| Some((whole, whole.total?))) else {
        return;
    };
    if whole.base.is_some() {
        return;
    }
    let balance = schema.balance();
    let mut fixed = 0.0;
    let mut loose = 0.0;
    let parts = whole.parts.iter().filter(|&&part| Some(part) != balance);
    for part in parts.clone().filter(|&&part| !row[part].is_nan()) {
        *(if kept.contains(part) { &mut fixed } else { &mut loose }) += row[*part];
    }
    let is_short_by_blanks = fixed + loose < total && parts.clone().any(|&part| row[part].is_nan());
    if loose > 0.0 && !is_short_by_blanks && (balance.is_none() || fixed + loose > total) {
        parts.filter(|part| !kept.contains(part)).for_each(|&part| row[part] *= (total - fixed).max(0.0) / loose);
    }
}
