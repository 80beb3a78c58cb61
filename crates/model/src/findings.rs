//! What fitting found out about a target and its table, beyond the size of the error.

use jominy_base::statistics::mean;
use jominy_data::Dataset;
use jominy_learn::blend::View;
use jominy_learn::{Model, Prediction, Predictor, pick};
use serde::Serialize;

use crate::Pipeline;
use crate::pipeline::TargetModel;

/// The errors of a target that was learnt in logarithms, each as a factor.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Factors {
    /// e to the RMSE of the natural logarithms.
    pub error: f64,
    pub baseline: f64,
    pub within_groups: Option<f64>,
    /// From the prediction to either end of the 90% interval, on average.
    pub interval: f64,
    /// Of the logarithms.
    pub r2: f64,
    pub r2_within_groups: Option<f64>,
}

/// Rows that err together though no column says so. Validation holds them out together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Pattern {
    NearDuplicates {
        sets: usize,
    },
    /// The sheet's row at which each batch starts.
    Batches {
        starts: Vec<u32>,
    },
    /// Results move down the rows, and no column says that this is the order of the runs.
    Trend,
    /// `change` is from the first run to the last, in the target's unit at a middling value.
    Drift {
        column: String,
        change: f64,
    },
}

/// How the results that are only bounds fared when held out.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Bounded {
    pub rows: usize,
    /// Predicted on the right side of their limit.
    pub predicted_beyond: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Member {
    pub view: View,
    pub descriptors: bool,
    pub weight: f64,
}

impl Factors {
    /// `held_out` are the held-out rows' predictions, on the scale.
    pub(crate) fn new(predictor: &Predictor, held_out: &[Prediction]) -> Option<Self> {
        let validation = predictor.scale().is_log().then(|| predictor.validation.on_scale())?;
        let within = predictor.within_groups.as_ref().map(|within| within.on_scale().metrics());
        Some(Self {
            error: validation.metrics().rmse.exp(),
            baseline: validation.baseline().rmse.exp(),
            within_groups: within.map(|within| within.rmse.exp()),
            interval: mean(&held_out.iter().map(|found| found.high - found.mean).collect::<Vec<_>>()).exp(),
            r2: validation.metrics().r2,
            r2_within_groups: within.map(|within| within.r2),
        })
    }
}

impl Pattern {
    pub(crate) fn new(pipeline: &Pipeline, dataset: &Dataset, model: &TargetModel) -> Option<Self> {
        let Some(sequence) = &model.measured.sequence else {
            let is_ungrouped = pipeline.groups.is_none() && model.measured.sources.is_none();
            let sets = is_ungrouped.then(|| pipeline.data(&model.measured).groups)??;
            return Some(Self::NearDuplicates { sets: sets.into_iter().max()? + 1 });
        };
        if let Some((change, column)) = model.predictor.drift.zip(dataset.order.as_ref()) {
            let preprocessing = &model.predictor.fitted.preprocessing;
            let change = change * preprocessing.unit() / preprocessing.target.width;
            return Some(Self::Drift { column: column.header.clone(), change });
        }
        let sheet_rows = pick(&pipeline.sheet_rows, &model.measured.rows);
        let starts = pick(&sheet_rows, &sequence.starts);
        Some(if starts.is_empty() {
            Self::Trend
        } else {
            Self::Batches { starts: starts.into_iter().filter(|&row| row > 0).collect() }
        })
    }
}

impl Bounded {
    pub(crate) fn new(predictor: &Predictor) -> Option<Self> {
        let mut rows = predictor.validation.bounded.clone();
        rows.sort_by_key(|(held, _)| held.row);
        rows.dedup_by_key(|(held, _)| held.row);
        let beyond = rows.iter().filter(|(held, bound)| bound.excess(held.predicted, held.measured) >= 0.0);
        (!rows.is_empty()).then(|| Self { rows: rows.len(), predicted_beyond: beyond.count() })
    }
}

impl Member {
    /// Those that count in a blend, the heaviest first. Other models have none.
    pub(crate) fn of(model: &Model) -> Vec<Self> {
        let Model::Blend(blend) = model else { return Vec::new() };
        let counted = blend.members.iter().filter(|member| member.weight > 0.0);
        let mut members: Vec<Self> = counted
            .map(|member| Self { view: member.view, descriptors: member.descriptors, weight: member.weight })
            .collect();
        members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        members
    }
}
