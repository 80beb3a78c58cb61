//! `fit`: one fitted, calibrated pipeline, and how well it predicts rows that it has not seen.

use std::sync::Arc;

use jominy_base::caps::Capped;
use jominy_base::statistics::mean;
use jominy_data::dataset::{ColumnRole, Scatter};
use jominy_data::{Dataset, Spec};
use jominy_learn::{Kind, Metrics, Prediction, Scheme, Settings, Skill, Validation, pick};
use jominy_plan::normal;
use serde::Serialize;

use crate::cliffs::{self, Cliff};
use crate::equation::Equation;
use crate::error::FitNotice;
use crate::findings::{Bounded, Factors, Member, Pattern};
use crate::loans::Lesson;
use crate::pipeline::TargetModel;
use crate::word_accuracy::WordAccuracy;
use crate::{Notice, Pipeline};

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub model: Kind,
    /// The role of each of the table's columns.
    pub columns: Vec<ColumnRole>,
    /// How many of the user's own have a result.
    pub own_rows: usize,
    pub targets: Vec<Accuracy>,
    pub word_targets: Vec<WordAccuracy>,
    pub notices: Vec<Notice>,
    #[serde(skip)]
    pub pipeline: Arc<Pipeline>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Accuracy {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    /// The user's own.
    pub rows: usize,
    /// Those of other tables that stand in for them, where they are too few.
    pub stand_in_rows: Option<usize>,
    pub settings: Settings,
    pub cv: Scheme,
    pub skill: Skill,
    /// On held-out rows; on held-out groups where `group` is given.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// Of always predicting the mean.
    pub baseline: Metrics,
    pub group: Option<String>,
    /// On new rows of groups that training has seen.
    pub within_groups: Option<Metrics>,
    /// None on a log scale too, where scatter in the target's own unit is that of the largest values alone.
    pub scatter: Option<Scatter>,
    /// Half the width of the 90% interval, averaged over the held-out rows.
    pub half_width: f64,
    /// None on a linear scale.
    pub factors: Option<Factors>,
    pub pattern: Option<Pattern>,
    pub bounds: Option<Bounded>,
    pub members: Vec<Member>,
    /// What each other table and property was worth.
    pub lessons: Vec<Lesson>,
    /// For a model that can be written out.
    pub equation: Option<Equation>,
    /// The default model's on the same folds, beside that of `equation`.
    pub default_rmse: Option<f64>,
    pub training: Training,
    pub suspects: Vec<Suspect>,
    pub cliffs: Vec<Cliff>,
    pub caps: Vec<Capped>,
    #[serde(skip)]
    pub held_out: Vec<HeldOut>,
    /// Each stated chance, and the share of held-out rows that an interval of that chance holds.
    #[serde(skip)]
    pub coverage: Vec<(f64, f64)>,
}

/// The final model on the rows that it was fitted to. It says nothing of accuracy.
#[derive(Clone, Debug, Serialize)]
pub struct Training {
    #[serde(flatten)]
    pub metrics: Metrics,
    #[serde(skip)]
    pub measured: Vec<f64>,
    #[serde(skip)]
    pub fitted: Vec<f64>,
}

/// A measurement far from what the other rows predict of it.
#[derive(Clone, Debug, Serialize)]
pub struct Suspect {
    /// None for a row from the ledger.
    pub at: Option<jominy_table::Place>,
    pub measured: f64,
    pub predicted: f64,
    /// Whether it is the highest or lowest of all.
    pub extreme: bool,
    /// Whether its decimal point has slipped, so that it was left out. Any other stays in the model.
    pub slipped: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct HeldOut {
    pub sheet_row: u32,
    pub measured: f64,
    pub prediction: Prediction,
    pub suspect: bool,
}

impl Outcome {
    pub fn new(spec: &Spec, dataset: &Dataset, pipeline: &Arc<Pipeline>) -> Self {
        let procedure = &pipeline.procedure;
        let mut notices: Vec<Notice> = dataset.notices_as();
        notices.extend(pipeline.features.left_out(spec).map(Notice::from));
        if !procedure.search.is_quick() && !procedure.searches() {
            notices.push(FitNotice::SearchUnused { model: procedure.kind.name().into() }.into());
        }
        Self {
            model: procedure.kind,
            columns: dataset.columns.clone(),
            own_rows: (0..dataset.rows.rows())
                .filter(|&row| dataset.has_result(row) && dataset.origins[row].is_ours())
                .count(),
            targets: (0..pipeline.targets.len()).map(|target| Accuracy::new(pipeline, dataset, target)).collect(),
            word_targets: pipeline.word_targets.iter().map(|model| WordAccuracy::new(model, dataset)).collect(),
            notices,
            pipeline: pipeline.clone(),
        }
    }
}

impl Suspect {
    pub(crate) fn new(found: &jominy_learn::Suspect, at: Option<jominy_table::Place>) -> Self {
        Self {
            at,
            measured: found.measured,
            predicted: found.predicted,
            extreme: found.extreme,
            slipped: found.slipped,
        }
    }
}

impl Training {
    /// Bounds and slips are left out, as they are of every error figure.
    fn new(pipeline: &Pipeline, TargetModel { predictor, measured, .. }: &TargetModel) -> Self {
        let bounds = measured.bounds();
        let is_exact =
            |&at: &usize| bounds[at].is_none() && predictor.validation.slips.iter().all(|slip| slip.row != at);
        let exact: Vec<usize> = (0..bounds.len()).filter(is_exact).collect();
        let fitted =
            predictor.fitted.predict(&pipeline.encode(&pipeline.rows.select_rows(&pick(&measured.rows, &exact))));
        let measured = pick(&measured.values, &exact);
        Self { metrics: Metrics::new(&measured, &fitted), measured, fitted }
    }
}

impl Accuracy {
    fn new(pipeline: &Pipeline, dataset: &Dataset, index: usize) -> Self {
        let model @ TargetModel { predictor, measured, .. } = &pipeline.targets[index];
        let target = &dataset.targets[index];
        let rows = target.measured_rows();
        let own_rows = measured.own().len();
        let validation = &predictor.validation;
        // Another table's sources are nothing that the user's next row could belong to.
        let within_groups = predictor.within_groups.as_ref().filter(|_| measured.sources.is_none());
        let on_scale = predictor.held_out_predictions();
        let predictions = model.shown(on_scale.iter().map(|found| found.off(model.scale())).collect());
        let mut suspects = predictor.suspects();
        suspects.retain(|suspect| dataset.origins[rows[suspect.row]].is_ours());
        let mut shown = vec![false; rows.len()];
        let first_of_each_row = validation
            .held_out
            .iter()
            .zip(&predictions)
            .filter(|(held, _)| !std::mem::replace(&mut shown[held.row], true));
        let held_out = first_of_each_row.map(|(held, &prediction)| HeldOut {
            sheet_row: pipeline.sheet_rows[measured.rows[held.row]],
            measured: held.measured,
            prediction,
            suspect: suspects.iter().any(|suspect| suspect.row == held.row),
        });
        let named = suspects.iter().map(|suspect| Suspect::new(suspect, target.place(rows[suspect.row])));
        Self {
            target: model.header.clone(),
            name: model.name.clone(),
            unit: model.unit.clone(),
            rows: own_rows,
            stand_in_rows: measured.sources.as_ref().map(|_| rows.len() - own_rows),
            settings: predictor.fitted.settings.clone(),
            cv: validation.scheme,
            skill: validation.skill(),
            metrics: validation.metrics(),
            baseline: validation.baseline(),
            group: within_groups.and(dataset.groups.as_ref()).map(|groups| groups.header.clone()),
            within_groups: within_groups.map(Validation::metrics),
            scatter: model.scatter.filter(|_| !model.scale().is_log()),
            half_width: mean(&predictions.iter().map(|found| (found.high - found.low) / 2.0).collect::<Vec<_>>()),
            factors: Factors::new(predictor, &on_scale),
            pattern: Pattern::new(pipeline, dataset, model),
            bounds: Bounded::new(predictor),
            members: Member::of(&predictor.fitted.model),
            lessons: model.lessons.clone(),
            equation: Equation::of(pipeline, model),
            default_rmse: None,
            training: Training::new(pipeline, model),
            suspects: named.collect(),
            cliffs: cliffs::find(pipeline, model),
            caps: pipeline.caps(index),
            held_out: held_out.collect(),
            coverage: coverage(&validation.on_scale(), &on_scale),
        }
    }
}

/// Narrower and wider intervals are the 90% one, scaled as a normal distribution's would be.
fn coverage(validation: &Validation, predictions: &[Prediction]) -> Vec<(f64, f64)> {
    let deviations = |chance: f64| normal::quantile(0.5 + chance / 2.0);
    let covered = |chance: f64| {
        let scale = deviations(chance) / deviations(0.9);
        let rows = validation.held_out.iter().zip(predictions);
        let inside = rows.filter(|(held, found)| held.error().abs() <= scale * (found.high - found.low) / 2.0);
        (chance, inside.count() as f64 / predictions.len() as f64)
    };
    (1..20).map(|step| covered(f64::from(step) / 20.0)).collect()
}
