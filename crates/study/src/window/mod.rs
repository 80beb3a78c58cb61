//! `window`: the widest ranges within which a new part meets the specification.

mod outcome;
mod scope;

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::statistics::range;
use jominy_plan::window::Problem;
use jominy_plan::{Effort, normal};
pub use outcome::{Found, Limit, Map, Outcome, Range, Standing};
use serde::Deserialize;

use crate::dataset::Held;
use crate::demands::{DemandError, Demands, USUAL_CHANCE, check_chance};
use crate::{Dataset, Error, Pipeline, Spec, Study};

/// However dense the table, a point this near to one of its rows, in ranges, is within the data.
const LEAST_REACH: f64 = 0.3;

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
    dataset.targets.iter().any(|target| target.spec.has_limits())
}

pub fn window(study: &Study, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let dataset = study.dataset()?;
    dataset.check()?;
    check(&dataset, options)?;
    let pipeline = Pipeline::fit(&dataset, &study.spec, progress)?;
    let outcome = window_with(&study.spec, &dataset, &pipeline, options, progress)?;
    Ok(Outcome { notices: dataset.notices, ..outcome })
}

/// The same for a pipeline that is fitted already. The limits and conditions are `dataset`'s, and may have changed
/// since. Its own notices are left to the caller.
pub fn window_with(
    spec: &Spec,
    dataset: &Dataset,
    pipeline: &Pipeline,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    check(dataset, options)?;
    let demands = Demands::new(dataset, pipeline)?;
    let space = scope::space(dataset, spec)?;
    let specification = demands.specification();
    let seed = Seed::new(spec.seed).label("window");
    let cover = |rows: &Matrix| cover(&demands, rows);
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
    // Half of what the errors tell goes to parting the scatter from the model's own doubt.
    let freedom = range(demands.limited().map(|model| model.predictor.validation.independent_rows() / 2.0)).0;
    let problem = Problem {
        space: &space,
        specification: &specification,
        chance: options.chance,
        freedom,
        conditions: ranges_held(dataset).collect(),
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

fn check(dataset: &Dataset, options: &Options) -> Result<(), DemandError> {
    check_chance(options.chance)?;
    if is_wanted(dataset) { Ok(()) } else { Err(DemandError::NoRequirement) }
}

/// Each condition that is held over a range, with its ends.
pub(crate) fn ranges_held(dataset: &Dataset) -> impl Iterator<Item = (usize, f64, f64)> {
    dataset.conditions.iter().filter_map(|&(variable, held)| match held {
        Held::Over(low, high) => Some((variable, low, high)),
        Held::At(_) => None,
    })
}

/// 1 on a row that every limited target was measured at, and 0 where one of them stops counting as near.
fn cover(demands: &Demands, rows: &Matrix) -> Vec<f64> {
    let x = demands.pipeline.encode(rows);
    let mut cover = vec![1.0f64; rows.rows()];
    for reach in demands.limited().map(|model| &model.predictor.reach) {
        for (cover, far) in cover.iter_mut().zip(reach.measure(&x)) {
            *cover = cover.min(1.0 - far.distance / reach.limit.max(LEAST_REACH));
        }
    }
    cover
}
