//! The best experiments so far, among those that the study would still allow.

use std::collections::BTreeSet;

use jominy_learn::Prediction;
use jominy_table::key;
use serde::Serialize;

use super::{Campaign, Step};
use crate::ledger::{self, Forecast, Inputs, is_close};
use crate::schema::{Variable, to_digits};
use crate::space::declared_constraints;
use crate::spec::{InputSpec, Level, TargetSpec};
use crate::{Error, Pipeline, Spec};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Best {
    pub id: Option<String>,
    /// Its row in the table, if it has one.
    pub row: Option<u32>,
    pub inputs: Inputs,
    /// None for a recipe that was measured only under other conditions.
    pub measured: Option<f64>,
    /// By today's model.
    pub predicted: Option<Forecast>,
}

/// Higher is better. None where nothing is wanted of the target.
pub(super) fn merit(spec: &TargetSpec, value: f64) -> Option<f64> {
    let (low, high) = spec.limits();
    let margin = Some((value - low).min(high - value)).filter(|margin| margin.is_finite());
    spec.sense().map(|sense| sense.merit(value)).or(margin)
}

pub(super) struct Contest<'a> {
    campaign: &'a Campaign<'a>,
    /// The rows within today's ranges and constraints.
    allowed: Vec<usize>,
    /// For each target and row, with the conditions where they are held. Empty without a model.
    predictions: Vec<Vec<Prediction>>,
}

impl<'a> Contest<'a> {
    pub fn new(campaign: &'a Campaign, spec: &Spec, model: Option<&Pipeline>) -> Result<Self, Error> {
        let dataset = campaign.dataset;
        let schema = &campaign.dataset.schema;
        // A planned experiment is judged by its aim: a melt that came out just past a limit is still in the running.
        let mut recipes = dataset.rows.clone();
        let aims = campaign.experiments.iter().enumerate().filter_map(|(row, each)| Some((row, &each.as_ref()?.aimed)));
        let (rows, aims): (Vec<usize>, Vec<&Inputs>) = aims.filter(|(_, aimed)| !aimed.is_empty()).unzip();
        for (row, aimed) in rows.into_iter().zip(ledger::lab_rows(schema, &aims)?.values.iter_rows()) {
            recipes.row_mut(row).copy_from_slice(&aimed[..dataset.rows.cols()]);
        }
        let constraints = declared_constraints(dataset, spec)?;
        let inputs: Vec<_> =
            spec.inputs.iter().filter_map(|(name, input)| Some((schema.find(name).ok()?, input))).collect();
        let is_allowed = |recipe: &[f64]| {
            constraints.iter().all(|constraint| constraint.holds(recipe))
                && inputs.iter().all(|&(at, input)| permits(input, &schema.variables[at], recipe[at]))
        };
        let allowed = (0..recipes.rows()).filter(|&row| is_allowed(recipes.row(row))).collect();
        let mut held = dataset.rows.clone();
        for row in 0..held.rows() {
            dataset.conditions.iter().for_each(|&(at, condition)| held[(row, at)] = condition.middle());
        }
        schema.derive(&mut held);
        Ok(Self { campaign, allowed, predictions: model.map(|model| model.predict(&held)).unwrap_or_default() })
    }

    pub fn best_measured(&self, target: usize) -> Option<Best> {
        Some(self.describe(target, self.best_measured_by(target, u32::MAX)?))
    }

    pub fn best_predicted(&self, target: usize) -> Option<Best> {
        let (dataset, _) = (self.campaign.dataset, self.predictions.first()?);
        let made = self.allowed.iter().copied().filter(|&row| dataset.has_result(row));
        Some(self.describe(target, self.winner(target, made, |target, row| self.predictions[target][row].mean)?))
    }

    pub fn progress(&self, target: usize) -> Vec<Step> {
        let values = &self.campaign.dataset.targets[target].values;
        let rounds = (0..values.len()).filter(|&row| !values[row].is_nan()).map(|row| self.campaign.round_of(row));
        let step = |round| Step {
            round,
            experiments: rounds.clone().filter(|other| *other == round).count(),
            best: self.best_measured_by(target, round).map(|row| values[row]),
        };
        rounds.clone().collect::<BTreeSet<_>>().into_iter().map(step).collect()
    }

    fn best_measured_by(&self, target: usize, round: u32) -> Option<usize> {
        let rows =
            self.allowed.iter().copied().filter(|&row| self.campaign.round_of(row) <= round && self.is_held(row));
        self.winner(target, rows, |target, row| self.campaign.dataset.targets[target].values[row])
    }

    /// Only rows that meet the other targets' limits can win.
    fn winner(
        &self,
        target: usize,
        rows: impl Iterator<Item = usize>,
        value: impl Fn(usize, usize) -> f64,
    ) -> Option<usize> {
        let targets = &self.campaign.dataset.targets;
        let meets_others =
            |&row: &usize| (0..targets.len()).all(|at| at == target || targets[at].spec.allows(value(at, row)));
        let merits =
            rows.filter(meets_others).filter_map(|row| Some((row, merit(&targets[target].spec, value(target, row))?)));
        merits.filter(|(_, merit)| !merit.is_nan()).max_by(|one, other| one.1.total_cmp(&other.1)).map(|(row, _)| row)
    }

    /// Whether the row was tested under the conditions that count. Otherwise the mildest test would win.
    fn is_held(&self, row: usize) -> bool {
        let dataset = self.campaign.dataset;
        let is_planned = self.campaign.round_of(row) > 0;
        dataset.conditions.iter().all(|&(at, held)| {
            let aimed = self.campaign.experiments[row].filter(|_| is_planned).map(|each| &each.aimed);
            let value = match aimed.and_then(|aimed| aimed.get(&dataset.schema.variables[at].header)) {
                Some(Some(Level::Number(aimed))) => *aimed,
                _ => dataset.rows[(row, at)],
            };
            held.covers(value)
        })
    }

    fn describe(&self, target: usize, row: usize) -> Best {
        let dataset = self.campaign.dataset;
        let mut shown = dataset.rows.select_rows(&[row]);
        // A formula's amounts were scaled to a total, which leaves them with a dozen digits.
        for composition in dataset.schema.composition.iter().filter(|composition| composition.formula.is_some()) {
            for &part in &composition.parts {
                shown[(0, part)] = to_digits(shown[(0, part)], 4);
            }
        }
        let mut inputs = ledger::inputs_of(&dataset.schema.sheet(&shown)).remove(0);
        dataset.conditions.iter().for_each(|&(at, _)| _ = inputs.shift_remove(&dataset.schema.variables[at].header));
        Best {
            id: dataset.ids[row].clone(),
            row: Some(dataset.sheet_rows[row]).filter(|row| *row > 0),
            inputs,
            measured: Some(dataset.targets[target].values[row]).filter(|value| !value.is_nan() && self.is_held(row)),
            predicted: self.predictions.get(target).map(|all| all[row].into()),
        }
    }
}

/// Steps are not asked of it: an old alloy between two of today's steps can still be made again.
fn permits(input: &InputSpec, variable: &Variable, value: f64) -> bool {
    let is_listed = |level: &Level| match (level, variable.levels().get(value as usize)) {
        (_, Some(own)) => key(own) == key(&level.to_string()),
        (Level::Number(listed), None) => is_close(*listed, value),
        (Level::Text(_), None) => false,
    };
    let is_within = |[low, high]: [f64; 2]| is_close(value.clamp(low, high), value);
    input.or_zero && value == 0.0
        || input.range.is_none_or(is_within) && input.values.as_ref().is_none_or(|values| values.iter().any(is_listed))
}
