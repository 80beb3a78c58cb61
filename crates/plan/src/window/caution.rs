//! How far to distrust a model, so that a whole box can be vouched for and not only each of its points.

use jominy_base::Matrix;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::frame::{Extent, Frame};
use super::probe::Probe;
use super::{CONFIDENCE, Problem};
use crate::normal::quantile;
use crate::specification::lower_root;
use crate::{Belief, Requirement};

const PLACES: usize = 64;
const DRAWS: usize = 1_000;

/// A place's weakest requirement, and what could make it worse than it seems.
struct Risk {
    requirement: usize,
    /// The caution at which it would just fail.
    limit: f64,
    /// Its doubt's two parts, of unit length together: about the mean, signed by the way to safety, and the scatter.
    parts: [f64; 2],
}

/// The chance that is assured, as a normal deviate.
pub(super) fn margin(problem: &Problem, beliefs: &[Belief], caution: f64) -> f64 {
    let worsened = |(wanted, belief): (&Requirement, &Belief)| {
        let shift = caution * belief.sd.hypot(doubt_of_scatter(problem, belief)) * wanted.safer_way(belief.mean);
        Belief { mean: belief.mean - shift, sd: 0.0, noise: belief.noise }
    };
    let specification = problem.specification;
    specification.margin(&specification.requirements.iter().zip(beliefs).map(worsened).collect::<Vec<_>>())
}

/// What not knowing the scatter exactly adds to the doubt about the clearance that a limit needs.
fn doubt_of_scatter(problem: &Problem, belief: &Belief) -> f64 {
    quantile(problem.chance).abs() * belief.noise / (2.0 * problem.freedom).sqrt()
}

/// Draws the model's errors at the box's weakest places together, and gives the caution that covers the worst of them
/// in all but a few draws. Places with room to spare count for that much less.
pub(super) fn needed(frame: &Frame, extent: &Extent, probe: &Probe) -> f64 {
    let problem = frame.problem;
    let spots = probe.worst(PLACES).into_iter().cloned().collect::<Vec<_>>();
    let rows = frame.rows_at(extent, &spots);
    let risks: Vec<Risk> = problem.specification.believe(&rows).iter().map(|beliefs| risk(problem, beliefs)).collect();
    let root = lower_root(&correlations(problem, &rows, &risks));
    let least = risks.iter().map(|risk| risk.limit).fold(f64::INFINITY, f64::min);
    let mut rng = problem.seed.rng();
    let worst = |_| {
        let draws: Vec<f64> = risks.iter().map(|_| rng.sample(StandardNormal)).collect();
        let error = |weights: &[f64]| weights.iter().zip(&draws).map(|(weight, draw)| weight * draw).sum::<f64>();
        root.iter_rows().zip(&risks).map(|(weights, risk)| error(weights) - (risk.limit - least)).fold(0.0, f64::max)
    };
    let mut worst: Vec<f64> = (0..DRAWS).map(worst).collect();
    worst.sort_unstable_by(f64::total_cmp);
    worst[(CONFIDENCE * DRAWS as f64) as usize].max(problem.least_caution())
}

fn risk(problem: &Problem, beliefs: &[Belief]) -> Risk {
    let mut low = -10.0;
    let mut high = 30.0;
    for _ in 0..12 {
        let middle = f64::midpoint(low, high);
        if margin(problem, beliefs, middle) >= quantile(problem.chance) { low = middle } else { high = middle }
    }
    let requirement = problem.specification.weakest(beliefs);
    let belief = &beliefs[requirement];
    let wanted = &problem.specification.requirements[requirement];
    let parts = [belief.sd * wanted.safer_way(belief.mean), doubt_of_scatter(problem, belief)];
    Risk { requirement, limit: low, parts: parts.map(|part| part / parts[0].hypot(parts[1]).max(1e-300)) }
}

/// Different properties' doubts are taken as unrelated.
fn correlations(problem: &Problem, rows: &Matrix, risks: &[Risk]) -> Matrix {
    let requirements = problem.specification.requirements.iter();
    let of_means: Vec<Option<Matrix>> = requirements.map(|wanted| wanted.model.correlation(rows, rows)).collect();
    Matrix::from_fn(risks.len(), risks.len(), |a, b| match &of_means[risks[a].requirement] {
        Some(of_means) if risks[a].requirement == risks[b].requirement => {
            risks[a].parts[0] * risks[b].parts[0] * of_means[(a, b)] + risks[a].parts[1] * risks[b].parts[1]
        }
        _ => 0.0,
    })
}
