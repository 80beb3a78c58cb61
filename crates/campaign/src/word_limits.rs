//! Limits on results that are words, and the limit that failed runs set on what can be made.
//!
//! The planner knows only normal beliefs, so a chance p becomes a belief that lies above zero with that chance.

use jominy_base::{Matrix, Progress};
use jominy_data::dataset::Target;
use jominy_data::spec::TargetSpec;
use jominy_data::{Dataset, Observation};
use jominy_model::Pipeline;
use jominy_model::pipeline::WordModel;
use jominy_plan::{Belief, Requirement, Surrogate, Want, normal};

use crate::modesty::Modesty;
use crate::surrogate::correlation;
use crate::{Campaign, Error};

/// With fewer, there is no pattern to validate. Suggestions keep away from each failed run in any case.
const FEWEST_FAILED: usize = 3;
/// Some of the doubt about a word is always luck, which no experiment removes.
const MOST_REDUCIBLE: f64 = 0.8;

/// A batch treats a chance of 80% as if it were even, and what falls short of that as so many times further short.
const WARY_FROM: f64 = 0.84;
const WARINESS: f64 = 3.0;
/// Where a row whose word is known stands, on the scale of the beliefs.
const CERTAIN: f64 = 3.0;

#[derive(Clone)]
pub(crate) struct WordLimit<'a> {
    pub model: &'a WordModel,
    pub spec: &'a TargetSpec,
    allowed: Vec<bool>,
    /// For each row with any result: above zero if it met the limit, below if not, and NaN if that is not known.
    pub measured: Vec<f64>,
    is_wary: bool,
    modesty: Modesty,
}

impl<'a> WordLimit<'a> {
    pub const WANT: Want = Want::Within(0.0, f64::INFINITY);

    /// The dataset's limits on words, and then that of the failed runs. None where the pipeline lacks one of the targets.
    pub fn all(pipeline: &'a Pipeline, dataset: &'a Dataset) -> Option<Vec<Self>> {
        let rows = || (0..dataset.rows.rows()).filter(|&row| dataset.has_result(row));
        let limit = |model: &'a WordModel, spec: &'a TargetSpec, measured| {
            Some(Self {
                model,
                spec,
                allowed: spec.allowed_words(&model.words)?,
                measured,
                is_wary: false,
                modesty: Modesty::of(model),
            })
        };
        let mut limits = Vec::new();
        for target in &dataset.word_targets {
            let model = pipeline.word_targets.iter().find(|model| model.header == target.header)?;
            let side = |row| match (target.has_value(row), target.allows_row(row)) {
                (false, _) => f64::NAN,
                (true, true) => CERTAIN,
                (true, false) => -CERTAIN,
            };
            limits.extend(limit(model, &target.spec, rows().map(side).collect()));
        }
        let making = pipeline.making.as_deref();
        limits.extend(making.and_then(|model| limit(model, &model.spec, rows().map(|_| CERTAIN).collect())));
        Some(limits)
    }

    /// For picking a batch. A word's chance never falls as low as a number's, so a large gain would otherwise pay for a
    /// recipe that may well fail.
    pub fn wary(&self) -> Self {
        Self { is_wary: true, ..self.clone() }
    }

    pub fn requirement(&self) -> Requirement<'_> {
        Requirement { model: self, low: 0.0, high: f64::INFINITY }
    }
}

impl Surrogate for WordLimit<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        let x = self.model.chances.encode(rows);
        let parts: Vec<_> = self.model.chances.targets.iter().map(|part| part.predictor.fitted.estimate(&x)).collect();
        let far = self.model.chances.targets.first().map(|part| part.predictor.reach.measure(&x)).unwrap_or_default();
        let belief = |row: usize| {
            let chances = self.model.complete(&parts.iter().map(|part| part.mean[row]).collect::<Vec<_>>());
            let chance: f64 = chances
                .iter()
                .zip(&self.allowed)
                .filter(|(_, is_allowed)| **is_allowed)
                .map(|(chance, _)| chance)
                .sum();
            let mean = normal::quantile(chance.clamp(1e-9, 1.0 - 1e-9));
            let spread = parts.iter().map(|part| part.spread[row]).fold(0.0, f64::max);
            let doubt = (spread / normal::density(mean)).min(MOST_REDUCIBLE);
            let sd = self.modesty.doubt_left(doubt, mean, far.get(row).map_or(0.0, |far| far.distance));
            let mean = if self.is_wary { (mean - WARY_FROM).min(WARINESS * (mean - WARY_FROM)) } else { mean };
            Belief { mean, sd, noise: (1.0 - sd * sd).sqrt() }
        };
        (0..rows.rows()).map(belief).collect()
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        let pipeline = &self.model.chances;
        let predictor = &pipeline.targets.first()?.predictor;
        Some(correlation(rows, others, |both| predictor.posterior(&pipeline.encode(both))))
    }
}

/// The chance that a recipe can be made, from the runs that failed and those that gave a result. None unless held-out
/// runs show that failures follow the recipe.
pub fn learn_making(campaign: Campaign, progress: &Progress) -> Result<Option<WordModel>, Error> {
    let failed = campaign.history.failed(campaign.dataset)?;
    if failed.rows() < FEWEST_FAILED {
        return Ok(None);
    }
    let mut dataset = campaign.dataset.clone();
    let words = vec!["made".to_owned(), "failed".to_owned()];
    let mut target = Target::new("status", TargetSpec { is_not: words[1..].into(), ..TargetSpec::default() });
    let made = |row| if dataset.has_result(row) { Observation::Word(0) } else { Observation::Missing };
    target.observations = (0..dataset.rows.rows()).map(made).collect();
    target.words = words;
    for row in failed.iter_rows() {
        dataset.push_row(row);
        target.observations.push(Observation::Word(1));
    }
    // All the failures are the ledger's, so holding out sources would leave none to learn from.
    dataset.groups = None;
    let model = WordModel::fit(&dataset, &target, campaign.spec, progress)?;
    Ok(model.beats_the_average().then_some(model))
}
