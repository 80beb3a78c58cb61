//! A batch as the user gets it: predictions in the targets' own units, the chance of meeting the limits, and reasons.

use indexmap::IndexMap;
use jominy_base::Matrix;
use jominy_learn::{Kind, Prediction};
use jominy_plan::{Pick, Rule, Sense, Space, Strategy, Surrogate, Want};
use jominy_table::{Sheet, Value};
use serde::Serialize;

use crate::ledger::NewRound;
use crate::pipeline::TargetModel;
use crate::spec::TargetSpec;
use crate::surrogate::{Calibrated, Scenarios, Worst};
use crate::{Notice, Pipeline};

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub strategy: Strategy,
    /// The model behind the printed predictions.
    pub model: Kind,
    pub targets: Vec<Wanted>,
    pub experiments: Vec<Experiment>,
    pub notices: Vec<Notice>,
    /// The experiments' inputs as the user's own columns.
    #[serde(skip)]
    pub inputs: Sheet,
    /// For the caller to issue; None for a bare table, which has no ledger.
    #[serde(skip)]
    pub round: Option<NewRound>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Wanted {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    #[serde(flatten)]
    pub spec: TargetSpec,
    /// None for a target with nothing to maximise, minimise or aim at.
    pub best_measured: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    pub id: String,
    pub inputs: IndexMap<String, Value>,
    /// Under each target's header.
    pub predictions: IndexMap<String, Prediction>,
    pub computed: IndexMap<String, f64>,
    /// That a new measurement meets every limit, the targets' errors taken as independent. None without limits.
    pub chance: Option<f64>,
    pub outside: bool,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    PredictedToBeat,
    CouldBeat,
    Promising,
    NearAim,
    TradeOff,
    MeetsLimits,
    GainOnMeasured,
    GainOnPredicted,
    BestPrediction,
    LeastKnown,
    FillsGap,
    SpreadOut,
    Random,
}

impl Outcome {
    pub(super) fn new(
        pipeline: &Pipeline,
        strategy: Strategy,
        picks: &[Pick],
        rows: &Matrix,
        inputs: Sheet,
        round: Option<NewRound>,
    ) -> Self {
        let (targets, predictions) =
            (pipeline.targets.iter().map(Wanted::new).collect::<Vec<_>>(), pipeline.predict(rows));
        let (ids, chances) = (crate::design::ids(round.as_ref(), picks.len()), chances(pipeline, rows));
        let experiment = |(row, id): (usize, String)| {
            let predicted: Vec<Prediction> = predictions.iter().map(|of_target| of_target[row]).collect();
            let computed = pipeline.computed.iter();
            Experiment {
                id,
                inputs: inputs.headers().iter().cloned().zip(inputs.row(row)).collect(),
                computed: computed.map(|computed| (computed.name.clone(), computed.expr.eval(rows.row(row)))).collect(),
                chance: chances.as_ref().map(|chances| chances[row]),
                outside: predicted.iter().any(|prediction| prediction.outside),
                reason: Reason::new(picks[row].rule, pipeline, &targets, &predicted),
                predictions: targets.iter().map(|wanted| wanted.target.clone()).zip(predicted).collect(),
            }
        };
        let experiments = ids.into_iter().enumerate().map(experiment).collect();
        Self { strategy, model: pipeline.recipe.kind, targets, experiments, notices: vec![], inputs, round }
    }
}

impl Wanted {
    fn new(model: &TargetModel) -> Self {
        let best = |sense: Sense| {
            model.measured.values.iter().copied().max_by(|&a, &b| sense.merit(a).total_cmp(&sense.merit(b)))
        };
        let TargetModel { header, name, unit, spec, .. } = model;
        Self {
            target: header.clone(),
            name: name.clone(),
            unit: unit.clone(),
            spec: spec.clone(),
            best_measured: spec.sense().and_then(best),
        }
    }
}

impl Reason {
    fn new(rule: Rule, pipeline: &Pipeline, targets: &[Wanted], predicted: &[Prediction]) -> Self {
        let pursued = targets
            .iter()
            .zip(predicted)
            .filter_map(|(wanted, found)| Some((wanted.spec.sense()?, wanted.best_measured?, found)));
        let computed = pipeline.computed.iter().filter(|computed| computed.spec.sense().is_some()).count();
        match (rule, &pursued.collect::<Vec<_>>()[..], computed) {
            (Rule::Doubt, ..) => Self::LeastKnown,
            (Rule::Gap, ..) => Self::FillsGap,
            (Rule::Band { .. }, ..) => Self::SpreadOut,
            (Rule::Random, ..) => Self::Random,
            (_, [], 0) => Self::MeetsLimits,
            (Rule::GainOnMeasured, ..) => Self::GainOnMeasured,
            (Rule::GainOnPredicted, ..) => Self::GainOnPredicted,
            (Rule::Mean, ..) => Self::BestPrediction,
            (_, [(Sense::Aim(aim), _, found)], 0) if (found.low..=found.high).contains(aim) => Self::NearAim,
            (_, &[(sense, best, found)], 0) => {
                match [found.mean, found.low, found.high].map(|value| sense.merit(value) > sense.merit(best)) {
                    [true, ..] => Self::PredictedToBeat,
                    [_, true, _] | [_, _, true] => Self::CouldBeat,
                    _ => Self::Promising,
                }
            }
            (_, [], 1) => Self::Promising,
            _ => Self::TradeOff,
        }
    }
}

/// Each limit is judged at the setting of the conditions that suits it least.
fn chances(pipeline: &Pipeline, rows: &Matrix) -> Option<Vec<f64>> {
    let scenarios = &Scenarios::new(&pipeline.schema, &pipeline.conditions);
    let of_target = |(target, model): (usize, &TargetModel)| {
        let want @ Want::Within(low, high) = model.spec.wants().pop()? else { return None };
        let beliefs = Worst { model: &Calibrated { pipeline, target }, want, scenarios }.believe(rows);
        Some(beliefs.iter().map(|belief| belief.log_chance_within(low, high).exp()).collect::<Vec<_>>())
    };
    let both = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).collect();
    pipeline.targets.iter().enumerate().filter_map(of_target).reduce(both)
}

/// Where a condition is held over a range, each experiment is to be tested where its first goal is hardest to meet.
pub(super) fn at_hardest_conditions(pipeline: &Pipeline, space: &Space, rows: &Matrix) -> Matrix {
    let first =
        pipeline.targets.iter().enumerate().find_map(|(target, model)| Some((target, model.spec.wants().pop()?)));
    let ((target, want), scenarios) =
        (first.unwrap_or((0, Want::Known)), &Scenarios::new(&pipeline.schema, &pipeline.conditions));
    let (hardest, _) = Worst { model: &Calibrated { pipeline, target }, want, scenarios }.cases(rows);
    let is_allowed = |row: &[f64]| space.constraints().iter().all(|constraint| constraint.holds(row));
    Matrix::from_rows(
        rows.cols(),
        hardest.iter_rows().zip(rows.iter_rows()).map(|(hard, own)| if is_allowed(hard) { hard } else { own }),
    )
}
