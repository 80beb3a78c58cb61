//! `tune`: one search over one model's settings, for each target.

use jominy_base::caps::{Cap, Capped};
use jominy_base::{Progress, Seed};
use jominy_data::{Dataset, Spec};
use jominy_learn::search::{Axis, Generation, Trial, Tuning};
use jominy_learn::{Choices, Kind, Optimizer, Procedure, Scheme, Settings};
use serde::Serialize;

use crate::error::TuneError;
use crate::measured::training;
use crate::{Error, Features, Notice};

pub use crate::nested::{Nested, Options};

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
    /// Those that the search scored settings on.
    pub scored_rows: usize,
    pub caps: Vec<Capped>,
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

pub fn tune(spec: &Spec, dataset: &Dataset, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let mut procedure = spec.model.searching_procedure()?;
    procedure.search.thorough = true;

    let features = Features::of(dataset, spec)?;
    let targets = (0..dataset.targets.len())
        .map(|at| Tuned::new(&procedure, &features, dataset, at, spec.seed(), options, progress));
    let targets: Vec<Tuned> = targets.collect::<Result<_, _>>()?;
    Ok(Outcome {
        model: procedure.kind,
        evaluations: targets.iter().map(|tuned| tuned.evaluations).sum(),
        best: targets.first().map(|tuned| tuned.best.clone()).unwrap_or_default(),
        targets,
        notices: dataset.notices_as(),
    })
}

impl Tuned {
    fn new(
        procedure: &Procedure,
        features: &Features,
        dataset: &Dataset,
        at: usize,
        seed: Seed,
        options: &Options,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let data = training(dataset, at, features)?;
        let target = &dataset.targets[at];
        let outer = options.scheme(&data);
        let Choices { prepared, tuning, .. } = procedure.choose(&data, seed, progress)?;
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
        let mut caps = procedure.caps(&data);
        caps.retain(|capped| capped.cap != Cap::ReachRecipes && (outer.is_some() || capped.cap != Cap::FoldMembers));
        Ok(Self {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            rows: data.rows(),
            scored_rows: data.rows().min(procedure.search.most_rows()),
            caps,
            optimizer,
            evaluations: trials.len(),
            failures: trials.iter().filter(|trial| trial.score.is_none()).count(),
            cv,
            search_rmse: score,
            nested: outer.map(|cv| Nested::run(procedure, &data, cv, seed, progress, |_| ())).transpose()?,
            at_edge: space.axes.iter().filter(is_at_edge).map(|(name, _)| name.clone()).collect(),
            best,
            history,
            axes: space.axes,
            trials,
        })
    }
}
