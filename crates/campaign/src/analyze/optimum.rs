//! The best combination of settings by a fitted model, with its predicted result.

use indexmap::IndexMap;
use jominy_data::Dataset;
use jominy_data::schema::{is_close, to_digits};
use jominy_learn::least_squares::Regression;
use jominy_plan::Sense;
use jominy_table::Value;
use serde::Serialize;

use super::surface::steps;
use super::terms::{Model, Term};
use crate::space::Allowed;

/// The classical tables' own, where the rest of the program uses 90%.
const CHANCE: f64 = 0.95;
const STARTS: usize = 4;
const STEPS: usize = 20;
const MOST_SWEEPS: usize = 6;

#[derive(Clone, Debug, Serialize)]
pub struct Optimum {
    /// By header.
    pub inputs: IndexMap<String, Value>,
    /// The headers of those that are conditions, and so were not chosen.
    pub held: Vec<String>,
    /// The terms that the prediction rests on.
    pub terms: Vec<String>,
    pub predicted: f64,
    /// 95% intervals: for the mean result there, and for one confirming run.
    pub confidence: [f64; 2],
    pub prediction: [f64; 2],
    /// The mean of the results at this very combination, if it was tried.
    pub measured: Option<f64>,
}

pub struct Search<'a> {
    pub dataset: &'a Dataset,
    pub allowed: &'a Allowed,
    pub sense: Sense,
}

impl Search<'_> {
    /// A factor that `model` leaves out takes its best level by `tie_breaker`. None where nothing is allowed.
    pub fn best(&self, model: &Model, regression: &Regression, tie_breaker: &Model) -> Option<Optimum> {
        let layout = model.layout;
        let options: Vec<Vec<f64>> = (0..layout.factors.len()).map(|factor| self.options(model, factor)).collect();
        let predict = model.predictor(regression);
        let every_effect = tie_breaker.regress();
        let break_tie = tie_breaker.predictor(&every_effect);
        let reach = layout.settings.iter_rows().map(|settings| radius(model, settings)).fold(0.0, f64::max);
        let merit = |settings: &[f64]| {
            let is_open =
                radius(model, settings) <= reach * 1.001 && self.allowed.holds(&self.lab_row(model, settings));
            let merit = || self.sense.merit(predict(settings)) + 1e-6 * self.sense.merit(break_tie(settings));
            if is_open { merit() } else { f64::NEG_INFINITY }
        };
        let start = |run: &Vec<usize>| {
            let settings = layout.settings.row(run[0]).iter().zip(&options);
            let settings: Vec<f64> = settings.map(|(&value, options)| nearest(options, value)).collect();
            (merit(&settings), settings)
        };
        let mut starts: Vec<(f64, Vec<f64>)> = layout.runs(layout.chosen().len()).iter().map(start).collect();
        starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let climbed = starts.into_iter().take(STARTS).map(|start| climb(start, &options, &merit));
        let (_, settings) = climbed.filter(|found| found.0.is_finite()).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.described(model, regression, &settings))
    }

    /// The values that a factor may take. Blocks are averaged over.
    fn options(&self, model: &Model, at: usize) -> Vec<f64> {
        let factor = &model.layout.factors[at];
        let held = self.dataset.conditions.iter().find(|(variable, _)| Some(*variable) == factor.variable);
        match held {
            _ if factor.is_block() => vec![f64::NAN],
            Some((_, held)) if model.is_straight(at) => vec![held.middle()],
            Some((_, held)) => vec![nearest(&factor.levels, held.middle())],
            None if model.is_straight(at) && factor.levels.len() > 2 => {
                let digits =
                    (factor.levels[0].abs() / (factor.levels[factor.levels.len() - 1] - factor.levels[0])).log10();
                let between = steps(&factor.levels, STEPS)[1..STEPS].to_vec();
                let between = between.into_iter().map(|value| to_digits(value, 3 + digits.max(0.0) as usize));
                let ends = [factor.levels[0], factor.levels[factor.levels.len() - 1]];
                let tried = if factor.levels.len() <= STEPS { &factor.levels[..] } else { &ends };
                tried.iter().copied().chain(between).collect()
            }
            None => factor.levels.clone(),
        }
    }

    fn lab_row(&self, model: &Model, settings: &[f64]) -> Vec<f64> {
        let mut row = self.dataset.rows.row(model.layout.rows[0]).to_vec();
        for (factor, &value) in model.layout.factors.iter().zip(settings) {
            factor.variable.inspect(|&variable| row[variable] = value);
        }
        self.dataset.schema.complete(&mut row);
        row
    }

    fn described(&self, model: &Model, regression: &Regression, settings: &[f64]) -> Optimum {
        let layout = model.layout;
        let variables = &self.dataset.schema.variables;
        let chosen = layout.factors.iter().zip(settings).filter_map(|(factor, &value)| Some((factor.variable?, value)));
        let is_held = |&&(variable, _): &&(usize, _)| layout.factors.iter().any(|own| own.variable == Some(variable));
        let weights: Vec<f64> = model.all_columns().iter().map(|column| model.value(column, settings)).collect();
        let predicted = model.predictor(regression)(settings);
        let interval = |of_a_run: f64| {
            let variance = regression.error_variance() * (of_a_run + regression.relative_variance(&weights));
            [-1.0, 1.0].map(|side| predicted + side * regression.deviations(CHANCE) * variance.sqrt())
        };
        let is_there = |&row: &usize| layout.chosen().all(|at| is_close(layout.settings[(row, at)], settings[at]));
        let there: Vec<f64> = (0..layout.results.len()).filter(is_there).map(|row| layout.results[row]).collect();
        Optimum {
            inputs: chosen.map(|(at, value)| (variables[at].header.clone(), variables[at].value(value))).collect(),
            held: self.dataset.conditions.iter().filter(is_held).map(|(at, _)| variables[*at].header.clone()).collect(),
            terms: model.terms.iter().map(|term: &Term| model.name(term)).collect(),
            predicted,
            confidence: interval(0.0),
            prediction: interval(1.0),
            measured: (!there.is_empty()).then(|| jominy_base::statistics::mean(&there)),
        }
    }
}

/// The distance from the centre in coded units. A polynomial is not trusted further out than the furthest run.
fn radius(model: &Model, settings: &[f64]) -> f64 {
    let straight = model.layout.chosen().filter(|&at| model.is_straight(at));
    straight.map(|at| model.value(&vec![(at, 0)], settings).powi(2)).sum::<f64>().sqrt()
}

fn nearest(options: &[f64], value: f64) -> f64 {
    options.iter().copied().min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs())).unwrap_or(value)
}

/// Moves two factors at a time, which follows interactions and slides along a constraint.
fn climb(start: (f64, Vec<f64>), options: &[Vec<f64>], merit: &impl Fn(&[f64]) -> f64) -> (f64, Vec<f64>) {
    /// With more factors than this they move one at a time.
    const MOST_PAIRED: usize = 6;
    let (mut best, mut settings) = start;
    let count = options.len();
    let partners = |first: usize| first..if count <= MOST_PAIRED { count } else { first + 1 };
    for _ in 0..MOST_SWEEPS {
        let before = best;
        for (first, second) in (0..count).flat_map(|first| partners(first).map(move |second| (first, second))) {
            let mut trial = settings.clone();
            let others = if first == second { &options[first][..1] } else { &options[second][..] };
            for (&one, &other) in options[first].iter().flat_map(|one| others.iter().map(move |other| (one, other))) {
                trial[second] = other;
                trial[first] = one;
                let found = merit(&trial);
                if found > best {
                    best = found;
                    settings.clone_from(&trial);
                }
            }
        }
        if best <= before {
            break;
        }
    }
    (best, settings)
}
