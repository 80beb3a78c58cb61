//! `tune`: one search over one model's settings, for each target.

use jominy_base::Progress;
use jominy_learn::search::{Axis, Generation, Trial, Tuning};
use jominy_learn::{Choices, Kind, Optimizer, Procedure, Scheme, Settings};
use schemars::JsonSchema;
use serde::Serialize;

pub use crate::nested::{Nested, Options};
use crate::{Dataset, Error, Features, Notice, Study};

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum TuneError {
    /// The model learns its own settings, or has none.
    ModelNeedsNoSearch {
        model: Kind,
    },
    EverySettingFixed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub model: Kind,
    /// Settings scored, over all targets.
    pub evaluations: usize,
    /// For the first target.
    pub best: Settings,
    pub targets: Vec<Tuned>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub rows: usize,
    pub optimizer: Optimizer,
    pub evaluations: usize,
    pub failures: usize,
    pub best: Settings,
    /// The search's own folds.
    pub cv: Scheme,
    /// The best of many tries on those folds. It is no estimate of accuracy; `nested` is.
    pub search_rmse: f64,
    pub nested: Option<Nested>,
    /// Settings whose best value is an end of their range.
    pub at_edge: Vec<String>,
    pub history: Vec<Generation>,
    #[serde(skip)]
    pub axes: Vec<(String, Axis)>,
    #[serde(skip)]
    pub trials: Vec<Trial>,
}

pub fn tune(study: &Study, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let mut procedure = study.spec.model.searching_procedure()?;
    procedure.search.thorough = true;
    let dataset = study.dataset()?;
    dataset.check()?;
    let features = Features::new(&dataset.schema, &study.spec)?;
    let targets =
        (0..dataset.targets.len()).map(|at| Tuned::new(&procedure, &features, &dataset, at, study, options, progress));
    let targets: Vec<Tuned> = targets.collect::<Result<_, _>>()?;
    Ok(Outcome {
        model: procedure.kind,
        evaluations: targets.iter().map(|tuned| tuned.evaluations).sum(),
        best: targets.first().map(|tuned| tuned.best.clone()).unwrap_or_default(),
        targets,
        notices: dataset.notices,
    })
}

impl Tuned {
    fn new(
        procedure: &Procedure,
        features: &Features,
        dataset: &Dataset,
        at: usize,
        study: &Study,
        options: &Options,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (data, _) = features.data(dataset, at)?;
        let target = &dataset.targets[at];
        let outer = options.scheme(&data)?;
        let Choices { prepared, tuning, .. } = procedure.choose(&data, study.seed(), progress)?;
        let Some((Tuning { optimizer, space, best, score, history, trials }, cv)) = tuning else {
            return Err(match (procedure.space(&prepared).axes.is_empty(), procedure.requests.is_empty()) {
                (true, true) => TuneError::ModelNeedsNoSearch { model: procedure.kind }.into(),
                (true, false) => TuneError::EverySettingFixed.into(),
                (false, _) => jominy_learn::Error::TooFewToValidate { found: 1, needed: 2 }.into(),
            });
        };
        let is_at_edge = |(name, axis): &&(String, Axis)| match *axis {
            Axis::Real { low, high, log } => {
                best.real(name).is_some_and(|value| log && (value == low || value == high))
            }
            _ => false,
        };
        Ok(Self {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            rows: data.rows(),
            optimizer,
            evaluations: trials.len(),
            failures: trials.iter().filter(|trial| trial.score.is_none()).count(),
            cv,
            search_rmse: score,
            nested: outer.map(|cv| Nested::run(procedure, &data, cv, study.seed(), progress, |_| ())).transpose()?,
            at_edge: space.axes.iter().filter(is_at_edge).map(|(name, _)| name.clone()).collect(),
            best,
            history,
            axes: space.axes,
            trials,
        })
    }
}
