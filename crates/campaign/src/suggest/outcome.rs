//! A batch as the user gets it: predictions in the targets' own units, the chance of meeting the limits, and reasons.

use jominy_base::Matrix;
use jominy_learn::Kind;

use jominy_plan::{Pick, Rule, Sense, Space, Strategy, Surrogate, Want};
use jominy_table::Sheet;
use serde::Serialize;

use crate::Notice;
use crate::demands::{Demand, Demands, Recipe};
use crate::ledger::NewRound;
use crate::surrogate::Worst;
use crate::word_limits::WordLimit;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub strategy: Strategy,
    /// The model behind the printed predictions.
    pub model: Kind,
    /// Those that are measured.
    pub targets: Vec<Demand>,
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
pub struct Experiment {
    pub id: String,
    #[serde(flatten)]
    pub recipe: Recipe,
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
    /// For a batch that is only looked at, which must not borrow a round's ids.
    pub fn drop_round(&mut self) {
        self.round = None;
        self.experiments.iter_mut().zip(1u32..).for_each(|(each, number)| each.id = number.to_string());
    }

    pub(super) fn new(
        demands: &Demands,
        strategy: Strategy,
        picks: &[Pick],
        rows: &Matrix,
        inputs: Sheet,
        round: Option<NewRound>,
    ) -> Self {
        // A pool's rows may stand at conditions of their own.
        let mut conditions = demands.dataset.conditions.clone();
        conditions.retain(|&(at, held)| rows.column(at).all(|value| held.covers(value)));
        let mut targets = demands.described_under(&conditions);
        let chances = demands.chances(rows);
        let experiment = |(row, (id, recipe)): (usize, (String, Recipe))| {
            let reason = Reason::new(picks[row].rule, &targets, &recipe);
            let chance = chances.as_ref().map(|all| all[row]);
            Experiment { id, recipe: Recipe { inputs: inputs.named_row(row).collect(), chance, ..recipe }, reason }
        };
        let ids = crate::campaign::ids(round.as_ref(), picks.len());
        let recipes = demands.as_given().recipes(rows).recipes;
        let experiments = ids.into_iter().zip(recipes).enumerate().map(experiment).collect();
        targets.truncate(demands.targets.len() + demands.word_limits.len());
        Self { strategy, model: demands.pipeline.procedure.kind, targets, experiments, notices: vec![], inputs, round }
    }
}

impl Reason {
    fn new(rule: Rule, targets: &[Demand], recipe: &Recipe) -> Self {
        let goals = targets.iter().filter_map(|demand| {
            Some((
                demand.spec.sense()?,
                demand.best_measured.filter(|_| demand.best_measured_bound.is_none()),
                recipe.predictions.get(&demand.target),
            ))
        });
        match (rule, &goals.collect::<Vec<_>>()[..]) {
            (Rule::Doubt, ..) => Self::LeastKnown,
            (Rule::Gap, ..) => Self::FillsGap,
            (Rule::Band { .. }, ..) => Self::SpreadOut,
            (Rule::Random, ..) => Self::Random,
            (_, []) => Self::MeetsLimits,
            (Rule::GainOnMeasured, ..) => Self::GainOnMeasured,
            (Rule::GainOnPredicted, ..) => Self::GainOnPredicted,
            (Rule::Mean, ..) => Self::BestPrediction,
            (_, [(Sense::Aim(aim), _, Some(found))]) if (found.low..=found.high).contains(aim) => Self::NearAim,
            (_, &[(sense, Some(best), Some(found))]) => {
                match [found.mean, found.low, found.high].map(|value| sense.merit(value) > sense.merit(best)) {
                    [true, ..] => Self::PredictedToBeat,
                    [_, true, _] | [_, _, true] => Self::CouldBeat,
                    _ => Self::Promising,
                }
            }
            (_, [_]) => Self::Promising,
            _ => Self::TradeOff,
        }
    }
}

/// Where a condition is held over a range, each experiment is to be tested where its first goal is hardest to meet.
pub(super) fn at_hardest_conditions(demands: &Demands, space: &Space, rows: &Matrix) -> Matrix {
    let Demands { targets, word_limits, scenarios, .. } = demands;
    let wanted = targets
        .iter()
        .filter_map(|(model, spec)| Some((model as &dyn Surrogate, spec.on(model.scale()).wants().pop()?)));
    let words = word_limits.iter().map(|limit| (limit as &dyn Surrogate, WordLimit::WANT));
    let unwanted = targets.iter().map(|(model, _)| (model as &dyn Surrogate, Want::Known));
    let Some((model, want)) = wanted.chain(words).chain(unwanted).next() else { return rows.clone() };
    let (hardest, _) = Worst { model, want, scenarios }.cases(rows);
    let is_allowed = |row: &[f64]| space.constraints().iter().all(|constraint| constraint.holds(row));
    Matrix::from_rows(
        rows.cols(),
        hardest.iter_rows().zip(rows.iter_rows()).map(|(hard, own)| if is_allowed(hard) { hard } else { own }),
    )
}
