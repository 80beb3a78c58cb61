//! What stands behind a proposal: the measured rows nearest to it, what it changes, and whose word its promise rests on.

use indexmap::IndexMap;
use jominy_base::statistics::{deviation, median};
use jominy_base::{Matrix, Progress};
use jominy_data::dataset::Groups;
use jominy_data::observation::{Bound, Observation};
use jominy_data::schema::{Role, is_close, to_digits};
use jominy_data::{Dataset, Spec};
use jominy_learn::{Kind, Procedure, Skill};
use jominy_plan::Sense;
use jominy_table::Value;
use rayon::prelude::*;
use serde::Serialize;

use crate::Error;
use crate::demands::Demands;
use crate::space::{Nearness, squared_gap};

/// Only so many proposals of a batch are traced.
const MOST_TRACED: usize = 40;
const NEIGHBOURS: usize = 3;
/// As a share of an input's range.
const LEAST_CHANGE: f64 = 0.01;
/// A change that is predicted to gain less than this share of the results' deviation is no reason.
const LEAST_LEVER: f64 = 0.05;
/// A promise is tested on so many of the nearest rows, if it passes their median by this many deviations.
const WITNESSES: usize = 300;
const LEAST_PROMISE: f64 = 0.5;
/// Where the table names no sources, the promise must survive the loss of so many of the nearest rows.
const FEW_ROWS: usize = 2;
/// With fewer rows than this, every promise rests on a few.
const FEWEST_TO_DOUBT: usize = 20;

#[derive(Clone, Debug, Serialize)]
pub struct Precedent {
    /// The nearest first.
    pub nearest: Vec<Neighbour>,
    /// From the nearest: the largest first, and conditions last.
    pub differences: Vec<Difference>,
    /// The one of them that is predicted to gain most.
    pub lever: Option<Lever>,
    pub rests_on: Option<Support>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Neighbour {
    /// Its number in the sheet; None for an experiment of the ledger, which has an id.
    pub row: Option<u32>,
    pub id: Option<String>,
    /// Under each target's header, as far as they were measured.
    pub results: IndexMap<String, Measurement>,
    /// Its results that are words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Measurement {
    pub value: f64,
    pub bound: Option<Bound>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub input: String,
    pub from: Value,
    pub to: Value,
    #[serde(skip)]
    pub is_condition: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Lever {
    #[serde(flatten)]
    pub change: Difference,
    pub target: String,
    /// By how much it moves the prediction.
    pub effect: f64,
}

/// The rows without which most of a proposal's promise goes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Support {
    pub source: Option<String>,
    pub rows: Vec<u32>,
    /// An addition of the proposal that no other row has had.
    pub addition: Option<String>,
}

struct Tracer<'a> {
    demands: &'a Demands<'a>,
    dataset: &'a Dataset,
    nearness: Nearness,
    /// The first target with a goal, or else the first.
    target: usize,
    sense: Option<Sense>,
    /// The dataset's rows that have that target, and where each lies.
    rows: Vec<usize>,
    places: Matrix,
    progress: &'a Progress,
}

/// One for each of the first of `rows`.
pub(crate) fn trace(
    demands: &Demands,
    spec: &Spec,
    rows: &Matrix,
    progress: &Progress,
) -> Result<Vec<Precedent>, Error> {
    let dataset = demands.dataset;
    let target = demands.leading();
    let nearness = Nearness::new(dataset, spec, [demands.leading_target()].into_iter())?;
    let measured = demands.leading_target().measured_rows();
    if measured.is_empty() {
        return Ok(Vec::new());
    }
    let places = nearness.places(&dataset.rows.select_rows(&measured));
    let sense = demands.leading_target().spec.sense();
    let tracer = Tracer { demands, dataset, nearness, target, sense, rows: measured, places, progress };
    (0..rows.rows().min(MOST_TRACED)).into_par_iter().map(|row| tracer.trace(rows.row(row))).collect()
}

impl Tracer<'_> {
    fn trace(&self, row: &[f64]) -> Result<Precedent, Error> {
        let order = self.nearness.nearest_first(row, &self.places);
        let nearest = self.dataset.rows.row(self.rows[order[0]]);
        let changed = self.changed(row, nearest);
        Ok(Precedent {
            nearest: order.iter().take(NEIGHBOURS).map(|&at| self.neighbour(self.rows[at])).collect(),
            differences: changed.iter().map(|&variable| self.difference(variable, nearest, row)).collect(),
            lever: self.lever(row, nearest, &changed),
            rests_on: self.support(row, &order[..order.len().min(WITNESSES)])?,
        })
    }

    fn neighbour(&self, row: usize) -> Neighbour {
        let measurement = |seen: Observation| Measurement { value: seen.number(), bound: seen.bound() };
        let results =
            self.dataset.targets.iter().map(|target| (target.header.clone(), measurement(target.observations[row])));
        Neighbour {
            row: self.dataset.origins[row].sheet_row(),
            id: self.dataset.origins[row].id.clone(),
            results: results.filter(|(_, found)| !found.value.is_nan()).collect(),
            words: self.dataset.word_targets.iter().filter_map(|target| Some(target.word(row)?.to_owned())).collect(),
        }
    }

    /// The variables in which two rows differ, the largest difference first and conditions last. A base only makes up the rest.
    fn changed(&self, row: &[f64], other: &[f64]) -> Vec<usize> {
        let variables = &self.dataset.schema.variables;
        let base = self.base(row).filter(|&base| self.base(other) == Some(base));
        let differs = |&at: &usize| !other[at].is_nan() && !is_close(row[at], other[at]) && Some(at) != base;
        let changed: Vec<usize> = (0..row.len()).filter(|&at| variables[at].is_given()).filter(differs).collect();
        let alone = changed.iter().map(|&at| [&row[..at], &other[at..=at], &row[at + 1..]].concat());
        let places = self.nearness.places(&Matrix::from_rows(row.len(), [row.to_vec()].into_iter().chain(alone)));
        let mut sizes: Vec<(usize, f64)> = changed
            .into_iter()
            .zip(places.iter_rows().skip(1).map(|place| squared_gap(place, places.row(0))))
            .collect();
        // What is left of rounding a measured value is no change.
        let largest = sizes.iter().map(|(_, size)| *size).fold(0.0, f64::max);
        sizes.retain(|&(_, size)| size >= largest.min(LEAST_CHANGE * LEAST_CHANGE));
        let is_held = |at: usize| variables[at].role == Role::Condition;
        sizes.sort_by(|a, b| is_held(a.0).cmp(&is_held(b.0)).then(b.1.total_cmp(&a.1)));
        sizes.into_iter().map(|(variable, _)| variable).collect()
    }

    /// The largest part of a row, where it is large enough to make up the rest.
    fn base(&self, row: &[f64]) -> Option<usize> {
        let schema = &self.dataset.schema;
        let total = schema.composition.as_ref()?.total.unwrap_or(100.0);
        schema
            .parts()
            .iter()
            .copied()
            .max_by(|&a, &b| row[a].max(0.0).total_cmp(&row[b].max(0.0)))
            .filter(|&part| 2.5 * row[part] > total)
    }

    fn difference(&self, at: usize, from: &[f64], to: &[f64]) -> Difference {
        let variable = &self.dataset.schema.variables[at];
        Difference {
            input: variable.name.clone(),
            from: variable.value(to_digits(from[at], 5)),
            to: variable.value(to[at]),
            is_condition: variable.role == Role::Condition,
        }
    }

    /// Takes each change back in turn, and sees which is missed most.
    fn lever(&self, row: &[f64], nearest: &[f64], changed: &[usize]) -> Option<Lever> {
        let sense = self.sense?;
        let schema = &self.dataset.schema;
        let chosen: Vec<usize> =
            changed.iter().copied().filter(|&at| schema.variables[at].role == Role::Free).collect();
        let undone = |&at: &usize| {
            let mut undone = row.to_vec();
            undone[at] = nearest[at];
            if let Some(base) = self.base(row).filter(|&base| base != at && schema.parts().contains(&at)) {
                undone[base] += row[at] - nearest[at];
            }
            schema.complete(&mut undone);
            undone
        };
        let rows = Matrix::from_rows(row.len(), [row.to_vec()].into_iter().chain(chosen.iter().map(undone)));
        let pipeline = self.demands.pipeline;
        let model = &pipeline.targets[self.demands.targets[self.target].0.target];
        // A model with no skill cannot say what a change brings.
        (model.predictor.in_known_groups().skill() != Skill::None).then_some(())?;
        let means: Vec<f64> =
            model.shown(model.predictor.predict(&pipeline.encode(&rows))).iter().map(|found| found.mean).collect();
        let gain = |place: usize| sense.merit(means[0]) - sense.merit(means[place + 1]);
        let best = (0..chosen.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b)))?;
        let least = LEAST_LEVER * deviation(&model.measured.values).min(means[0].abs());
        (gain(best) > least).then(|| Lever {
            change: self.difference(chosen[best], nearest, row),
            target: model.name.clone(),
            effect: to_digits(means[0] - means[best + 1], 2),
        })
    }

    fn sources(&self) -> Option<&Groups> {
        self.dataset.groups.as_ref().filter(|groups| groups.names.len() > 2)
    }

    /// The first part of a proposal that only one source has used or, where there are none, only a few rows.
    fn rare_addition(&self, row: &[f64]) -> Option<Support> {
        self.dataset.schema.parts().iter().filter(|&&part| row[part] > 0.0).find_map(|&part| {
            let users: Vec<usize> =
                self.rows.iter().copied().filter(|&other| self.dataset.rows[(other, part)] > 0.0).collect();
            let first = *users.first()?;
            let is_rare = match self.sources() {
                Some(groups) => users.iter().all(|&user| groups.ids[user] == groups.ids[first]),
                None => users.len() <= FEW_ROWS,
            };
            is_rare.then(|| Support {
                addition: Some(self.dataset.schema.variables[part].name.clone()),
                ..self.rests_on(&users)
            })
        })
    }

    /// `rows` are the dataset's, and of one source.
    fn rests_on(&self, rows: &[usize]) -> Support {
        let source = self.sources().map(|groups| groups.names[groups.ids[rows[0]]].clone());
        let mut rows: Vec<u32> = rows.iter().filter_map(|&row| self.dataset.origins[row].sheet_row()).collect();
        rows.sort_unstable();
        Support { source: source.filter(|name| !name.is_empty()), rows, addition: None }
    }

    /// Trees are grown on the nearest rows, with and without the source of the very nearest. They are quick, and reach
    /// no further than the rows that they are given.
    fn support(&self, row: &[f64], nearest: &[usize]) -> Result<Option<Support>, Error> {
        let Some(sense @ (Sense::Maximize | Sense::Minimize)) = self.sense else { return Ok(None) };
        if nearest.len() < FEWEST_TO_DOUBT {
            return Ok(None);
        }
        if let Some(support) = self.rare_addition(row) {
            return Ok(Some(support));
        }
        let groups = self.sources();
        let is_suspect = |&at: &usize| match groups {
            Some(groups) => groups.ids[self.rows[at]] == groups.ids[self.rows[nearest[0]]],
            None => nearest[..FEW_ROWS].iter().any(|&other| self.places.row(other) == self.places.row(at)),
        };
        let (suspects, others): (Vec<usize>, Vec<usize>) = nearest.iter().copied().partition(is_suspect);
        let observations = &self.dataset.targets[self.target].observations;
        let scale = self.demands.targets[self.target].0.scale();
        let merit = |at: usize| sense.merit(scale.apply(observations[self.rows[at]].number()));
        let place = self.nearness.places(&Matrix::from_rows(row.len(), [row]));
        let predict = |rows: &[usize]| {
            let data =
                jominy_learn::Data::new(self.places.select_rows(rows), rows.iter().map(|&at| merit(at)).collect());
            let trees = Procedure::new(Kind::ExtraTrees).set("trees", "32")?;
            Ok::<_, Error>(trees.fit(&data, self.demands.pipeline.seed, self.progress)?.predict(&place)[0])
        };
        let merits: Vec<f64> = nearest.iter().map(|&at| merit(at)).collect();
        let usual = median(&merits);
        let promise = predict(nearest)? - usual;
        if 2 * others.len() < nearest.len() || promise < LEAST_PROMISE * deviation(&merits) {
            return Ok(None);
        }
        let support = self.rests_on(&suspects.iter().map(|&at| self.rows[at]).collect::<Vec<_>>());
        Ok((predict(&others)? - usual < promise / 2.0).then_some(support))
    }
}
