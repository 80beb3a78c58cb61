//! What is asked of a fitted pipeline's targets, and how recipes measure up to it.
//!
//! Goals, limits and conditions are read from a dataset, so they can change without anything being fitted again.

use indexmap::IndexMap;
use jominy_base::{Cancelled, Matrix, Progress, Seed};
use jominy_learn::statistics::correlation;
use jominy_learn::{Prediction, Skill};
use jominy_plan::{Belief, Effort, Ranking, Requirement, Sense, Space, Specification};
use jominy_table::{Sheet, Value};
use schemars::JsonSchema;
use serde::Serialize;

use crate::dataset::Held;
use crate::pipeline::TargetModel;
use crate::spec::TargetSpec;
use crate::surrogate::{Calibrated, Scenarios, Worst};
use crate::{Dataset, Error, Pipeline, Schema};

pub const USUAL_CHANCE: f64 = 0.9;
/// A correlation between errors is drawn toward zero as if by this many more rows.
const PRIOR_ROWS: f64 = 10.0;
const MOST_STARTS: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DemandError {
    NothingToOptimize,
    NoRequirement,
    BadChance { given: String },
    ModelOfOtherColumns,
}

pub(crate) struct Demands<'a> {
    pub pipeline: &'a Pipeline,
    pub dataset: &'a Dataset,
    pub targets: Vec<(Calibrated<'a>, &'a TargetSpec)>,
    pub scenarios: Scenarios<'a>,
}

/// A target and what is asked of it.
#[derive(Clone, Debug, Serialize)]
pub struct Demand {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    #[serde(flatten)]
    pub spec: TargetSpec,
    /// None for a target that is computed.
    pub skill: Option<Skill>,
    /// Among the rows that were tested under the conditions. None without a goal, or without such a row.
    pub best_measured: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Recipes {
    pub recipes: Vec<Recipe>,
    /// Their inputs as the user's own columns.
    #[serde(skip)]
    pub inputs: Sheet,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    pub inputs: IndexMap<String, Value>,
    /// Under each target's header.
    pub predictions: IndexMap<String, Prediction>,
    pub computed: IndexMap<String, f64>,
    /// That a new part meets every limit at once. None without limits.
    pub chance: Option<f64>,
    pub outside: bool,
}

/// A share such as 0.9, or a percentage such as `90%` or `90`.
pub fn parse_chance(text: &str) -> Result<f64, Error> {
    let digits = text.trim().trim_end_matches(['%', '％']);
    let number: f64 = digits.trim().parse().unwrap_or(f64::NAN);
    let chance = if number > 1.0 || digits != text.trim() { number / 100.0 } else { number };
    check_chance(chance).map_err(|_| DemandError::BadChance { given: text.into() }.into())
}

pub(crate) fn check_chance(chance: f64) -> Result<f64, DemandError> {
    let is_sensible = (0.5..0.999_91).contains(&chance);
    is_sensible.then_some(chance).ok_or_else(|| DemandError::BadChance { given: chance.to_string() })
}

impl<'a> Demands<'a> {
    pub fn new(dataset: &'a Dataset, pipeline: &'a Pipeline) -> Result<Self, DemandError> {
        let columns =
            |schema: &'a Schema| schema.variables.iter().map(|variable| (&variable.header, variable.levels()));
        let targets = dataset.targets.iter().map(|wanted| {
            let target = pipeline.targets.iter().position(|model| model.header == wanted.header)?;
            Some((Calibrated { pipeline, target }, &wanted.spec))
        });
        let targets = targets.collect::<Option<_>>().filter(|_| columns(&dataset.schema).eq(columns(&pipeline.schema)));
        let scenarios = Scenarios::new(&dataset.schema, &dataset.conditions);
        Ok(Self { pipeline, dataset, targets: targets.ok_or(DemandError::ModelOfOtherColumns)?, scenarios })
    }

    /// The targets that have limits, in the order of [`Self::specification`].
    pub fn limited(&self) -> impl Iterator<Item = &'a TargetModel> {
        self.targets.iter().filter(|(_, spec)| spec.has_limits()).map(|(model, _)| &self.pipeline.targets[model.target])
    }

    pub fn specification(&self) -> Specification<'_> {
        let limited = self.targets.iter().filter(|(_, spec)| spec.has_limits());
        let requirements =
            limited.map(|(model, spec)| Requirement { model, low: spec.limits().0, high: spec.limits().1 });
        let errors: Vec<Vec<f64>> =
            self.limited().map(|model| scaled_errors(model, self.pipeline.rows.rows())).collect();
        let between = |a: usize, b: usize| if a == b { 1.0 } else { shared_error(&errors[a], &errors[b]) };
        Specification::new(requirements.collect(), &Matrix::from_fn(errors.len(), errors.len(), between))
    }

    /// Each row's `measure` at the setting of the conditions where it is least.
    pub fn least(&self, specification: &Specification, rows: &Matrix, measure: impl Fn(&[Belief]) -> f64) -> Vec<f64> {
        let mut least = vec![f64::INFINITY; rows.rows()];
        for case in self.scenarios.of(rows) {
            let beliefs = specification.believe(&case);
            least.iter_mut().zip(beliefs).for_each(|(least, beliefs)| *least = least.min(measure(&beliefs)));
        }
        least
    }

    /// Searches the space, starting also from the table's rows that score highest.
    pub fn search(
        &self,
        space: &Space,
        score: &dyn Fn(&Matrix) -> Vec<f64>,
        effort: Effort,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Ranking, Cancelled> {
        let known = self.pipeline.rows.iter_rows().step_by(self.pipeline.rows.rows().div_ceil(10 * MOST_STARTS));
        let known = Matrix::from_rows(self.pipeline.rows.cols(), known);
        let ranked = Ranking::new(&known, &score(&known)).rows;
        let starts = Matrix::from_rows(known.cols(), ranked.iter_rows().take(MOST_STARTS));
        space.refine(score, space.starting_rows(&starts, effort.samples, seed), effort, seed, progress)
    }

    /// The modelled targets, then the computed ones.
    pub fn described(&self) -> Vec<Demand> {
        self.described_under(&self.dataset.conditions)
    }

    /// Only rows at these conditions can be the best measured, or the mildest test would be.
    pub fn described_under(&self, conditions: &[(usize, Held)]) -> Vec<Demand> {
        let is_held = |row: usize| conditions.iter().all(|&(at, held)| held.covers(self.pipeline.rows[(row, at)]));
        let modelled = self.targets.iter().map(|&(model, spec)| {
            let TargetModel { header, name, unit, measured, predictor, .. } = &self.pipeline.targets[model.target];
            let held = measured.rows.iter().zip(&measured.values).filter(|&(&row, _)| is_held(row));
            let best = |sense: Sense| sense.best(held.map(|(_, &value)| value));
            let skill = Some(predictor.validation.skill());
            let best_measured = spec.sense().and_then(best);
            Demand {
                target: header.clone(),
                name: name.clone(),
                unit: unit.clone(),
                spec: spec.clone(),
                skill,
                best_measured,
            }
        });
        let computed = self.dataset.computed.iter().map(|computed| {
            let name = computed.name.clone();
            let spec = computed.spec.clone();
            Demand { target: name.clone(), name, unit: None, spec, skill: None, best_measured: None }
        });
        modelled.chain(computed).collect()
    }

    /// The same with each row's conditions taken as they stand.
    pub fn as_given(&self) -> Self {
        Self { targets: self.targets.clone(), scenarios: Scenarios::new(&self.dataset.schema, &[]), ..*self }
    }

    /// That a new part meets every limit at once, at the worst setting of the conditions. None without limits.
    pub fn chances(&self, rows: &Matrix) -> Option<Vec<f64>> {
        let specification = self.specification();
        (!specification.requirements.is_empty())
            .then(|| self.least(&specification, rows, |beliefs| specification.chance(beliefs)))
    }

    /// Each target is predicted at the setting of the conditions that suits it least.
    pub fn recipes(&self, rows: &Matrix) -> Recipes {
        let predict = |(model, spec): &(Calibrated, &TargetSpec)| {
            let hardest =
                spec.wants().first().map(|&want| Worst { model, want, scenarios: &self.scenarios }.cases(rows).0);
            let target = &self.pipeline.targets[model.target];
            let x = self.pipeline.encode(hardest.as_ref().unwrap_or(rows));
            (&target.header, target.shown(target.predictor.predict(&x)))
        };
        let predicted = self.targets.iter().map(predict).collect::<Vec<_>>();
        let inputs = self.dataset.schema.sheet(rows);
        let chances = self.chances(rows);
        let recipe = |row: usize| Recipe {
            inputs: inputs.named_row(row).collect(),
            predictions: predicted.iter().map(|(header, found)| ((*header).clone(), found[row])).collect(),
            computed: self
                .dataset
                .computed
                .iter()
                .map(|own| (own.name.clone(), own.expr.eval(rows.row(row))))
                .collect(),
            chance: chances.as_ref().map(|chances| chances[row]),
            outside: predicted.iter().any(|(_, found)| found[row].outside),
        };
        Recipes { recipes: (0..rows.rows()).map(recipe).collect(), inputs }
    }
}

/// Each lab row's held-out error in its own deviations; NaN where it has none.
fn scaled_errors(model: &TargetModel, rows: usize) -> Vec<f64> {
    let mut errors = vec![f64::NAN; rows];
    for (held, found) in model.predictor.validation.held_out.iter().zip(model.predictor.held_out_predictions()) {
        errors[model.measured.rows[held.row]] = held.error() / found.sd;
    }
    errors
}

fn shared_error(a: &[f64], b: &[f64]) -> f64 {
    let (a, b): (Vec<f64>, Vec<f64>) = a.iter().zip(b).filter(|(a, b)| a.is_finite() && b.is_finite()).unzip();
    if a.len() < 3 { 0.0 } else { correlation(&a, &b) * a.len() as f64 / (a.len() as f64 + PRIOR_ROWS) }
}
