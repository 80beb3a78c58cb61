//! The best experiments so far, by their measurements and by today's model, as `status` shows them.

use std::collections::BTreeSet;

use jominy_data::observation::{Bound, Observation};
use jominy_data::schema::to_digits;
use jominy_learn::Prediction;
use jominy_model::Pipeline;
use serde::Serialize;

use crate::best::{Standings, is_telling};
use crate::ledger::{self, Forecast, Inputs};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Best {
    pub id: Option<String>,
    /// Its row in the table, if it has one.
    pub row: Option<u32>,
    pub inputs: Inputs,
    /// None for a recipe that was measured only under other conditions.
    pub measured: Option<f64>,
    /// Where `measured` is only a limit.
    pub bound: Option<Bound>,
    /// By today's model.
    pub predicted: Option<Forecast>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Step {
    pub round: u32,
    pub experiments: usize,
    pub best: Option<f64>,
    /// Where `best` is only a limit.
    pub bound: Option<Bound>,
}

pub(super) struct Contest<'a> {
    standings: &'a Standings<'a>,
    /// For each target and row, with the conditions where they are held. Empty without a model.
    predictions: Vec<Vec<Prediction>>,
}

impl<'a> Contest<'a> {
    pub fn new(standings: &'a Standings, model: Option<&Pipeline>) -> Self {
        let dataset = standings.dataset;
        let mut held = dataset.rows.clone();
        for row in 0..held.rows() {
            dataset.conditions.iter().for_each(|&(at, condition)| held[(row, at)] = condition.middle());
        }
        dataset.schema.derive(&mut held);
        Self { standings, predictions: model.map(|model| model.predict(&held)).unwrap_or_default() }
    }

    pub fn best_measured(&self, target: usize) -> Option<Best> {
        Some(self.describe(target, self.standings.best_measured(target, &self.standings.dataset.conditions, u32::MAX)?))
    }

    pub fn best_predicted(&self, target: usize) -> Option<Best> {
        self.predictions.first()?;
        let made = self.standings.allowed.iter().copied().filter(|&row| self.standings.dataset.has_result(row));
        let predicted = |target: usize, row: usize| Observation::exact(self.predictions[target][row].mean);
        Some(self.describe(target, self.standings.winner(target, made, predicted)?))
    }

    pub fn progress(&self, target: usize) -> Vec<Step> {
        let dataset = self.standings.dataset;
        let rounds = dataset.targets[target].measured_rows().into_iter().map(|row| self.standings.round_of(row));
        let step = |round| {
            let best = self.standings.best_measured(target, &dataset.conditions, round);
            let best = best.map(|row| dataset.targets[target].observations[row]);
            let best = best.filter(|seen| is_telling(&dataset.targets[target].spec, *seen));
            let experiments = rounds.clone().filter(|other| *other == round).count();
            Step { round, experiments, best: best.map(Observation::number), bound: best.and_then(Observation::bound) }
        };
        rounds.clone().collect::<BTreeSet<_>>().into_iter().map(step).collect()
    }

    fn describe(&self, target: usize, row: usize) -> Best {
        let dataset = self.standings.dataset;
        let mut shown = dataset.rows.select_rows(&[row]);
        // A formula's amounts were scaled to a total, which leaves them with a dozen digits.
        for composition in dataset.schema.composition.iter().filter(|composition| composition.formula.is_some()) {
            for &part in &composition.parts {
                shown[(0, part)] = to_digits(shown[(0, part)], 4);
            }
        }
        let mut inputs = ledger::inputs_of(&dataset.schema.sheet(&shown)).remove(0);
        dataset.conditions.iter().for_each(|&(at, _)| _ = inputs.shift_remove(&dataset.schema.variables[at].header));
        let seen = Some(dataset.targets[target].observations[row]);
        let seen = seen.filter(|seen| seen.has_number() && self.standings.is_held(row, &dataset.conditions));
        Best {
            id: dataset.origins[row].id.clone(),
            row: dataset.origins[row].sheet_row(),
            inputs,
            measured: seen.map(Observation::number),
            bound: seen.and_then(Observation::bound),
            predicted: self.predictions.get(target).map(|all| all[row].into()),
        }
    }
}
