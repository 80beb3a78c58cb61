//! `window`: the widest ranges within which a new part meets the specification.

mod outcome;
mod scope;

use jominy_base::{Matrix, Progress, Seed};
use jominy_data::Dataset;
use jominy_data::dataset::Target;
use jominy_model::{Pipeline, cliffs};
use jominy_plan::window::Problem;
use jominy_plan::{Effort, normal};
use serde::Deserialize;

use crate::demands::{Demands, USUAL_CHANCE, check_chance};
use crate::error::DemandError;
use crate::space::Nearness;
use crate::{Campaign, Error};
pub use outcome::{Found, Limit, Map, Outcome, Range, Standing};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// With which a new part must meet every limit, at every point of the window.
    pub chance: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { chance: USUAL_CHANCE }
    }
}

/// Whether there is a specification to find a window for.
pub fn is_wanted(dataset: &Dataset) -> bool {
    limited(dataset).next().is_some()
}

fn limited(dataset: &Dataset) -> impl Iterator<Item = &Target> {
    dataset.all_targets().filter(|target| target.spec.has_limits() || target.spec.limits_words())
}

/// The limits and conditions are the campaign's, and may have changed since the pipeline was fitted.
pub fn window(
    campaign: Campaign,
    pipeline: &Pipeline,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    let Campaign { spec, dataset, .. } = campaign;
    options.check(dataset)?;
    let demands = Demands::new(campaign, pipeline)?;
    let space = scope::space(dataset, spec)?;
    let specification = demands.specification();
    let seed = Seed::new(spec.seed).label("window");
    let nearness = Nearness::new(dataset, spec, limited(dataset))?;
    let cover = |rows: &Matrix| nearness.cover(rows);
    let score = |rows: &Matrix| -> Vec<f64> {
        let margins = demands.least(&specification, rows, |beliefs| specification.margin(beliefs));
        margins
            .into_iter()
            .zip(cover(rows))
            .map(|(margin, cover)| if cover < 0.0 { 1e12 * (cover - 1.0) } else { margin })
            .collect()
    };
    let effort = Effort { samples: 512, rounds: 6, parents: 8, children: 128 };
    let likeliest = demands.search(&space, &score, effort, seed, progress)?;
    let promising = likeliest.scores.iter().take_while(|&&score| score >= normal::quantile(options.chance)).count();
    // Half of what the errors tell goes to parting the scatter from the model's own doubt. A word has no scatter to learn.
    let freedoms = demands.limited().map(|model| model.predictor.validation.independent_rows() / 2.0);
    let freedom = freedoms.map(|own| own.min(pipeline.rows.rows() as f64)).fold(f64::INFINITY, f64::min);
    let cliffs = demands.limited().flat_map(|model| cliffs::find(pipeline, model));
    let problem = Problem {
        space: &space,
        specification: &specification,
        chance: options.chance,
        freedom,
        conditions: demands.scenarios.axes(),
        slips: scope::slips(dataset),
        cliffs: cliffs.map(|cliff| (cliff.variable, cliff.trace)).collect(),
        ratios: scope::ratios(dataset),
        cover: &cover,
        seed,
    };
    let promising = Matrix::from_rows(likeliest.rows.cols(), likeliest.rows.iter_rows().take(promising));
    Ok(match problem.solve(&promising, progress)? {
        Some(window) => Outcome::found(&demands, spec, &problem, &window),
        None => Outcome::refused(&demands, &problem, &likeliest.rows.select_rows(&[0])),
    })
}

impl Options {
    /// Refuses what can be refused before a model is fitted.
    pub fn check(&self, dataset: &Dataset) -> Result<(), DemandError> {
        check_chance(self.chance)?;
        if is_wanted(dataset) { Ok(()) } else { Err(DemandError::NoRequirement) }
    }
}
