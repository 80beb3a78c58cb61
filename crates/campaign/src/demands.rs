//! What is asked of a fitted pipeline's targets, and how recipes measure up to it.
//!
//! Goals, limits and conditions are read from a dataset, so they can change without anything being fitted again.

use std::sync::Arc;

use indexmap::IndexMap;
use jominy_base::caps::Capped;
use jominy_base::statistics::{correlation, known_pairs};
use jominy_base::{Cancelled, Matrix, Progress, Seed};
use jominy_data::dataset::{Held, Target};
use jominy_data::observation::{Bound, Observation};
use jominy_data::spec::TargetSpec;
use jominy_data::{Dataset, Schema};
use jominy_learn::{Prediction, Skill};
use jominy_model::Pipeline;
use jominy_model::pipeline::{TargetModel, WordModel};
use jominy_model::words::WordPrediction;
use jominy_plan::{Belief, Effort, Ranking, Requirement, Space, Specification};
use jominy_table::{Sheet, Value};
use serde::Serialize;

use crate::best::Standings;
use crate::error::DemandError;
use crate::precedent::Precedent;
use crate::surrogate::{Calibrated, Scenarios, Worst};
use crate::word_limits::WordLimit;
use crate::{Campaign, Error};

pub const USUAL_CHANCE: f64 = 0.9;
/// A correlation between errors is drawn toward zero as if by this many more rows.
const PRIOR_ROWS: f64 = 10.0;
const MOST_STARTS: usize = 200;

#[derive(Clone)]
pub(crate) struct Demands<'a> {
    pub pipeline: &'a Pipeline,
    pub dataset: &'a Dataset,
    pub standings: Arc<Standings<'a>>,
    pub targets: Vec<(Calibrated<'a>, &'a TargetSpec)>,
    pub word_limits: Vec<WordLimit<'a>>,
    pub scenarios: Scenarios<'a>,
}

/// A target and what is asked of it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Demand {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    #[serde(flatten)]
    pub spec: TargetSpec,
    /// None for a target that is computed.
    pub skill: Option<Skill>,
    /// Among the rows that keep to the study's constraints, conditions and limits. None without a goal, or without such a row.
    pub best_measured: Option<f64>,
    /// Where that is only a limit.
    pub best_measured_bound: Option<Bound>,
    pub caps: Vec<Capped>,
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
    /// The same for targets of words.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub words: IndexMap<String, WordPrediction>,
    pub computed: IndexMap<String, f64>,
    /// That a new part meets every limit at once. None without limits.
    pub chance: Option<f64>,
    pub outside: bool,
    /// For the first recipes that `suggest` and `optimize` propose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precedent: Option<Precedent>,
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
    pub fn new(campaign: Campaign<'a>, pipeline: &'a Pipeline) -> Result<Self, Error> {
        let dataset = campaign.dataset;
        let columns =
            |schema: &'a Schema| schema.variables.iter().map(|variable| (&variable.header, variable.levels()));
        let targets = dataset.targets.iter().map(|wanted| {
            let target = pipeline.targets.iter().position(|model| model.header == wanted.header)?;
            Some((Calibrated { pipeline, target }, &wanted.spec))
        });
        let targets = targets.collect::<Option<_>>().filter(|_| columns(&dataset.schema).eq(columns(&pipeline.schema)));
        let scenarios = Scenarios::new(&dataset.schema, &dataset.conditions);
        let targets = targets.ok_or(DemandError::ModelOfOtherColumns)?;
        let word_limits = WordLimit::all(pipeline, dataset).ok_or(DemandError::ModelOfOtherColumns)?;
        Ok(Self {
            pipeline,
            dataset,
            standings: Arc::new(Standings::new(campaign, Some(pipeline))?),
            targets,
            word_limits,
            scenarios,
        })
    }

    /// The place of the first target that has a goal, or else of the first.
    pub fn leading(&self) -> usize {
        self.targets.iter().position(|(_, spec)| spec.sense().is_some()).unwrap_or(0)
    }

    /// The same target. In a study of words alone, the first of those.
    pub fn leading_target(&self) -> &'a Target {
        self.dataset.targets.get(self.leading()).unwrap_or_else(|| &self.dataset.word_targets[0])
    }

    /// The targets of numbers that have limits, in the order of [`Self::specification`]. The limits on words follow them.
    pub fn limited(&self) -> impl Iterator<Item = &'a TargetModel> {
        self.targets.iter().filter(|(_, spec)| spec.has_limits()).map(|(model, _)| &self.pipeline.targets[model.target])
    }

    pub fn specification(&self) -> Specification<'_> {
        let limited = self.targets.iter().filter(|(_, spec)| spec.has_limits());
        let requirements = limited.map(|(model, spec)| {
            let (low, high) = spec.on(model.scale()).limits();
            Requirement { model, low, high }
        });
        let errors: Vec<Vec<f64>> =
            self.limited().map(|model| scaled_errors(model, self.pipeline.rows.rows())).collect();
        let between = |a: usize, b: usize| match (errors.get(a), errors.get(b)) {
            _ if a == b => 1.0,
            (Some(one), Some(other)) => shared_error(one, other),
            _ => 0.0,
        };
        let requirements: Vec<_> = requirements.chain(self.word_limits.iter().map(WordLimit::requirement)).collect();
        let correlations = Matrix::from_fn(requirements.len(), requirements.len(), between);
        Specification::new(requirements, &correlations)
    }

    /// Each row's `measure` at the setting of the conditions where it is least.
    pub fn least(&self, specification: &Specification, rows: &Matrix, measure: impl Fn(&[Belief]) -> f64) -> Vec<f64> {
        self.hardest(specification, rows, measure).1
    }

    /// The same, and each row at that setting.
    pub fn hardest(
        &self,
        specification: &Specification,
        rows: &Matrix,
        measure: impl Fn(&[Belief]) -> f64,
    ) -> (Matrix, Vec<f64>) {
        let measured = |beliefs: Vec<Belief>| [measure(&beliefs); 2].into();
        self.scenarios.worst(rows, |rows| specification.believe(rows).into_iter().map(measured).collect())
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

    /// The targets of numbers, then the limits on words, then the computed targets.
    pub fn described(&self) -> Vec<Demand> {
        self.described_under(&self.dataset.conditions)
    }

    /// Only rows at these conditions can be the best measured, or the mildest test would be.
    pub fn described_under(&self, conditions: &[(usize, Held)]) -> Vec<Demand> {
        let modelled = self.targets.iter().enumerate().map(|(at, &(model, spec))| {
            let TargetModel { header, name, unit, predictor, .. } = &self.pipeline.targets[model.target];
            let best = spec.sense().and_then(|_| self.standings.best_measured(at, conditions, u32::MAX));
            let best = best.map(|row| self.dataset.targets[at].observations[row]);
            Demand {
                target: header.clone(),
                name: name.clone(),
                unit: unit.clone(),
                spec: spec.clone(),
                skill: Some(predictor.validation.skill()),
                best_measured: best.map(Observation::number),
                best_measured_bound: best.and_then(Observation::bound),
                caps: self.pipeline.caps(model.target),
            }
        });
        let computed = self.dataset.computed.iter().map(|computed| {
            let name = computed.name.clone();
            let spec = computed.spec.clone();
            Demand { target: name.clone(), name, spec, ..Demand::default() }
        });
        let words = self.word_limits.iter().map(|WordLimit { model, spec, .. }| Demand {
            target: model.header.clone(),
            name: model.name.clone(),
            spec: (*spec).clone(),
            skill: Some(model.skill()),
            ..Demand::default()
        });
        modelled.chain(words).chain(computed).collect()
    }

    /// The same with each row's conditions taken as they stand.
    pub fn as_given(&self) -> Self {
        Self { scenarios: Scenarios::new(&self.dataset.schema, &[]), ..self.clone() }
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
            let hardest = spec
                .on(model.scale())
                .wants()
                .first()
                .map(|&want| Worst { model, want, scenarios: &self.scenarios }.cases(rows).0);
            let target = &self.pipeline.targets[model.target];
            let x = self.pipeline.encode(hardest.as_ref().unwrap_or(rows));
            (&target.header, target.shown(target.predictor.predict(&x)))
        };
        let predicted = self.targets.iter().map(predict).collect::<Vec<_>>();
        let of_words = |model: &'a WordModel| {
            let limit = self.word_limits.iter().find(|limit| limit.model.header == model.header);
            let hardest =
                limit.map(|model| Worst { model, want: WordLimit::WANT, scenarios: &self.scenarios }.cases(rows).0);
            let rows = hardest.as_ref().unwrap_or(rows);
            (&model.header, model.predict(&self.pipeline.encode(rows)), model.chances.predict(rows))
        };
        let words: Vec<_> = self.pipeline.word_targets.iter().map(of_words).collect();
        let inputs = self.dataset.schema.sheet(rows);
        let chances = self.chances(rows);
        let recipe = |row: usize| Recipe {
            inputs: inputs.named_row(row).collect(),
            predictions: predicted.iter().map(|(header, found)| ((*header).clone(), found[row])).collect(),
            words: words.iter().map(|(header, found, _)| ((*header).clone(), found[row].clone())).collect(),
            computed: self
                .dataset
                .computed
                .iter()
                .map(|own| (own.name.clone(), own.expr.eval(rows.row(row))))
                .collect(),
            chance: chances.as_ref().map(|chances| chances[row]),
            outside: predicted
                .iter()
                .map(|(_, found)| found)
                .chain(words.iter().flat_map(|(.., parts)| parts))
                .any(|found| found[row].outside),
            precedent: None,
        };
        Recipes { recipes: (0..rows.rows()).map(recipe).collect(), inputs }
    }
}

/// Each lab row's held-out error in its own deviations; NaN where it has none.
fn scaled_errors(model: &TargetModel, rows: usize) -> Vec<f64> {
    let mut errors = vec![f64::NAN; rows];
    for (held, found) in
        model.predictor.validation.on_scale().held_out.iter().zip(model.predictor.held_out_predictions())
    {
        errors[model.measured.rows[held.row]] = held.error() / found.sd;
    }
    errors
}

fn shared_error(a: &[f64], b: &[f64]) -> f64 {
    let rows = known_pairs(a, b).count() as f64;
    if rows < 3.0 { 0.0 } else { correlation(a, b) * rows / (rows + PRIOR_ROWS) }
}
